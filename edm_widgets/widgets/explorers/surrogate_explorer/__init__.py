"""`SurrogateExplorer`: its widget class, scene and tour."""
