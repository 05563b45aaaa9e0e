"""Relations: what senses a source, what responds, and what they do to each other."""
