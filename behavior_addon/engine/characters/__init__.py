"""Rigged actors: the clips that lines play, and the bearing that follows from the motion."""
