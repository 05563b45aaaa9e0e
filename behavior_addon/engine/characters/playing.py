"""Run a `play_clip` line: keep its place in the clip, and propose that for its body parts."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...model.expressions import Text
from ...model.problems import Problem, suggest
from ...model.statements import Do
from ...rigs.anatomy import PARTS
from ...rigs.plan import ROLES
from ...space import chance
from ...space.arrays import Array, Floats, Indices
from ...vocabulary.aspects import CLIP
from ...vocabulary.clips import BODY_PARTS, CLIP_END, play_clip
from ...vocabulary.context import Maybe
from ..moment import Raised
from ..names import Scope
from ..parts import Part
from ..primitives import unpaused
from ..resolver import Proposal
from ..selection import Selection
from ..tasks import BUSY, Firing
from ..values import Compiled, Step, or_zero
from .ensemble import Ensemble

WORD = play_clip.__name__
_BUSY = Maybe(np.ones(1, bool))
_SETTINGS = ("speed", "loop", "travel", "blend", "hold", "priority")


def compile_play(scope: Scope, arguments: Mapping[str, Compiled]) -> Step:
    """A proposal has the columns of `rigs.layers`, and then a bit for each part.

    Where a line has no start of its own, as in a plain behavior, it plays from the top whenever it
    runs after a tick on which it did not.
    """
    site, events, origin = scope.site(WORD), scope.links.events, scope.origin
    key, is_timed = f".{WORD} {site}", scope.ages is not None
    if scope.ages is not None:
        scope.ages.append(key)
    assert arguments["part"].constant is not None
    parts = sum(1 << PARTS.index(each) for each in BODY_PARTS[arguments["part"].constant[0]])

    def run(me: Selection) -> None:
        if (free := unpaused(me, WORD)) is None:
            return
        me = free
        me.site = site
        if is_timed:
            time = me.full(me.in_slots(me.task.variables[key].data))
            if (time == 0).any():
                fresh = me.only(time == 0)
                fresh.keep(f"{key} clip", Maybe(_chosen(fresh, arguments["clip"], fresh.keys())))
            clip = me.full(me.in_slots(me.task.variables[f"{key} clip"].data))
        else:
            time = np.nan_to_num(me.full(me.recall()))
            clip = _chosen(me, arguments["clip"], me.keys(lasting=True))
        speed, loop, travel, blend, hold, priority = (_given(me, arguments[x]) for x in _SETTINGS)
        length = _lengths(me, clip)
        after = time + np.maximum(speed * me.dt, 1e-12)
        endless = (clip >= 0) & (loop + hold > 0)
        weight = me.gather(me.task.weight) * (endless | (time < length))
        columns = (clip, time, speed, loop, travel, blend, site % 2**31, parts)
        value = np.column_stack(np.broadcast_arrays(*columns))
        me.moment.proposals[CLIP].append(
            Proposal(CLIP, me.ids, value, weight, priority, origin, WORD)
        )
        ends = (
            (after >= length - 1e-9)
            & ((time < length - 1e-9) | (time == 0))
            & ~(endless & (loop > 0))
        )
        if ends.any():
            number, rows = events.numbers.get(("", CLIP_END)), np.unique(me.ids[ends])
            if number is None:
                me.moment.firings.append(Firing(CLIP_END, rows))
            else:
                me.moment.raised.append(Raised(number, rows, None, origin))
        after = np.where(ends, np.maximum(after, length), after)
        if not is_timed:
            me.remember(after)
            return
        me.keep(key, Maybe(after))
        if (unfinished := endless | (after < length)).any():
            me.only(unfinished).keep(BUSY, _BUSY)

    return run


def _given(me: Selection, argument: Compiled) -> Floats:
    return me.full(or_zero(argument.run(me)).astype(float))


def _chosen(me: Selection, name: Compiled, keys: Array) -> Indices:
    """Each actor's clip, or -1 if it has none of that name."""
    data, present = name.run(me)
    ensemble, chosen = me.moment.view.cast.ensemble, np.full(me.count, -1)
    groups, draws = ensemble.group_of[me.ids], chance.uniform(keys, 0)
    for text in set(data.tolist()):
        asks = me.full(data == text) & (True if present is None else present)
        for at, group in enumerate(ensemble.groups):
            if (rows := asks & (groups == at)).any() and (
                fits := group.character.matching(str(text))
            ):
                chosen[rows] = np.array(fits)[(draws[rows] * len(fits)).astype(int)]
    return chosen


def _lengths(me: Selection, clips: Indices) -> Floats:
    ensemble, lengths = me.moment.view.cast.ensemble, np.zeros(me.count)
    for at, group in enumerate(ensemble.groups):
        rows = (ensemble.group_of[me.ids] == at) & (clips >= 0)
        lengths[rows] = group.character.column("seconds")[clips[rows]]
    return lengths


def _clip_of(line: Do) -> object:
    return (*line.call.arguments, dict(line.call.keywords).get("clip"))[0]


def _takes_any(line: Do) -> bool:
    """A role or a pattern suits any actor, and so also one with no clips."""
    name = _clip_of(line)
    return isinstance(name, Text) and (name.value in ROLES or "*" in name.value)


def missing_clips(ensemble: Ensemble, parts: Sequence[Part]) -> Iterator[Problem]:
    """Warnings, since a crowd may mix characters of which only some have a clip."""
    for part in parts:
        lines = [x for x in part.document.lines() if isinstance(x, Do) and x.call.name == WORD]
        cast = [x.character for x in ensemble.groups if part.actors[x.rows].any()]
        if not cast and part.actors.any() and not all(map(_takes_any, lines)):
            message = "None of its actors has clips. Press Set Up Character for a rigged one."
            yield Problem(lines[0].origin, message, "warning")
        for line in lines if cast else ():
            name = _clip_of(line)
            if isinstance(name, Text) and not any(each.matching(name.value) for each in cast):
                known = list(dict.fromkeys(x for each in cast for x in each.titles))
                mend = suggest(name.value, known, f"They have: {', '.join(known[:12]) or 'none'}.")
                yield Problem(line.origin, f"No actor has a clip '{name.value}'. {mend}", "warning")
