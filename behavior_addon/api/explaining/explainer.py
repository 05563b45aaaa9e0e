"""Put an actor's reasons together."""

from collections.abc import Iterator

import numpy as np

from ...engine.notes import note as notes
from ...engine.reasons import spans
from ...engine.reasons.causes import causes_of, keeping
from ...engine.reasons.replay import Replayer
from ...engine.reasons.traces import Spot, Trace
from ...engine.timeline import Timeline
from ...model.problems import BehaviorError, Origin, listed, suggest
from ...vocabulary.aspects import ROOM
from . import aspects
from .case import Case, number, reason
from .explanation import DECIDED, HEADINGS, REFUSED, STATES, SUMMARY, Explanation, Reason
from .relations import of_relations
from .states import of_machines
from .suspensions import of_suspensions
from .threads import of_threads

_STILL = 0.01  # of its size, each second
_NOTED = {
    notes.FORBID: "forbids it {}",
    notes.HOLD: "holds it",
    notes.GO_TO: "sends it to a mark",
    notes.PLAY: "has it play {}",
    notes.LOOK_AT: "tells it where to look",
    notes.OVERRIDE: "overrides its {}",
    notes.EXEMPT: "exempts it from {}",
    notes.KEEP_OUT: "keeps it out of a volume",
    notes.LOCK: "locks its motion",
    notes.HIDE: "hides it",
    notes.HAND_OVER: "hands it over to its own keys",
}
_COMMANDING = (notes.HOLD, notes.LOCK, notes.HAND_OVER)


def row_named(timeline: Timeline, actor: str) -> int:
    names = timeline.program.cast.names
    if actor in names:
        return names.index(actor)
    some = ", ".join(names[:4]) + ", ..." * (len(names) > 4) or "none"
    mend = suggest(str(actor), names[:5000], f"It has: {some}.")
    raise BehaviorError(Origin(), f"There is no actor '{actor}' in this shot. {mend}")


def explain(replayer: Replayer, row: int, frame: int) -> Explanation:
    timeline = replayer.timeline
    if timeline.clamp(frame) != frame:
        message = f"It is outside the shot. Give {timeline.timing.start} to {timeline.timing.end}."
        raise BehaviorError(Origin(f"Frame {frame}"), message)
    name, frame = timeline.program.cast.names[row], int(frame)
    if not timeline.poses(frame).present[row]:
        return Explanation(name, frame, (_absence(timeline, row, frame),))
    case = Case(replayer, row, frame)
    found = [*_summary(case, frame), *_notes(case), *_in_the_crowd(case)]
    for tell in (of_machines, of_relations, of_threads, aspects.of_aspects, of_suspensions):
        found += tell(case)
    ordered = sorted(dict.fromkeys(found), key=lambda each: list(HEADINGS).index(each.topic))
    return Explanation(name, frame, tuple(ordered))


def _absence(timeline: Timeline, row: int, frame: int) -> Reason:
    began = spans.since(timeline, frame, lambda poses: not poses.present[row])
    if not began.is_exact:
        return reason(SUMMARY, "it is not in the shot", Origin(), began)
    if timeline.poses(began.frame).present[row]:
        return reason(SUMMARY, "it has left the shot or been eliminated", Origin(), began)
    return reason(SUMMARY, "it is not in the shot: it has yet to enter or be created", Origin())


def _summary(case: Case, frame: int) -> Iterator[Reason]:
    speed = float(np.linalg.norm(case.timeline.poses(frame).velocity[case.row]))
    is_still = speed <= _STILL * case.moment.columns["size"][case.row]
    text = "it stands still" if is_still else f"it moves at {number(speed)} m/s"
    for bound, mask in case.moment.directions.of(*_COMMANDING):
        if mask[case.row]:
            yield reason(SUMMARY, f"{text}, under the note '{bound.note.name}'", bound.note.origin)
            return
    best = next(filter(None, (aspects.winner(case, each) for each in aspects.MOVING)), None)
    if best is None:
        deed = aspects.mover(case)
        text += f", set by {case.within(deed.spot) or 'a behavior'}" if deed else ""
        yield reason(SUMMARY, text, deed.spot.origin if deed else Origin())
        return
    parts = aspects.written_arguments(best.deed) if best.deed else []
    in_front, states = case.names(case.witness.in_front), _states_behind(case, parts)
    names = case.names(causes_of(case.testimony, parts, states=True).things)
    if is_still and states:
        text += f", as it is in {listed([case.within(each) for each in states])}"
        kept = [x for each in states for x in keeping(case.testimony, each)]
        text += f", because of {listed(names)}" if names else ""
        text += f", where {case.why_false(kept[0])[0]}" if kept and not names else ""
    elif is_still and names and not in_front:
        text += f", because of {listed(names)}"
    else:
        text += f", led by {aspects.label(case, best)}"
        text += f", with regard to {listed(names)}" if names else ""
    text += f"; it is held up by {listed(in_front)}" if in_front else ""
    yield reason(SUMMARY, text, best.origin, None, names + in_front)


def _states_behind(case: Case, arguments: list[Trace]) -> list[Spot]:
    """The states that gave an action's first argument its value."""
    states = {
        (machine.handle.index, node.path)
        for machine in case.program.roll.machines
        for node in machine.chart.nodes
        if not node.is_machine and not node.children
    }
    spots = (x.spot for x in causes_of(case.testimony, arguments[:1]).settings if x.spot)
    return list({x.within: x for x in spots if (x.table, x.within) in states}.values())


def _notes(case: Case) -> Iterator[Reason]:
    for bound, mask in case.moment.directions.active:
        if mask[case.row]:
            by, does = case.noted(bound.note), _NOTED[bound.note.kind].format(bound.note.word)
            topic = DECIDED if bound.note.kind in _COMMANDING else STATES
            yield reason(topic, f"{by.words} {does}", by.origin, by.since)


def _in_the_crowd(case: Case) -> Iterator[Reason]:
    names, asked = case.names(case.witness.in_front), aspects.winner(case, ROOM)
    if names and asked:
        text = f"it gives way to {listed(names)} in front, at {case.witness.pace:.0%} of its pace"
        yield reason(REFUSED, text, asked.proposal.origin, None, names)
