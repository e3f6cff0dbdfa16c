"""The interactive backend: render scenes with bqplot, and controls with ipywidgets."""
