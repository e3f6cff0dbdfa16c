"""Full-window demos for a lecture, which `edm-widgets demo` serves."""
