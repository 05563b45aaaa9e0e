"""One step of the whole world."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Vectors, take
from ..vocabulary import aspects
from ..vocabulary.aspects import LIMIT_NAMES, Aspect
from ..vocabulary.context import Motion
from . import body, resolver
from .birth import define
from .compiler import Program
from .resolver import Proposal
from .selection import Moment, Selection, Task, written
from .world import View, World


@dataclass(frozen=True)
class Record:
    """What a tick did: the new world, and what was proposed on the way."""

    world: World
    proposals: Mapping[Aspect, list[Proposal]]

    def winner(self, aspect: Aspect, row: int) -> Proposal | None:
        """The proposal that had the most say in one aspect of one actor."""
        rivals = self.proposals.get(aspect, [])
        index = resolver.winners(rivals, len(self.world.columns["position"]))[row]
        return None if index < 0 else rivals[index]


@dataclass(frozen=True)
class _Decision:
    """The resolver's answer, integrated: where each body is about to go and to face."""

    motion: Motion
    heading: Vectors
    limits: body.Limits
    planar: Mask


def tick(program: Program, world: World) -> Record:
    """Advance by one tick. The world given is left as it was."""
    # Every value is checked where it is made, and the message names its line.
    with np.errstate(all="ignore"):
        moment = _freeze(program, world)
        running = _run_behaviors(program, moment)
        decision = _resolve(program, moment, running)
        decision = _constrain(moment, decision)
        return Record(_commit(program, moment, decision, running), moment.proposals)


def claims(program: Program, index: float) -> Floats | None:
    """How far each actor is taken from its own animation, from 0 to 1. None if always fully."""
    if all(part.always_full for part in program.parts):
        return None
    result: Floats = np.minimum(np.sum([part.claim(index) for part in program.parts], axis=0), 1)
    return result


def _freeze(program: Program, world: World) -> Moment:
    if program.keyed_definitions:
        world = replace(world, columns=define(program, world, program.keyed_definitions))
    return Moment(View(program.cast, world))


def _run_behaviors(program: Program, moment: Moment) -> Mask:
    """Collect proposals. Returns the actors for which any layer is on."""
    index = moment.view.index
    claim = claims(program, index)
    weights = [part.strength(index) for part in program.parts]
    if claim is not None:
        # The claim already fades the motion in, so a lone layer steers at full strength.
        weights = [weight / np.maximum(claim, v.TINY) for weight in weights]
    for routine in program.routines:
        weight = weights[routine.part]
        rows = routine.rows if claim is None else routine.rows[weight[routine.rows] > 0]
        if len(rows):
            task = Task(program.parts[routine.part].inputs(index), weight)
            routine.run(Selection(moment, task, rows))
    running: Mask = sum(weights, np.zeros(moment.count)) > 0
    return running


def _resolve(program: Program, moment: Moment, running: Mask) -> _Decision:
    columns, dt = moment.columns, program.shot.timing.dt
    planar = columns["planar"] | (columns["ground"] >= 0)
    velocity, heading = v.flattened(columns["velocity"], planar), columns["heading"]
    set_limits, set_velocity, set_position, facing = (
        resolver.blend(moment.proposals[aspect], moment.count)
        for aspect in (aspects.LIMITS, aspects.VELOCITY, aspects.POSITION, aspects.FACING)
    )
    limits = body.Limits(
        *body.overridden(v.stack(*map(columns.__getitem__, LIMIT_NAMES)), set_limits).T
    )
    reaction = np.maximum(columns["reaction"], dt)
    force = resolver.net_force(
        moment.proposals[aspects.FORCE],
        columns["combine"] if program.sets_combine else None,
        limits.max_acceleration,
        dt / reaction,
    )
    if not running.all():
        braking = v.limited(v.scaled(velocity, -1 / reaction), limits.max_acceleration)
        force = v.where(running, force, braking)
        limits = replace(limits, min_speed=limits.min_speed * running)

    # A body told where to face may step sideways and back, so its course is free to turn.
    free = limits
    if facing is not None and facing.present is not None:
        free = replace(limits, turn_rate=np.where(facing.present, 1e9, limits.turn_rate))
    force = v.flattened(force, planar)
    velocity, course, columns[".swing"] = body.steered(
        velocity, heading, force, free, columns[".swing"], dt
    )
    velocity = body.overridden(velocity, set_velocity)
    position = body.overridden(columns["position"] + velocity * dt, set_position)
    if set_position is not None:
        travel = (position - columns["position"]) / dt
        velocity = body.overridden(velocity, set_position._replace(data=travel))
    if set_velocity or set_position or facing:
        course = body.overridden(v.unit(v.flattened(velocity, planar), heading), facing)
        course = v.unit(course, heading)
    if set_velocity or set_position or facing or not body.faces(heading, columns["velocity"]):
        course = v.turned(heading, course, np.radians(limits.turn_rate) * dt)
    motion = Motion(position, velocity, np.zeros(moment.count, bool))
    return _Decision(motion, course, limits, planar)


def _constrain(moment: Moment, decision: _Decision) -> _Decision:
    motion = decision.motion
    while moment.constraints:  # emptied, since the rules refer back to the moment
        rows, rule = moment.constraints.pop(0)
        whole = (motion.position, motion.velocity, motion.jumped)
        allowed = rule(Motion(*(take(column, rows) for column in whole)))
        parts = (allowed.position, allowed.velocity, allowed.jumped)
        motion = Motion(*(written(x, rows, part) for x, part in zip(whole, parts, strict=True)))
    return replace(decision, motion=motion)


def _commit(program: Program, moment: Moment, decision: _Decision, running: Mask) -> World:
    columns, timing = moment.columns, program.shot.timing
    motion, up = body.on_ground(moment.view, columns, decision.motion)
    if columns["banking"].any():
        acceleration = (motion.velocity - columns["velocity"]) / timing.dt
        amount = columns["banking"] / (decision.limits.max_acceleration + v.TINY)
        up = body.leaning(up, decision.heading, acceleration, amount)
    awake = running | (columns["velocity"] != 0).any(axis=1) if not running.all() else 1.0
    shown_velocity = motion.velocity
    if (walks := (columns["ground"] >= 0) & ~motion.jumped).any():
        shown_velocity = v.where(
            walks, (motion.position - columns["position"]) / timing.dt, motion.velocity
        )
    columns |= {
        "position": motion.position,
        "velocity": motion.velocity,
        "heading": decision.heading,
        ".up": body.rolled(
            columns[".up"], decision.heading, up, decision.planar, timing.dt * awake
        ),
        ".jumps": columns[".jumps"] + motion.jumped,
        ".position": motion.position,
        ".velocity": shown_velocity,
    }
    world = World(moment.view.world.tick + 1, columns, moment.memory, moment.view.reach)
    return blend_with_own_animation(program, world)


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
    planar = columns["planar"] | (columns["ground"] >= 0)
    own["heading"] = v.unit(v.flattened(forward, planar), columns["heading"])
    for name, value in own.items():
        columns[name] = v.where(follows, value, columns[name])
    for name in ("position", "velocity"):
        columns[f".{name}"] = v.mix(own[name], columns[f".{name}"], claim)
    return replace(world, columns=columns)
