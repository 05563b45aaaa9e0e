"""The node editors. A tree is another way to write a document, and computes nothing itself."""
