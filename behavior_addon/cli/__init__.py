"""The `behavior` command."""
