"""Write expressions as text, with no more brackets than they need."""

from typing import assert_never

from ..model import expressions as tree
from ..model.expressions import BINDING, COMPARISONS, Expression


def quoted(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def expression_text(expression: Expression, floor: int = 0) -> str:
    """An expression as text, in brackets if it binds more loosely than `floor`."""
    text, binding = _bare(expression)
    return f"({text})" if binding < floor else text


def _bare(expression: Expression) -> tuple[str, int]:
    atom = tree.ATOM_BINDING
    match expression:
        case tree.Number(value, unit):
            return f"{repr(float(value)).removesuffix('.0')} {unit}".rstrip(), atom
        case tree.Truth(truth):
            return str(truth).lower(), atom
        case tree.Text(text):
            return quoted(text), atom
        case tree.Name(name):
            return name, atom
        case tree.Vector():
            return f"({', '.join(map(expression_text, tree.children(expression)))})", atom
        case tree.Member(owner, name):
            return f"{expression_text(owner, atom + isinstance(owner, tree.Number))}.{name}", atom
        case tree.Unary("not", operand):
            return f"not {expression_text(operand, tree.NOT_BINDING)}", tree.NOT_BINDING
        case tree.Unary(sign, operand):
            return f"{sign}{expression_text(operand, tree.SIGN_BINDING)}", tree.SIGN_BINDING
        case tree.Binary(operator, left, right):
            binding = BINDING[operator]
            first = expression_text(left, binding + (operator == "**" or operator in COMPARISONS))
            second = expression_text(right, binding + (operator != "**"))
            return f"{first} {operator} {second}", binding
        case tree.Choice(condition, then, otherwise):
            first, test = (expression_text(x, tree.CHOICE_BINDING + 1) for x in (then, condition))
            return f"{first} if {test} else {expression_text(otherwise)}", tree.CHOICE_BINDING
        case tree.Call(name, arguments, keywords):
            parts = [expression_text(argument) for argument in arguments]
            parts += [f"{keyword}={expression_text(value)}" for keyword, value in keywords]
            return f"{name}({', '.join(parts)})", atom
        case _:
            assert_never(expression)
