"""Rigged characters in Blender: finding their joints and clips, posing them, and their files."""
