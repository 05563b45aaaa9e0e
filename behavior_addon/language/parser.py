"""Read a text into a document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..model import document as model
from ..model import statements as st
from ..model.document import FORMAT, PLACEMENTS, SLOT_KINDS, Document
from ..model.expressions import Expression
from ..model.problems import BehaviorError, Origin, suggest
from ..model.rules import EVENTUALLY, NEVER
from .expressions import read_expression, refuse_decimal_comma
from .lines import KEYWORDS, Line, Token, read_lines, split_lines
from .machines import read_machine, read_signals
from .relations import read_arbitrate, read_pattern, read_relation, read_sequence
from .rules import read_rule
from .statements import end, placed, read_block
from .syncs import SYNC_WORDS, read_events
from .threads import read_script, read_thread


def parse(text: str, source: str = "text") -> Document:
    """Read a behavior's text. `source` names it in messages. Raises `BehaviorError`."""
    _refuse_newer_format(text, source)
    lines, closing_comment = read_lines(text, source)
    if not lines or not lines[0].accept("format"):
        origin = lines[0].origin if lines else Origin(source, 1)
        raise BehaviorError(origin, f"A behavior starts with its format. Add: format {FORMAT}")
    header = lines[0]
    if header.peek() != Token("number", str(FORMAT)):
        header.wanted("a format number", f"format {FORMAT}")
    header.take()
    end(header)
    items = tuple(_item(line) for line in lines[1:])
    return Document(items, FORMAT, closing_comment, origin=Origin(source), comment=header.comment)


def parse_value(text: str, source: str) -> Expression:
    """Read a lone expression, such as the value given to `--set`."""
    line = _lone_line(text, source, "Give one value, such as 2.5, true or (1, 0, 0).")
    value = read_expression(line)
    end(line)
    return value


def parse_events(text: str, source: str) -> tuple[st.Event, ...]:
    """Read an event or a list of them, as a sync has it."""
    example = 'hot, world.go, cue "all clear"'
    line = _lone_line(text, source, f"Give events on one line, such as: {example}")
    events = read_events(line, example)
    if line.peek().kind != "end":
        line.wanted("',' and an event", example)
    return events


def _lone_line(text: str, source: str, mend: str) -> Line:
    try:
        lines, _ = read_lines(text, source)
    except BehaviorError as error:
        raise BehaviorError(Origin(source), error.problem.message) from None
    if len(lines) != 1:
        raise BehaviorError(Origin(source), mend)
    lines[0].origin = Origin(source, comma=lines[0].origin.comma)
    return lines[0]


def _refuse_newer_format(text: str, source: str) -> None:
    """Checked before tokens are read, since a newer format may hold signs unknown to this one."""
    for number, raw in enumerate(split_lines(text.lstrip("\ufeff")), start=1):
        match raw.partition("#")[0].split():
            case []:
                continue
            case ["format", digits] if digits.isdecimal() and float(digits) > FORMAT:
                raise BehaviorError(
                    Origin(source, number),
                    f"This is format {digits}, and this version reads up to {FORMAT}. "
                    "Update the add-on to open it.",
                )
        return


def _item(line: Line) -> model.Item:
    word = line.take()
    if word.kind != "name" or word.text not in _ITEMS:
        mend = f"Start it with one of: {', '.join(_ITEMS)}."
        if line.at("(") or line.at("="):
            mend = "Indent it under a line such as 'behavior Moving:' or 'actor:'."
        if word.text in ("state", "go"):
            mend = "Indent it under a line such as 'machine Day:'."
        if word.text in ("sense", "when"):
            mend = "Indent it under a line such as 'relation Fear from Hawk:'."
        if word.text in (*SYNC_WORDS, "loop", "on", "constraints"):
            header = "script" if word.text in ("on", "constraints") else "thread"
            mend = f"Indent it under a line such as '{header} Moving:'."
        line.fail(
            f"A line cannot start with '{word.text}' here. {suggest(word.text, _ITEMS, mend)}"
        )
    item = _ITEMS[word.text](line)
    end(line)
    return placed(item, line)


def _about(line: Line) -> model.About:
    if line.peek().kind != "text":
        line.wanted("a quotation", 'about "Birds circle a tower"')
    return model.About(line.take().text)


