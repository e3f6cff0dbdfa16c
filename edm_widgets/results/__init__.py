"""Base classes of the results."""
