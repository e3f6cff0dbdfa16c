"""Build scene layers, panels and controls from the engine's objects."""
