"""Behavioral animation for Blender.

Importing this package does not import `bpy`. The part of the API that works on a Blender scene
is in `behavior_addon.scene`.
"""

from types import ModuleType
from typing import TYPE_CHECKING

from .api import extending, machines, notes, relations, statements, words
from .api.builder import Builder, assign, call, let, name, when
from .api.checking import CheckReport, check
from .api.explaining.explanation import Explanation, Reason
from .api.history import FiredEvent
from .api.simulation import Simulation, simulate
from .api.sources import load
from .api.terms import Term, quantity
from .engine.checks.findings import Finding
from .engine.checks.watch import Breach
from .language.parser import parse
from .language.printer import to_text
from .model.document import Document
from .model.problems import BehaviorError, Problem

if TYPE_CHECKING:
    from .blender import scene_api as scene  # noqa: F401

__all__ = [
    "BehaviorError",
    "Breach",
    "Builder",
    "CheckReport",
    "Document",
    "Explanation",
    "Finding",
    "FiredEvent",
    "Problem",
    "Reason",
    "Simulation",
    "Term",
    "assign",
    "call",
    "check",
    "extending",
    "let",
    "load",
    "machines",
    "name",
    "notes",
    "parse",
    "quantity",
    "register",
    "relations",
    "simulate",
    "statements",
    "to_text",
    "unregister",
    "when",
    "words",
]


def register() -> None:
    """Add the panels, operators and handlers to Blender. Safe to call twice."""
    from .blender import command, registration

    registration.register()
    command.register(_run_command)


def unregister() -> None:
    from .blender import command, registration

    command.unregister()
    registration.unregister()


def _run_command(words: list[str]) -> int:
    from .cli.main import main

    return main(words)


def __getattr__(attribute: str) -> ModuleType:
    if attribute != "scene":
        raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
    from .blender import scene_api

    return scene_api
