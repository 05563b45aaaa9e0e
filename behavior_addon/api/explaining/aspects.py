"""Which proposal won each aspect of an actor, where its values came from, and which lost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...engine import resolver
from ...engine.notes.note import GO_TO, KEEP_OUT
from ...engine.reasons.causes import causes_of
from ...engine.reasons.traces import Deed, Setting, Trace
from ...engine.resolver import Proposal
from ...language.expression_text import expression_text
from ...language.line_text import line_text
from ...model import statements as st
from ...model.problems import Origin, listed
from ...vocabulary import aspects
from ...vocabulary.aspects import Aspect, Policy
from ...vocabulary.registry import WORDS
from .case import Case, code, number, reason
from .explanation import DECIDED, REFUSED, WAITING, Reason

MOVING = (
    *(aspects.POSITION, aspects.VELOCITY, aspects.WHEELS, aspects.FORCE),
    *(aspects.DIRECTION, aspects.DRIFT, aspects.ACCELERATION),
)
_NOUNS = {
    aspects.FORCE: "steering",
    aspects.ROOM: "room in the crowd",
    aspects.LIMITS: "speed limit",
    aspects.WHEELS: "driving",
}
_MOST_DETAILS = 10


@dataclass(frozen=True, eq=False)
class Claim:
    """One actor's share of a proposal."""

    proposal: Proposal
    deed: Deed | None
    priority: float
    weight: float
    size: float

    @property
    def origin(self) -> Origin:
        return self.proposal.origin if self.deed is None else self.deed.spot.origin


def claims(case: Case, proposals: list[Proposal]) -> list[Claim]:
    found = []
    for each in proposals:
        for at in np.flatnonzero(each.rows == case.row)[:1].tolist():
            deeds = reversed(case.witness.deeds)
            deed = next((x for x in deeds if _made(x, each)), None)
            priority, weight = (float(x[min(at, len(x) - 1)]) for x in (each.priority, each.weight))
            size = weight * float(np.linalg.norm(each.value[at]))
            found.append(Claim(each, deed, priority, weight, size))
    return found


def _made(deed: Deed, proposal: Proposal) -> bool:
    """A clip's root motion is proposed from no line."""
    is_its_word = isinstance(deed.line, st.Do) and deed.line.call.name == proposal.word
    return is_its_word and proposal.origin in (deed.line.origin, Origin())


def winner(case: Case, aspect: Aspect) -> Claim | None:
    found = case.testimony.record.winner(aspect, case.row)
    own = claims(case, [found] if found else case.testimony.record.proposals.get(aspect, []))
    return next((each for each in own if each.weight > 0), None)


def label(case: Case, claim: Claim) -> str:
    notes = (bound.note for bound, _ in case.moment.directions.active)
    if note := next((x for x in notes if x.origin == claim.proposal.origin), None):
        return case.noted(note).words
    within = case.within(claim.deed.spot) if claim.deed else ""
    return claim.proposal.word + f" in {within}" * bool(within)


def of_aspects(case: Case) -> Iterator[Reason]:
    proposals = case.testimony.record.proposals
    for aspect in dict.fromkeys((*MOVING, *proposals)):
        if aspect is aspects.CLIP:  # settled for each part of the body
            for each in (x for x in claims(case, proposals[aspect]) if x.weight > 0 and x.deed):
                assert each.deed is not None
                text = f"it asks for {code(line_text(each.deed.line))}"
                yield reason(DECIDED, text, each.proposal.origin)
        elif best := winner(case, aspect):
            yield from _settled(case, aspect, best, claims(case, proposals[aspect]))
    yield from _assignments(case)
    for deed in (x for x in case.witness.deeds if _is_current(case, x)):
        word = deed.line.call.name if isinstance(deed.line, st.Do) else ""
        if word in case.witness.corrections and not case.testimony.blocks.get(word):
            names = case.names(causes_of(case.testimony, deed.parts).things)
            text = f"its step is corrected by {code(line_text(deed.line))}"
            yield reason(DECIDED, text, deed.spot.origin, None, names)
    yield from _voided(case)


def _settled(case: Case, aspect: Aspect, best: Claim, everyone: list[Claim]) -> Iterator[Reason]:
    noun = _NOUNS.get(aspect, aspect.name)
    rivals = [x for x in everyone if x.weight > 0 and x.proposal is not best.proposal]
    lost = [x for x in rivals if _is_outranked(case, x, best, everyone)]
    shares = [x for x in rivals if x not in lost and (x.size > 0 or aspect is not aspects.FORCE)]
    names = case.names(causes_of(case.testimony, best.deed.parts).things) if best.deed else []
    # A higher priority is served first, though it may ask for less.
    is_largest = aspect is not aspects.FORCE or all(x.size <= best.size for x in shares)
    how = ("mostly " if is_largest else "first ") * bool(shares)
    text = f"its {noun} comes {how}from {label(case, best)}{_amount(best)}"
    yield reason(DECIDED, text, best.origin, None, names)
    yield from _details(case, best.deed)
    for each in sorted(rivals, key=lambda x: (-x.priority, -x.size)):
        if each in lost and each.proposal.origin != Origin():
            ranks = f" (priority {best.priority:g} over {each.priority:g})" * bool(best.deed)
            text = f"for its {noun}, {label(case, each)} is outranked by {label(case, best)}{ranks}"
            yield reason(REFUSED, text, each.proposal.origin)
        elif each in shares:
            text = f"its {noun} comes partly from {label(case, each)}{_amount(each)}"
            yield reason(DECIDED, text, each.origin)


