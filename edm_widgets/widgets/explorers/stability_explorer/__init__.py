"""`StabilityExplorer`: its widget class, scene and tour."""
