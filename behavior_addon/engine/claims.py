"""How far its layers take each actor from the animation that the user gave it."""

from dataclasses import replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats
from .compiler import Program
from .world import World, is_planar


def claims(program: Program, index: float) -> Floats | None:
    """How far each actor is taken from its own animation, from 0 to 1. None if always fully."""
    handed_over = program.direction.handed_over
    if handed_over is None and all(part.always_full for part in program.parts):
        return None
    result: Floats = np.minimum(np.sum([part.claim(index) for part in program.parts], axis=0), 1)
    result[program.cast.created] = 1  # they have no animation of their own
    return result if handed_over is None else result * ~handed_over


def layer_weights(program: Program, world: World) -> list[Floats]:
    """For each part, how strongly it runs for each actor."""
    index = world.tick * program.shot.timing.frames_per_tick
    weights = [part.strength(index) for part in program.parts]
    if (claim := claims(program, index)) is None:
        return weights
    # The claim already fades the motion in, so a lone layer steers at full strength.
    pairs = list(zip(program.parts, weights, strict=True))
    hosted = np.any([weight > 0 for part, weight in pairs if not part.is_guest], axis=0)
    return [w * hosted if part.is_guest else w / np.maximum(claim, v.TINY) for part, w in pairs]


def blend_with_own_animation(program: Program, world: World) -> World:
    """Show each actor between its own animation and its body. With no claim, the body follows."""
    index = world.tick * program.shot.timing.frames_per_tick
    claim = claims(program, index)
    if claim is None or claim.min(initial=1) == 1:
        return world
    columns, follows = dict(world.columns), claim == 0
    own: dict[str, Array] = {
        "position": program.own.position(index),
        "velocity": program.own.velocity(index),
    }
    attitude = rotations.multiply(program.own.rotation(index), rotations.inverse(columns[".rest"]))
    forward, _, own[".up"] = rotations.split(rotations.to_matrix(attitude))
    own["heading"] = v.unit(v.flattened(forward, is_planar(columns)), columns["heading"])
    for name, value in own.items():
        columns[name] = v.where(follows, value, columns[name])
    for name in ("position", "velocity"):
        columns[f".{name}"] = v.mix(own[name], columns[f".{name}"], claim)
    return replace(world, columns=columns)
