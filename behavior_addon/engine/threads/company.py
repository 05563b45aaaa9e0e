"""All of a tick's threads, machines and relations, and what the tick's steps ask of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...model.statements import PAIR, WORLD
from ...space.arrays import Floats, Indices, Mask
from ...vocabulary.registry import WORDS
from ..calls import by_group
from ..compiler import Program
from ..handlers import run_handlers
from ..machines.running import run_states
from ..machines.runs import MachineRun
from ..machines.steps import MacroStep
from ..moment import Moment
from ..reach import within_reach
from ..relations.scheduler import RelationScheduler
from . import pairs
from .events import CHECK, CONTACT, STEP, TICK
from .runs import ThreadRun
from .scheduler import Scheduler


class Company:
    def __init__(self, program: Program, moment: Moment, weights: Sequence[Floats]) -> None:
        self._program, self.moment, self.weights = program, moment, weights
        self.machines = [
            MachineRun(each, moment, program.parts[each.handle.part], weights[each.handle.part])
            for each in program.roll.machines
        ]
        self.runs = [
            ThreadRun(
                thread, moment, program.parts[thread.handle.part], weights[thread.handle.part]
            )
            for thread in program.threads
        ]
        for handle, (machine, node) in program.roll.holders.items():
            machine_run = self.machines[program.roll.machines.index(machine)]
            self.runs[handle.index].hold(machine_run.holding(machine.states[node.index]))
        self.look_ahead = any(kind.name in (CHECK, CONTACT, STEP) for kind in program.events.kinds)
        self._is_quiet = not (program.roll.handles or program.events.kinds)
        self.scheduler = Scheduler(program.events, self.runs, moment)
        self.relations = RelationScheduler(program, moment, weights, self.machines, self.scheduler)
        self.ticked: Mask = moment.columns[".present"]
        self._world_ticked = True

    def open(self, cues: Sequence[str]) -> None:
        """Pair up, end the waits that are over, fire the cues, run handlers, and take statuses."""
        if self._is_quiet:
            return
        for run in (run for run in self.runs if run.owner == PAIR):
            self._pair_up(run)
        self.scheduler.wake_the_due()
        self.scheduler.settle()
        for cue in cues:
            self.scheduler.offer_to_world(cue)
        armed = [(x, run) for run in self.runs for x in run.thread.handlers]
        for handler, run in sorted(armed, key=lambda each: -each[0].priority):
            # One that has just been jumped to is still at 0, and is armed from the next tick.
            rows = np.flatnonzero(run.active & (run.table.counter > 0))
            run_handlers(handler, run.actors(rows), run.table)
        self.scheduler.settle()
        self.relations.hold_the_rest()
        for machine_run in self.machines:
            MacroStep(machine_run, self.scheduler).take()
        self.relations.decide()

    def close(self) -> None:
        for machine_run in self.machines:
            machine_run.keep_the_unheard()

    def partners(self, run: ThreadRun) -> Iterator[tuple[Indices, int]]:
        """The actors that a pair thread is for, split by the group that they pair with."""
        assert run.thread.partner is not None
        me = run.actors(np.flatnonzero(run.eligible & self.moment.columns[".present"]))
        if me.count:
            groups = run.thread.partner.run(me)
            for mask, (group,) in by_group(me, groups.present, [groups.data]):
                yield me.only(mask).ids, group

    def once_each(self, run: ThreadRun, first: Indices, second: Indices, group: int) -> Mask:
        item = run.thread.handle.item
        firsts = np.any([x.eligible for x in self.runs if x.thread.handle.item is item], axis=0)
        return pairs.once_each(first, second, self.moment.view.cast.groups[group].ids, firsts)

    def _pair_up(self, run: ThreadRun) -> None:
        view, table = self.moment.view, run.table
        found: list[tuple[Indices, Indices]] = [(np.zeros(0, np.intp), np.zeros(0, np.intp))]
        for rows, group in self.partners(run) if run.thread.within else ():
            origin = run.thread.handle.item.origin
            at, second = within_reach(run.actors(rows), group, run.thread.within, origin)
            wanted = self.once_each(run, rows[at], second, group)
            found.append((rows[at][wanted], second[wanted]))
        kept = pairs.under_way(table)
        if view.present is not None and table.ends is not None:
            kept &= view.present[table.ends[0]] & view.present[table.ends[1]]
        first, second = (np.concatenate(ends) for ends in zip(*found, strict=True))
        if (changed := pairs.with_rows(view.cast, table, first, second, kept)) is not None:
            run.rearrange(changed)

    def offer(self, name: str, to: Mask) -> Mask:
        """Offer `tick`, `check` or `step` to the world, to some actors, and to their pairs."""
        if self._is_quiet:
            return to
        if name == TICK:
            self._world_ticked = self.scheduler.offer_to_world(name)
        elif self._world_ticked:
            self.scheduler.offer_to_world(name)
        fired = to & self.moment.columns[".present"]
        if ("", name) in self._program.events.numbers:
            fired[fired] = self.scheduler.offer("", name, np.flatnonzero(fired))
        if name == TICK:
            self.ticked = fired
        if (PAIR, name) in self._program.events.numbers:
            tables = [(run.table.ends, self._by_slot(run, fired)) for run in self.runs]
            ends = [(both[0][mask], both[1][mask]) for both, mask in tables if both is not None]
            first, second = (np.concatenate(end) for end in zip(*ends, strict=True))
            codes = pairs.code_of(self.moment.view.cast, first, second)
            distinct = np.unique(codes, return_index=True)[1]
            self.scheduler.offer(PAIR, name, first[distinct], second[distinct])
        return fired

    def _by_slot(self, run: ThreadRun, actors: Mask) -> Mask:
        if run.owner == WORLD:
            return np.array([self._world_ticked])
        if run.table.ends is None:
            return actors
        things = np.append(actors, np.ones(len(self.moment.view.cast.props), bool))
        result: Mask = things[run.table.ends[0]] & things[run.table.ends[1]]
        return result

    def run_bodies(self) -> None:
        moment = self.moment
        for kind in self._program.events.kinds:
            if kind.is_action and WORDS[kind.name].role == "primitive":
                moment.paused[kind.name] = self.scheduler.blocked(
                    "", kind.name, np.arange(moment.count)
                )
        for machine_run in self.machines:
            run_states(
                machine_run, np.array([self._world_ticked]) if machine_run.is_world else self.ticked
            )
        if self._program.roll.relations:
            self.relations.respond(self.ticked)
        for run in self.scheduler.ranked:
            run.run_bodies(self._by_slot(run, self.ticked))
        if not self._is_quiet:
            self.scheduler.settle()

    def pass_time(self) -> None:
        for run in self.runs:
            run.pass_time(self._by_slot(run, self.ticked))

    def void_the_blocked(self) -> None:
        """Fire the events of actions that have run. Where one is blocked, it asks for nothing."""
        moment = self.moment
        actions = [kind for kind in self._program.events.kinds if kind.is_action]
        asked: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(moment.count, bool))
        void = {}
        if any(kind.is_heard for kind in actions):
            for each in (each for rivals in moment.proposals.values() for each in rivals):
                asked[each.word][each.rows[each.weight > 0]] = True
            for rule in moment.hard_rules:
                asked[rule.word][rule.rows] = True
        for kind in (kind for kind in actions if kind.is_heard):
            rows = void[kind.name] = asked[kind.name] & self.ticked
            rows[rows] = ~self.scheduler.offer("", kind.name, np.flatnonzero(rows))
        for kind in (kind for kind in actions if kind.name not in void):
            void[kind.name] = self.scheduler.blocked("", kind.name, np.arange(moment.count))
        if not (void := {name: mask for name, mask in void.items() if mask.any()}):
            return
        for rivals in moment.proposals.values():
            rivals[:] = [
                replace(x, weight=x.weight * ~void[x.word][x.rows]) if x.word in void else x
                for x in rivals
            ]
        moment.hard_rules[:] = [
            replace(rule, blocked=void.get(rule.word)) for rule in moment.hard_rules
        ]
