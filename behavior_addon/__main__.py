"""`python -m behavior_addon` is the `behavior` command."""

from .cli.main import run

run()
