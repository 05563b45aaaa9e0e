"""From proposals to each body's next place, and from there to the columns of the next world."""

from dataclasses import dataclass, replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Vectors, take
from ..vocabulary import aspects
from ..vocabulary.aspects import LIMIT_NAMES
from ..vocabulary.attributes import MOTION
from ..vocabulary.context import Maybe, Motion
from . import body, crowd, resolver, vehicle
from .compiler import Program
from .footing import on_ground
from .moment import Moment
from .notes.note import FORCED
from .tasks import written
from .world import is_planar

_STRIVING = 0.3  # of its most force
_NEXT = ("next.position", "next.velocity", "next.jumped")


@dataclass(frozen=True)
class Decision:
    """What the body has settled on, besides the `next` columns that threads may still change."""

    limits: body.Limits
    planar: Mask
    running: Mask  # some layer is on
    acceleration: Vectors
    carried: Mask  # moved by something other than its velocity
    rolling: Maybe | None
    drift: Vectors | None
    crowd: crowd.Crowd | None


def is_at_rest(program: Program, moment: Moment) -> bool:
    """Whether every body stands upright and still, and nothing asks or could make one to move."""
    columns, frozen = moment.columns, moment.view.world.columns
    if any(moment.proposals.values()) or moment.hard_rules or program.effects.limited.any():
        return False
    if program.effects.blends or any(columns[name] is not frozen[name] for name in MOTION):
        return False
    moving = (
        columns["velocity"].any()
        or columns[".velocity"].any()
        or columns["ground"].max(initial=-1) >= 0
    )
    return not moving and bool(columns[".up"][:, 2].min(initial=1) > 1 - 1e-12)


def decide(program: Program, moment: Moment, running: Mask) -> Decision:
    """Resolve the proposals, and integrate into `next`."""
    columns, dt, count = moment.columns, moment.dt, moment.count
    planar, start, heading = is_planar(columns), columns["position"], columns["heading"]
    set_limits, set_velocity, set_position, facing, rolling = (
        resolver.blend(moment.proposals[aspect], count)
        for aspect in (
            aspects.LIMITS,
            aspects.VELOCITY,
            aspects.POSITION,
            aspects.FACING,
            aspects.ROLL,
        )
    )
    limits = body.Limits(
        *body.overridden(v.stack(*map(columns.__getitem__, LIMIT_NAMES)), set_limits).T
    )
    limited = program.effects.limited | ~running | moment.directed
    velocity, course = v.flattened(columns["velocity"], planar), heading
    force = _force(program, moment, limits)
    columns[".striving"] = v.dot(force, force) > (_STRIVING * limits.max_acceleration) ** 2
    gathering = _gathering(moment, limits, force, (set_velocity, set_position, facing))
    if (limited if gathering is None else limited & ~gathering[0].yields[:count]).any():
        steered, course = _steered(moment, force, limits, running, facing)
        if not limited.all():
            steered, course = v.where(limited, steered, velocity), v.where(limited, course, heading)
        velocity = steered
    velocity = body.overridden(velocity, set_velocity)
    if gathering is not None:
        velocity = v.where(gathering[0].yields[:count], gathering[1], velocity)
    pull = resolver.summed(moment.proposals[aspects.ACCELERATION], count)
    drift = resolver.summed(moment.proposals[aspects.DRIFT], count)
    if (bearing := resolver.bearing(moment.proposals[aspects.DIRECTION], count)) is not None:
        velocity, drift = _redirected(velocity, drift, bearing, limits, planar)
    way = velocity if drift is None else velocity + drift
    if pull is not None:
        # Exact for a steady pull, so that a throw is the same parabola at any tick rate.
        pull = v.flattened(pull, planar)
        way, velocity = way + v.scaled(pull, dt / 2), velocity + v.scaled(pull, dt)
    position = body.overridden(start + v.scaled(way, dt), set_position)
    if set_position is not None:
        travel = set_position._replace(data=v.scaled(position - start, 1 / dt))
        velocity, way = body.overridden(velocity, travel), body.overridden(way, travel)
    carried = np.zeros(count, bool) if drift is None else v.length(drift) > 0
    if program.effects.blends and (easing := columns[".blend left"] > 0).any():
        way = _eased(moment, way)
        position, carried = v.where(easing, start + v.scaled(way, dt), position), carried | easing
    if start is not (frozen := moment.view.world.columns["position"]):
        carried |= (start != frozen).any(axis=1)

    is_commanded = any(x is not None for x in (set_velocity, set_position, facing, rolling, pull))
    if is_commanded := is_commanded or bool(carried.any() or not limited.all()):
        course = v.unit(v.flattened(way, planar), course)
        if rolling is not None:
            course = body.overridden(course, rolling._replace(data=heading))
        course = v.unit(body.overridden(course, facing), heading)
    if is_commanded or not body.faces(heading, columns["velocity"]):
        course = v.turned(heading, course, np.radians(limits.turn_rate) * dt)
    if gathering is not None:
        walks = gathering[0].yields[:count]
        if facing is not None and facing.present is not None:
            walks = walks & ~facing.present
        course = v.where(walks, gathering[2], course)
    columns |= dict(zip(_NEXT, (position, velocity, np.zeros(count, bool)), strict=True))
    columns["next.heading"] = course
    if (wheels := resolver.blend(moment.proposals[aspects.WHEELS], count)) is not None:
        vehicle.drive(columns, wheels, limits.max_speed, dt)
    pull = v.zeros(count) if pull is None else pull
    return Decision(
        limits, planar, running, pull, carried, rolling, drift, gathering and gathering[0]
    )


