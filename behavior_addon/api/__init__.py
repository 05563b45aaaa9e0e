"""The Python API that needs no Blender: build a document, and simulate it."""
