"""Open, save and export whole files."""
