"""Every word of the vocabulary as a Python function: `words.seek(goal, weight=2)`.

A word with no parameters is called too: `words.time()`. The types are in the generated stub.
"""

from collections.abc import Callable
from functools import partial

from ..model.problems import suggest
from ..vocabulary.add_ons import absence
from ..vocabulary.registry import WORDS
from .builder import call
from .terms import Term


def __getattr__(name: str) -> Callable[..., Term]:
    name = name.removesuffix("_")  # `in` is a keyword of Python
    if name not in WORDS:
        unknown = f"There is no word '{name}'. {suggest(name, WORDS)}".strip()
        raise AttributeError(absence(name) or unknown)
    function = partial(call, name)
    function.__doc__ = WORDS[name].doc
    return function


def __dir__() -> list[str]:
    return sorted(WORDS)
