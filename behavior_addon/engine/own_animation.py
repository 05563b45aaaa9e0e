"""The animation that the user gave actors, which behaviors blend from and back to."""

import math

import numpy as np

from ..space import rotations
from ..space.arrays import Array, Quaternions, Vectors
from .cast import Cast
from .shot import sample, side_by_side
from .tasks import written


class OwnAnimation:
    """Each actor's own pose at any fractional frame index. Only the animated ones take a track."""

    def __init__(self, cast: Cast) -> None:
        populations = cast.shot.populations
        animated = [at for at, each in enumerate(populations) if len(each.position) > 1]
        self._fps = cast.shot.timing.fps
        self._rows = np.flatnonzero(np.isin(cast.population, animated))

        def tracks(field: str, width: int) -> tuple[Array, Array]:
            empty, each = np.zeros((1, 0, width)), [getattr(x, field) for x in populations]
            start = side_by_side([empty, *(track[:1] for track in each)])[0]
            return np.asfortranarray(start), side_by_side([empty, *(each[at] for at in animated)])

        self._start, self._positions = tracks("position", 3)
        self._start_rotation, self._rotations = tracks("rotation", 4)

    def position(self, index: float) -> Vectors:
        return written(self._start, self._rows, sample(self._positions, index))

    def velocity(self, index: float) -> Vectors:
        before = max(index - 1, 0)
        return (self.position(before + 1) - self.position(before)) * self._fps

    def rotation(self, index: float) -> Quaternions:
        whole = math.floor(index)
        before, after = (sample(self._rotations, at) for at in (whole, whole + 1))
        turned = rotations.blend(before, after, index - whole)
        return written(self._start_rotation, self._rows, turned)
