"""`ForecastExplorer`: its widget class, scene and tour."""
