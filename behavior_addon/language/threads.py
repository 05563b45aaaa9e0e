"""Read the headers of threads and scripts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ..model import statements as st
from ..model.document import Script, Thread
from ..model.machines import Machine
from ..model.problems import listed
from .expressions import read_expression, refuse_decimal_comma
from .lines import Line
from .statements import placed, read_block, read_handler, starts_with

_Element = TypeVar("_Element", bound=st.Element)
_Owned = TypeVar("_Owned", bound=Thread | Machine)


def read_options(
    line: Line, element: _Element, values: Mapping[str, str], flags: tuple[str, ...], example: str
) -> _Element:
    """Options after commas. `values` maps the words that take an expression to their fields."""
    changes: dict[str, Any] = {}
    while line.accept(","):
        word = line.peek().text
        if word not in (*values, *flags):
            refuse_decimal_comma(line, line.cursor - 1)
            line.wanted(listed((*values, *flags), "or"), example)
        line.take()
        changes[values.get(word, word)] = read_expression(line) if word in values else True
    return replace(element, **changes)


def read_owner(line: Line, item: _Owned, example: str) -> _Owned:
    name = line.name(example) if line.accept("for") else "self"
    class_name = "" if name in (st.WORLD, "self") else name
    return replace(item, for_world=name == st.WORLD, class_name=class_name)


def read_thread(line: Line) -> Thread:
    example = "thread Bounce for Ball, priority 2:"
    item = read_owner(line, Thread(line.name(example)), example)
    if not item.for_world and line.accept("and"):
        item = replace(item, partner=read_expression(line))
        item = replace(item, within=read_expression(line) if line.accept("within") else None)
    if any(each.text in ("and", "within") for each in (line.peek(), line.peek(line.at(",")))):
        example = "thread Meet for Bird and Hawk within 3 m:"
    options = {"priority": "priority", "every": "every", "while": "guard"}
    item = read_options(line, item, options, ("idle", "muted"), example)
    return replace(item, body=read_block(line, example))


def read_script(line: Line) -> Script:
    example = "script Patrol for Guard:"
    item = Script(line.name(example), line.name(example) if line.accept("for") else "")
    item = read_options(line, item, {"priority": "priority"}, ("muted",), example)
    commands = []
    for child in line.children:
        if starts_with(child, "on"):
            item = replace(item, handlers=(*item.handlers, read_handler(child)))
        elif starts_with(child, "constraints"):
            child.take()
            section = placed(st.Constraints(read_block(child, "constraints:")), child)
            item = replace(item, constraints=(*item.constraints, section))
        else:
            commands.append(child)
    line.children = commands
    return replace(item, body=read_block(line, example))
