"""`NetworkExplorer`: its widget class, scene and tour."""
