"""Skeletons, clips and poses as arrays: what a character is, and how it moves its joints."""
