"""One step of the whole world."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..space.arrays import Floats
from ..vocabulary.aspects import Aspect
from . import motion, resolver
from .birth import define, first_world
from .characters import parts
from .claims import blend_with_own_animation, layer_weights
from .commit import committed
from .compiler import Program
from .moment import Moment
from .notes import overrides
from .notes.errands import run_errands
from .reasons.witness import Witness
from .resolver import Proposal
from .selection import Selection
from .tasks import Firing, Task
from .threads.company import Company
from .threads.contacts import Contacts
from .threads.events import CHECK, STEP, TICK
from .world import View, World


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
    """Advance by one tick, in eight steps. The world given is left as it was."""
    # Every value is checked where it is made, and the message names its line.
    with np.errstate(all="ignore"):
        moment, weights = _freeze(program, world, witness)
        _sense(program, moment, weights)
        company = _react(program, moment, weights)
        company.offer(TICK, moment.columns[".present"])
        proposals = _collect(program, moment, company)
        decision = _resolve(program, moment, company)
        _take_step(program, moment, company, decision)
        return _commit(program, moment, company, proposals)


def opening(program: Program) -> World:
    """The world before the first tick."""
    return program.direction.locked(blend_with_own_animation(program, first_world(program)))


def _freeze(program: Program, world: World, witness: Witness | None) -> tuple[Moment, list[Floats]]:
    """What actors see, with keys and notes applied; and the weights of the layers."""
    direction = program.direction
    directions = direction.on(world)
    world = overrides.restored(world) if direction.overrides else world
    if program.keyed_definitions:
        world = replace(world, columns=define(program, world, program.keyed_definitions))
    if direction.overrides:
        world = overrides.overridden(world, directions, direction.feeds, partial(define, program))
    moment = Moment(View(program.cast, world))
    moment.directions, moment.witness = directions, witness
    if program.effects.sets("time_scale"):
        moment.keep_own_time()
    return moment, directions.stilled(layer_weights(program, world))


def _sense(program: Program, moment: Moment, weights: list[Floats]) -> None:
    for part, network in program.networks.items():
        if len(rows := np.flatnonzero(moment.columns[".present"] & (weights[part] > 0))):
            task = Task(program.parts[part].settings(moment.view), weights[part], moment.count)
            network.run(Selection(moment, task, rows))


def _react(program: Program, moment: Moment, weights: list[Floats]) -> Company:
    """Cues and handlers, one macro-step of each machine, and the statuses of relations."""
    company = Company(program, moment, weights)
    company.open(_cues(program, moment.view.world))
    return company


def _cues(program: Program, world: World) -> list[str]:
    """A cue fires on the first tick that starts on its frame or after it."""
    timing = program.shot.timing
    due = ((timing.ticks_at(frame), name) for frame, name in program.shot.cues)
    return [name for at, name in due if at >= 0 and world.tick - 1 < at <= world.tick]


def _collect(program: Program, moment: Moment, company: Company) -> Mapping[Aspect, list[Proposal]]:
    for routine in program.routines:
        weight = moment.directions.weight(routine.name, company.weights[routine.part])
        runs = company.ticked & (weight > 0)
        if len(rows := routine.rows if runs.all() else routine.rows[runs[routine.rows]]):
            task = Task(program.parts[routine.part].settings(moment.view), weight, moment.count)
            routine.run(Selection(moment, task, rows))
    company.run_bodies()
    if moment.witness is not None:
        moment.witness.saw_bids(company)
    company.void_the_blocked()
    run_errands(moment, program.direction.plays)
    if program.cast.ensemble.groups:
        parts.settle(moment)
    return moment.proposals


def _resolve(program: Program, moment: Moment, company: Company) -> motion.Decision | None:
    """None if nobody moves. From here on it is the tick's end, and proposals are for the next."""
    decision = None
    if company.look_ahead or not motion.is_at_rest(program, moment):
        running = sum(company.weights, np.zeros(moment.count)) > 0
        decision = motion.decide(program, moment, running)
    moment.proposals = defaultdict(list)
    moment.columns[".clock"] = moment.columns[".clock"] + moment.dt * company.ticked
    company.pass_time()
    return decision


def _take_step(
    program: Program, moment: Moment, company: Company, decision: motion.Decision | None
) -> None:
    """Let walls and threads correct `next`, and move those whose step fires."""
    if decision is None:
        return
    motion.apply_hard_rules(moment)
    company.offer(CHECK, company.ticked)
    motion.apply_hard_rules(moment)
    if any(thread.contact_syncs for thread in program.threads):
        Contacts(company, moment, decision).run()
    stepped = company.offer(STEP, company.ticked)
    motion.apply_hard_rules(moment)
    motion.take_step(moment, decision, stepped)


def _commit(
    program: Program, moment: Moment, company: Company, proposals: Mapping[Aspect, list[Proposal]]
) -> Record:
    company.close()
    return Record(committed(program, moment, proposals), proposals, tuple(moment.firings))
