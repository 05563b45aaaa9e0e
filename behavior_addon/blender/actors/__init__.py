"""Which objects are actors, and the making of those that are copies."""
