"""A director's notes, as a scene stores them."""
