"""`InteractionExplorer`: its widget class, scene and tour."""