def _force(program: Program, moment: Moment, limits: body.Limits) -> Vectors:
    columns, dt = moment.columns, moment.dt
    return resolver.net_force(
        moment.proposals[aspects.FORCE],
        columns["combine"] if program.effects.sets("combine") else None,
        limits.max_acceleration,
        dt / np.maximum(columns["reaction"], dt),
    )


def _gathering(
    moment: Moment, limits: body.Limits, force: Vectors, claims: tuple[Maybe | None, ...]
) -> tuple[crowd.Crowd, Vectors, Vectors] | None:
    """Those who give way start from the velocity that their steering is after."""
    if not moment.proposals[aspects.ROOM]:
        return None
    columns, count = moment.columns, moment.count
    wish = columns["velocity"] + v.scaled(force, np.maximum(columns["reaction"], moment.dt))
    steers = resolver.asking(moment.proposals[aspects.FORCE], count)
    wish = body.overridden(v.limited(wish, limits.max_speed * steers), claims[0])
    placed, facing = (
        np.zeros(count, bool) if x is None or x.present is None else x.present for x in claims[1:]
    )
    placed = placed | columns.get(FORCED, False)
    return crowd.give_way(moment, wish, limits, placed, facing)


def _steered(
    moment: Moment, force: Vectors, limits: body.Limits, running: Mask, facing: Maybe | None
) -> tuple[Vectors, Vectors]:
    columns, dt = moment.columns, moment.dt
    planar = is_planar(columns)
    velocity, reaction = (
        v.flattened(columns["velocity"], planar),
        np.maximum(columns["reaction"], dt),
    )
    if resting := moment.proposals[aspects.REST]:
        count = moment.count
        steers = resolver.asking(moment.proposals[aspects.FORCE], count)
        running = running & (steers | ~resolver.asking(resting, count))
    if not running.all():
        braking = v.limited(v.scaled(velocity, -1 / reaction), limits.max_acceleration)
        force = v.where(running, force, braking)
        limits = replace(limits, min_speed=limits.min_speed * running)
    # A body told where to face may step sideways and back, so its course is free to turn.
    if facing is not None and facing.present is not None:
        limits = replace(limits, turn_rate=np.where(facing.present, 1e9, limits.turn_rate))
    velocity, course, columns[".swing"] = body.steered(
        velocity, columns["heading"], v.flattened(force, planar), limits, columns[".swing"], dt
    )
    return velocity, course


def _eased(moment: Moment, way: Vectors) -> Vectors:
    """After a transition with a blend, go over from the motion that the actor had."""
    columns = moment.columns
    left = columns[".blend left"] = np.maximum(columns[".blend left"] - moment.dt, 0)
    share = 1 - left / np.maximum(columns[".blend time"], v.TINY)
    share = share * share * (3 - 2 * share)
    return v.mix(columns[".blend way"], way, share)


