"""Read a document's `set` block into a stage."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ..engine.calls import match
from ..engine.expressions import compile_as, compile_expression, fixed_value
from ..engine.names import Scope
from ..engine.params import first_values
from ..engine.shot import Timing
from ..model.document import ActorClass, Document, Set
from ..model.expressions import Call, Expression, Name
from ..model.problems import BehaviorError, suggest
from ..model.statements import Assign, Branch, Do, Let, Statement
from ..space.arrays import Array
from ..vocabulary.parameters import Kind, Parameter
from . import squares, street_furniture, town_words  # noqa: F401 (importing them declares their words)
from .budget import Budget
from .performers import set_down
from .pieces import Piece, Stage
from .words import FORECASTS, SET_WORDS, SetError


def own_timing(document: Document, values: Mapping[str, Array]) -> Timing:
    """The timing that a document asks for."""
    reader = _Reader(document, values, Timing(end=240))
    for line in _lines(document):
        if isinstance(line, Let) or _is_timing(line):
            reader.read(line)
    return reader.stage.timing


def build_stage(document: Document, values: Mapping[str, Array], timing: Timing) -> Stage:
    """The set for these parameter values. Keyed pieces get a position for each frame."""
    _Reader(document, values, timing).forecast(_lines(document))
    reader = _Reader(document, values, timing)
    for line in _lines(document):
        if not _is_timing(line):
            reader.read(line)
    for piece in reader.stage.pieces:
        set_down(piece)
    return reader.stage


def _lines(document: Document) -> list[Statement]:
    return [line for each in document.all(Set) for line in each.body]


def _is_timing(line: Statement) -> bool:
    return isinstance(line, Do) and line.call.name == "timing"


class _Reader:
    def __init__(self, document: Document, values: Mapping[str, Array], timing: Timing) -> None:
        self.stage = Stage(timing)
        self._known = first_values(document, values)
        self._classes = [actor.name for actor in document.all(ActorClass)]
        self._budget, self._made = Budget(), set[Piece]()

    def forecast(self, lines: list[Statement]) -> None:
        """Refuse what would come to too much. Any other fault is left for `read` to find."""
        for line in lines:
            if not isinstance(line, Let | Do | Assign):
                return
            scope = Scope(line.origin, fixed=self._known)
            call = line.call if isinstance(line, Do) else line.value
            size = 0, 0
            try:
                if isinstance(line, Let):
                    self.read(line)
                elif isinstance(call, Call) and call.name in FORECASTS:
                    size = FORECASTS[call.name](partial(self._argument, scope, call))
            except BehaviorError:
                return
            self._budget.spend(scope, *size)

    def _argument(self, scope: Scope, call: Call, name: str) -> object:
        parameters = SET_WORDS[call.name].parameters
        written = match(scope, call, parameters).get(name, parameters[name].default)
        assert written is not None
        return self._value(scope, name, parameters[name], written)

    def read(self, line: Statement) -> None:
        if isinstance(line, Branch):
            message = "A set has no 'if'. Choose a value with: a if condition else b"
            raise BehaviorError(line.arms[0].origin, message)
        if not isinstance(line, Let | Do | Assign):
            message = "A set only describes the scene. Move this line to a thread or a script."
            raise BehaviorError(line.origin, message)
        scope = Scope(line.origin, fixed=self._known)
        if isinstance(line, Let):
            self._known[line.name] = compile_expression(scope, line.value)
            return
        call = line.call if isinstance(line, Do) else line.value
        if not isinstance(call, Call):
            raise scope.fail("A set names only pieces. For a value, start the line with 'let'.")
        pieces = self._run(scope, call)
        fresh = [piece for piece in pieces or () if piece not in self._made]
        self._budget.spend_on(scope, fresh)
        self._made.update(fresh)
        self.stage.pieces += fresh
        if isinstance(line, Assign):
            if pieces is None:
                raise scope.fail(f"'{call.name}' makes no piece to name. Remove '{line.name} ='.")
            if line.name in (*self.stage.named, *self._known, *self._classes):
                raise scope.fail(f"The name '{line.name}' is already taken. Choose another.")
            self.stage.named[line.name] = pieces
            for index, piece in enumerate(fresh):
                piece.name = line.name if len(pieces) == 1 else f"{line.name}.{index:03d}"

    def _run(self, scope: Scope, call: Call) -> list[Piece] | None:
        if call.name not in SET_WORDS:
            mend = suggest(call.name, SET_WORDS, f"It knows: {', '.join(SET_WORDS)}.")
            raise scope.fail(f"A set has no word '{call.name}'. {mend}")
        word = SET_WORDS[call.name]
        arguments: dict[str, object] = {}
        if word.many is not None:
            what = f"Each value of '{call.name}'"
            arguments["items"] = [self._value(scope, what, word.many, x) for x in call.arguments]
            call = replace(call, arguments=())
        given = match(scope, call, word.parameters)
        for name, parameter in word.parameters.items():
            written = given.get(name, parameter.default)
            assert written is not None
            if parameter.kind is Kind.GROUP and name not in given:
                arguments[name] = []
            elif name == "actor" and name in given:
                arguments[name] = self._name(scope, "class", written, self._classes)
            else:
                what = f"The {name} of '{call.name}'"
                arguments[name] = self._value(scope, what, parameter, written)
        try:
            return word.function(self.stage, **arguments)
        except SetError as error:
            raise scope.fail(str(error)) from None
        except BehaviorError as error:
            raise scope.fail(error.problem.message) from None

    def _value(self, scope: Scope, what: str, parameter: Parameter, written: Expression) -> object:
        if parameter.kind is Kind.GROUP:
            return self.stage.named[self._name(scope, "piece", written, list(self.stage.named))]
        value = fixed_value(scope.origin, compile_as(scope, what, parameter, written))[0]
        return value if value.ndim else value.item()

    @staticmethod
    def _name(scope: Scope, what: str, written: Expression, known: list[str]) -> str:
        if not isinstance(written, Name):
            raise scope.fail(f"A {what} is given by its name. Write the name, without quotes.")
        if written.name not in known:
            mend = suggest(written.name, known, "Declare it above.")
            raise scope.fail(f"There is no {what} '{written.name}'. {mend}")
        return written.name
