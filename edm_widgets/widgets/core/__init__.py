"""The reactive base classes of the widgets: resolve the settings, compute, and draw."""
