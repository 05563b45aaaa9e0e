"""The objects for a scene text's set and actors."""
