"""`CCMAnimator`: its widget class, scene and tour."""
