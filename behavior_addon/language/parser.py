"""Read a text into a document."""

from collections.abc import Callable
from dataclasses import replace

from ..model import document as model
from ..model.document import FORMAT, PLACEMENTS, SLOT_KINDS, Document
from ..model.expressions import Binary, Call, Expression, Name
from ..model.problems import BehaviorError, Origin, suggest
from .expressions import read_expression, refuse_decimal_comma, refuse_unknown_unit
from .lines import Line, Token, read_lines, split_lines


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
    _end(header)
    items = tuple(_item(line) for line in lines[1:])
    return Document(items, FORMAT, closing_comment, origin=Origin(source), comment=header.comment)


def parse_value(text: str, source: str) -> Expression:
    """Read a lone expression, such as the value given to `--set`."""
    try:
        lines, _ = read_lines(text, source)
    except BehaviorError as error:
        raise BehaviorError(Origin(source), error.problem.message) from None
    if len(lines) != 1:
        raise BehaviorError(Origin(source), "Give one value, such as 2.5, true or (1, 0, 0).")
    lines[0].origin = Origin(source)
    value = read_expression(lines[0])
    _end(lines[0])
    return value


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
        line.fail(
            f"A line cannot start with '{word.text}' here. {suggest(word.text, _ITEMS, mend)}"
        )
    item = _ITEMS[word.text](line)
    _end(line)
    return replace(item, origin=line.origin, comment=line.comment)


def _end(line: Line) -> None:
    if line.peek().kind != "end":
        refuse_decimal_comma(line, line.cursor)
        refuse_unknown_unit(line)
        line.fail(f"'{line.peek().text}' was not expected. Remove it, or start a new line.")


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
        elif line.peek().kind == "text":
            param = replace(param, tooltip=line.take().text)
        else:
            refuse_decimal_comma(line, line.cursor - 1)
            line.wanted("min, max, 'fits size' or a tooltip", example)
    return param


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
    attributes = []
    if line.peek().kind != "end":
        for statement, child in zip(_block(line, example), line.children, strict=False):
            if not isinstance(statement, model.Assign):
                child.fail(
                    "An actor holds only attributes, such as max_speed = 8. "
                    "Move this line under a 'behavior'."
                )
            attributes.append(statement)
    return model.ActorClass(name, parent, tuple(attributes))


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
    return model.Behavior(name, class_name, _block(line, example))


def _set(line: Line) -> model.Set:
    return model.Set(_block(line, "set:"))


def _block(header: Line, example: str) -> model.Block:
    if header.at("="):
        header.fail("A single '=' sets a value. To compare, write '=='.")
    refuse_decimal_comma(header, header.cursor)
    refuse_unknown_unit(header)
    header.expect(":", example)
    if header.peek().kind != "end":
        header.fail("Nothing may follow ':'. Put it on the next line, indented.")
    block: list[model.Statement] = []
    for line in header.children:
        if line.accept("if"):
            block.append(model.Branch((_arm(line, read_expression(line)),)))
        elif line.at("elif") or line.at("else"):
            branch = block[-1] if block else None
            word = line.take().text
            if not isinstance(branch, model.Branch) or branch.arms[-1].condition is None:
                line.fail(f"This '{word}' follows no 'if'. Line it up under one.")
            if word == "else" and line.at("if"):
                line.fail("'else if' is one word here. Write 'elif'.")
            condition = read_expression(line) if word == "elif" else None
            block[-1] = model.Branch((*branch.arms, _arm(line, condition)))
        else:
            statement = _simple_statement(line)
            _end(line)
            block.append(replace(statement, origin=line.origin, comment=line.comment))
    return tuple(block)


def _arm(line: Line, condition: Expression | None) -> model.Arm:
    body = _block(line, "else:" if condition is None else "if distance(Goal) < 3:")
    return model.Arm(condition, body, origin=line.origin, comment=line.comment)


def _simple_statement(line: Line) -> model.Assign | model.Let | model.Do:
    if line.accept("let"):
        example = "let prey = nearest(Bird)"
        name = line.name(example)
        line.expect("=", example)
        return model.Let(name, read_expression(line))
    if line.at("=", ahead=1):
        name = line.name("max_speed = 8")
        line.take()
        return model.Assign(name, read_expression(line))
    if any(line.at(sign, ahead=1) for sign in "+-*/") and line.at("=", ahead=2):
        name, operator, _ = line.name("hunger += dt"), line.take().text, line.take()
        return model.Assign(name, Binary(operator, Name(name), read_expression(line)))
    expression = read_expression(line)
    if line.at("="):
        line.fail("Only a whole attribute can be set. Write it like: tint = (1, tint.y, tint.z)")
    if not isinstance(expression, Call):
        line.fail("This line does nothing. Write an action such as wander(), or: name = value")
    return model.Do(expression)


_ITEMS: dict[str, Callable[[Line], model.Item]] = {
    "about": _about,
    "param": _param,
    "slot": _slot,
    "actor": _actor,
    "populate": _populate,
    "behavior": _behavior,
    "set": _set,
}
