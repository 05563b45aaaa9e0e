"""Keep the Python in someone else's file from running, whatever the user's preferences allow.

Blender's trust covers a whole session, so what is appended to a trusted file would run with it.
"""

import ast
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, FCurve, Text

from ...model.problems import BehaviorError, Origin

_KNOWN_NAMES = frozenset(
    (
        *(name for name in vars(math) if not name.startswith("_")),
        *("abs", "all", "any", "bool", "float", "int", "len", "max", "min", "round", "sum"),
        *("clamp", "frame", "lerp", "smoothstep"),
    )
)
_ARITHMETIC = (
    *(ast.Expression, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.UnaryOp),
    *(ast.Call, ast.List, ast.Subscript, ast.Tuple),
    *(ast.Load, ast.boolop, ast.cmpop, ast.operator, ast.unaryop),
)


def disarm(blocks: Iterable[ID], source: Path) -> None:
    """Mute the drivers that do more than arithmetic, and stop texts from running on load.

    Nothing is removed, so a user who trusts the file can switch either on again.
    """
    for block in blocks:
        scripted = [x for x in _drivers(block) if not (x.mute or _is_arithmetic(x.driver))]
        registered = [block] if isinstance(block, Text) and block.use_module else []
        if block.library and (scripted or registered):
            raise BehaviorError(
                Origin(str(source)),
                f"It links '{block.name}' from {block.library.filepath}, whose Python would run "
                "in your file. Open it without scripts, and use Object > Relations > Make Local.",
            )
        for curve in scripted:
            curve.mute = True
        for text in registered:
            text.use_module = False


def has_muted_code(block: ID) -> bool:
    return any(curve.mute and not _is_arithmetic(curve.driver) for curve in _drivers(block))


def _drivers(block: ID) -> Iterator[FCurve]:
    for holder in (block, getattr(block, "node_tree", None)):
        if data := getattr(holder, "animation_data", None):
            yield from data.drivers


def _is_arithmetic(driver: Any) -> bool:
    if driver.type != "SCRIPTED" or driver.is_simple_expression:
        return True
    variables = {each.name for each in driver.variables}
    functions = _KNOWN_NAMES - variables

    def is_harmless(node: ast.AST) -> bool:
        match node:
            case ast.Name(id=name):
                return name in variables or name in functions
            case ast.Constant(value=value):
                return isinstance(value, int | float)
            case ast.Call(func=function):
                return isinstance(function, ast.Name) and function.id in functions
        return isinstance(node, _ARITHMETIC)

    try:
        return all(map(is_harmless, ast.walk(ast.parse(driver.expression.strip(), mode="eval"))))
    except (SyntaxError, ValueError):
        return False


def skip_style_modules(*_: Any) -> None:
    """A render handler. In Blender 4.2, Freestyle runs its style modules even with scripts off."""
    for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
        for module in layer.freestyle_settings.modules:
            module.use = False
