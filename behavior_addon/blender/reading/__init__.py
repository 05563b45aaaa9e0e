"""Read a scene into a shot, and notice when it has to be read again."""
