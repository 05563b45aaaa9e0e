"""Run a text in a set of bare triangles, and measure the crowd."""

from dataclasses import replace
from itertools import pairwise
from textwrap import dedent

import numpy as np

from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.shot import Prop
from behavior_addon.engine.timeline import Timeline
from behavior_addon.space.neighbours import pairs_within
from behavior_addon.space.surfaces import Mesh
from runs import document, norm

WALKER = """
actor Walker:
    planar = true
    radius = 0.2
    step_height = 0.3
    turn_rate = 180
    max_speed = 1.33
"""


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def slab(x, y, z=(0, 0)):
    """Between two X and two Y, with a height at each X."""
    return quad((x[0], y[0], z[0]), (x[1], y[0], z[1]), (x[1], y[1], z[1]), (x[0], y[1], z[0]))


def fence(*points, z=(0, 2)):
    """Walls of no thickness."""
    sides = (quad((*a, z[0]), (*b, z[0]), (*b, z[1]), (*a, z[1])) for a, b in pairwise(points))
    return np.concatenate(list(sides))


def prop(*corners, track=None, **more):
    """`track` has its offset on each frame."""
    vertices = np.concatenate(corners).reshape(-1, 3)
    matrices = np.tile(np.eye(4), (1 if track is None else len(track), 1, 1))
    matrices[:, :3, 3] = 0 if track is None else track
    return Prop("", matrices, vertices, np.arange(len(vertices)).reshape(-1, 3), **more)


def frames_of(text, seconds, *, pieces=(), seed=1, base=WALKER, **props):
    """The poses on each frame. `pieces` are further lines of the set."""
    boxes = {name: (x.vertices.min(axis=0), x.vertices.max(axis=0)) for name, x in props.items()}
    lines = [
        f"{name} = box({tuple(((a + b) / 2).tolist())}, {tuple((b - a).tolist())})"
        for name, (a, b) in boxes.items()
    ]
    lines += [*pieces, 'look(Walker, "dart", size=1.75)']
    named = "".join(f"    n{name} = count({name})\n" for name in props)  # so that the shot has each
    base += f"actor Extra:\n{named}" if props else ""
    text = base + dedent(text) + "\nset:\n" + "".join(f"    {line}\n" for line in lines)
    shot = shot_of(document(text), Options(frames=(1, round(24 * seconds)), seed=seed))
    own = {shot.names[name].props[0]: each for name, each in props.items() if name in shot.names}
    people = tuple(replace(x, foot=0 * x.foot) for x in shot.populations)
    placed = tuple(own.get(at, each) for at, each in enumerate(shot.props))
    timeline = Timeline(Program(replace(shot, props=placed, populations=people)))
    return [timeline.poses(frame) for frame in range(1, round(24 * seconds) + 1)]


def walked(text, seconds, **options):
    """(frames, actors, 3)."""
    return np.array([each.position for each in frames_of(text, seconds, **options)])


def crossings(places, corners, lift=0.1):
    """How many steps pass through these triangles."""
    starts, steps = places[:-1].reshape(-1, 3), np.diff(places, axis=0).reshape(-1, 3)
    starts, steps = starts[norm(steps) > 0] + (0, 0, lift), steps[norm(steps) > 0]
    return Mesh(corners).ray(starts, steps / norm(steps)[:, None], norm(steps)).found.sum()


def closest(places):
    """The least distance between any two on any frame, if that is under a metre."""
    return min(pairs_within(each, 1.0).distance.min(initial=1) for each in places)


def yaws(poses):
    """Degrees, (frames, actors), without jumps of a whole turn."""
    turns = np.array([each.rotation for each in poses])
    return np.degrees(np.unwrap(2 * np.arctan2(turns[..., 3], turns[..., 0]), axis=0))


def shaking(poses):
    """The share of frames on which a heading swings back by over half a degree."""
    swings = np.diff(yaws(poses), axis=0)
    large = np.abs(swings) > 0.5
    return ((swings[1:] * swings[:-1] < 0) & large[1:] & large[:-1]).mean()
