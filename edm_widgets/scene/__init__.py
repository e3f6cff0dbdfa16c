"""Backend-independent descriptions of figures and controls, and the geometry that lays them out."""
