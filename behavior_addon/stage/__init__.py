"""Sets and creatures made by code, so that a scene runs with or without Blender."""
