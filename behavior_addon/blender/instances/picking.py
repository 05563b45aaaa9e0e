"""Which instance lies under the pointer, and where a picked one is."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Vector

from ...model.problems import BehaviorError
from ...space import rotations
from ...space import vectors as v
from ...space.arrays import Floats
from ..properties import settings
from . import holders, points, reels
from .frames import HIDDEN, LEFT, POSE, POSITION, ROTATION, SCALE, SERIAL
from .library import Library

_TRIED = 64  # instances whose faces a ray is tested against


@dataclass(frozen=True)
class Ray:
    """It also counts what it misses by `slack`, and `spread` more for each unit that it goes."""

    origin: Floats
    direction: Floats  # of length 1
    slack: float = 0.0
    spread: float = 0.0


def nearest(scene: Scene, graph: Depsgraph, ray: Ray) -> tuple[Object, int] | None:
    """The crowd and serial of the first instance that a ray hits, or else of the nearest miss."""
    visible = (x for x in holders.crowds_in(scene) if x.visible_get() and not x.hide_select)
    found = [(*hit, x) for x in visible if (hit := _hit(x, scene.frame_current_final, graph, ray))]
    if not found:
        return None
    *_, serial, holder = min(found, key=lambda each: each[:2])
    return holder, serial


def _library_of(reel: Any) -> Library | None:
    with suppress(BehaviorError):  # reading the scene reports it
        return Library(reel.library)
    return None


def _hit(holder: Object, time: float, graph: Depsgraph, ray: Ray) -> tuple[bool, float, int] | None:
    """Whether it is only a miss, how far along or off the ray it is, and its serial."""
    reel = holders.showing(holder)
    if reel.actors is None or (library := _library_of(reel)) is None:
        return None
    now = reels.shown(reel, time)
    back = np.array(holder.matrix_world.inverted_safe())
    origin, direction = (
        back[:3, :3] @ ray.origin + back[:3, 3],
        v.unit((back[:3, :3] @ ray.direction)[None])[0],
    )
    rows = np.flatnonzero((now[POSE] != HIDDEN) & ~points.read(reel.actors.data, LEFT))
    position, turn, scale = (now[x][rows].astype(float) for x in (POSITION, ROTATION, SCALE))
    boxes, scale = library.bounds[now[POSE][rows]], np.where(scale == 0, 1e-9, scale)
    centres = position + rotations.rotate(turn, boxes.mean(axis=1) * scale) - origin
    along = centres @ direction
    off = v.length(centres - np.outer(along, direction))
    allowed = ray.slack + ray.spread * along + v.length(np.ptp(boxes, axis=1) * scale) / 2
    near = np.flatnonzero((along > 0) & (off < allowed))
    serials, hits = points.read(reel.actors.data, SERIAL)[rows], []
    for at in near[along[near].argsort()][:_TRIED].tolist():
        inverse = (rotations.to_matrix(turn[at]) / scale[at]).T
        own = inverse @ (origin - position[at]), inverse @ direction
        parts = library.parts(int(now[POSE][rows[at]]))
        hits += [(x, int(serials[at])) for part in parts if (x := _reach(part, graph, *own))]
    if hits:
        return False, *min(hits)
    if not len(near):
        return None
    best = near[(off / allowed)[near].argmin()]
    return True, float(off[best] / allowed[best]), int(serials[best])


def _reach(part: Object, graph: Depsgraph, origin: Floats, direction: Floats) -> float | None:
    """How many times its direction a ray goes before it meets a part's faces."""
    back = part.matrix_basis.inverted_safe()
    start, way = back @ Vector(origin.tolist()), back.to_3x3() @ Vector(direction.tolist())
    with suppress(RuntimeError):  # it has no faces
        is_hit, point, *_ = part.ray_cast(start, way.normalized(), depsgraph=graph)
        if is_hit:
            return float((point - start).length / way.length)
    return None


def picked_box(holder: Object, time: float) -> Floats | None:
    """The eight corners of the picked instance in the world, if it is showing."""
    reel = holders.showing(holder)
    if reel.actors is None or (library := _library_of(reel)) is None:
        return None
    found = np.flatnonzero(points.read(reel.actors.data, SERIAL) == settings(holder).crowd.picked)
    if not len(found):
        return None
    place = range(found[0], found[0] + 1)
    now = reels.shown(reel, time, place)
    if now[POSE][0] == HIDDEN or points.read(reel.actors.data, LEFT, place)[0]:
        return None
    corners = np.array(list(product(*library.bounds[now[POSE][0]].T))) * now[SCALE]
    own = (
        v.transformed(corners, rotations.to_matrix(now[ROTATION][0].astype(float))) + now[POSITION]
    )
    return v.transformed(own, np.array(holder.matrix_world))
