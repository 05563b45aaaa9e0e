"""Kept bakes, and the report on the latest."""
