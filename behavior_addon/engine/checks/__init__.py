"""Checks: rules that are watched in a run, and a search of the logic before one."""
