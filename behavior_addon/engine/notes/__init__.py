"""A director's notes: rules that are laid over a shot, with no behavior edited."""
