"""Compile a machine's states and transitions."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...model import machines as model
from ...model import statements as st
from ...model.expressions import Binary, Call, Expression, Member, Name, Truth, walk
from ...model.machines import only
from ...model.problems import Origin, suggest
from ...space.arrays import Array, Mask
from ...vocabulary import parameters as p
from ...vocabulary.attributes import ATTRIBUTES
from ...vocabulary.parameters import Kind, Parameter
from ...vocabulary.registry import WORDS
from ..blocks import compile_block, compile_condition
from ..cells import Cell, StateView
from ..expressions import (
    compile_as,
    compile_expression,
    compile_optional,
    compile_period,
    compile_priority,
    fixed_value,
)
from ..links import Handle
from ..names import Scope
from ..relations import changes
from ..relations.wiring import Gate
from ..signals import Network
from ..threads import references
from ..threads.events import Reference
from ..values import Compiled, Step
from .chart import Arrow, Chart, mark, targets_of
from .status import Statuses
from .tree import Node

_KINDS = dict(
    zip(
        model.OUTPUT_KINDS,
        (Kind.NUMBER, Kind.VECTOR, Kind.TRUTH, Kind.TEXT, Kind.THING),
        strict=True,
    )
)
_NOT_HERE = (
    "An output is given on every tick. Assign it among the state's own lines, or use a 'var'."
)


@dataclass(frozen=True)
class Trigger:
    """A compiled transition."""

    arrow: Arrow
    events: list[Reference]
    condition: Compiled | None
    after: Compiled | None
    deadline: Cell | None
    chance: Compiled | None
    site: int
    blend: Compiled | None
    body: Step
    is_plain: bool  # only a condition, which is safe to work out for actors in other states too


@dataclass(frozen=True)
class Integration:
    output: Cell
    by: str
    parts: list[Cell | None]  # by child
    value: Compiled | None


@dataclass
class CompiledState:
    node: Node
    threads: Sequence[Handle]
    cells: dict[str, Cell] = field(default_factory=dict)  # those that it declares, and its outputs
    outputs: dict[str, Cell] = field(default_factory=dict)
    clock: Cell | None = None
    resets: list[tuple[Cell, Compiled, bool]] = field(default_factory=list)  # on entry, unless kept
    signals: Network | None = None
    hooks: dict[str, Step] = field(default_factory=dict)
    running: Step | None = None
    ages: list[str] = field(default_factory=list)
    priority: Compiled | None = None
    integrations: list[Integration] = field(default_factory=list)
    motion_by: str = "sum"
    has_work: bool = False  # on every tick, in it or below it


class CompiledMachine:
    """Made in two stages, since signals and other machines read what `__init__` declares."""

    def __init__(
        self, handle: Handle, root: Node, threads: Mapping[Node, Sequence[Handle]]
    ) -> None:
        assert isinstance(handle.item, model.Machine)
        self.handle, self.item = handle, handle.item
        self.chart = Chart(root, scxml=self.item.scxml)
        self.statuses = Statuses(handle.index, self.chart.layout, threads)
        self.states = [CompiledState(node, threads[node]) for node in self.chart.nodes]
        self.triggers: list[Trigger] = []
        self.guard: Compiled | None = None
        self.marks: list[Array] = []  # for fingerprints: by transition, and by blocked state
        self.slots = np.arange(len(handle.runs_for))
        self.period = 1  # in ticks
        self.scopes: dict[Node, Scope] = {}  # for the threads that states hold
        for state in self.states:
            self._declare_outputs(state)
            self._declare_controls(state)

    def view(self, node: Node) -> StateView:
        cells = self.states[node.index].cells
        return StateView(self.item.for_world, cells, self.statuses.questions(node))

    def _cell(self, node: Node, name: str, kind: Parameter, read_only: str = "") -> Cell:
        return Cell(self.handle.index, f"{node.index} {name}", kind, self.item.for_world, read_only)

    def _declare_outputs(self, state: CompiledState) -> None:
        node, gate = state.node, partial(self.statuses.active, state.node)
        for line in only(node.machine.body, model.Output):
            cell = self._cell(node, line.name, Parameter(_KINDS[line.kind], ""), _NOT_HERE)
            state.cells[line.name] = replace(cell, gate=gate)
        given = {
            x.name.partition(".")[0]
            for x in node.lines()
            if isinstance(x, st.Assign | model.Integrate)
        }
        state.outputs = {name: cell for name, cell in state.cells.items() if name in given}

    def _declare_controls(self, state: CompiledState) -> None:
        node = state.node
        for line in only(node.body, model.ControlParameter):
            scope = Scope(line.origin)
            low, high = (
                float(fixed_value(line.origin, compile_as(scope, "A bound", p.number(""), x))[0])
                if x
                else otherwise
                for x, otherwise in ((line.minimum, -np.inf), (line.maximum, np.inf))
            )
            is_truth = line.minimum is None and line.maximum is None and _is_truth(line)
            kind = Parameter(Kind.TRUTH if is_truth else Kind.NUMBER, "", None, "", low, high)
            state.cells[line.name] = self._cell(node, line.name, kind)

    def declare(
        self,
        outer: Scope,
        find_from: Callable[[Node, Origin, str], StateView | None],
        members: Callable[[str], Mask],
    ) -> None:
        outer = replace(
            outer,
            origin=self.item.origin,
            owner=self.handle.owner,
            sites=Counter(),
            handle=self.handle,
        )
        self.period = 1 if self.item.every is None else compile_period(outer, self.item.every)
        if self.item.guard is not None:
            self.guard = compile_condition(outer.within(self.item.name), self.item.guard)
        outer = outer.providing({st.OTHER: Kind.THING})
        for state in self.states:
            node = state.node
            holder = self.scopes[node.parent] if node.parent else outer
            base = outer if node.is_machine else holder  # a part does not see its holder's names
            scope = replace(
                base, origin=node.origin, place=(node.path,), find_state=partial(find_from, node)
            )
            scope = replace(scope, cells=base.cells | state.cells, fixed=dict(base.fixed))
            self.scopes[node] = scope
            self._declare_values(
                state, scope, replace(holder, origin=node.origin, place=(node.path,))
            )
            if blocks := only(node.body, model.Signals):
                state.signals = Network(scope, blocks, self.handle.index, members, f"{node.index} ")
                gate = partial(self.statuses.active, node)
                found = {
                    name: replace(cell, gate=gate) for name, cell in state.signals.cells.items()
                }
                state.cells |= found
                scope.cells |= found

    def _declare_values(self, state: CompiledState, scope: Scope, holder: Scope) -> None:
        node, given = state.node, dict(state.node.given)
        _check_declarations(node, scope)
        roots = [root for line in node.lines() for root in line.operands()]
        timed = any(each.after for each in only(node.body, model.Transition))
        if timed or any(Name("elapsed") in walk(root) for root in roots):
            state.clock = self._cell(node, ".clock", p.number(""), "It is the state's clock.")
            scope.cells["elapsed"] = state.clock
        for line in node.body:
            if not isinstance(line, model.Input | model.ControlParameter | model.Variable):
                continue
            here = scope.at(line.origin).within(line.name)
            if isinstance(line, model.Variable):
                value = compile_expression(here, line.value)
                cell = self._cell(node, line.name, Parameter(value.kind, ""))
                state.cells[line.name] = scope.cells[line.name] = cell
                state.resets.append((cell, value, line.kept))
                continue
            if isinstance(line, model.Input):
                value = compile_expression(here, line.default)
                kind = Parameter(value.kind, "")
            else:
                kind = state.cells[line.name].type
                value = compile_as(here, f"'{line.name}'", kind, line.default)
            if line.name in given:
                value = compile_as(
                    holder.within(line.name), f"'{line.name}'", kind, given[line.name]
                )
            if isinstance(line, model.Input):
                scope.fixed = {**scope.fixed, line.name: value}
                scope.inputs = {x: each for x, each in scope.inputs.items() if x != line.name}
                scope.cells.pop(line.name, None)
            else:
                state.resets.append((state.cells[line.name], value, line.name not in given))

    def compile(self) -> None:
        for state in self.states:
            node, scope = state.node, self.scopes[state.node]
            giving = {name: replace(cell, read_only="") for name, cell in state.outputs.items()}
            own = replace(scope, cells=scope.cells | giving)
            held = [line for line in only(node.body, st.Change) if line.held]
            for change in held:
                gate = Gate(self.handle.index, node.index)
                changes.hold(scope.at(change.origin), change, gate)
            if lines := tuple(
                x for x in node.body if isinstance(x, st.Statement) and x not in held
            ):
                state.running = compile_block(replace(own, ages=state.ages), lines)
                self._refuse_slow_rules(lines, scope)
            if state.ages:
                self.statuses.busy[node] = self._cell(node, ".busy", Parameter(Kind.TRUTH, ""))
            for moment in model.HOOKS:
                hooks = [hook for hook in only(node.body, model.Hook) if hook.moment == moment]
                if lines := tuple(line for hook in hooks for line in hook.body):
                    state.hooks[moment] = compile_block(
                        (own if moment == "then" else scope).within(moment), lines
                    )
            state.priority = compile_optional(scope, "The priority", p.number(""), node.priority)
            self._integrate(state, scope)
            for line in only(node.body, model.Transition):
                self.triggers.append(self._trigger(state, scope.at(line.origin), line))
        self.chart.arrows = [trigger.arrow for trigger in self.triggers]
        sizes = {"arrow": len(self.triggers), "blocked": len(self.states)}
        self.marks = [mark(kind, np.arange(size)) for kind, size in sizes.items()]
        for state in reversed(self.states):
            busy = state.running or state.signals or state.clock or state.outputs
            below = (self.states[child.index].has_work for child in state.node.children)
            state.has_work = bool(busy) or "then" in state.hooks or any(below)

    def _refuse_slow_rules(self, lines: st.Block, scope: Scope) -> None:
        for line in st.lines_of(lines) if self.period > 1 else ():
            if isinstance(line, st.Do) and WORDS[line.call.name].role == "constraint":
                raise scope.at(line.origin).fail(
                    f"'{line.call.name}' must run on every tick, and this machine does not. "
                    "Move it under the machine's own 'then:'."
                )

    def _integrate(self, state: CompiledState, scope: Scope) -> None:
        node, rules = state.node, {}
        declared = [line.name for line in only(node.machine.body, model.Output)]
        for line in only(node.body, model.Integrate):
            here = scope.at(line.origin)
            if line.name in declared:
                rules[line.name] = line
            elif line.name != model.MOTION:
                mend = suggest(
                    line.name, [*declared, model.MOTION], f"Declare it with: output {line.name}"
                )
                raise here.fail(f"This machine has no output '{line.name}'. {mend}")
            elif line.value is not None:
                raise here.fail(
                    "Motion takes a rule. Use 'by', or integrate an output and act on it."
                )
            else:
                here.need_a_body("'motion'")
                state.motion_by = line.by
        for name, cell in state.outputs.items():
            rule = rules.get(name, model.Integrate(name, "priority", origin=node.origin))
            here, kind = scope.at(rule.origin), cell.type.kind
            parts = [self.states[child.index].outputs.get(name) for child in node.children]
            if any(part and part.type.kind is not kind for part in parts):
                raise here.fail(
                    f"'{name}' is {kind.value} here, but not in a part. Make them alike."
                )
            allowed = {"mean": (), "sum": (), "min": (Kind.TRUTH,), "max": (Kind.TRUTH,)}.get(
                rule.by
            )
            if allowed is not None and kind not in (Kind.NUMBER, Kind.VECTOR, *allowed):
                raise here.fail(
                    f"There is no {rule.by} of {kind.value}. Use 'priority' or 'choice'."
                )
            value = compile_optional(here.within(name), f"'{name}'", cell.type, rule.value)
            if value is not None or any(parts):
                state.integrations.append(Integration(cell, rule.by, parts, value))

    def _trigger(self, state: CompiledState, scope: Scope, line: model.Transition) -> Trigger:
        node, scope = state.node, scope.within("go", *line.targets)
        targets = targets_of(line.targets, node, self.chart.root, line.origin)
        arrow = Arrow(node, targets, line, compile_priority(scope, line.priority))
        events = references.waits(scope, line.events)
        for reference in events:
            scope.links.events.kinds[reference.event].overheard.append(line.origin)
        deadline, after = None, compile_optional(scope, "The time", p.seconds(""), line.after)
        if after is not None:
            deadline = self._cell(node, f".deadline {len(self.triggers)}", p.number(""))
            state.resets.append((deadline, after, False))
        odds = p.number("", low=0, high=1) if events else p.number("", unit="Hz", low=0)
        if line.blend is not None:
            scope.need_a_body("'blend'")
        return Trigger(
            arrow,
            events,
            None if line.condition is None else compile_condition(scope, line.condition),
            after,
            deadline,
            compile_optional(scope, "The chance", odds, line.chance),
            scope.site("chance"),
            compile_optional(scope, "The blend", p.seconds(""), line.blend),
            compile_block(scope, line.body),
            not (line.events or line.after or line.chance)
            and _is_arithmetic(scope, line.condition),
        )


def _is_arithmetic(scope: Scope, condition: Expression | None) -> bool:
    """Whether it only adds, multiplies and compares an actor's own values, and so cannot fail."""

    def is_safe(part: Expression) -> bool:
        if isinstance(part, Name):
            fixed = scope.fixed.get(part.name)
            if fixed is not None and part.name not in scope.cells:
                return fixed.constant is not None
            return scope.is_taken(part.name) or part.name in ATTRIBUTES  # and so is no sensor
        divides = isinstance(part, Binary) and part.operator in ("/", "//", "%", "**")
        return not divides and not isinstance(part, Call | Member)

    return condition is not None and all(map(is_safe, walk(condition)))


def _is_truth(line: model.ControlParameter) -> bool:
    return line.default in (Truth(True), Truth(False))


def _check_declarations(node: Node, scope: Scope) -> None:
    ports = (model.Input, model.ControlParameter, model.Output)
    seen: dict[str, Origin] = {}
    for line in node.body:
        if not isinstance(
            line, model.Input | model.ControlParameter | model.Output | model.Variable
        ):
            continue
        here = scope.at(line.origin)
        if isinstance(line, ports) and not node.is_machine:
            raise here.fail("This belongs to a whole machine. Move it directly under 'machine'.")
        if seen.setdefault(line.name, line.origin) != line.origin:
            raise here.fail(f"'{line.name}' is already on {seen[line.name].spot}. Rename one.")
    takes = [x.name for x in node.body if isinstance(x, model.Input | model.ControlParameter)]
    for name in (name for name, _ in node.given if name not in takes):
        mend = suggest(name, takes, f"It has: {', '.join(takes) or 'none'}.")
        raise scope.fail(f"'{node.name}' has no input or control '{name}'. {mend}")
