"""Sound and the other channels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.expressions import Text
from ..space.arrays import Array, Floats
from . import parameters as p
from .aspects import SOUND
from .context import Actors
from .fields import numbered
from .flocking import ANGLE
from .parameters import Kind, Parameter
from .registry import action


@dataclass(frozen=True)
class Channel:
    """A way to detect a source. For each source it gives a level, and where that comes from."""

    doc: str
    parameters: Mapping[str, Parameter]


SIGHT, HEARING, SMELL, TOUCH = "sight", "sound", "smell", "touch"
CHANNELS = {
    SIGHT: Channel(
        "The level falls from 1 at no distance to 0 at the range. "
        "An actor is seen at its origin, and a mesh at its nearest point.",
        {
            "range": p.metres("How far it sees.", p.own("size", 10)),
            "angle": ANGLE,
            "walls": p.optional_group("What blocks sight."),
        },
    ),
    HEARING: Channel(
        "What a source's `emit_sound` sent, as it arrives. The point is where it was made.",
        {"name": Parameter(Kind.TEXT, "The sound to listen for; with none, any.", Text(""))},
    ),
    SMELL: Channel(
        "A field that is laid with `deposit`. It is put down to the nearest source, "
        "and the point is one body length uphill.",
        {
            "field": Parameter(Kind.TEXT, "The field's name."),
            "full": p.number("The amount at which the level is 1.", 1, low=1e-12),
            "faintest": p.number("The least level that it notices.", 0.001, low=0, high=1),
        },
    ),
    TOUCH: Channel(
        "Shapes that met at any moment of the last tick. The point is on the responder's skin.",
        {
            "margin": p.metres("The gap that still counts, as for a whisker.", 0),
            "hard": p.speed("The closing speed at which the level is 1. With 0, it always is.", 0),
        },
    ),
}


@action(
    SOUND,
    name=Parameter(Kind.TEXT, "What listeners know it by.", Text("")),
    loudness=p.number("Its level at no distance.", 1, low=0),
    reach=p.metres("Where it has died away. At half of this it is a quarter as loud.", 20),
    speed=p.number("How fast it travels.", 343, "m/s", low=0.1),
)
def emit_sound(me: Actors, name: Array, loudness: Floats, reach: Floats, speed: Floats) -> Floats:
    """Make a sound for one tick. It spreads from where the actor is, for relations to sense."""
    return np.column_stack([numbered(name), loudness, reach, speed])
