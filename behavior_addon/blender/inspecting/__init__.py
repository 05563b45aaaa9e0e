"""The inspector and the overlays. They only read, so they leave the file as it is."""
