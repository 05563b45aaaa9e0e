"""Run a primitive: a motion given in closed form, which lasts for many ticks."""

from collections.abc import Mapping

import numpy as np

from ..space import vectors as v
from ..vocabulary.aspects import DRIFT
from ..vocabulary.context import Maybe
from ..vocabulary.registry import Word
from .names import Scope
from .resolver import Proposal
from .selection import Selection
from .tasks import BUSY
from .values import Compiled, Step, checked

_BUSY = Maybe(np.ones(1, bool))


def compile_primitive(scope: Scope, word: Word, arguments: Mapping[str, Compiled]) -> Step:
    """Its arguments are worked out once, as it begins. While it is blocked, it waits."""
    if scope.ages is None:
        raise scope.fail(
            f"'{word.name}' takes time, so it cannot run here. "
            "Put it among the commands of a script or a thread."
        )
    key = f".{word.name} {scope.site(word.name)}"
    scope.ages.append(key)

    def run(me: Selection) -> None:
        if (free := unpaused(me, word.name)) is None:
            return
        me = free
        age = me.full(me.in_slots(me.task.variables[key].data))
        if (age == 0).any():
            fresh = me.only(age == 0)
            for name, argument in arguments.items():
                fresh.keep(f"{key} {name}", argument.run(fresh))
        given, present = {}, np.ones(me.count, bool)
        for name in arguments:
            data, has = me.variable(f"{key} {name}") or Maybe(age)
            given[name], present = me.full(data), present if has is None else present & has
        duration = word.function(age, **given)[1]
        before, after = (
            word.function(np.minimum(time, duration), **given)[0] for time in (age, age + me.dt)
        )
        drift = Maybe(v.scaled(after - before, np.ones(1) / me.dt), present)
        value = checked(me, drift, scope.origin, f"the course of '{word.name}'").data
        weight = me.full(me.gather(me.task.weight)) * present * (age < duration)
        proposal = Proposal(DRIFT, me.ids, value, weight, np.zeros(1), scope.origin, word.name)
        me.moment.proposals[DRIFT].append(proposal)
        me.keep(key, Maybe(age + me.dt))
        if (unfinished := present & (age + me.dt < duration - 1e-9)).any():
            me.only(unfinished).keep(BUSY, _BUSY)

    return run


def unpaused(me: Selection, word: str) -> Selection | None:
    """Those for whom a primitive is not blocked, if any. The rest stay busy with it."""
    if word not in me.moment.paused or not (paused := me.moment.paused[word][me.ids]).any():
        return me
    me.only(paused).keep(BUSY, _BUSY)
    return None if paused.all() else me.only(~paused)
