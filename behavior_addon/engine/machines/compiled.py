"""Compile a machine."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...model import machines as model
from ...model import statements as st
from ...model.machines import only
from ...model.problems import Origin, suggest
from ...space.arrays import Array, Mask
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind, Parameter
from ...vocabulary.registry import WORDS
from ..blocks import compile_block, compile_condition
from ..cells import StateView
from ..expressions import (
    compile_optional,
    compile_period,
)
from ..links import Handle
from ..names import Scope
from ..relations import changes
from ..relations.wiring import Gate
from ..signals import Network
from ..values import Compiled
from .chart import Chart, mark
from .declarations import declare_controls, declare_outputs, declare_values
from .states import CompiledState, Integration
from .status import Statuses
from .transitions import Trigger, compile_transition
from .tree import Node


class CompiledMachine:
    """Made in two stages, since signals and other machines read what `__init__` declares."""

    def __init__(
        self, handle: Handle, root: Node, threads: Mapping[Node, Sequence[Handle]]
    ) -> None:
        assert isinstance(handle.item, model.Machine)
        self.handle, self.item = handle, handle.item
        self.chart = Chart(root, scxml=self.item.scxml)
        self.statuses = Statuses(handle.index, self.chart.layout, threads)
        self.states = [CompiledState(node, handle, threads[node]) for node in self.chart.nodes]
        self.triggers: list[Trigger] = []
        self.guard: Compiled | None = None
        self.marks: list[Array] = []  # for fingerprints: by transition, and by blocked state
        self.slots = np.arange(len(handle.runs_for))
        self.period = 1  # in ticks
        self.scopes: dict[Node, Scope] = {}  # for the threads that states hold
        for state in self.states:
            declare_outputs(state, self.statuses)
            declare_controls(state)

    def view(self, node: Node) -> StateView:
        cells = self.states[node.index].cells
        return StateView(self.item.for_world, cells, self.statuses.questions(node))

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
            declare_values(state, scope, replace(holder, origin=node.origin, place=(node.path,)))
            if blocks := only(node.body, model.Signals):
                state.signals = Network(scope, blocks, self.handle.index, members, f"{node.index} ")
                gate = partial(self.statuses.active, node)
                found = {
                    name: replace(cell, gate=gate) for name, cell in state.signals.cells.items()
                }
                state.cells |= found
                scope.cells |= found

    def compile(self) -> None:
        root = self.chart.root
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
                self.statuses.busy[node] = state.cell(".busy", Parameter(Kind.TRUTH, ""))
            for moment in model.HOOKS:
                hooks = [hook for hook in only(node.body, model.Hook) if hook.moment == moment]
                if lines := tuple(line for hook in hooks for line in hook.body):
                    state.hooks[moment] = compile_block(
                        (own if moment == "then" else scope).within(moment), lines
                    )
            state.priority = compile_optional(scope, "The priority", p.number(""), node.priority)
            self._integrate(state, scope)
            for line in only(node.body, model.Transition):
                self.triggers.append(
                    compile_transition(state, scope.at(line.origin), line, root, len(self.triggers))
                )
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
