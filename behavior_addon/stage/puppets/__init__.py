"""Generated creatures with bones and clips. Each has its real size, and faces -Y with +Z up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats
from ..shapes import Shape
from . import birds, dances, fishes, gestures, grazing, mannequin, pigeon, quadruped, walking, wolf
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
    clips: Sequence[Callable[[Skeleton], list[Recording]]]
    size: float = 1.0  # metres in a unit of the bones and the skin


_DESIGNS = {
    "mannequin": _Design(
        mannequin.BONES, mannequin.skin, [walking.clips, gestures.clips, dances.clips]
    ),
    "quadruped": _Design(quadruped.BONES, quadruped.skin, [grazing.clips]),
    "bird": _Design(birds.BIRD_BONES, birds.bird_skin, [birds.bird_clips], birds.BIRD_SPAN),
    "hawk": _Design(birds.HAWK_BONES, birds.hawk_skin, [birds.hawk_clips], birds.HAWK_SPAN),
    "fish": _Design(fishes.FISH_BONES, fishes.fish_skin, [fishes.fish_clips], 0.4),
    "shark": _Design(fishes.SHARK_BONES, fishes.shark_skin, [fishes.shark_clips], 3.0),
    "wolf": _Design(wolf.BONES, wolf.skin, [grazing.wolf_clips]),
    "pigeon": _Design(pigeon.BONES, pigeon.skin, [pigeon.clips], pigeon.SPAN),
}
PUPPETS = tuple(_DESIGNS)


def puppet(name: str, color: Floats | None = None) -> Puppet:
    """One of `PUPPETS`, unpainted without a color. All colors share a skeleton and recordings."""
    if name not in _DESIGNS:
        raise ValueError(f"There is no puppet called {name!r}. Choose from {', '.join(PUPPETS)}.")
    skeleton, recordings = _animated(name)
    main = np.full(3, 0.5) if color is None else np.asarray(color, float)
    design = _DESIGNS[name]
    shape, weights = sewn(design.skin(main), skeleton)
    colors = None if color is None else shape.colors
    shape = Shape(shape.vertices * design.size, shape.triangles, colors)
    return Puppet(skeleton, shape, weights, recordings)


@cache
def _animated(name: str) -> tuple[Skeleton, tuple[Recording, ...]]:
    design = _DESIGNS[name]
    skeleton = skeleton_of(design.bones, design.size)
    return skeleton, tuple(clip for clips in design.clips for clip in clips(skeleton))
