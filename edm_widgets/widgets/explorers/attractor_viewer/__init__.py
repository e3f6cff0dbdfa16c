"""`AttractorViewer`: its widget class, scene and tour."""
