"""From a class's look to its body."""

from dataclasses import replace

import numpy as np

from ..engine.classes import ancestries
from ..model.document import ActorClass, Conduct, Document
from ..model.statements import OTHER, Assign, Create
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


def is_painted(document: Document, class_name: str) -> bool:
    """Whether a class wears its look's own paint, which it does unless a line sets its `color`."""
    family, is_ours = ancestries(document).get(class_name, ("",)), False
    created = []
    for line in document.lines():
        if isinstance(line, ActorClass | Conduct):
            is_ours = (line.name if isinstance(line, ActorClass) else line.class_name) in family
        elif isinstance(line, Assign) and "color" in (path := line.name.split(".")):
            if is_ours or path[0] == OTHER:
                return False
        elif isinstance(line, Create) and "color" in dict(line.values):
            created.append(line.class_name)
    return class_name not in created
