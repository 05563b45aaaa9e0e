"""One step of the whole world."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask
from ..vocabulary.aspects import DEPOSIT, SOUND, Aspect
from . import body, fields, motion, resolver, sounds
from .birth import define, first_world, with_newborn
from .characters import parts
from .compiler import Program
from .entries import with_entrants
from .moment import Moment
from .notes import overrides
from .notes.errands import run_errands
from .reasons.witness import Witness
from .resolver import Proposal
from .selection import Selection
from .stations.keeping import with_stations
from .tasks import Firing, Task
from .threads.company import Company
from .threads.contacts import Contacts
from .threads.events import CHECK, STEP, TICK
from .world import Mail, View, World, is_planar


@dataclass(frozen=True)
class Record:
    """What a tick did: the new world, and what was proposed and fired on the way."""

    world: World
    proposals: Mapping[Aspect, list[Proposal]]
    firings: tuple[Firing, ...]

    def winner(self, aspect: Aspect, row: int) -> Proposal | None:
        """The proposal that had the most say in one aspect of one actor."""
        rivals = self.proposals.get(aspect, [])
        index = resolver.winners(rivals, len(self.world.columns["position"]))[row]
        return None if index < 0 else rivals[index]


def tick(program: Program, world: World, witness: Witness | None = None) -> Record:
    """Advance by one tick. The world given is left as it was."""
    # Every value is checked where it is made, and the message names its line.
    with np.errstate(all="ignore"):
        moment = _freeze(program, world)
        moment.witness = witness
        weights = moment.directions.stilled(_layer_weights(program, world))
        _sense(program, moment, weights)
        threads = Company(program, moment, weights)
        threads.open(_cues(program, world))
        threads.offer(TICK, moment.columns[".present"])
        proposals = _collect(program, moment, threads, weights)
        if threads.look_ahead or not motion.is_at_rest(program, moment):
            running = sum(weights, np.zeros(moment.count)) > 0
            decision = motion.decide(program, moment, running)
            _pass_time(moment, threads)
            stepped = _look_ahead(program, moment, threads, decision)
            motion.take_step(moment, decision, stepped, running)
        else:
            _pass_time(moment, threads)
        threads.close()
        world = program.direction.locked(_commit(program, moment, proposals))
        return Record(world, proposals, tuple(moment.firings))


def claims(program: Program, index: float) -> Floats | None:
    """How far each actor is taken from its own animation, from 0 to 1. None if always fully."""
    handed_over = program.direction.handed_over
    if handed_over is None and all(part.always_full for part in program.parts):
        return None
    result: Floats = np.minimum(np.sum([part.claim(index) for part in program.parts], axis=0), 1)
    result[program.cast.created] = 1  # they have no animation of their own
    return result if handed_over is None else result * ~handed_over


def opening(program: Program) -> World:
    """The world before the first tick."""
    return program.direction.locked(blend_with_own_animation(program, first_world(program)))


def _freeze(program: Program, world: World) -> Moment:
    direction = program.direction
    directions = direction.on(world)
    world = overrides.restored(world) if direction.overrides else world
    if program.keyed_definitions:
        world = replace(world, columns=define(program, world, program.keyed_definitions))
    if direction.overrides:
        world = overrides.overridden(world, directions, direction.feeds, partial(define, program))
    moment = Moment(View(program.cast, world))
    moment.directions = directions
    if program.effects.sets("time_scale"):
        moment.keep_own_time()
    return moment


def _layer_weights(program: Program, world: World) -> list[Floats]:
    index = world.tick * program.shot.timing.frames_per_tick
    weights = [part.strength(index) for part in program.parts]
    if (claim := claims(program, index)) is None:
        return weights
    # The claim already fades the motion in, so a lone layer steers at full strength.
    pairs = list(zip(program.parts, weights, strict=True))
    hosted = np.any([weight > 0 for part, weight in pairs if not part.is_guest], axis=0)
    return [w * hosted if part.is_guest else w / np.maximum(claim, v.TINY) for part, w in pairs]


def _sense(program: Program, moment: Moment, weights: list[Floats]) -> None:
    for part, network in program.networks.items():
        if len(rows := np.flatnonzero(moment.columns[".present"] & (weights[part] > 0))):
            task = Task(program.parts[part].settings(moment.view), weights[part], moment.count)
            network.run(Selection(moment, task, rows))


def _cues(program: Program, world: World) -> list[str]:
    """A cue fires on the first tick that starts on its frame or after it."""
    timing = program.shot.timing
    due = ((timing.ticks_at(frame), name) for frame, name in program.shot.cues)
    return [name for at, name in due if at >= 0 and world.tick - 1 < at <= world.tick]


def _collect(
    program: Program, moment: Moment, threads: Company, weights: list[Floats]
) -> Mapping[Aspect, list[Proposal]]:
    for routine in program.routines:
        weight = moment.directions.weight(routine.name, weights[routine.part])
        runs = threads.ticked & (weight > 0)
        if len(rows := routine.rows if runs.all() else routine.rows[runs[routine.rows]]):
            task = Task(program.parts[routine.part].settings(moment.view), weight, moment.count)
            routine.run(Selection(moment, task, rows))
    threads.run_bodies()
    if moment.witness is not None:
        moment.witness.saw_bids(threads)
    threads.void_the_blocked()
    run_errands(moment, program.direction.plays)
    if program.cast.ensemble.groups:
        parts.settle(moment)
    return moment.proposals


def _pass_time(moment: Moment, threads: Company) -> None:
    """From here on it is the tick's end, and what is proposed is for the next."""
    moment.proposals = defaultdict(list)
    moment.columns[".clock"] = moment.columns[".clock"] + moment.dt * threads.ticked
    threads.pass_time()


