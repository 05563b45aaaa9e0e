"""How one actor's values came about: each expression's value, and the lines that it read from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...model.expressions import Binary, Call, Choice, Expression, Name
from ...model.problems import Origin
from ...model.statements import Element
from ...vocabulary.parameters import Kind

Key = tuple[int | None, str]  # a table and a name in it; an attribute has no table
_PICKING = ("min", "max", "default")


@dataclass(frozen=True)
class Spot:
    """Where a line is: the table of its thread, machine or relation, and its state or behavior."""

    origin: Origin
    table: int
    within: str


@dataclass(eq=False)
class Trace:
    """One expression, as it was worked out. A `value` of None is absent."""

    expression: Expression
    spot: Spot
    kind: Kind
    value: object = None
    parts: list["Trace"] = field(default_factory=list)  # but for constants
    setting: "Setting | None" = None  # what gave a name its value
    blamed: int = -1  # the thing that makes a sensor false, if it is
    source: int = -1  # the thing that a relation was looking at

    @property
    def decisive(self) -> list["Trace"]:
        """The parts that made it what it is: not the larger of `min`, nor what `and` had true."""
        if self.value is None and not isinstance(self.expression, Choice):
            return [x for x in self.parts if x.value is None]
        match self.expression:
            case Call(name) if name in _PICKING and self.kind is not Kind.VECTOR:
                return [x for x in self.parts if x.value == self.value]
            case Binary("and" | "or"):
                return [x for x in self.parts if bool(x.value) == bool(self.value)]
        return self.parts

    def clauses(self) -> Iterator["Trace"]:
        """A condition's decisive parts, between its `and`s and `or`s, and behind its names."""
        behind = self.setting.parts if self.setting else self.parts
        if isinstance(self.expression, Name) and len(behind) == 1 and self.value is not None:
            yield from behind[0].clauses()
            return
        is_joined = isinstance(self.expression, Binary) and self.expression.operator in (
            "and",
            "or",
        )
        if is_joined and self.decisive:
            for part in self.decisive:
                yield from part.clauses()
        else:
            yield self


@dataclass(eq=False)
class Setting:
    """A name that was given a value. One with no `spot` only hands on those of `children`."""

    name: str
    spot: Spot | None
    value: object
    parts: Sequence[Trace] = ()
    children: Sequence["Setting"] = ()


@dataclass(eq=False)
class Deed:
    """A statement that ran."""

    line: Element
    spot: Spot
    tick: int
    parts: list[Trace] = field(default_factory=list)
    key: Key | None = None  # of what it assigns
