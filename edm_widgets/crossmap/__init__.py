"""Convergent cross mapping: by library size, by lag, and for all pairs."""
