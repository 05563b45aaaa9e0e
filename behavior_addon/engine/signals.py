"""Compile and run a network of signals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.expressions import Name, Text
from ..model.machines import Signals
from ..model.statements import WORLD
from ..space.arrays import Array, Mask
from ..vocabulary import parameters as p
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind, Parameter
from ..vocabulary.registry import WORDS
from ..vocabulary.signals import NOTHING
from . import operators
from .assignments import Target, compile_assignment, settable
from .blocks import compile_statement
from .cells import Cell
from .equations import Equation, Equations
from .expressions import compile_as, compile_expression, compile_period
from .memory import refuse_values
from .names import Scope
from .selection import Selection
from .values import Compiled, Step, blank, constant, gathered, holds
from .world import World

_READ_ONLY = "It is a signal, which only its equation gives a value."


@dataclass(frozen=True)
class _Register:
    """A signal's latest values, newest first, and how many it has had."""

    table: int
    key: str
    kind: Kind
    size: int
    of_world: bool

    def _cell(self, part: str) -> Cell:
        return Cell(self.table, f"{self.key} {part}", p.number(""), self.of_world)

    def read(self, me: Selection) -> tuple[Array, Array]:
        """(n, size, width) values, and (n,) counts."""
        count = me.full(self._cell("count").read(me).data)
        values = self._cell("values").read(me).data
        if values.ndim == 1:
            values = np.tile(blank(self.kind, 1).reshape(1, -1), self.size)
        return me.full(values).reshape(me.count, self.size, -1), count

    def push(self, me: Selection, value: Maybe) -> None:
        present = me.full(np.ones(1, bool) if value.present is None else value.present)
        if not present.any():
            return
        newest, me = me.full(value.data)[present], me.only(present)
        values, count = self.read(me)
        values = np.concatenate([newest.reshape(me.count, 1, -1), values[:, :-1]], axis=1)
        self._cell("values").write(me, Maybe(values.reshape(me.count, -1)))
        self._cell("count").write(me, Maybe(count + 1))

    def empty(self, me: Selection) -> None:
        self._cell("count").clear(me)

    def shaped(self, values: Array) -> Array:
        return values if self.kind is Kind.VECTOR else values[:, 0]


