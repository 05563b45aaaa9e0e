"""Compile documents for a shot, and run them tick by tick, on arrays and without Blender."""
