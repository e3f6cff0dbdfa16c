"""`NeighbourHighlighter`: its widget class, scene and tour."""
