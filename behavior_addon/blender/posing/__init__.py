"""From simulated poses to objects' properties."""
