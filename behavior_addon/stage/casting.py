"""The generated creatures as characters, studied like any that a user brings."""

from functools import cache

import numpy as np

from ..rigs.character import Character, build
from ..rigs.skeleton import Rig, outermost, points_of
from ..rigs.study import study
from .puppets import puppet


def rig_of(kind: str) -> Rig:
    made = puppet(kind)
    skeleton, bearers = made.skeleton, made.weights.argmax(axis=1)
    rest = np.linalg.inv(skeleton.placed(skeleton.neutral))
    points = points_of(rest[bearers], made.shape.vertices)
    kept = outermost(points, bearers)
    return Rig(skeleton, points[kept], bearers[kept], np.ones(len(rest), bool))


@cache
def character_of(kind: str) -> Character:
    rig, recordings = rig_of(kind), puppet(kind).recordings
    return build(rig, study(rig, recordings, (0.0, 0.0, 1.0), (0.0, -1.0, 0.0)), recordings)