def _amount(claim: Claim) -> str:
    aspect = claim.proposal.aspect
    return (
        f" ({number(claim.size)} m/s2)" if aspect in (aspects.FORCE, aspects.ACCELERATION) else ""
    )


def _is_outranked(case: Case, claim: Claim, best: Claim, everyone: list[Claim]) -> bool:
    """A force is if the actor would steer just the same without its priority and those below."""
    aspect, columns = claim.proposal.aspect, case.moment.columns
    if claim.priority >= best.priority or aspect.policy is Policy.SUM:
        return False
    if aspect is not aspects.FORCE:
        return True
    budget, dt = columns["max_acceleration"], case.moment.dt
    limits = resolver.blend(case.testimony.record.proposals.get(aspects.LIMITS, []), len(budget))
    if limits is not None and limits.present is not None and limits.present[case.row]:
        budget = limits.data[:, aspects.LIMIT_NAMES.index("max_acceleration")]
    gain = dt / np.maximum(columns["reaction"], dt)
    whole, without = (
        resolver.net_force([x.proposal for x in some], columns["combine"], budget, gain)[case.row]
        for some in (everyone, [x for x in everyone if x.priority > claim.priority])
    )
    return claim.size > 0 and bool(np.allclose(whole, without))


def written_arguments(deed: Deed) -> list[Trace]:
    """Without the defaults."""
    written = list(st.expressions_of([deed.line]))
    return [part for part in deed.parts if any(part.expression is x for x in written)]


def _details(case: Case, deed: Deed | None) -> Iterator[Reason]:
    told = set[Setting]()
    for part in written_arguments(deed) if deed else ():
        settings = [x for x in causes_of(case.testimony, [part]).settings if x not in told]
        told.update(settings)
        for each in settings[:_MOST_DETAILS]:
            if each.spot is not None and not each.name.isdigit():
                yield replace(_setting(case, each), is_detail=True)


def _setting(case: Case, setting: Setting) -> Reason:
    assert setting.spot is not None
    kind = setting.parts[0].kind if setting.parts else None
    within = case.within(setting.spot)
    value = "set" if setting.value is None else case.shown(setting.value, kind)
    text = f"{code(setting.name)} is {value}" + f" in {within}" * bool(within)
    if setting.parts:
        text += f", from {code(expression_text(setting.parts[0].expression))}"
    return reason(DECIDED, text, setting.spot.origin)


def attributes_set(case: Case) -> list[Deed]:
    """The last line to set each attribute."""
    last = {}
    for deed in case.witness.deeds:
        if isinstance(line := deed.line, st.Assign):
            root = line.name.removeprefix("next.").removeprefix("self.").partition(".")[0]
            is_attribute = deed.key[0] is None if deed.key else "." in line.name
            if is_attribute and root in case.moment.columns:
                last[line.name] = deed
    return list(last.values())


def mover(case: Case) -> Deed | None:
    """The last line to set its position or velocity outright."""
    for deed in reversed(attributes_set(case)):
        assert isinstance(deed.line, st.Assign)
        if {"position", "velocity"} & set(deed.line.name.split(".")):
            return deed
    return None


def _assignments(case: Case) -> Iterator[Reason]:
    for deed in attributes_set(case):
        assert isinstance(deed.line, st.Assign)
        value = expression_text(deed.line.value)
        if deed.parts and deed.parts[0].value is None:
            continue
        if deed.parts:
            value = case.shown(deed.parts[0].value, deed.parts[0].kind)
        who = case.within(deed.spot) or "a behavior"
        text = f"its {code(deed.line.name)} is set to {value} by {who}"
        yield reason(DECIDED, text, deed.spot.origin)


def _voided(case: Case) -> Iterator[Reason]:
    """The actions that ran, and came to nothing."""
    testimony = case.testimony
    asked, kept = (
        {x.deed for each in table.values() for x in claims(case, each) if x.weight > 0}
        for table in (testimony.asked, testimony.record.proposals)
    )
    last = {(x.line, x.spot): x for x in case.witness.deeds if isinstance(x.line, st.Do)}
    for deed in last.values():
        assert isinstance(deed.line, st.Do)
        word, within = deed.line.call.name, case.within(deed.spot)
        if deed in kept or not (deed in asked or _is_current(case, deed)):
            continue
        what = f"the action {word}" + f" in {within}" * bool(within)
        absent = [x for x in written_arguments(deed) if x.value is None]
        if culprits := case.culprits(testimony.blocks.get(word, ())):
            for each in culprits:
                yield reason(REFUSED, f"{what} is blocked by {each.words}", each.origin, each.since)
        elif deed in asked:
            for bound, mask in case.moment.directions.of(GO_TO, KEEP_OUT):
                if mask[case.row]:
                    by = case.noted(bound.note)
                    yield reason(REFUSED, f"{what} is overruled by {by.words}", by.origin, by.since)
        elif absent and not _takes_absence(word):
            texts = listed([code(expression_text(x.expression)) for x in absent])
            yield reason(WAITING, f"{what} asks for nothing without {texts}", deed.spot.origin)


def _takes_absence(word: str) -> bool:
    return WORDS[word].role != "action" or WORDS[word].aspect is aspects.ROUTE


def _is_current(case: Case, deed: Deed) -> bool:
    """Whether it ran on the last tick, or when its slow machine last did."""
    machines = case.program.roll.machines
    period = next((x.period for x in machines if x.handle.index == deed.spot.table), 1)
    return deed.tick > case.moment.view.world.tick - period
