"""Rigged characters: clips, gaze and gaits."""

import numpy as np

from ..space.arrays import Floats
from . import parameters as p
from .aspects import CLIP, GAZE
from .context import Actors, Target
from .parameters import Kind, Parameter
from .registry import action, primitive, sensor

CLIP_END = "clip_end"
_ARMS, _ABOVE = ("left arm", "right arm"), ("torso", "head", "face")
# What a line can name, and the parts of the body that each stands for.
BODY_PARTS = {
    "body": ("legs", *_ABOVE, *_ARMS, "tail"),
    "upper body": (*_ABOVE, *_ARMS),
    "legs": ("legs",),
    "torso": ("torso",),
    "arms": _ARMS,
    "left arm": ("left arm",),
    "right arm": ("right arm",),
    "head": ("head", "face"),
    "face": ("face",),
    "tail": ("tail",),
}


@primitive(
    CLIP,
    clip=Parameter(Kind.TEXT, 'Its name or role. With a *, as in "Wave*", any one that fits.'),
    part=p.choice("What it moves. Wings are arms, and the face is the shape keys.", *BODY_PARTS),
    loop=p.truth("Whether it repeats without end.", default=False),
    blend=p.seconds("How long it takes to fade in, and out.", 0.2),
    speed=p.number("How fast it plays.", 1, low=0),
    hold=p.truth("Whether it stays in its last pose without end.", default=False),
    travel=p.truth("Whether, on the legs, it moves or halts the actor.", default=True),
    priority=p.number("On each part the highest wins, and then the line with fewer parts.", 0),
)
def play_clip() -> None:
    """Play one of the character's clips over its gait. At its end the event `clip_end` fires."""


@action(
    GAZE,
    target=p.target("What to look at."),
    limit=p.number("How far the head turns to each side.", 70, "deg", low=0, high=170),
    height=p.number("How far above the target's origin to look.", 0, "m"),
)
def look_at(me: Actors, target: Target, limit: Floats, height: Floats) -> Floats:
    """Turn a character's head to a target, whatever the rest of it does."""
    x, y, z = target.position.T
    return np.column_stack([x, y, z + height, np.radians(limit)])


@sensor(Kind.NUMBER, gait=p.choice("Which gait.", "walk", "trot", "run", "sprint"))
def gait_speed(me: Actors, gait: np.ndarray) -> Floats:
    """The speed of a character's gait, or of the nearest that it has. Else one to suit its size."""
    return me.gait_speed(str(gait[0]))
