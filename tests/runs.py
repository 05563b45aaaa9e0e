"""Short ways for tests to run a text and read its motion."""

from textwrap import dedent

import numpy as np

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline


def document(text):
    return behavior.parse("format 1\n" + dedent(text).lstrip("\n"), "test")


def run(text, seconds=5, fps=24, **options):
    return behavior.simulate(document(text), frames=(1, round(seconds * fps)), fps=fps, **options)


def timeline(text, **options):
    return Timeline(Program(shot_of(document(text), Options())), **options)


def positions(simulation):
    """(frames, actors, 3)."""
    return np.array([simulation.positions(frame) for frame in simulation.frames])


def velocities(simulation):
    return np.array([simulation.velocities(frame) for frame in simulation.frames])


def axes(simulation, axis=(0, -1, 0)):
    """Where one of each actor's own axes points; by default, the one that leads."""
    turns = np.array([simulation.rotations(frame) for frame in simulation.frames])
    twice = 2 * np.cross(turns[..., 1:], axis)
    return axis + turns[..., :1] * twice + np.cross(turns[..., 1:], twice)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def degrees_between(a, b):
    return np.degrees(np.arctan2(norm(np.cross(a, b)), (np.asarray(a) * b).sum(axis=-1)))


def closest(points):
    """The least distance between any two of (..., actors, 3) points."""
    gaps = norm(points[..., :, None, :] - points[..., None, :, :])
    return (gaps + np.eye(points.shape[-2]) * 1e9).min()


def fired(simulation, *names):
    """(frame, event) in firing order, for these events or for all."""
    return [(x.frame, x.event) for x in simulation.events() if x.event in names or not names]


def order(simulation):
    return " ".join(each.event for each in simulation.events())


def fault(text, seconds=1):
    """The one problem that a text stops with."""
    try:
        positions(run(text, seconds))
    except behavior.BehaviorError as error:
        return error.problem
    raise AssertionError("It ran.")


def few(preset):
    """The parameters that keep a scene preset of thousands quick."""
    return {"count": 30} if preset in ("murmuration", "plaza") else {}
