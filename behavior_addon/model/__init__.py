"""The document that text, nodes and Python all describe, and the problems found in it."""
