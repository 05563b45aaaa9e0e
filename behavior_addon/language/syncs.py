"""Read a thread's syncs: what it requests, waits for and blocks, and for how long."""

from dataclasses import replace
from typing import NoReturn

from ..model.expressions import COMPARISONS
from ..model.statements import CUE, Event, Sync
from .expressions import read_expression, refuse_decimal_comma, refuse_unknown_unit
from .lines import KEYWORDS, Line

SYNC_WORDS = ("request", "wait", "block", "do")
_CLAUSES = ("request", "wait", "block", "until", "for")
NO_EVENT = frozenset({*KEYWORDS, *_CLAUSES, "ever", "shuffled", CUE})
NO_TIME = ("for", "until", "ever", "forever", "tick")  # unless in brackets
_EXAMPLE = "wait for addHot, block addCold"
_MENDS = {
    "and": "Any one event ends a sync, so list them with commas. For both, write two syncs.",
    "or": "To end on an event, a time or a condition, write: wait for hot, wait 2 s, until tired",
    "=": "To compare, write '=='.",
    "(": "An event takes no brackets.",
    "forever": "Write 'for ever', as two words.",
    "while": "Say what ends it: 'until not ...'.",
    **dict.fromkeys(COMPARISONS, "For a condition, write: wait until speed < 1"),
}


def read_sync(line: Line) -> Sync:
    """Read up to the end of the line, or to the ':' before a body."""
    sync, is_do = Sync(), line.accept("do")
    if is_do and not any(line.at(word) for word in _CLAUSES):
        line.wanted("'for' or 'until'", "do for 3 s:")
    while any(line.at(word) for word in _CLAUSES):
        sync = _clause(line, sync)
        if any(line.at(word, ahead=1) for word in _CLAUSES):
            _ = line.accept(",") or line.accept("or")
    if line.peek().kind != "end" and not line.at(":"):
        _refuse_the_rest(line)
    if is_do and not line.at(":"):
        line.wanted("':'", "do until cue alarm:")
    if sync.forever and sync.has_an_end:
        line.fail("This both ends and lasts for ever. Remove one of the two.")
    if not sync.forever and not sync.has_an_end:
        line.fail(
            "Nothing ends this, so the thread would stand here for good. Add 'until ...' or "
            "'for 2 s'; or, if that is what you mean, 'for ever'."
        )
    return sync


def _refuse_the_rest(line: Line) -> NoReturn:
    stray = line.peek().text
    # An expression takes the word after these for a name, and stops only after it.
    if line.at("or", ahead=-2) and line.peek(-1).text in (*_CLAUSES, CUE):
        stray = "or"
    elif line.at("while", ahead=-1):
        stray = "while"
    elif stray not in _MENDS:
        refuse_decimal_comma(line, line.cursor)
        refuse_unknown_unit(line)
    mend = 'Put commas between events, and quotes round a name with spaces: cue "all clear"'
    line.fail(f"'{stray}' was not expected. {_MENDS.get(stray, mend)}")


def _clause(line: Line, sync: Sync) -> Sync:
    word = line.take().text
    if word == "request":
        shuffled = _accept_word(line, "shuffled") or sync.shuffled
        return replace(sync, requests=sync.requests + read_events(line), shuffled=shuffled)
    if word == "block":
        return replace(sync, blocks=sync.blocks + read_events(line))
    if word == "until" and (events := _only_events(line)):
        return replace(sync, waits=sync.waits + events)
    if word == "until" or line.accept("until"):
        if line.at(CUE):
            return replace(sync, waits=sync.waits + read_events(line))
        if sync.until is not None:
            line.fail("This has two conditions. Join them with 'or'.")
        return replace(sync, until=read_expression(line))
    is_for = word == "for" or line.accept("for")
    if is_for and _accept_word(line, "ever"):
        return replace(sync, forever=True)
    if word == "wait" and is_for and _at_event(line):
        return replace(sync, waits=sync.waits + read_events(line))
    if line.peek().kind == "end":
        line.wanted("an event or a time", "wait for tick, or: wait 2 s")
    if line.peek(1).kind == "end" and line.peek().kind == "name" and line.peek().text in NO_TIME:
        line.wanted("a time", "wait 2 s, wait for tick, or: wait for ever")
    if sync.duration is not None:
        line.fail("This has two lengths of time. Remove one.")
    return replace(sync, duration=read_expression(line))


def _accept_word(line: Line, word: str) -> bool:
    """Before a dot, it is the name of an event's owner."""
    return not line.at(".", ahead=1) and line.accept(word)


def _at_event(line: Line, ahead: int = 0) -> bool:
    token = line.peek(ahead)
    if token.kind != "name":
        return token.kind == "text" and bool(token.text)
    return token.text == CUE or token.text not in NO_EVENT or line.at(".", ahead=ahead + 1)


def _only_events(line: Line) -> tuple[Event, ...]:
    """The events after `until`. Anything more than a list of names is a condition."""
    start = line.cursor
    events = read_events(line) if _at_event(line) else ()
    follower = line.peek(line.at(",") or line.at("or"))
    if not (line.at(":") or follower.kind == "end" or follower.text in _CLAUSES):
        line.cursor, events = start, ()
    return events


def read_events(line: Line, example: str = _EXAMPLE, *, commas: bool = True) -> tuple[Event, ...]:
    """One event or more, with commas or `or` between them."""
    events = [read_event(line, example)]
    while ((commas and line.at(",")) or line.at("or")) and _at_event(line, ahead=1):
        line.take()
        events.append(read_event(line, example))
    return tuple(events)


def read_event(line: Line, example: str) -> Event:
    owner = ""
    if _accept_word(line, CUE):
        owner, example = CUE, "cue alarm"
    elif line.peek().kind == "name" and line.at(".", ahead=1):
        owner, _ = line.take().text, line.take()
    is_name = line.peek().kind == "name" and (
        line.at(".", ahead=-1) or line.peek().text not in NO_EVENT
    )
    if not is_name and not (line.peek().kind == "text" and line.peek().text):
        line.wanted("an event's name", example)
    return Event(line.take().text, owner)
