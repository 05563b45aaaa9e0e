"""An actor's relations: whom each responds to, or what it lacks."""

from collections.abc import Iterator

import numpy as np

from ...engine.relations import status
from ...engine.relations.meetings import SOURCE
from ...engine.relations.runs import RelationRun
from ...model.machines import only
from ...model.problems import listed
from ...model.relations import When
from .case import Case, reason
from .explanation import REFUSED, STATES, WAITING, Reason


def of_relations(case: Case) -> Iterator[Reason]:
    """Those that are suspended are told of with all else that is."""
    for at, relation in enumerate(case.program.roll.relations):
        run = case.company.relations.runs[relation.handle.index]
        now = status.shown(run.table)[case.row]
        is_its_own = relation.handle.runs_for[case.row] and relation.members[case.row]
        if now == status.ACTIVE:
            yield from _active(case, at, run)
        elif now == status.POTENTIAL:
            yield _potential(case, run)
        elif now == status.TERMINATED and is_its_own and not (relation.among or relation.cues):
            text = f"relation {relation.item.name} is stopped, or has no source in the scene"
            yield reason(WAITING, text, relation.item.origin)


def _active(case: Case, at: int, run: RelationRun) -> Iterator[Reason]:
    item, met = run.relation.item, run.meetings
    sources = met.values[SOURCE].data[met.responders == case.row].tolist() if len(met) else []
    sources = [each for each in sources if each not in (case.row, -1)]
    names = case.names(sources)
    more = [f"{len(sources) - len(names)} more"] * (len(sources) > len(names))
    text = f"relation {item.name} is active" + f", from {listed(names + more)}" * bool(names)
    began = case.since(lambda poses: poses.relations[at][case.row] == status.ACTIVE)
    yield reason(STATES, text, item.origin, began, names)
    relations, aspect = case.company.relations, run.relation.aspect
    if aspect in relations.arbitrated and relations.arbitrated[aspect][case.row]:
        rivals = [x for _, x in sorted(relations.runs.items()) if x.relation.aspect == aspect]
        best = rivals[int(np.argmax([x.priorities()[case.row] for x in rivals]))].relation.item
        if best is not item:
            text = f"relation {item.name} does not respond: {best.name} outranks it for {aspect}"
            yield reason(REFUSED, text, best.origin)


def _potential(case: Case, run: RelationRun) -> Reason:
    item, table = run.relation.item, run.relation.handle.index
    lead = f"relation {item.name} is not active:"
    if status.flags(run.table, status.SPENT)[case.row]:
        return reason(
            WAITING, f"{lead} its time ran out, and its condition still holds", item.origin
        )
    if not run.is_rested()[case.row]:
        return reason(WAITING, f"{lead} it rests before it can start again", item.origin)
    if item.cue:
        return reason(WAITING, f"{lead} it waits for cue {item.cue}", item.origin)
    whens, roots = only(item.body, When), case.witness.last_roots
    tried = [
        x
        for x in roots
        if x.spot.table == table and any(x.expression is w.condition for w in whens)
    ]
    if failed := next((each for each in tried if not each.value), None):
        text, names = case.why_false(failed)
        if not names and failed.source not in (case.row, -1):
            names = case.names([failed.source])
            text = f"for {names[0]}, {text}"
        return reason(WAITING, f"{lead} {text}", failed.spot.origin, None, names)
    channels = [each.name for each in run.relation.sensing.channels]
    text = (
        f"it senses no source by {listed(channels, 'or')}" if channels else "no source is in range"
    )
    if item.strength is not None:
        text = "it senses no source that is strong enough"
    return reason(WAITING, f"{lead} {text}", item.origin)
