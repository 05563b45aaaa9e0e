"""Render frames, and put them together."""
