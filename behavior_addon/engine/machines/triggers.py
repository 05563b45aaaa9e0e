"""Which rows a transition is enabled for."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...model.statements import OTHER
from ...space import chance
from ...space.arrays import Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..names import stored
from ..selection import Selection
from ..tasks import Firing
from ..threads.events import Reference, Via
from ..threads.references import groups_of
from ..values import holds
from .runs import MachineRun
from .transitions import Trigger


def passing(
    run: MachineRun, trigger: Trigger, rows: Mask, firing: Firing | None, draw: int
) -> Mask:
    """The rows for which all of its triggers hold. `draw` numbers the event within the tick."""
    if trigger.is_plain and trigger.condition:
        # Sums on whole columns cost less than picking the rows out.
        return rows & holds(trigger.condition.run(run.everyone))
    me, result = run.select(np.flatnonzero(rows)), np.zeros(len(rows), bool)
    for test in _tests(run, trigger, firing, draw):
        if not (passes := test(me)).any():
            return result
        me = me.only(passes)
    result[me.slots] = True
    return result


def _tests(
    run: MachineRun, trigger: Trigger, firing: Firing | None, draw: int
) -> Iterator[Callable[[Selection], Mask]]:
    source, deadline, condition = trigger.arrow.source.index, trigger.deadline, trigger.condition
    if firing is not None:
        references = [each for each in trigger.events if each.event == firing.number]
        yield lambda me: np.any([_hears(me, each, firing) for each in references], axis=0)
    elif deadline or trigger.chance:
        # Time must pass in a state before time can end it.
        yield lambda me: ~run.table.just("entry", source)[me.slots]
    if deadline is not None and (clock := run.machine.states[source].clock):
        yield lambda me: clock.read(me).data >= deadline.read(me).data - 1e-9
    if condition is not None:
        yield lambda me: holds(condition.run(me))
    if trigger.chance is not None:
        yield partial(_is_lucky, trigger, draw)


def _is_lucky(trigger: Trigger, draw: int, me: Selection) -> Mask:
    """Without an event there is one draw a tick, however often the transition is looked at."""
    assert trigger.chance is not None
    odds, present = trigger.chance.run(me)
    keys = chance.combine(chance.combine(me.identities, trigger.site), me.moment.view.world.tick)
    odds = odds if trigger.events else -np.expm1(-odds * me.dt)
    return holds(Maybe(chance.uniform(keys, draw if trigger.events else 0) < odds, present))


def _hears(me: Selection, reference: Reference, firing: Firing) -> Mask:
    if firing.first is None:
        return np.ones(me.count, bool)
    others = np.full(me.count, firing.first[0] if reference.via is Via.WHOLE else -1)
    if reference.via is Via.GROUP:
        for rows, members in groups_of(me, reference):
            others[rows] = firing.first[0] if firing.first[0] in members else -1
    elif reference.via is not Via.WHOLE:
        partner = np.full(me.moment.count + len(me.moment.view.cast.props), -1)
        if firing.second is not None:
            partner[firing.second] = firing.first
        partner[firing.first] = firing.first if firing.second is None else firing.second
        others = partner[me.ids]
    heard: Mask = others >= 0
    if reference.via is not Via.SELF and heard.any():
        me.only(heard).keep(stored(OTHER, Kind.THING), Maybe(others[heard]))
    return heard
