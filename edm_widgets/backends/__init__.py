"""Render a scene with bqplot or with matplotlib."""
