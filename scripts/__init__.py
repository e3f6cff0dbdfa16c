"""Scripts that generate the bundled data, the images, the lessons' outputs and the static site."""
