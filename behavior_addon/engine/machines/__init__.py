"""Hierarchical parallel state machines."""