def _redirected(
    velocity: Vectors, drift: Vectors | None, bearing: Maybe, limits: body.Limits, planar: Mask
) -> tuple[Vectors, Vectors]:
    """Constraints give the direction. The speed is the actor's own, or failing that its top one."""
    assert bearing.present is not None
    drift = 0 * velocity if drift is None else drift
    aim, speed = v.flattened(bearing.data, planar), v.length(velocity + drift)
    way = v.scaled(aim, np.where(speed > 1e-9, speed, limits.max_speed))
    turned = v.scaled(v.unit(aim, v.unit(velocity)), v.length(velocity))
    return v.where(bearing.present, turned, velocity), v.where(bearing.present, way - turned, drift)


def apply_hard_rules(moment: Moment) -> None:
    """Let the hard rules that have been asked for so far correct `next`, in order."""
    columns = moment.columns
    while moment.hard_rules:  # emptied, since the rules refer back to the moment
        rule = moment.hard_rules.pop(0)
        allowed = rule.apply(Motion(*(take(columns[name], rule.rows) for name in _NEXT)))
        heeded = slice(None) if rule.blocked is None else ~rule.blocked[rule.rows]
        for name, part in zip(
            _NEXT, (allowed.position, allowed.velocity, allowed.jumped), strict=True
        ):
            columns[name] = written(columns[name], rule.rows[heeded], part[heeded])


def take_step(moment: Moment, decision: Decision, stepped: Mask) -> None:
    """Make `next` the present, for the actors whose step fired. The rest stay as they are."""
    columns, frozen = moment.columns, moment.view.world.columns
    dt, real_dt = moment.dt, moment.view.cast.shot.timing.dt
    position, velocity, jumped = (columns.pop(name) for name in _NEXT)
    heading, carried = columns.pop("next.heading"), decision.carried
    if not stepped.all():
        position = v.where(stepped, position, columns["position"])
        velocity = v.where(stepped, velocity, columns["velocity"])
        heading = v.where(stepped, heading, columns["heading"])
        jumped, carried = jumped & stepped, carried | ~stepped
    motion, up = on_ground(moment.view, columns, Motion(position, velocity, jumped))
    velocity = motion.velocity
    if decision.crowd is not None:
        start = frozen["position"]
        if (held := decision.crowd.held(moment.view, start, motion.position, jumped)).any():
            motion = replace(motion, position=v.where(held, start, motion.position))
            velocity = v.scaled(velocity, ~held)
    if decision.drift is not None:
        # A walker may hop, but never sinks.
        airborne = (decision.drift[:, 2] != 0) & (position[:, 2] > motion.position[:, 2])
        motion = replace(motion, position=v.where(airborne, position, motion.position))
    if columns["banking"].any():
        acceleration = v.scaled(velocity - columns["velocity"], 1 / dt)
        amount = columns["banking"] / (decision.limits.max_acceleration + v.TINY)
        up = body.leaning(up, heading, acceleration, amount)
    running = decision.running
    awake = stepped if running.all() else stepped & (running | columns["velocity"].any(axis=1))
    shown = velocity if isinstance(dt, float) else v.scaled(velocity, dt / real_dt)
    if (measured := (carried | (columns["ground"] >= 0)) & ~jumped).any():
        shown = v.where(measured, (motion.position - frozen["position"]) / real_dt, shown)
    up = body.rolled(columns[".up"], heading, up, decision.planar, dt * awake)
    if decision.rolling is not None:
        travel = v.scaled(
            motion.position - frozen["position"], decision.rolling.data[:, 0] * ~jumped
        )
        columns[".rest"] = _rolled_on(columns[".rest"], body.attitude(heading, up), travel)
    columns |= {
        "position": motion.position,
        "velocity": velocity,
        "heading": heading,
        ".up": up,
        ".jumps": columns[".jumps"] + jumped if jumped.any() else columns[".jumps"],
        ".position": motion.position,
        ".velocity": shown,
    }


def _rolled_on(rest: Array, attitude: Array, radians: Vectors) -> Floats:
    axis = v.stack(-radians[:, 1], radians[:, 0], np.zeros(len(radians)))
    own_axis = rotations.rotate(rotations.inverse(attitude), v.unit(axis))
    return rotations.normalized(rotations.multiply(rotations.about(own_axis, v.length(axis)), rest))
