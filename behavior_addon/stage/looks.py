"""From a class's look to its body."""

import colorsys
from dataclasses import replace

import numpy as np

from ..engine.classes import ancestries
from ..model.document import ActorClass, Conduct, Document
from ..model.statements import OTHER, Assign, Create
from ..space.arrays import Floats
from .bodies import Creature, Part
from .creatures import CREATURES
from .figures import FIGURES
from .insects import ant
from .pieces import Look
from .toys import TOYS
from .vehicles import VEHICLES

LOOKS = CREATURES | FIGURES | VEHICLES | TOYS | {"ant": ant}


def body_of(look: Look, *, painted: bool = False, variant: int = 0) -> Creature:
    """The body in the look's proportions, with a largest dimension of 1."""
    body = LOOKS[look.creature](color_of(look, variant) if painted else None)
    if look.proportions is None:
        return body
    stretch = look.proportions / np.ptp(vertices_of(body), axis=0)
    return replace(
        body,
        shape=replace(body.shape, vertices=body.shape.vertices * stretch),
        strokes=tuple(stroke * stretch for stroke in body.strokes),
        parts=tuple(_stretched(part, stretch) for part in body.parts),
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


def vertices_of(body: Creature) -> Floats:
    """Its own and its parts'."""
    return np.concatenate([body.shape.vertices, *(x.shape.vertices + x.at for x in body.parts)])


def _stretched(part: Part, stretch: Floats) -> Part:
    """A wheel stays round."""
    shape = replace(part.shape, vertices=part.shape.vertices * stretch[[0, 2, 2]])
    return replace(part, shape=shape, at=tuple(part.at * stretch))


def color_of(look: Look, variant: int) -> Floats:
    if not look.hues or max(look.color) <= 0:
        return np.array(look.color)
    hue, saturation, value = colorsys.rgb_to_hsv(*look.color)
    shift = look.hues * ((variant * 0.382 + 0.5) % 1 - 0.5)
    return np.array(colorsys.hsv_to_rgb((hue + shift) % 1, saturation, value))
