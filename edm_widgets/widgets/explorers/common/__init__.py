"""Settings, resolution steps and panels that explorers build on."""