def _param(line: Line) -> model.Param:
    example = 'param speed = 4 m/s, min 0, max 20, fits size, "Top speed"'
    name = line.name(example)
    line.expect("=", example)
    param = model.Param(name, read_expression(line))
    while line.accept(","):
        if line.accept("min"):
            param = replace(param, minimum=read_expression(line))
        elif line.accept("max"):
            param = replace(param, maximum=read_expression(line))
        elif line.accept("fits"):
            line.expect("size", example)
            param = replace(param, fits_size=True)
        elif line.accept("one"):
            param = replace(param, choices=_choices(line))
        elif line.peek().kind == "text":
            param = replace(param, tooltip=line.take().text)
        else:
            refuse_decimal_comma(line, line.cursor - 1)
            line.wanted("min, max, 'fits size', 'one of' or a tooltip", example)
    return param


def _choices(line: Line) -> tuple[str, ...]:
    example = 'param mood = "calm", one of ("calm", "wild")'
    line.expect("of", example)
    line.expect("(", example)
    words: list[str] = []
    while not words or line.accept(","):
        word = line.peek().text
        if line.peek().kind != "text" or not word.isidentifier() or word in KEYWORDS:
            line.wanted("one word in quotes, which is no keyword", example)
        words.append(line.take().text)
    line.expect(")", example)
    return tuple(words)


def _slot(line: Line) -> model.Slot:
    example = 'slot goal: object, "What to chase"'
    name = line.name(example)
    line.expect(":", example)
    if line.peek().text not in SLOT_KINDS:
        line.wanted(" or ".join(SLOT_KINDS), example)
    kind = line.take().text
    if not line.accept(","):
        return model.Slot(name, kind)
    if line.peek().kind != "text":
        line.wanted("a tooltip in quotes", example)
    return model.Slot(name, kind, line.take().text)


def _actor(line: Line) -> model.ActorClass:
    example = "actor Hawk(Bird):"
    name = "" if line.at(":") or line.at("(") else line.name(example)
    parent = ""
    if line.accept("("):
        parent = line.name(example)
        line.expect(")", example)
    attributes = _attributes(line, example, "An actor") if line.peek().kind != "end" else ()
    return model.ActorClass(name, parent, attributes)


def _world(line: Line) -> model.WorldAttributes:
    return model.WorldAttributes(_attributes(line, "world:", "The world"))


def _attributes(line: Line, example: str, holder: str) -> tuple[st.Assign, ...]:
    attributes = []
    for statement, child in zip(read_block(line, example), line.children, strict=False):
        if not isinstance(statement, st.Assign):
            child.fail(
                f"{holder} holds only attributes, such as max_speed = 8. "
                "Move this line under a 'behavior' or a 'thread'."
            )
        if "." in statement.name:
            child.fail("A first value is for a whole attribute. Write it like: tint = (1, 0, 0)")
        attributes.append(statement)
    return tuple(attributes)


def _populate(line: Line) -> model.Populate:
    example = "populate 50 Bird inside Sky, spacing 1 m, variation 0.2, facing (1, 0, 0)"
    item = model.Populate(read_expression(line), line.name(example))
    if line.peek().text in PLACEMENTS:
        item = replace(item, placement=line.take().text, place=read_expression(line))
    elif line.peek().kind == "name":
        line.wanted(" or ".join(PLACEMENTS), example)
    while line.accept(","):
        if line.accept("spacing"):
            item = replace(item, spacing=read_expression(line))
        elif line.accept("variation"):
            item = replace(item, variation=read_expression(line))
        elif line.accept("facing"):
            item = replace(item, facing=read_expression(line))
        elif line.accept("named"):
            item = replace(item, name=line.name("named Left"))
        else:
            refuse_decimal_comma(line, line.cursor - 1)
            line.wanted("spacing, variation, facing or named", example)
    return item


def _behavior(line: Line) -> model.Behavior:
    example = "behavior Flocking for Bird:"
    name = line.name(example)
    class_name = line.name(example) if line.accept("for") else ""
    return model.Behavior(name, class_name, read_block(line, example))


def _events(line: Line) -> model.EventSet:
    example = "events Water = addHot, addCold"
    name = line.name(example)
    line.expect("=", example)
    return model.EventSet(name, read_events(line, example))


def _set(line: Line) -> model.Set:
    return model.Set(read_block(line, "set:"))


_ITEMS: dict[str, Callable[[Line], model.Item]] = {
    "about": _about,
    "param": _param,
    "slot": _slot,
    "actor": _actor,
    "populate": _populate,
    "world": _world,
    "events": _events,
    "behavior": _behavior,
    "thread": read_thread,
    "script": read_script,
    "machine": read_machine,
    "signals": read_signals,
    "relation": read_relation,
    "arbitrate": read_arbitrate,
    "pattern": read_pattern,
    "sequence": read_sequence,
    NEVER: partial(read_rule, NEVER),
    EVENTUALLY: partial(read_rule, EVENTUALLY),
    "set": _set,
}
