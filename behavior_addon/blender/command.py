"""`blender -c behavior`."""

from collections.abc import Callable
from typing import Any

import bpy

_handles: list[Any] = []


def register(execute: Callable[[list[str]], int]) -> None:
    """Apart from the rest of the add-on, which a command takes out before it renders."""
    if not _handles:
        utilities: Any = bpy.utils  # whose stubs lack the handle
        _handles.append(utilities.register_cli_command("behavior", execute))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
