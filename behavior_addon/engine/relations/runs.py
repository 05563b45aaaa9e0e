"""One relation during one tick: its status for each responder, and then its response."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...model import relations as model
from ...model import statements as st
from ...space.arrays import Floats, Indices, Mask
from ...vocabulary.context import Maybe
from ..moment import Moment
from ..parts import Part
from ..selection import Selection, WorldSelection
from ..tasks import BUSY, CLOCK, DEADLINE, IDLE
from ..values import holds, or_zero
from . import responses, status
from .channels import Asking
from .compiled import CompiledRelation
from .meetings import MERIT, NOBODY, SOURCE, Meetings
from .participants import among
from .status import ACTIVE, POTENTIAL, SUSPENDED, TERMINATED, flags
from .wiring import Gate

_LEAST, _RESTED = ".least", ".rested"  # on its own clock, and on the actor's
_CUES, _LASTING = ".cues", ".lasting"  # how often its cues had fired; if the first came last
_SLACK = 1e-9
_ZERO, _FALSE = Maybe(np.zeros(1)), Maybe(np.zeros(1, bool))


@dataclass(frozen=True)
class Pressure:
    """Where others hold a relation suspended, armed and active, and where time stands still."""

    suspended: Mask
    armed: Mask
    active: Mask
    frozen: Mask


class RelationRun:
    def __init__(
        self, relation: CompiledRelation, moment: Moment, part: Part, weight: Floats
    ) -> None:
        self.relation, self.moment, self.count = relation, moment, moment.count
        self.table, self._part = moment.tables[relation.handle.index], part
        inputs = part.settings(moment.view)
        weight = moment.directions.weight(relation.item.name, weight)
        self.task = responses.GroupTask(inputs, weight, self.count, self.table.variables)
        self.acting: Mask = status.shown(self.table) == ACTIVE  # the last tick's, until it decides
        self.meetings = NOBODY
        self._askings: list[Asking] = []

    def select(self, rows: Mask) -> Selection:
        return Selection(self.moment, self.task, np.flatnonzero(rows))

    def _numbers(self, key: str) -> Floats:
        found = self.table.variables.get(key)
        return np.zeros(self.count) if found is None else found.data

    def _is_open(self, pressure: Pressure) -> Mask:
        """Where nothing but a hold or a block can keep it from being active."""
        table = self.table
        armed = table.counter == POTENTIAL
        if self.relation.initial == POTENTIAL:
            armed |= table.counter == 0
        called = flags(table, status.CALLED) | flags(table, status.WANTED)
        result: Mask = self._applies & (armed | called | pressure.armed | pressure.active)
        return result

    def is_rested(self) -> Mask:
        return np.asarray(self.moment.columns[".clock"] >= self._numbers(_RESTED) - _SLACK)

    def decide(self, pressure: Pressure, is_open: Callable[[Gate], Mask]) -> Mask:
        """Sense, end activations and begin them. Gives the responders for which one began."""
        relation, table = self.relation, self.table
        engaged, called, wanted, spent = (
            flags(table, x) for x in (status.ENGAGED, status.CALLED, status.WANTED, status.SPENT)
        )
        cued = self._take_stock(engaged)
        open_ = self._is_open(pressure)
        awake = open_ & self._is_on & ~pressure.suspended & ~pressure.frozen
        self.meetings = relation.sensing.enabling(self._askings, awake & cued)
        enabled = self.meetings.who(self.count)
        if len(relation.cues) == 1:  # a cue is over at once, so it calls
            enabled = enabled & self.is_rested() & ~(engaged & (relation.again_after is not None))
            wanted, enabled = wanted | enabled, np.zeros(self.count, bool)
        enabled = enabled | pressure.active

        clock, busy, timed = self._numbers(CLOCK), flags(table, BUSY), relation.duration is not None
        over = called & ~busy & bool(relation.ages)
        if timed:
            over = clock >= self._numbers(DEADLINE) - _SLACK
        stays = enabled | called & (busy | timed) | (clock < self._numbers(_LEAST) - _SLACK)
        rearmed = flags(table, status.ORDERED) == st.CHANGES.index(st.ARM) + 1
        ending = engaged & (~open_ | rearmed | awake & (over | ~stays))
        self._end(ending)

        spent = (spent | ending & over & (relation.again_after is None)) & open_
        spent &= enabled | ~awake
        ready = ~spent & ~rearmed & self.is_rested()
        engaged, called = engaged & ~ending, called & ~ending | wanted & awake
        table.variables[status.CALLED] = Maybe(called)
        table.variables[status.WANTED] = Maybe(wanted & pressure.frozen)
        beginning: Mask = ~engaged & awake & self._is_open(pressure) & (called | enabled & ready)
        table.variables[status.ENGAGED] = Maybe(engaged := engaged | beginning)
        table.variables[status.SPENT] = Maybe(spent)
        self.acting = engaged & (awake | self.acting & pressure.frozen)
        self._carry(engaged & awake, called | pressure.active)
        if timed and (renewed := engaged & ~beginning & wanted & awake).any():
            self._restart(self.select(renewed), engaged)
        self._begin(beginning, is_open)
        self.show(pressure)
        return beginning

    def _take_stock(self, engaged: Mask) -> Mask:
        """Find where it applies and is on, and bring its settings up to date. Gives if cued."""
        relation, cued = self.relation, np.ones(1, bool)
        may = relation.handle.runs_for & relation.members & self.moment.columns[".present"]
        me = self.select(may & (self.table.counter != IDLE))
        if relation.among is not None and me.count:
            me = me.only(among(me, relation.among))
        for setting in relation.settings if me.count else ():
            setting.refresh(me, engaged)
        self._askings = list(relation.sensing.askings(me)) if me.count else []
        self._applies: Mask = np.zeros(self.count, bool)
        for each in self._askings:
            self._applies[each.me.ids] = True
        if relation.cues:
            now = np.concatenate([self.moment.shared[tally] for tally in relation.cues])
            before, self.table.variables[_CUES] = self.table.variables.get(_CUES), Maybe(now)
            begun, *ended = now > (0 if before is None else before.data)
            cued = np.array([begun or bool(ended)])
            if ended:
                lasting = begun | flags(self.table, _LASTING) & ~ended[0]
                self.table.variables[_LASTING] = Maybe(lasting)
                self._applies &= lasting
        self._is_on: Mask = self._applies & (self.task.weight > 0)
        if relation.guard is not None and self._is_on.any():
            me = self.select(self._is_on)
            self._is_on[me.ids] = holds(relation.guard.run(me))
        return cued

    def _carry(self, acting: Mask, called: Mask) -> None:
        """Give a source to those that are active and sense none, and note each one's strongest."""
        sensing, found = self.relation.sensing, self.meetings.of(acting)
        if (lacking := acting & ~found.who(self.count)).any():
            lost, known = lacking & ~called, self.table.variables.get(SOURCE)
            lost &= known is not None and self._is_there(known.data)
            recalled = sensing.recalled(self.select(lost)) if lost.any() else NOBODY
            assumed = sensing.assumed(self._askings, lacking & ~lost)
            found = Meetings.joined([found, recalled, assumed])
        self.meetings = found
        if self.relation.keeps_strongest and len(found):
            me = Selection(self.moment, self.task, found.strongest.responders)
            for key, value in found.strongest.values.items():
                me.keep(key, value)

    def _is_there(self, things: Indices) -> Mask:
        view = self.moment.view
        there: Mask = ~np.isin(things, view.hidden)
        return there if view.present is None else there & view.present[things]

    def _end(self, rows: Mask) -> None:
        relation = self.relation
        if model.EXIT not in relation.blocks and relation.again_after is None:
            return
        if (me := self.select(rows & self.moment.columns[".present"])).count:
            if relation.again_after is not None:
                me.keep(_RESTED, Maybe(me[".clock"] + or_zero(relation.again_after.run(me))))
            if model.EXIT in relation.blocks:
                relation.blocks[model.EXIT](me)

    def _begin(self, rows: Mask, is_open: Callable[[Gate], Mask]) -> None:
        relation = self.relation
        if not rows.any():
            return
        me = self.select(rows)
        for key in relation.ages:
            me.keep(key, _ZERO)
        for key, time in ((DEADLINE, relation.duration), (_LEAST, relation.at_least)):
            if time is not None:
                me.keep(key, Maybe(or_zero(time.run(me))))
        self._restart(me, ~rows)
        for gate, block in relation.reactions:
            if (some := me.only(is_open(gate)[me.ids])).count:
                block(some)

    def _restart(self, me: Selection, engaged: Mask) -> None:
        """Set the clock to 0. Where `engaged`, what is drawn once for an activation stays."""
        me.keep(CLOCK, _ZERO)
        self._progress(me)
        for setting in self.relation.settings:
            setting.refresh(me, engaged)

    def _progress(self, me: Selection) -> None:
        """As of the coming tick's end, so that a temporal parameter reaches its final value."""
        if self.relation.duration is not None and self.relation.settings:
            clock, deadline = (self._numbers(key)[me.ids] for key in (CLOCK, DEADLINE))
            share = np.minimum((clock + me.dt) / np.maximum(deadline, _SLACK), 1)
            self.relation.progress.write(me, Maybe(share))

    def show(self, pressure: Pressure) -> None:
        """Work out the status, which changes and holds that come after its turn can still lower."""
        applies = self._applies & (self.table.counter != IDLE)
        free = self._is_open(pressure) & self._is_on & ~pressure.suspended
        self.acting = self.acting & free & applies
        shown = np.full(self.count, TERMINATED, np.int8)
        shown -= applies * np.int8(TERMINATED - SUSPENDED)
        shown -= (applies & free) * np.int8(SUSPENDED - POTENTIAL)
        shown += self.acting * np.int8(ACTIVE - POTENTIAL)
        self.table.variables[status.SHOWN] = Maybe(shown)

    def priorities(self) -> Floats:
        """Each responder's, and minus infinity where it is not active."""
        relation, result = self.relation, np.where(self.acting, 0.0, -np.inf)
        if relation.priority is not None and (me := self.select(self.acting)).count:
            result[me.ids] = or_zero(relation.priority.run(me))
        if relation.item.strength is not None and len(best := self.meetings.strongest):
            result[best.responders] += best.values[MERIT].data
        return result

    def respond(self, ticked: Mask, chosen: Mask, arbitrated: Mask) -> None:
        """`chosen` is false where another relation has won its aspect."""
        relation, shown = self.relation, status.shown(self.table)
        if model.OTHERWISE in relation.blocks and (waiting := ticked & (shown == POTENTIAL)).any():
            self._otherwise(waiting)
        if not (active := self.acting & ticked).any():
            return
        meetings = self.meetings.of(active & chosen)
        if relation.item.strength is not None and arbitrated.any() and len(meetings):
            parts = [meetings.strongest.of(arbitrated), meetings.of(~arbitrated)]
            meetings = Meetings.joined(parts)
        if len(meetings):
            self._respond(self.select(meetings.who(self.count)), meetings)
        clock = self._numbers(CLOCK) + self.moment.dt * active
        self.table.variables[CLOCK] = Maybe(clock, flags(self.table, status.ENGAGED))
        if relation.settings:
            self._progress(self.select(active))

    def _respond(self, me: Selection, meetings: Meetings) -> None:
        relation = self.relation
        if relation.ages:
            me.keep(BUSY, _FALSE)
        if relation.one_source:
            relation.response(me)
        elif relation.only_proposes:
            responses.all_at_once(relation.response, meetings, me)
        else:
            responses.in_turns(relation.response, meetings, me)
        if model.FINALLY in relation.blocks:
            task = responses.GroupTask(
                **{**vars(self.task), "meetings": meetings, "responders": me}
            )
            relation.blocks[model.FINALLY](Selection(self.moment, task, me.ids))
        if model.FINALLY_FOR_WORLD in relation.blocks:
            inputs = self._part.settings(self.moment.view, of_world=True)
            task = responses.GroupTask(inputs, np.ones(1), 1, meetings=meetings, responders=me)
            relation.blocks[model.FINALLY_FOR_WORLD](WorldSelection.of(self.moment, task))
        if relation.ages and (done := me.only(~flags(self.table, BUSY)[me.ids])).count:
            for age in relation.ages:  # primitives repeat for as long as it stays active
                done.keep(age, _ZERO)

    def _otherwise(self, rows: Mask) -> None:
        me = self.select(rows)
        if self.relation.seeks_otherwise:
            found = self.relation.sensing.assumed(self._askings, rows)
            me.keep(SOURCE, found.values[SOURCE])
        self.relation.blocks[model.OTHERWISE](me)
