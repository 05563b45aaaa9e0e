"""Check what an add-on declares, and make words of it."""

import inspect
import keyword
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NoReturn, TypeVar

from ...language.lines import KEYWORDS
from ...model.problems import BehaviorError, Origin
from ...model.units import UNITS
from ...vocabulary import aspects, parameters
from ...vocabulary.add_ons import JOINT, NAME
from ...vocabulary.parameters import Kind, Parameter
from ...vocabulary.registry import RANKING, Word
from .calling import guarded

_Function = TypeVar("_Function", bound=Callable[..., Any])
_RESULTS = {"number": Kind.NUMBER, "truth": Kind.TRUTH, "vector": Kind.VECTOR}
_ASPECTS = {x.name: x for x in (aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.FACING)}
_UNITS = tuple(dict.fromkeys(unit.base for unit in UNITS.values()))
_NAMING = "Use up to 32 lower-case letters, digits and single underscores, starting with a letter."


@dataclass(frozen=True)
class Input:
    """One input of a word, as `Vocabulary.number` and the like give it."""

    _parameter: Parameter


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


class Vocabulary:
    """What an add-on declares its words on. Each is called `prefix__` and its function's name.

    A function gets the `Actors`, and then each input by name. An input with no default must be
    given. The function's docstring is the word's tooltip.
    """

    def __init__(self, prefix: str, words: dict[str, Word]) -> None:
        self._prefix, self._words = prefix, words

    def sensor(
        self, gives: Literal["number", "truth", "vector"], /, **inputs: Input
    ) -> Callable[[_Function], _Function]:
        """Declare a value. Its function returns one for each actor; NaN stands for absent."""
        if not isinstance(gives, str) or gives not in _RESULTS:
            self._fail(f"A sensor must say what it gives. Start with one of: {_listed(_RESULTS)}.")
        return self._declarer(inputs, _RESULTS[gives], None)

    def action(
        self, aspect: Literal["force", "velocity", "position", "facing"], /, **inputs: Input
    ) -> Callable[[_Function], _Function]:
        """Declare an action. Its function returns a vector for each actor; NaN asks for nothing."""
        if not isinstance(aspect, str) or aspect not in _ASPECTS:
            self._fail(f"An action must say what it sets. Start with one of: {_listed(_ASPECTS)}.")
        return self._declarer(inputs, None, _ASPECTS[aspect])

    def number(
        self,
        doc: str,
        default: float | None = None,
        *,
        unit: Literal["", "m", "s", "m/s", "m/s2", "deg", "deg/s", "Hz"] = "",
        low: float = -math.inf,
        high: float = math.inf,
    ) -> Input:
        """The function gets an array of shape (n,), within the range."""
        if unit not in ("", *_UNITS):
            self._fail(f"An input cannot be in {unit!r}. Use one of: {_listed(_UNITS)}.")
        if not (_is_number(low) and _is_number(high) and low <= high):
            self._fail(f"{low!r} to {high!r} is no range. Give two numbers, the lower as 'low'.")
        if default is not None and not (
            _is_number(default) and math.isfinite(default) and low <= default <= high
        ):
            self._fail(f"{default!r} cannot be a default. Give a number from {low:g} to {high:g}.")
        plain = None if default is None else float(default)
        return self._input(parameters.number(doc, plain, unit, float(low), float(high)))

    def truth(self, doc: str, default: bool = False) -> Input:
        """The function gets a boolean array of shape (n,)."""
        if not isinstance(default, bool):
            self._fail(f"{default!r} cannot be a default. Give True or False.")
        return self._input(parameters.truth(doc, default=default))

    def vector(self, doc: str, default: Sequence[float] | None = None) -> Input:
        """The function gets an array of shape (n, 3)."""
        if default is None:
            return self._input(parameters.vector(doc))
        parts = list(default) if hasattr(default, "__len__") else []
        if len(parts) != 3 or not all(_is_number(x) and math.isfinite(x) for x in parts):
            self._fail(f"{default!r} cannot be a default. Give three numbers.")
        x, y, z = map(float, parts)
        return self._input(parameters.vector(doc, (x, y, z)))

    def choice(self, doc: str, *choices: str) -> Input:
        """One of some texts, by default the first. The function gets that text."""
        if not choices or not all(isinstance(x, str) and x and x.isprintable() for x in choices):
            self._fail(f"{choices!r} are no choices. Give each as a text, after the tooltip.")
        return self._input(parameters.choice(doc, *choices))

    def target(self, doc: str) -> Input:
        """A point, object or actor, or a group's nearest member. The function gets a `Target`."""
        return self._input(parameters.target(doc))

    def _input(self, parameter: Parameter) -> Input:
        if not isinstance(parameter.doc, str) or not parameter.doc.strip():
            self._fail(f"{parameter.doc!r} is no tooltip. Start an input with what it is for.")
        return Input(parameter)

    def _declarer(
        self, inputs: Mapping[str, Input], result: Kind | None, aspect: aspects.Aspect | None
    ) -> Callable[[_Function], _Function]:
        def declare(function: _Function) -> _Function:
            own = getattr(function, "__name__", repr(function))
            if not callable(function) or not NAME.fullmatch(own):
                self._fail(f"'{own}' cannot name a word. {_NAMING}")
            if (name := f"{self._prefix}{JOINT}{own}") in self._words:
                self._fail(f"'{own}' is declared twice. Rename one.")
            if not (function.__doc__ or "").strip():
                self._fail(f"'{own}' has no docstring. Write one: it is the word's tooltip.")
            taken = {key: self._parameter(own, key, each) for key, each in inputs.items()}
            try:
                inspect.signature(function).bind(None, **taken)
            except (TypeError, ValueError):
                wanted = f"def {own}({', '.join(('actors', *taken))})"
                self._fail(f"'{own}' does not take the inputs that it declares. Write: {wanted}")
            run = guarded(name, function, taken, result or Kind.VECTOR)
            role: Any = "sensor" if result else "action"
            self._words[name] = Word(name, role, run, taken, result, aspect)
            return function

        return declare

    def _parameter(self, word: str, name: str, given: object) -> Parameter:
        if not NAME.fullmatch(name):
            self._fail(f"'{name}' cannot name an input of '{word}'. {_NAMING}")
        if name in RANKING or name in KEYWORDS or keyword.iskeyword(name):
            self._fail(f"'{name}' is kept for the language. Rename that input of '{word}'.")
        if not isinstance(given, Input):
            self._fail(
                f"The input '{name}' of '{word}' is {given!r}. "
                "Make it with the vocabulary's number, truth, vector, choice or target."
            )
        return given._parameter

    def _fail(self, message: str) -> NoReturn:
        """The place is the add-on's own line, which is the first on the stack outside this file."""
        frame = inspect.currentframe()
        while frame is not None and frame.f_code.co_filename == __file__:
            frame = frame.f_back
        origin = Origin(frame.f_code.co_filename, frame.f_lineno) if frame else Origin()
        raise BehaviorError(origin, message)


def _listed(names: Any) -> str:
    return ", ".join(f'"{name}"' for name in names)