class Network:
    """`members` gives the actors of a class. `prefix` keeps networks in one table apart."""

    def __init__(
        self,
        scope: Scope,
        blocks: Sequence[Signals],
        table: int,
        members: Callable[[str], Mask],
        prefix: str = "",
    ) -> None:
        equations = Equations(scope, blocks)
        self._table, self._prefix, self._members = table, prefix, members
        self._cells: dict[str, Cell] = {}
        self._registers: dict[str, tuple[Equation, _Register]] = {}
        self._steps: list[tuple[Equation, Compiled]] = []
        inner = replace(scope, cells=dict(scope.cells))
        self._tallies = equations.tallies
        self._writes: list[Step] = []
        for equation in equations.in_order():
            here = inner.at(equation.origin).within("signal", equation.name.partition(" ")[0])
            if equation.name in (*scope.inputs, *scope.fixed):
                raise here.fail(
                    f"'{equation.name}' is already a parameter, slot or class. Rename one."
                )
            value = self._compile(here, equation)
            cell = Cell(
                table,
                prefix + equation.name,
                Parameter(value.kind, ""),
                scope.owner == WORLD,
                _READ_ONLY,
            )
            inner.cells[equation.name] = self._cells[equation.name] = cell
            self._steps.append((equation, value))
            if scope.attribute_kind(equation.name) is not None:
                target = Target(equation.name, settable(here, equation.name))
                self._writes.append(compile_assignment(here, target, Name(equation.name)))
        for equation, register in self._registers.values():
            operand = self._operand(equation)
            if operand.type.kind is not register.kind:
                raise inner.at(equation.origin).fail(
                    f"This delays {operand.type.kind.value}, but its first value is "
                    f"{register.kind.value}. Give one of the same kind, as in: delay(x, 0)"
                )
        self._actions = [
            (tasks, compile_statement(inner, line)) for tasks, line in equations.actions
        ]
        # One that is named after an attribute sets it, and the attribute is what others read.
        self.cells = {
            name: cell
            for name, cell in self._cells.items()
            if " " not in name and scope.attribute_kind(name) is None
        }

    def values(self, world: World) -> dict[str, Maybe]:
        stored = world.tables[self._table].variables
        return {name: stored[cell.key] for name, cell in self.cells.items() if cell.key in stored}

    def _operand(self, equation: Equation) -> Cell:
        assert isinstance(equation.value, Name)
        return self._cells[equation.value.name]

    def _compile(self, scope: Scope, equation: Equation) -> Compiled:
        match equation.role, equation.value:
            case "for", _ if scope.owner == WORLD:
                return constant(Kind.TRUTH, True)
            case "for", Text(class_name):
                members = self._members(class_name)
                return Compiled(Kind.TRUTH, lambda me: Maybe(me.gather(members)))
            case "every", period:
                ticks = compile_period(scope, period)
                return Compiled(
                    Kind.TRUTH, lambda me: Maybe(np.array([me.moment.view.world.tick % ticks == 0]))
                )
            case "on" | "each", interval:
                return operators.condition(scope, compile_expression(scope, interval))
            case "delay", _:
                return self._delay(scope, equation)
            case "window" | "latest", _:
                return self._window(scope, equation)
        if task := next(
            (x for x, _ in reversed(self._steps) if x.role == "every" and x.name in equation.tasks),
            None,
        ):
            assert scope.cast is not None
            seconds = compile_period(scope, task.value) * scope.cast.shot.timing.dt
            scope = replace(scope, fixed={"dt": constant(Kind.NUMBER, seconds), **scope.fixed})
        return compile_expression(scope, equation.value)

    def _register(self, scope: Scope, equation: Equation, kind: Kind, size: str) -> _Register:
        length = 1
        if size:
            word = WORDS[equation.role]
            written = equation.options[1 if equation.role == "delay" else 0]
            value = compile_as(
                scope, f"The {size} of '{word.name}'", word.parameters[size], written
            )
            if value.constant is None:
                raise scope.fail(f"The {size} of '{word.name}' cannot vary. Give a plain number.")
            length = round(float(value.constant[0]))
            if scope.cast is not None and scope.owner != WORLD:
                refuse_values(scope.origin, scope.cast.count, length)
        register = _Register(
            self._table, self._prefix + equation.name, kind, length, scope.owner == WORLD
        )
        self._registers[equation.name] = equation, register
        return register

    def _delay(self, scope: Scope, equation: Equation) -> Compiled:
        init = (
            None
            if equation.options[0] is NOTHING
            else compile_expression(scope, equation.options[0])
        )
        if init is None and equation.on_every_tick:
            raise scope.fail("A delay in a cycle needs a first value. Write it like: delay(x, 0)")
        kind = self._operand(equation).type.kind if init is None else init.kind
        register = self._register(scope, equation, kind, "steps")

        def run(me: Selection) -> Maybe:
            values, count = register.read(me)
            full = count >= register.size
            parts = [(full, Maybe(register.shaped(values[full, -1])))]
            if init is not None and not full.all():
                parts.append((~full, init.run(me.only(~full))))
            data, present = gathered(kind, me.count, parts)
            clock = None if equation.on_every_tick else self._operand(equation).read(me).present
            return Maybe(data, present if clock is None or present is None else present & clock)

        return Compiled(kind, run)

    def _window(self, scope: Scope, equation: Equation) -> Compiled:
        operand, of = self._operand(equation), ""
        if equation.role == "window":
            parameters = WORDS["window"].parameters
            compile_as(scope, "The value of 'window'", parameters["value"], equation.value)
            choice = compile_as(scope, "What 'window' takes", parameters["of"], equation.options[1])
            of = "" if choice.constant is None else choice.constant[0]
        register = self._register(scope, equation, operand.type.kind, of and "size")

        def run(me: Selection) -> Maybe:
            register.push(me, value := operand.read(me))
            values, count = register.read(me)
            if not of:
                return Maybe(register.shaped(values[:, 0]), count > 0)
            known = (np.arange(register.size) < count[:, None])[..., None]
            if of in ("min", "max"):
                summary = getattr(np.where(known, values, values[:, :1]), of)(axis=1)
            else:
                summary = (values * known).sum(axis=1) / (
                    np.maximum(known.sum(axis=1), 1) if of == "mean" else 1
                )
            return Maybe(register.shaped(summary), value.present)

        return Compiled(operand.type.kind, run)

    def run(self, me: Selection) -> None:
        """Work out this tick's values."""
        inside: dict[str, Mask] = {}
        everyone = np.ones(me.count, bool)

        def running(equation: Equation) -> Mask:
            return inside[equation.tasks[-1]] if equation.tasks else everyone

        for equation, value in self._steps:
            mask = running(equation)
            if mask.all():
                result = value.run(me)
            else:
                parts = [(mask, value.run(me.only(mask)))] if mask.any() else []
                result = gathered(value.kind, me.count, parts)
            self._cells[equation.name].write(me, result)
            if equation.role in ("for", "on", "each", "every"):
                inside[equation.name] = me.full(holds(result))
            if equation.role == "each" and (outside := mask & ~inside[equation.name]).any():
                self.restart(me.only(outside), equation.name)
        for equation, register in self._registers.values():
            if equation.role == "delay" and running(equation).any():
                some = me.only(running(equation))
                register.push(some, self._operand(equation).read(some))
        for write in self._writes:
            write(me)

    def restart(self, me: Selection, task: str = "") -> None:
        for equation, register in self._registers.values():
            if not task or task in equation.tasks:
                register.empty(me)

    def forget_events(self, me: Selection) -> None:
        """After a pause, so that `happened` does not report what came during it."""
        for name in self._tallies:
            self._registers[name][1].empty(me)

    def act(self, me: Selection) -> None:
        """Run the actions of the tasks that are inside their intervals."""
        for tasks, step in self._actions:
            if (inside := holds(self._cells[tasks[-1]].read(me))).any():
                step(me.only(inside))
