"""The fish and the shark: the plain creatures' bodies, on bones. They are 1 unit long."""

from itertools import pairwise

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats
from .. import creatures
from ..shapes import Shape
from .curves import wave
from .posing import Poser, turning
from .rigging import SIDES, Patch, chain, graded, parted, rigid

_SPINE = ("Body", "Spine", "LowerSpine", "Tail", "TailFin")
_JOINTS = (-0.25, -0.1, 0.05, 0.19, 0.32, 0.5)  # along Y
_WAVES = 0.85  # that fit along the body
_BACKBONE = (
    *chain(None, " ".join(_SPINE), *((0, y, 0) for y in _JOINTS)),
    *chain("Body", "Head", (0, _JOINTS[0], 0), (0, -0.5, 0)),
)
FISH_BONES = (*_BACKBONE, *chain("Body", "Fin.L", (0.07, -0.24, -0.04), (0.2, -0.11, -0.1)))
SHARK_BONES = (*_BACKBONE, *chain("Body", "Fin.L", (0.06, -0.2, -0.035), (0.255, -0.07, -0.125)))


def fish_skin(color: Floats) -> list[Patch]:
    return _finned(creatures.fish(color).shape)


def shark_skin(color: Floats) -> list[Patch]:
    return _finned(creatures.shark(color).shape)


def fish_clips(skeleton: Skeleton) -> list[Recording]:
    return [
        _swim(skeleton, "Swim", seconds=0.6, reach=0.11, paddle=16, tuck=0),
        _swim(skeleton, "SwimFast", seconds=0.3, reach=0.16, paddle=4, tuck=28),
    ]


def shark_clips(skeleton: Skeleton) -> list[Recording]:
    return [
        _swim(skeleton, "Swim", seconds=1.5, reach=0.1, paddle=2, tuck=0),
        _swim(skeleton, "SwimFast", seconds=0.7, reach=0.14, paddle=2, tuck=12),
    ]


def _finned(shape: Shape) -> list[Patch]:
    patches = []
    for side, sign in SIDES:
        fin, shape = parted(shape, sign * shape.vertices[:, 0] > 0.15)
        patches.append(rigid(fin, f"Fin.{side}"))
    middles = ((start + end) / 2 for start, end in pairwise(_JOINTS))
    stops = zip(middles, _SPINE, strict=True)
    return [*patches, graded(shape, (0, 1, 0), (-0.33, "Head"), *stops)]


def _swim(
    skeleton: Skeleton, name: str, *, seconds: float, reach: float, paddle: float, tuck: float
) -> Recording:
    """A wave that grows from head to tail. `reach` is in lengths, and the fins' are degrees."""
    poser = Poser(skeleton, seconds)

    def aside(y: float) -> Floats:
        swing = reach * (0.1 + 0.9 * ((y + 0.25) / 0.75) ** 2)
        return swing * wave(poser.phase, _WAVES * (y + 0.5))

    poser.move(left=2 * poser.rest_tip("TailFin")[1] * aside(_JOINTS[0]))
    for bone, (start, end) in zip(
        (*_SPINE, "Head"), (*pairwise(_JOINTS), (-0.25, -0.5)), strict=True
    ):
        slope = (aside(end) - aside(start)) / (end - start)
        poser.orient(bone, turning(yaw=-np.degrees(np.arctan(slope))))
    for side, sign in SIDES:
        stroke = sign * paddle * wave(poser.phase, 0.2)
        poser.turn(f"Fin.{side}", 0, sign * paddle * wave(poser.phase, 0.4), tuck + stroke)
    return poser.recording(name)
