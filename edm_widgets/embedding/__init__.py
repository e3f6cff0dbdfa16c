"""Delay embedding: states, libraries, the Theiler window and the nearest-neighbour search."""
