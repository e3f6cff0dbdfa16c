"""`LagExplorer`: its widget class, scene and tour."""
