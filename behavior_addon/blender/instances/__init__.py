"""Crowds: populations that one object draws as instances, with no object for each actor."""
