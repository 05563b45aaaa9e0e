"""Read expressions: a small part of Python's syntax, plus units after numbers."""

from ..model import expressions as tree
from ..model.expressions import BINDING, COMPARISONS, Expression
from ..model.problems import suggest
from ..model.units import UNITS
from .lines import KEYWORDS, MAX_NESTING, TRUTHS, Line

MAX_DEPTH = 100
_TOO_DEEP = "This expression is too long or nests too deeply. Split it up with 'let'."
_CALL = "seek(Goal, weight=2)"


def read_expression(line: Line) -> Expression:
    """Read one expression at the line's cursor."""
    expression = _operation(line, 0, 0)
    level = [expression]
    for _ in range(MAX_DEPTH):
        level = [inner for outer in level for inner in tree.children(outer)]
        if not level:
            return expression
    line.fail(_TOO_DEEP)


def _operation(line: Line, floor: int, depth: int) -> Expression:
    """Read operators for as long as they bind more tightly than `floor`."""
    if depth > MAX_NESTING:
        line.fail(_TOO_DEEP)
    left = _operand(line, depth)
    compared = False
    while line.peek().kind != "text" and BINDING.get(line.peek().text, 0) > floor:
        operator = line.take().text
        if compared and operator in COMPARISONS:
            line.fail("Comparisons cannot be chained. Write it like: a < b and b < c")
        compared = operator in COMPARISONS
        binding = tree.SIGN_BINDING if operator == "**" else BINDING[operator]
        left = tree.Binary(operator, left, _operation(line, binding, depth + 1))
    if floor < tree.CHOICE_BINDING and line.accept("if"):
        condition = _operation(line, tree.CHOICE_BINDING, depth + 1)
        line.expect("else", "1 if hungry else 0")
        return tree.Choice(condition, left, _operation(line, 0, depth + 1))
    return left


def _operand(line: Line, depth: int) -> Expression:
    if line.accept("not"):
        return tree.Unary("not", _operation(line, tree.NOT_BINDING, depth + 1))
    if line.accept("-"):
        return tree.Unary("-", _operation(line, tree.SIGN_BINDING, depth + 1))
    if line.accept("+"):
        return _operation(line, tree.SIGN_BINDING, depth + 1)
    operand = _atom(line, depth)
    while line.accept("."):
        operand = tree.Member(operand, line.name("position.z"))
    return operand


def _atom(line: Line, depth: int) -> Expression:
    token = line.peek()
    if token.kind == "number":
        line.take()
        return tree.Number(float(token.text), token.unit)
    if token.kind == "text":
        return tree.Text(line.take().text)
    if token.kind == "name" and token.text in TRUTHS:
        return tree.Truth(TRUTHS[line.take().text])
    if token.kind == "name" and token.text not in KEYWORDS:
        line.take()
        return _call(line, token.text, depth) if line.accept("(") else tree.Name(token.text)
    if not line.accept("("):
        line.wanted("a value", "2.5, 3 m, (1, 0, 0), Goal or distance(Goal)")
    parts = [_operation(line, 0, depth + 1)]
    while line.accept(",") and not line.at(")"):
        parts.append(_operation(line, 0, depth + 1))
    _close(line, "(1, 0, 0)")
    if len(parts) not in (1, 3):
        line.fail(
            f"A vector has three parts, and this has {len(parts)}. "
            "Write it like (1.5, 0, 0), with a point in decimals."
        )
    return parts[0] if len(parts) == 1 else tree.Vector(*parts)


def _call(line: Line, name: str, depth: int) -> tree.Call:
    arguments: list[Expression] = []
    keywords: list[tuple[str, Expression]] = []
    while not line.at(")"):
        if line.peek().kind == "name" and line.at("=", ahead=1):
            keyword = line.name(_CALL)
            line.take()
            keywords.append((keyword, _operation(line, 0, depth + 1)))
        elif keywords:
            refuse_decimal_comma(line, line.cursor - 1)
            line.fail(f"After a named value, every value needs a name. Write it like: {_CALL}")
        else:
            arguments.append(_operation(line, 0, depth + 1))
        if not line.accept(","):
            break
    _close(line, _CALL)
    return tree.Call(name, tuple(arguments), tuple(keywords))


def _close(line: Line, example: str) -> None:
    if not line.accept(")"):
        refuse_unknown_unit(line)
        line.wanted("',' or ')'", example)


def refuse_decimal_comma(line: Line, comma: int) -> None:
    """Explain `1,5` where the token at `comma` is the stray comma."""
    around = line.tokens[max(comma - 1, 0) : comma + 2]
    if [token.kind for token in around] == ["number", "sign", "number"] and around[1].text == ",":
        whole, _, fraction = (token.text for token in around)
        line.fail(f"Decimals take a point, not a comma. Write {whole}.{fraction}")


def refuse_unknown_unit(line: Line) -> None:
    """Explain `3 metres` where the cursor is on the stray word."""
    word = line.peek()
    if word.kind == "name" and line.peek(-1).kind == "number" and not line.at("=", ahead=1):
        mend = suggest(word.text, UNITS, f"The units are {', '.join(UNITS)}.")
        line.fail(f"'{word.text}' is not a unit. {mend}")
