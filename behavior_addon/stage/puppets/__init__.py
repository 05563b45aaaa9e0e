"""Generated creatures with bones and clips. Each has its real size, and faces -Y with +Z up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats
from ..shapes import Shape
from . import gestures, mannequin, walking
from .rigging import Bone, Patch, sewn, skeleton_of

__all__ = ["PUPPETS", "Puppet", "puppet"]


@dataclass(frozen=True, eq=False)
class Puppet:
    """A skinned body and its clips."""

    skeleton: Skeleton
    shape: Shape  # at rest
    weights: Floats  # (vertices, joints); each row sums to 1
    recordings: tuple[Recording, ...]


@dataclass(frozen=True)
class _Design:
    bones: Sequence[Bone]
    skin: Callable[[Floats], list[Patch]]
    clips: Sequence[Callable[[Skeleton], Recording]]


_DESIGNS = {
    "mannequin": _Design(
        mannequin.BONES,
        mannequin.skin,
        (
            *(gestures.idle, walking.walk, walking.run),
            *(gestures.wave_hand, gestures.head_right, gestures.flinch),
        ),
    ),
}
PUPPETS = tuple(_DESIGNS)


def puppet(name: str, color: Floats | None = None) -> Puppet:
    """One of `PUPPETS`, unpainted without a color. All colors share a skeleton and recordings."""
    if name not in _DESIGNS:
        raise ValueError(f"There is no puppet called {name!r}. Choose from {', '.join(PUPPETS)}.")
    skeleton, recordings = _animated(name)
    main = np.full(3, 0.5) if color is None else np.asarray(color, float)
    shape, weights = sewn(_DESIGNS[name].skin(main), skeleton)
    if color is None:
        shape = replace(shape, colors=None)
    return Puppet(skeleton, shape, weights, recordings)


@cache
def _animated(name: str) -> tuple[Skeleton, tuple[Recording, ...]]:
    skeleton = skeleton_of(_DESIGNS[name].bones)
    return skeleton, tuple(clip(skeleton) for clip in _DESIGNS[name].clips)
