"""The static backend: render scenes to image files and animations with matplotlib."""
