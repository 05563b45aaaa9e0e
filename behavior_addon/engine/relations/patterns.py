"""Write patterns and sequences out as plain threads, whose syncs carry the wiring in force."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from ...model import statements as st
from ...model.document import Document, Pattern, Sequence, Thread
from ...model.expressions import Binary, Call, Expression, Name, Number, Text
from ...model.problems import BehaviorError, suggest

UNMUTED = "is unmuted"  # a form that only these lines can name, since it has a space
_MOST_PLAYS, _DEEPEST = 2000, 40
MAX_WRITTEN_OUT = 50_000  # lines of a machine or a sequence, with all that it runs or plays


@dataclass(frozen=True)
class Wired(st.Sync):
    """A wait, with the holds and relation patterns that apply meanwhile."""

    wiring: tuple[st.Change | st.Upon, ...] = ()


def played(document: Document) -> set[str]:
    return {line.name for line in document.lines() if isinstance(line, st.Play)}


def written_out(document: Document, thread: Thread) -> Thread:
    if not isinstance(thread, Pattern) and not any(
        isinstance(line, st.Play) for line in st.lines_of(thread.body)
    ):
        return thread
    if thread.partner is not None:
        message = "A pair's thread cannot play a pattern. Start a sequence from it instead."
        raise BehaviorError(thread.origin, message)
    writer = _Writer(document)
    if isinstance(thread, Pattern):
        whole = st.Play(thread.name, forever=thread.lasting is None, origin=thread.origin)
        return replace(thread, body=writer.pattern(thread, whole, Number(1)), lasting=None)
    return replace(thread, body=writer.block(thread.body, None, (thread.name,)))


class _Writer:
    def __init__(self, document: Document) -> None:
        self._known = {x.name: x for x in document.items if isinstance(x, Pattern | Sequence)}
        self._numbers, self._lines = count(), 0

    def _variable(self, what: str, line: st.Element) -> Name:
        if (number := next(self._numbers)) > 4 * _MOST_PLAYS:
            message = f"This comes to over {_MOST_PLAYS:,} plays. Repeat them with 'loop:'."
            raise BehaviorError(line.origin, message)
        return Name(f"{what} {number}")

    def block(
        self, block: st.Block, stretch: Expression | None, within: tuple[str, ...]
    ) -> st.Block:
        inner = partial(self.block, stretch=stretch, within=within)
        lines: list[st.Statement] = []
        for line in block:
            match line:
                case st.Play():
                    lines += self._play(line, stretch or Number(1), within)
                case st.Branch(arms):
                    lines.append(st.Branch(tuple(replace(x, body=inner(x.body)) for x in arms)))
                case st.Loop(body):
                    lines.append(replace(line, body=inner(body)))
                case st.Sync(duration=duration) if duration and stretch:
                    lines.append(replace(line, duration=Binary("*", duration, stretch)))
                case _:
                    lines.append(line)
        return tuple(lines)

    def _play(self, play: st.Play, outer: Expression, within: tuple[str, ...]) -> st.Block:
        fault = partial(BehaviorError, play.origin)
        if (item := self._known.get(play.name)) is None:
            mend = suggest(play.name, self._known, "Write one in this text.")
            raise fault(f"There is no pattern or sequence '{play.name}'. {mend}")
        self._lines += sum(1 for _ in st.lines_of(item.body))
        if self._lines > MAX_WRITTEN_OUT:
            raise fault(f"This comes to over {MAX_WRITTEN_OUT:,} lines. Repeat them with 'loop:'.")
        if len(within) > _DEEPEST:
            raise fault(f"Sequences play each other at most {_DEEPEST} deep. Flatten them.")
        if isinstance(item, Pattern):
            return self.pattern(item, play, outer)
        if play.name in within:
            chain = " -> ".join((*within, play.name))
            raise fault(f"A sequence cannot play itself: {chain}. Repeat it with 'loop:'.")
        if play.duration or play.forever:
            raise fault(
                f"A sequence takes as long as its lines. Write: play {play.name}, stretch 2"
            )
        stretch = self._variable("stretch", play)
        factor = Binary("*", outer, play.stretch or Number(1))
        body = () if item.muted else self.block(item.body, stretch, (*within, play.name))
        let = st.Let(stretch.name, factor, origin=play.origin)
        return (let, _if(_is_on(item), play, *body))

    def pattern(self, item: Pattern, play: st.Play, outer: Expression) -> st.Block:
        _refuse_waits(item)
        if not (play.duration or play.forever or item.lasting):
            message = (
                f"Nothing ends '{item.name}'. Add ', lasting 4 s' to the pattern, "
                "or 'for 4 s' or 'for ever' here."
            )
            raise BehaviorError(play.origin, message)
        stretch, end, done, due = (self._variable(x, play) for x in ("by", "end", "done", "due"))
        factor = play.stretch or Number(1)
        if play.duration and item.lasting:
            factor = Binary("/", play.duration, Call("max", (item.lasting, Number(1e-9))))
        length: Expression = Binary("*", item.lasting or Number(0), stretch)
        if play.duration or play.forever:
            length = Binary("*", outer, play.duration) if play.duration else Number(1e20)
        values = {stretch: Binary("*", outer, factor), end: length, done: Number(0)}
        start = [st.Let(x.name, value, origin=play.origin) for x, value in values.items()]

        def wait(until: Expression, line: st.Element, wiring: list[st.Statement]) -> st.Branch:
            wires = tuple(x for x in wiring if isinstance(x, st.Change | st.Upon))
            sync = Wired(duration=Binary("-", until, done), wiring=wires, origin=line.origin)
            later = Binary(">", until, Binary("+", done, Number(1e-9)))
            return _if(later, line, sync, st.Assign(done.name, until, origin=line.origin))

        lines = [x for x in item.body if not isinstance(x, st.At) and not _is_wire(x)]
        wiring = [x for x in item.body if _is_wire(x)]
        for at in _in_order([x for x in item.body if isinstance(x, st.At)]):
            lines.append(st.Let(due.name, Binary("*", at.time, stretch), origin=at.origin))
            lines.append(wait(Call("min", (due, end)), at, wiring))
            in_time = Binary("<=", due, Binary("+", end, Number(1e-9)))
            lines.append(_if(in_time, at, *(x for x in at.body if not _is_wire(x))))
            wiring += [x for x in at.body if _is_wire(x)]
        lines.append(wait(end, play, wiring))
        # Muted, it still takes its time, so that the rest of a sequence stays where it was.
        on = _if(_is_on(item), play, *(() if item.muted else lines))
        return (*start, on, wait(end, play, []))


def _if(condition: Expression, line: st.Element, *body: st.Statement) -> st.Branch:
    return st.Branch((st.Arm(condition, body, origin=line.origin),))


def _is_on(item: Thread) -> Expression:
    return Call(UNMUTED, (Text(item.name),))


def _is_wire(line: st.Statement) -> bool:
    return isinstance(line, st.Upon) or (isinstance(line, st.Change) and line.held)


def _in_order(moments: list[st.At]) -> list[st.At]:
    """Times that have to be worked out stay in the order written."""
    times = [each.time.in_base_unit for each in moments if isinstance(each.time, Number)]
    if len(times) < len(moments):
        return moments
    return [moments[at] for at in sorted(range(len(times)), key=times.__getitem__)]


def _refuse_waits(item: Pattern) -> None:
    for line in st.lines_of(item.body):
        if isinstance(line, st.Sync | st.Play | st.Loop | st.Together):
            message = "A pattern keeps time with 'at 2 s:'. Use that, or move this to a sequence."
            raise BehaviorError(line.origin, message)
