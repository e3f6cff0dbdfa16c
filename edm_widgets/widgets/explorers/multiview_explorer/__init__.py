"""`MultiviewExplorer`: its widget class, scene and tour."""
