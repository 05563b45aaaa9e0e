"""From a class's look to its body."""

from dataclasses import replace

import numpy as np

from .creatures import CREATURES, Creature
from .figures import FIGURES
from .pieces import Look

LOOKS = CREATURES | FIGURES


def body_of(look: Look, *, painted: bool = False) -> Creature:
    """The body in the look's proportions, with a largest dimension of 1."""
    body = LOOKS[look.creature](np.array(look.color) if painted else None)
    if look.proportions is None:
        return body
    stretch = look.proportions / np.ptp(body.shape.vertices, axis=0)
    return replace(
        body,
        shape=replace(body.shape, vertices=body.shape.vertices * stretch),
        strokes=tuple(stroke * stretch for stroke in body.strokes),
    )
