"""`LibraryAnimator`: its widget class, scene and tour."""
