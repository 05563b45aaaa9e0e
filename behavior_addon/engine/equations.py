"""Turn a block of signals into plain equations, in the order in which they can be worked out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

from ..model import expressions as tree
from ..model import statements as st
from ..model.expressions import Binary, Call, Expression, Name, Number, Unary, walk
from ..model.machines import Lines, Signals, SignalTask
from ..model.problems import BehaviorError, Origin
from ..vocabulary.registry import WORDS
from .calls import match
from .names import Scope


@dataclass(frozen=True)
class Equation:
    """A signal. The engine's own have a space in their name, which no user's can."""

    name: str
    value: Expression  # of one that remembers, its operand's name
    tasks: tuple[str, ...]  # the signals that must be true for it to run, outermost first
    origin: Origin
    role: str = ""  # "delay", "window" or "latest"; or for a task, its kind or "for"
    options: tuple[Expression, ...] = ()
    on_every_tick: bool = False  # a delay in a cycle, which cannot wait for its operand's clock


class Equations:
    """The vocabulary's `Equations`."""

    def __init__(self, scope: Scope, blocks: Sequence[Signals]) -> None:
        self._scope = scope
        self._found: dict[str, Equation] = {}
        self._count = 0
        self._tasks: tuple[str, ...] = ()
        self._origin = scope.origin
        self._claims: dict[str, list[Equation]] = {}  # by the user's name
        self._intervals: list[tuple[str, Origin]] = []  # names that must turn out to be intervals
        self.tallies: list[str] = []  # the delays that `happened` compares with
        self.actions: list[tuple[tuple[str, ...], st.Statement]] = []
        for block in blocks:
            self._tasks, self._origin = (), block.origin
            self._task("for", tree.Text(block.class_name), block.body)
        for name, claims in self._claims.items():
            self._merge(name, claims)
        for name, origin in self._intervals:
            self._need_interval(name, origin, ())

    def _task(self, kind: str, value: Expression, body: Lines) -> None:
        outer = self._tasks
        self._tasks += (self._add(self._plain(value), kind).name,)
        for line in body:
            if isinstance(line, st.Branch | st.Let):
                origin = line.origin if isinstance(line, st.Let) else line.arms[0].origin
                message = (
                    "Signals are equations. Write: name = a if condition else b, or: on condition:"
                )
                raise BehaviorError(origin, message)
            self._origin = line.origin
            if isinstance(line, SignalTask):
                self._task(line.kind, line.value, line.body)
            elif isinstance(line, st.Assign):
                self._claim(line)
            elif isinstance(line, st.Do):
                call = tree.mapped(line.call, self._plain)
                assert isinstance(call, Call)
                self.actions.append((self._tasks, replace(line, call=call)))
            elif isinstance(line, st.Statement):
                self.actions.append((self._tasks, line))
        self._tasks = outer

    def _claim(self, line: st.Assign) -> None:
        claims = self._claims.setdefault(line.name, [])
        if "." in line.name:
            raise BehaviorError(line.origin, "An equation gives a whole value. Remove the part.")
        for other in (each for each in claims if each.tasks == self._tasks):
            message = f"'{line.name}' is already defined on {other.origin.spot}. Remove one."
            raise BehaviorError(line.origin, message)
        claims.append(Equation(line.name, self._plain(line.value), self._tasks, line.origin))

    def _merge(self, name: str, claims: list[Equation]) -> None:
        if len(claims) == 1:
            self._found[name] = claims[0]
            return
        value: Expression | None = None
        for claim in reversed(claims):
            part = self.unknown()
            self._found[part.name] = replace(claim, name=part.name)
            value = part if value is None else Call("default", (part, value))
        assert value is not None
        self._found[name] = Equation(name, value, (), claims[0].origin)

    def _plain(self, expression: Expression) -> Expression:
        """The expression, with the operators that remember moved into equations of their own."""
        if isinstance(expression, Call) and expression.name == "happened":
            return self._happened(expression)
        expression = tree.mapped(expression, self._plain)
        word = WORDS.get(expression.name) if isinstance(expression, Call) else None
        if word is None or word.role != "signal" or not isinstance(expression, Call):
            return expression
        given = match(self._scope.at(self._origin), expression, word.parameters)
        arguments = {name: given.get(name, each.default) for name, each in word.parameters.items()}
        result: Expression = word.function(self, **arguments)
        return result

    def _happened(self, call: Call) -> Expression:
        # Counted outside every task, or one that resumes would hear what it had slept through.
        tasks, self._tasks = self._tasks, ()
        total = self.define(replace(call, name="times"))
        before = self.delayed(total, total, Number(1))
        self.tallies.append(before.name)
        result = self.define(Binary(">", total, before))
        self._tasks = tasks
        return result

    def unknown(self) -> Name:
        self._count += 1
        return Name(f"signal {self._origin}.{self._count}")

    def _add(self, value: Expression, role: str = "", *options: Expression) -> Name:
        name = self.unknown()
        self._found[name.name] = Equation(
            name.name, value, self._tasks, self._origin, role, options
        )
        return name

    def define(self, value: Expression, name: Name | None = None) -> Name:
        if name is None:
            return self._add(value)
        self._found[name.name] = Equation(name.name, value, self._tasks, self._origin)
        return name

    def delayed(self, value: Expression, init: Expression, steps: Expression) -> Name:
        return self._add(self.define(value), "delay", init, steps)

    def windowed(self, value: Expression, size: Expression, of: Expression) -> Name:
        return self._add(self.define(value), "window", size, of)

    def latest(self, value: Expression) -> Name:
        return self._add(self.define(value), "latest")

    def after(self, interval: Expression) -> Expression:
        def of_name(name: str) -> Expression:
            self._intervals.append((name, self._origin))
            return Name(f"{name} after")

        return _after(interval, of_name, self._origin)

    def _need_interval(self, name: str, origin: Origin, path: tuple[str, ...]) -> None:
        if f"{name} after" in self._found or name in path:
            return
        if (equation := self._found.get(name)) is None or equation.role:
            raise BehaviorError(origin, _NO_INTERVAL)

        def of_name(inner: str) -> Expression:
            self._need_interval(inner, origin, (*path, name))
            return Name(f"{inner} after")

        value = _after(equation.value, of_name, origin)
        self._found[f"{name} after"] = replace(equation, name=f"{name} after", value=value)

    def in_order(self) -> list[Equation]:
        needs = {name: self._reads(equation) for name, equation in self._found.items()}
        loose = {
            name
            for name, each in self._found.items()
            if each.role == "delay" and name in _reachable(needs, _names(each.value))
        }
        for name in loose:
            needs[name] = self._reads(replace(self._found[name], value=Number(0)))
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            loop = [self._found[name] for name in reversed(error.args[1][1:])]
            first = min(range(len(loop)), key=lambda at: loop[at].origin.line)
            loop = loop[first:] + loop[:first]
            names = [each.name.removesuffix(" after") for each in loop]
            names = list(dict.fromkeys(name for name in names if " " not in name))
            raise BehaviorError(
                loop[0].origin,
                "These signals need each other on the same tick: "
                f"{' -> '.join([*names, *names[:1]])}. "
                f"Read one from the tick before, as in: delay({names[0]}, 0)",
            ) from None
        return [replace(self._found[name], on_every_tick=name in loose) for name in order]

    def _reads(self, equation: Equation) -> list[str]:
        names = [name for part in (equation.value, *equation.options) for name in _names(part)]
        return [name for name in (*equation.tasks, *names) if name in self._found]


_NO_INTERVAL = (
    "'open' and 'close' take an interval. Make one with interval(begin, end), among these signals."
)


def _after(
    interval: Expression, of_name: Callable[[str], Expression], origin: Origin
) -> Expression:
    match interval:
        case Name(name):
            return of_name(name)
        case Unary("not") | Binary("and" | "or"):
            return tree.mapped(interval, lambda inner: _after(inner, of_name, origin))
    raise BehaviorError(origin, _NO_INTERVAL)


def _names(expression: Expression) -> list[str]:
    return [each.name for each in walk(expression) if isinstance(each, Name)]


def _reachable(needs: dict[str, list[str]], starts: list[str]) -> set[str]:
    seen, pending = set(), list(starts)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += needs.get(name, ())
    return seen