def _look_ahead(
    program: Program, moment: Moment, threads: Company, decision: motion.Decision
) -> Mask:
    """Let walls and threads correct `next`. Gives the actors that take their step."""
    motion.apply_rules(moment)
    threads.offer(CHECK, threads.ticked)
    motion.apply_rules(moment)
    if any(strand.contact_syncs for strand in program.strands):
        Contacts(threads, moment, decision).run()
    stepped = threads.offer(STEP, threads.ticked)
    motion.apply_rules(moment)
    return stepped


def _commit(program: Program, moment: Moment, proposals: Mapping[Aspect, list[Proposal]]) -> World:
    old, late = moment.view.world, [x for rivals in moment.proposals.values() for x in rivals]
    dt = program.shot.timing.dt
    world = World(
        old.tick + 1,
        moment.columns,
        moment.memory,
        moment.view.reach,
        moment.shared,
        tuple(moment.tables),
        Mail.sorted(moment.outbox),
        tuple(late),
        sounds=sounds.advanced(old.sounds, proposals.get(SOUND, []), old.columns[".position"], dt),
    )
    if moment.births:
        world = with_newborn(program, world, moment.births, old)
    world = blend_with_own_animation(program, with_entrants(program, world, old))
    world = with_stations(program.cast, world, old, proposals)
    if (deposits := proposals.get(DEPOSIT, [])) or old.fields:
        ways = _ways(moment, world)
        world = replace(world, fields=fields.advanced(old.fields, deposits, ways, dt))
    if not program.looks_back:
        return world
    columns = world.columns
    is_cut = columns[".jumps"] != old.columns[".jumps"]
    before = {
        ".before": v.where(is_cut, columns[".position"], old.columns[".position"]),
        ".turned before": v.where(is_cut, body.rotation_of(columns), body.rotation_of(old.columns)),
    }
    return replace(world, columns={**columns, **before})


def _ways(moment: Moment, new: World) -> fields.Ways:
    """An actor that jumps leaves no trail across the gap."""
    before, after = moment.view.world.columns, new.columns
    end = v.where(after[".jumps"] != before[".jumps"], before[".position"], after[".position"])
    return fields.Ways(before[".position"], end, np.broadcast_to(moment.dt, moment.count))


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
