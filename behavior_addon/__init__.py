"""Behavioral animation for Blender."""
