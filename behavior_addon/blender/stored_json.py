"""Read the JSON in our stored properties, which another tool may have cut short or edited.

A shape is a type, `[shape]` for a list, a tuple of shapes for a list of that length, or a
dictionary of shapes. There a key that ends in "?" may be left out, and `str` stands for all others.
"""

import json
from typing import Any, NoReturn

from bpy.types import ID

from ..model.problems import BehaviorError, Origin

NUMBER = int | float
_MEND = "Open an earlier save, or delete this and make it again."


def read(holder: ID | Origin, what: str, text: str, shape: object, mend: str = _MEND) -> Any:
    """Raises `BehaviorError`, which names the holder and `what` the text is."""
    if (value := parsed(text, shape)) is None:
        refuse(holder, what, mend)
    return value


def parsed(text: str, shape: object) -> Any:
    """None if it is damaged."""
    try:
        value = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return None
    return value if _fits(value, shape) else None


def refuse(holder: ID | Origin, what: str, mend: str = _MEND) -> NoReturn:
    origin = holder if isinstance(holder, Origin) else Origin(holder.name)
    raise BehaviorError(origin, f"What the file stores of {what} is damaged. {mend}")


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(each, shape[0]) for each in value)
    if isinstance(shape, tuple):
        is_whole = isinstance(value, list) and len(value) == len(shape)
        return is_whole and all(map(_fits, value, shape))
    if isinstance(shape, dict):
        needed = (key for key in shape if key is not str and not key.endswith("?"))
        if not isinstance(value, dict) or any(key not in value for key in needed):
            return False
        other = shape.get(str, object)
        return all(_fits(x, shape.get(k, shape.get(f"{k}?", other))) for k, x in value.items())
    return isinstance(value, shape)
