"""Give each character's animator what the world says of its actors, frame by frame."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...rigs import layers
from ...rigs.animator import Animator, Bearing, Orders
from ...space.arrays import Floats, Indices, Mask, Quaternions, Vectors
from ..cast import Cast
from ..world import View, World, is_planar
from .parts import LOOKS, PLAYS


class Bearings:
    def __init__(self, cast: Cast) -> None:
        self._cast, fps = cast, cast.shot.timing.fps
        self._animators = [
            Animator(x.character, x.scale, x.keys, fps, clips_only=x.instanced)
            for x in cast.ensemble.groups
        ]

    def advanced(
        self,
        old: Sequence[Bearing],
        world: World,
        frame: int,
        pose: tuple[Vectors, Quaternions, Vectors],
        afresh: Mask,
    ) -> tuple[Bearing, ...]:
        """`world` is at the frame, or the first after it. `pose` has the velocity last."""
        view, columns, timing = View(self._cast, world), world.columns, self._cast.shot.timing
        early, aloft = (world.tick - timing.ticks_at(frame)) * timing.dt, ~is_planar(columns)
        found = []
        for at, (group, animator) in enumerate(
            zip(self._cast.ensemble.groups, self._animators, strict=True)
        ):
            rows, plays = group.rows, None
            if PLAYS in columns:
                plays = columns[PLAYS][rows, :, : len(layers.NOTHING)]
                time = plays[..., layers.TIME] - plays[..., layers.RATE] * early
                plays[..., layers.TIME] = np.maximum(time, 0)
            reach = group.character.leg_length * group.metres
            ground = partial(_ground, view, columns["ground"][rows], reach)
            looks = columns[LOOKS][rows] if LOOKS in columns else None
            position, rotation, velocity = (each[rows] for each in pose)
            orders = Orders(
                position, rotation, velocity, afresh[rows], aloft[rows], ground, plays, looks
            )
            found.append(animator.advanced(old[at] if old else None, orders))
        return tuple(found)


def _ground(view: View, groups: Indices, reach: Floats, points: Floats) -> tuple[Floats, Floats]:
    heights, normals = np.full(points.shape[:2], np.nan), np.zeros(points.shape)
    for group in np.unique(groups[groups >= 0]).tolist():
        rows, legs = np.flatnonzero(groups == group), points.shape[1]
        asked = np.asfortranarray(points[rows].reshape(-1, 3))
        hits = view.group(group).surface.ground(asked, 0.6 * reach[rows].repeat(legs))
        heights[rows] = np.where(hits.found, hits.point[:, 2], np.nan).reshape(-1, legs)
        normals[rows] = hits.normal.reshape(-1, legs, 3)
    return heights, normals
