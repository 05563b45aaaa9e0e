"""From a program to its processes, which are numbered as its tables are."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...model import relations as model
from ...model import statements as st
from ...model.document import Behavior, Script, Thread
from ...model.machines import Hook, Lines, Machine, only
from ...model.problems import Origin
from ..compiler import Program
from ..links import Handle
from ..machines.chart import ENTER, LEAVE, TAKE
from ..machines.compiled import CompiledMachine
from ..machines.tree import Node, find
from ..relations import status
from ..relations.compiled import CompiledRelation
from ..threads.compiled import CompiledThread
from .code import Writer
from .conditions import FALSE, FREE, TRUE, Condition, Conditions, Odds, always, both
from .processes import BEHAVIOR, MACHINE, RELATION, START, STOP, THREAD, Process, Seen, Way
from .situations import ARMED, IDLE, IMPOSSIBLE, STARTING, SUSPENDED, UNUSUAL, USUAL, Local


def processes_of(program: Program) -> list[Process]:
    processes = [_blank(handle) for handle in program.roll.handles]
    logic = _Logic(program, processes)
    for thread in program.threads:
        logic.thread(thread)
    for machine in program.roll.machines:
        logic.machine(machine)
    for relation in program.roll.relations:
        logic.relation(relation)
    for index, part in enumerate(program.parts):
        for item in part.document.all(Behavior):
            actors = part.members(item.class_name)
            process = Process(len(processes), BEHAVIOR, item.name, item.origin, "", actors, actors)
            process.first = Local(STARTING)
            logic.writer(process, index).routine(-1, item.origin, item.body)
            processes += [process] if process.routines else []
    return processes


def _blank(handle: Handle) -> Process:
    item = handle.item
    kind = RELATION if isinstance(item, model.Relation) else THREAD
    kind = MACHINE if isinstance(item, Machine) else kind
    return Process(
        handle.index, kind, item.name, item.origin, handle.owner, handle.members, handle.runs_for
    )


def _statements(lines: Lines) -> st.Block:
    return tuple(line for line in lines if isinstance(line, st.Statement))


def _hooked(lines: Lines, *moments: str) -> st.Block:
    return tuple(x for hook in only(lines, Hook) if hook.moment in moments for x in hook.body)


class _Logic:
    def __init__(self, program: Program, processes: list[Process]) -> None:
        self._program, self._processes = program, processes

    def writer(self, process: Process, part: int, node: Node | None = None) -> Writer:
        asking = partial(self._asking, process, part, node)
        conditions = Conditions(self._program.parts[part], asking)
        return Writer(self._program, self._processes, process, conditions, process.owner)

    def _asking(
        self, process: Process, part: int, start: Node | None, origin: Origin, path: str
    ) -> Condition:
        roll = self._program.roll
        machines = {x.chart.root: x.handle.index for x in roll.machines if x.handle.part == part}
        node = find(path, start, list(machines), origin)
        if node is not None and node.history is None:
            table, bit = machines[[node, *node.ancestors][-1]], node.index
            process.reads.add(table)
            # A machine that is suspended as a whole has no active state.
            inside = TRUE if table == process.index else (USUAL, UNUSUAL)
            return lambda locals_, _: inside if locals_[table].bits[bit] else FALSE
        for each in (x for x in roll.relations if (x.handle.part, x.item.name) == (part, path)):
            process.reads.add(each.handle.index)
            return partial(_is_acting, each.handle.index)
        return always(FREE)

    def _guard(self, writer: Writer, item: Thread | Machine | model.Relation) -> None:
        if item.guard is not None:
            writer.process.guard = writer.conditions.of(item.origin, item.guard)

    def thread(self, thread: CompiledThread) -> None:
        handle, item = thread.handle, thread.handle.item
        assert isinstance(item, Thread | Script)
        process = self._processes[handle.index]
        machine, node = self._program.roll.holders.get(handle, (None, None))
        writer, process.priority = self.writer(process, handle.part, node), thread.priority
        if machine is not None and node is not None:
            process.holder = machine.handle.index, node.index
            process.members = process.members & machine.handle.members
            process.reads.add(machine.handle.index)
        if isinstance(item, Script):
            process.starts_for = self._program.parts[handle.part].first_script_is(item.name)
            for constraint in item.constraints:
                writer.routine(-1, constraint.origin, constraint.body)
            for handler in item.handlers:
                writer.routine(-1, handler.origin, handler.body)
        else:
            process.first = Local(IDLE if item.idle or process.holder else STARTING)
            self._guard(writer, item)
        writer.story(item.body, is_script=isinstance(item, Script))

    def machine(self, machine: CompiledMachine) -> None:
        handle, chart = machine.handle, machine.chart
        process = self._processes[handle.index]
        process.chart = chart
        process.first = Local(IDLE if machine.item.idle else STARTING, bits=bytes(chart.layout.key))
        self._guard(self.writer(process, handle.part), machine.item)
        for state in machine.states:
            self._state(self.writer(process, handle.part, state.node), state.node, state.threads)
        for at, arrow in enumerate(chart.arrows):
            line, writer = arrow.line, self.writer(process, handle.part, arrow.source)
            condition = writer.conditions.of(line.origin, line.condition)
            if line.after is not None or line.chance is not None:
                condition = both(condition, always(FREE))
            title, events = " and ".join(line.targets), writer.events(line.events)
            process.ways.append(Way(line.origin, arrow.source.index, title, events, condition))
            process.hears.update(events)
            process.parts[TAKE, at, ""] = _midway(writer).block(line.body)

    def _state(self, writer: Writer, node: Node, threads: Sequence[Handle]) -> None:
        process, midway = writer.process, _midway(writer)
        for change in (x for x in only(node.body, st.Change) if x.held):
            writer.hold(change, (process.index, node.index))
        writer.routine(node.index, node.origin, _statements(node.body) + _hooked(node.body, "then"))
        if any(process.index == target for _, target in self._program.wiring.controls) or (
            process.guard is not None
            or (process.owner, process.name) in self._program.events.numbers
        ):  # then it can be paused as a whole
            for moment in ("suspend", "resume"):
                midway.routine(node.index, node.origin, _hooked(node.body, moment))
        for hook in ("exit", "suspend"):
            process.parts[LEAVE, -node.index, hook] = midway.block(_hooked(node.body, hook))
        process.parts[LEAVE, -node.index, "exit"].append(
            writer.control(STOP, (x.index for x in threads))
        )
        for hook in ("entry", "resume"):
            code = process.parts[ENTER, node.index, hook] = midway.block(_hooked(node.body, hook))
            code.append(Seen(("in", node.origin)))
            code += [writer.raising((process.owner, node.name))] if node.parent else []
        starting = (x.index for x in threads if not getattr(x.item, "idle", False))
        process.parts[ENTER, node.index, "entry"].append(writer.control(START, starting))

    def relation(self, relation: CompiledRelation) -> None:
        item, process = relation.item, self._processes[relation.handle.index]
        writer, process.members = self.writer(process, relation.handle.part), relation.members
        process.first = Local(SUSPENDED if relation.initial == status.SUSPENDED else ARMED)
        self._guard(writer, item)
        for line in only(item.body, model.When):
            condition = writer.conditions.of(line.origin, line.condition)
            process.enabling = both(process.enabling, condition)
        writer.react((*only(item.body, st.Change), *_hooked(item.body, model.ENTRY)))
        process.reactions.append(
            (None, [Seen(("in", item.origin)), writer.raising(("", item.name))])
        )
        process.code = writer.block(_hooked(item.body, model.EXIT))
        response = tuple(x for x in _statements(item.body) if not isinstance(x, st.Change))
        writer.routine(-1, item.origin, response + _hooked(item.body, model.FINALLY))
        for_world = replace(writer, owner=st.WORLD)
        for_world.routine(-1, item.origin, _hooked(item.body, model.FINALLY_FOR_WORLD))
        writer.routine(0, item.origin, _hooked(item.body, model.OTHERWISE))


def _is_acting(table: int, locals_: Sequence[Local], _: str | None) -> Odds:
    return TRUE if locals_[table].acting else (IMPOSSIBLE, USUAL)


def _midway(writer: Writer) -> Writer:
    """For blocks that run within a machine's step, when some states have changed and some not."""
    conditions = replace(writer.conditions, asking=lambda _, __: always(FREE))
    return replace(writer, conditions=conditions)
