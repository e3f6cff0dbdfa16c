"""`ThetaSlider`: its widget class, scene and tour."""
