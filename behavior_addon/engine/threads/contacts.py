"""Offer `contact` to pairs whose shapes meet during a tick, in the order in which they meet.

For each, the two are taken back to the moment that they touch, and their threads run. They go on
from there with whatever velocities the threads gave them, and may meet others in the same tick.
"""

from dataclasses import replace

import numpy as np

from ...model.statements import PAIR
from ...space import vectors as v
from ...space.arrays import Floats, Indices, Mask, Vectors
from ..moment import Moment
from ..motion import Decision, apply_hard_rules
from ..tasks import written
from ..touch import Passage, Touches, solids_of, touches
from . import pairs
from .company import Company
from .events import CONTACT, STEP
from .runs import ThreadRun

MAX_CONTACTS = 200  # for one actor in a tick, after which it stands still until the next
_EXACT_ORDER = 64  # with more contacts ahead than this, distant ones do not wait for each other
_CLOSING = 1e-9  # m/s


class Contacts:
    """Each actor's way is a straight chord, from `_since` to the tick's end."""

    def __init__(self, company: Company, moment: Moment, decision: Decision) -> None:
        self._company, self._moment, self._decision = company, moment, decision
        columns, everyone = moment.columns, np.arange(moment.count)
        self._kept = {name: columns[name] for name in ("position", "velocity")}
        self._moves = company.ticked & ~company.scheduler.blocked("", STEP, everyone)
        self._dt: Floats = np.ones(moment.count) * moment.dt
        self._since = np.zeros(moment.count)
        self._start = columns["position"].copy()
        self._travel = v.scaled(columns["next.position"] - self._start, self._moves)
        self._pull = v.scaled(decision.acceleration, self._moves)
        self._velocity = v.scaled(self._travel, 1 / self._dt) - v.scaled(self._pull, self._dt / 2)
        self._counts = np.zeros(moment.count, np.intp)
        self._spent = np.zeros(0, np.intp)  # pairs that are left to pass through each other
        self._solids = solids_of(moment.view.cast, columns, 0 * self._start)
        self._searches = [
            (run, rows, group)
            for run in company.runs
            if run.thread.contact_syncs
            for rows, group in company.partners(run)
        ]

    def run(self) -> None:
        while len((ahead := self._find()).first):
            self._meet(self._earliest(ahead))
        self._moment.columns.update(self._kept)

    def _find(self) -> Touches:
        moment, view = self._moment, self._moment.view
        origin = self._start - v.scaled(self._travel, self._since)
        passage = Passage(
            replace(self._solids, centre=self._solids.centre + origin),
            self._travel,
            (view.index, view.index + view.cast.shot.timing.frames_per_tick),
            self._since,
        )
        free = moment.columns[".present"] & ~moment.columns["next.jumped"]
        free = np.append(free, np.ones(len(view.cast.props), bool))
        parts = []
        for run, rows, group in self._searches:
            if not self._travel.any() and not any(x.moves for x in view.cast.groups[group].props):
                continue
            found = touches(view, rows, group, passage, passage, closing=True)
            if len(found.first):
                first, second = found.first, found.second
                wanted = (
                    free[first] & free[second] & self._company.once_each(run, first, second, group)
                )
                wanted &= ~np.isin(pairs.code_of(view.cast, first, second), self._spent)
                parts.append(self._awaited(run, found.only(wanted)))
        return Touches.joined(parts)

    def _awaited(self, run: ThreadRun, found: Touches) -> Touches:
        """The contacts that the thread waits for, once it has a row for each."""
        cast, everything = self._moment.view.cast, np.ones(len(run.table.counter), bool)
        table = pairs.with_rows(cast, run.table, found.first, found.second, everything)
        if table is not None:
            run.rearrange(table)
            self._company.scheduler.settle()
        assert run.table.ends is not None
        waiting = run.active & np.isin(run.table.counter, run.thread.contact_syncs)
        codes = pairs.code_of(cast, *run.table.ends)[waiting]
        return found.only(np.isin(pairs.code_of(cast, found.first, found.second), codes))

    def _earliest(self, ahead: Touches) -> Touches:
        moment = self._moment
        lots = pairs.lot_of(moment, ahead.first, ahead.second)
        ahead = ahead.only(np.lexsort([lots, ahead.time]))
        wins = pairs.leaders(ahead.first, ahead.second, moment.count)
        meets_actors = any(
            moment.view.group(x).members[:1] < moment.count for *_, x in self._searches
        )
        if meets_actors and len(wins) <= _EXACT_ORDER:
            wins &= ahead.time <= ahead.time[0] + 1e-12
        return ahead.only(wins)

    def _meet(self, batch: Touches) -> None:
        moment, scheduler = self._moment, self._company.scheduler
        movable = batch.second < moment.count
        rows = np.concatenate([batch.first, batch.second[movable]])
        time = np.concatenate([batch.time, batch.time[movable]])
        self._advance(rows, time)
        before = self._velocity[rows]
        allowed = ~scheduler.blocked(PAIR, CONTACT, batch.first, batch.second)
        # Two that only press on each other are at rest, and there is no blow to tell of.
        strikes = allowed & self._closes(batch, self._velocity, self._dt)
        if strikes.any():
            self._offer(batch.only(strikes), rows)
        rests = allowed & ~self._closes(batch, self._velocity, self._dt)
        changed = (self._velocity[rows] != before).any(axis=1)
        self._aim(rows[changed])
        pressed = batch.only(rests & self._closes(batch, self._travel, np.ones(moment.count)))
        changed |= np.isin(rows, self._rest(pressed))
        self._counts[rows] += 1
        self._travel[rows[self._counts[rows] >= MAX_CONTACTS]] = 0
        self._publish(rows[changed | (self._counts[rows] >= MAX_CONTACTS)])
        things = moment.count + len(moment.view.cast.props)
        revived = np.isin(np.divmod(self._spent, things), rows[changed]).any(axis=0)
        stuck = ~rests | self._closes(batch, self._travel, np.ones(moment.count))
        stuck |= self._counts[batch.first] >= MAX_CONTACTS
        codes = pairs.code_of(moment.view.cast, batch.first, batch.second)
        self._spent = np.concatenate([self._spent[~revived], codes[stuck]])

    def _advance(self, rows: Indices, time: Floats) -> None:
        passed = time - self._since[rows]
        self._start[rows] += v.scaled(self._travel[rows], passed)
        self._velocity[rows] += v.scaled(self._pull[rows], passed * self._dt[rows])
        self._since[rows] = time

    def _relative(self, batch: Touches, rates: Vectors, factor: Floats) -> Floats:
        """How fast each two part, in m/s, given each actor's travel in a tick as a product."""
        view, count = self._moment.view, self._moment.count
        rates, second = v.scaled(rates, factor / view.cast.shot.timing.dt), batch.second
        theirs = v.where(
            second < count, rates[np.minimum(second, count - 1)], view.things("velocity")[second]
        )
        return v.dot(rates[batch.first] - theirs, batch.normal)

    def _closes(self, batch: Touches, rates: Vectors, factor: Floats) -> Mask:
        return self._relative(batch, rates, factor) < -_CLOSING

    def _offer(self, batch: Touches, rows: Indices) -> None:
        moment, rows = self._moment, np.sort(rows)
        columns = moment.columns
        decided = {name: columns[f"next.{name}"] for name in self._kept}
        # The two may keep different time, so threads get velocities by the shot's clock.
        pace = self._dt[rows] / moment.view.cast.shot.timing.dt
        seen = {"position": self._start[rows], "velocity": v.scaled(self._velocity[rows], pace)}
        for name, values in seen.items():
            for key in (name, f"next.{name}"):
                columns[key] = written(columns[key], rows, values)
        self._company.scheduler.offer(PAIR, CONTACT, batch.first, batch.second, batch.normal)
        apply_hard_rules(moment)
        moved = rows[(columns["next.position"][rows] != self._start[rows]).any(axis=1)]
        self._start[rows] = columns["next.position"][rows]
        blow = columns["next.velocity"][rows] - seen["velocity"]
        self._velocity[rows] += v.scaled(blow, (pace > 1e-6) / pace)
        for name, values in decided.items():
            columns[f"next.{name}"] = written(columns[f"next.{name}"], rows, values[rows])
        self._travel[rows[columns["next.jumped"][rows]]] = 0
        self._moves[rows[columns["next.jumped"][rows]]] = False
        self._publish(moved)

    def _aim(self, rows: Indices) -> None:
        left = (1 - self._since[rows]) * self._dt[rows]
        mean = self._velocity[rows] + v.scaled(self._pull[rows], left / 2)
        self._travel[rows] = v.scaled(mean, self._dt[rows] * self._moves[rows])

    def _rest(self, batch: Touches) -> Indices:
        """These would meet again within the tick, so each bears the other's weight instead."""
        movable = batch.second < self._moment.count
        lone = batch.only(~movable)
        rising = self._relative(lone, self._velocity, self._dt)
        scale = self._moment.view.cast.shot.timing.dt / self._dt[lone.first]
        self._velocity[lone.first] -= v.scaled(lone.normal, rising * scale)
        rows: Indices = np.concatenate([batch.first, batch.second[movable]])
        normal = np.concatenate([batch.normal, -batch.normal[movable]])
        self._pull[rows] -= v.scaled(normal, np.minimum(v.dot(self._pull[rows], normal), 0))
        self._aim(rows)
        return rows

    def _publish(self, rows: Indices) -> None:
        if not len(rows := np.sort(rows)):
            return
        columns, left = self._moment.columns, 1 - self._since[rows]
        position = self._start[rows] + v.scaled(self._travel[rows], left)
        velocity = self._velocity[rows] + v.scaled(self._pull[rows], left * self._dt[rows])
        # What only a formula carries along has no momentum, and gains none.
        carried = self._decision.carried[rows] & ~self._kept["velocity"][rows].any(axis=1)
        velocity[carried] = columns["next.velocity"][rows[carried]]
        columns["next.position"] = written(columns["next.position"], rows, position)
        columns["next.velocity"] = written(columns["next.velocity"], rows, velocity)
        # An actor whose step is blocked keeps its place, but takes the blow.
        held = rows[~self._moves[rows]]
        self._kept["velocity"] = written(
            self._kept["velocity"], held, columns["next.velocity"][held]
        )
