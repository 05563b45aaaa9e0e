"""Let an add-on's words in, and take them out again."""

import sys
from collections.abc import Callable, Iterator

from ...model.problems import BehaviorError, Origin
from ...vocabulary import add_ons
from ...vocabulary.add_ons import ADD_ONS, PREFIX, REFUSED, AddOn
from ...vocabulary.registry import Word
from .calling import described
from .declaring import Vocabulary

Declare = Callable[[Vocabulary], object]


def add(prefix: str, declare: Declare) -> None:
    """Call `declare` with a `Vocabulary`, and add all that it declares, or on a fault, nothing.

    They take the place of any words that a function of the same module and name declared before.
    """
    owner = _owner(declare)
    if not isinstance(prefix, str) or not PREFIX.fullmatch(prefix):
        message = "Use up to 24 lower-case letters and digits, starting with a letter."
        raise BehaviorError(Origin(owner), f"{prefix!r} cannot be a prefix. {message}")
    if prefix in ADD_ONS and (rival := ADD_ONS[prefix].owner) != owner:
        message = f"The prefix '{prefix}' is taken by {rival}. Disable that, or pick another."
        raise BehaviorError(Origin(owner), message)
    words: dict[str, Word] = {}
    declare(Vocabulary(prefix, words))
    if not words:
        message = "It declares no word. Decorate a function with its 'sensor' or 'action'."
        raise BehaviorError(Origin(owner), message)
    add_ons.replace(_declared_by(owner), AddOn(prefix, owner, tuple(words.values())))


def remove(declare: Declare) -> None:
    """Take out the words that a function declared, if there are any. What uses them is kept."""
    add_ons.replace(_declared_by(_owner(declare)))
    refused = dict(REFUSED)
    REFUSED.clear()
    for module, prefix, other in _enabled():  # the prefix that one of them wanted may be free now
        if prefix in refused and other is not declare:
            _ask(module, prefix, other)


def add_enabled() -> None:
    """Ask the add-ons that were enabled before us. A fault in one stops neither us nor others."""
    for module, prefix, declare in _enabled():
        if reason := _ask(module, prefix, declare):
            print(f"Behavior: {reason}", flush=True)


def _enabled() -> Iterator[tuple[str, str, Declare]]:
    for name, module in list(sys.modules.items()):
        own = getattr(module, "__dict__", {})
        if own.get("__addon_enabled__") and callable(declare := own.get("behavior_words")):
            yield name, str(own.get("BEHAVIOR_PREFIX", "")), declare


def _ask(module: str, prefix: str, declare: Declare) -> str:
    """Gives the reason if its words are refused."""
    try:
        if not prefix:
            message = "It has 'behavior_words' but no prefix. Set BEHAVIOR_PREFIX."
            raise BehaviorError(Origin(module), message)
        add(prefix, declare)
    except BehaviorError as error:
        REFUSED[prefix] = str(error)
    except Exception as error:  # noqa: BLE001 (it is another add-on's code)
        REFUSED[prefix] = f"{module} raised {described(error, declare)}. Mend it."
    else:
        return ""
    return REFUSED[prefix]


def remove_all() -> None:
    """An add-on that is disabled after us has nobody to tell."""
    add_ons.replace(list(ADD_ONS.values()))
    REFUSED.clear()


def _owner(declare: Declare) -> str:
    if not callable(declare) or not hasattr(declare, "__qualname__"):
        message = f"{declare!r} declares no words. Give a function that takes a Vocabulary."
        raise BehaviorError(Origin(), message)
    return f"{declare.__module__}.{declare.__qualname__}"


def _declared_by(owner: str) -> list[AddOn]:
    return [each for each in ADD_ONS.values() if each.owner == owner]
