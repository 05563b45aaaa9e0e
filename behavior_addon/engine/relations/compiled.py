"""Compile a relation."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from ...model import relations as model
from ...model import statements as st
from ...model.document import Document
from ...model.expressions import dotted, walk
from ...model.machines import Hook, Use, only
from ...model.problems import Problem
from ...space.arrays import Mask
from ...vocabulary import aspects
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind, Parameter
from ...vocabulary.registry import WORDS
from ..blocks import compile_block, compile_condition
from ..cells import Cell, StateView
from ..expressions import compile_optional
from ..links import Handle
from ..names import Scope
from ..parts import Part
from ..tasks import CLOCK
from ..values import Compiled, Step
from . import changes, misplaced, responses, status, strengths
from .meetings import LEVEL, SOURCE
from .participants import Participants, unheld_props
from .sensing import Sensing
from .wiring import Gate, Reaction

MOTION, FACING = "motion", "facing"
_MOVING = (
    *(aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.ACCELERATION),
    *(aspects.DRIFT, aspects.DIRECTION, aspects.WHEELS),
)


class CompiledRelation:
    """Made in stages, since other lines read what `__init__` and `declare` provide."""

    def __init__(self, handle: Handle, document: Document) -> None:
        assert isinstance(handle.item, model.Relation)
        self.handle, self.item, self._document = handle, handle.item, document
        is_part = any(isinstance(x, Use) and x.name == self.item.name for x in document.lines())
        self.initial = status.SUSPENDED if self.item.suspended or is_part else status.POTENTIAL
        gate, own = partial(status.is_, status.ACTIVE, handle.index), "It is what was sensed."
        self.view = StateView(
            of_world=False,
            cells={
                "source": Cell(handle.index, SOURCE, Parameter(Kind.THING, ""), False, own, gate),
                "level": Cell(handle.index, LEVEL, p.number(""), False, own, gate),
            },
            questions=status.questions(handle.index),
        )
        self.settings: list[strengths.Setting] = []
        self.progress = Cell(handle.index, ".progress", p.number(""))
        self.ages: list[str] = []
        self.blocks: dict[str, Step] = {}  # by moment
        self.reactions: list[tuple[Gate, Step]] = []
        lines = (line for line in self.item.body if isinstance(line, st.Statement))
        self._response: st.Block = tuple(x for x in lines if not isinstance(x, st.Change))

    def declare(self, outer: Scope) -> None:
        item, table = self.item, self.handle.index
        scope = replace(outer, origin=item.origin, sites=Counter(), handle=self.handle)
        misplaced.refuse(scope, item)
        clock = Cell(table, CLOCK, p.number(""), read_only="It is the relation's clock.")
        scope = replace(scope, cells=scope.cells | {"elapsed": clock}, place=(item.name,))
        if item.duration is not None:
            scope.cells[strengths.PROGRESS] = self.progress
        cells = self.view.cells
        for line in (x for x in item.body if isinstance(x, model.Strength | model.Switch)):
            if line.name in cells:
                message = f"This relation has a '{line.name}' already. Rename this one."
                raise scope.at(line.origin).fail(message)
            self.settings.append(setting := strengths.declare(scope, line, table))
            scope.cells[line.name] = cells[line.name] = setting.cell
        self._outer = scope

    def compile(self, parts: Sequence[Part], warn: Callable[[Problem], None]) -> None:
        item, outer = self.item, self._outer
        for problem in unheld_props(self._document):
            warn(problem)
        participants = Participants(outer, item, parts, warn)
        named = participants.responders(parts[self.handle.part])
        self.among = named if isinstance(named, Compiled) else None
        self.members: Mask = self.handle.members & (isinstance(named, Compiled) or named)
        upon = [x for x in self._document.lines() if getattr(x, "relation", "") == item.name]
        read = _names(st.lines_of((item, *upon)))
        self.sensing = Sensing(outer, item, participants.source(), self.members, read)
        self.cues = [self._tally(name) for name in (item.cue, item.until_cue) if name]
        self.guard = compile_condition(outer, item.guard) if item.guard else None
        self.priority = compile_optional(outer, "The priority", p.number(""), item.priority)
        self.again_after = compile_optional(outer, "The time", p.seconds(""), item.again_after)
        self.duration, self.at_least = (
            compile_optional(self.sensing.scope.within(what), "The time", p.seconds(""), time)
            for what, time in (("for", item.duration), ("at least", item.at_least))
        )
        self._compile_blocks()
        self.aspect = item.aspect or _aspect_of(st.lines_of((*self._response, *self._hooks())))
        self.keeps_strongest = self._needs_strongest(upon)
        self.sensing.ranks = self.keeps_strongest or not self.only_proposes or bool(item.strength)

    def _tally(self, cue: str) -> str:
        events = self._outer.links.events
        kind = events.kinds[events.number(st.WORLD, cue)]
        kind.counted = True
        return kind.tally

    def _hooks(self, *moments: str) -> st.Block:
        """Their lines. Without any, those of the finalization."""
        hooks = (x for x in only(self.item.body, Hook) if x.moment in (moments or (model.FINALLY,)))
        return tuple(line for hook in hooks for line in hook.body)

    def _compile_blocks(self) -> None:
        scope, response = self.sensing.scope, self._response
        has_primitive = any(_is_primitive(line) for line in st.lines_of(response))
        self.one_source = self.item.strongest or has_primitive
        own = replace(scope, ages=self.ages)
        self.response = compile_block(own if self.one_source else scope, response)
        self.only_proposes = self.one_source or responses.only_proposes(
            response, set(self.sensing.variables)
        )
        entry = (*only(self.item.body, st.Change), *self._hooks(model.ENTRY))
        self.reactions = [(Gate(self.handle.index), self._on_activation(entry))] if entry else []
        forms = {**scope.links.forms, **responses.reductions(scope)}
        over_sources = replace(scope.links, forms=forms)
        scopes = {
            model.EXIT: scope,
            model.OTHERWISE: replace(scope, variables=self._outer.variables | _source_of(scope)),
            model.FINALLY: replace(own, links=over_sources),
            model.FINALLY_FOR_WORLD: replace(self._outer, links=over_sources, owner=st.WORLD),
        }
        for moment, inner in scopes.items():
            if lines := self._hooks(moment):
                self.blocks[moment] = compile_block(inner.within(moment), lines)
        otherwise = _names(st.lines_of(self._hooks(model.OTHERWISE)))
        self.seeks_otherwise = "source" in otherwise

    def _on_activation(self, lines: st.Block, *gates: Gate) -> Step:
        scope = replace(self.sensing.scope, firm=True).within(model.ENTRY)
        held = [line for line in lines if isinstance(line, st.Change) and line.held]
        for line in held:
            changes.hold(scope.at(line.origin), line, Gate(self.handle.index), *gates)
        return compile_block(scope, tuple(line for line in lines if line not in held))

    def attach(self, reaction: Reaction) -> None:
        block = self._on_activation(reaction.line.body, reaction.gate)
        self.reactions.append((reaction.gate, block))

    def _needs_strongest(self, upon: list[st.Element]) -> bool:
        item = self.item
        lines = (*upon, *self._hooks(model.ENTRY, model.EXIT, model.FINALLY))
        roots = (root for line in st.lines_of(lines) for root in line.operands())
        read = {dotted(x) for root in roots for x in responses.outside_reductions(root)}
        read |= {dotted(x) for time in (item.duration,) if time for x in walk(time)}
        is_asked = not self._document.paths.isdisjoint(
            (f"{item.name}.source", f"{item.name}.level")
        )
        is_read = not read.isdisjoint(self.sensing.variables)
        return is_read or is_asked or self.one_source or item.at_least is not None

    @property
    def rank(self) -> float:
        """Where it comes in a tick's pass. A priority that varies counts as 0."""
        fixed = None if self.priority is None else self.priority.constant
        return 0.0 if fixed is None else float(fixed[0])


def _source_of(scope: Scope) -> dict[str, Kind]:
    return {name: kind for name, kind in scope.variables.items() if name == "source"}


def _is_primitive(line: st.Element) -> bool:
    word = WORDS.get(line.call.name) if isinstance(line, st.Do) else None
    return word is not None and word.role == "primitive"


def _names(lines: Iterable[st.Element]) -> set[str]:
    return {dotted(each) for each in st.expressions_of(lines)}


def _aspect_of(lines: Iterable[st.Element]) -> str:
    """What a response mainly does: move the responder, turn it, or set an attribute."""
    lines = list(lines)
    asked = {WORDS[line.call.name].aspect for line in lines if isinstance(line, st.Do)}
    assigned = [line.name.partition(".")[0] for line in lines if isinstance(line, st.Assign)]
    if not asked.isdisjoint(_MOVING) or {"position", "velocity"} & set(assigned):
        return MOTION
    return FACING if aspects.FACING in asked or "heading" in assigned else next(iter(assigned), "")
