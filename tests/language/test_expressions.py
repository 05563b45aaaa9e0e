import ast
import itertools
import random

import pytest

from behavior_addon.language.expression_text import expression_text
from behavior_addon.language.parser import parse_value
from behavior_addon.model import expressions as tree
from behavior_addon.model.expressions import Binary, Call, Member, Name, Number, Text, Unary
from behavior_addon.model.problems import BehaviorError

OPERATORS = {
    ast.Or: "or",
    ast.And: "and",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}


def read(text):
    return parse_value(text, "test")


def converted(node):
    match node:
        case ast.Name(name):
            return Name(name)
        case ast.Attribute(owner, name):
            return Member(converted(owner), name)
        case ast.UnaryOp(ast.UAdd(), operand):
            return converted(operand)
        case ast.UnaryOp(sign, operand):
            return Unary("not" if isinstance(sign, ast.Not) else "-", converted(operand))
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            return Binary(OPERATORS[type(operator)], converted(left), converted(right))
        case ast.BoolOp(operator, [*most, last]):
            left = ast.BoolOp(operator, most) if len(most) > 1 else most[0]
            return Binary(OPERATORS[type(operator)], converted(left), converted(last))
        case ast.IfExp(test, then, otherwise):
            return tree.Choice(converted(test), converted(then), converted(otherwise))
    raise AssertionError(f"No counterpart for {ast.dump(node)}")


def assert_read_and_printed_as_in_python(text):
    python = ast.parse(text, mode="eval").body
    if any(isinstance(node, ast.Compare) and len(node.ops) > 1 for node in ast.walk(python)):
        with pytest.raises(BehaviorError, match="cannot be chained"):
            read(text)
    else:
        expected = converted(python)
        assert read(text) == expected, text
        assert converted(ast.parse(expression_text(expected), mode="eval").body) == expected, text


def test_every_pair_of_operators_binds_as_in_python():
    assert set(OPERATORS.values()) == set(tree.BINDING)
    for first, second in itertools.product(tree.BINDING, repeat=2):
        for shape in ("a {} b {} c", "-a {} -b {} c", "not a {} b {} c", "a {} (b {} c)"):
            assert_read_and_printed_as_in_python(shape.format(first, second))


def test_long_mixed_expressions_bind_as_in_python():
    chance = random.Random(1)
    shapes = [f"{{}} {operator} {{}}" for operator in tree.BINDING]
    shapes += ["-{}", "+{}", "(not {})", "({})", "({}).z", "({} if {} else {} if {} else {})"] * 2

    def text(depth):
        if not depth:
            return chance.choice("abcd")
        shape = chance.choice(shapes)
        return shape.format(*(text(chance.randrange(depth)) for _ in range(shape.count("{}"))))

    for _ in range(1000):
        assert_read_and_printed_as_in_python(text(5))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".5", Number(0.5)),
        ("2.", Number(2)),
        ("1.5e-3", Number(0.0015)),
        ("3cm", Number(3, "cm")),
        ("9.8 m/s2", Number(9.8, "m/s2")),
        ("3 m/speed", Binary("/", Number(3, "m"), Name("speed"))),
        ("-2", Unary("-", Number(2))),
        ("true", tree.Truth(True)),
        ("False", tree.Truth(False)),
        ("'a # b'", Text("a # b")),
        ("“from a word processor”", Text("from a word processor")),
        (r'"a\n\"b\\"', Text('a\n"b\\')),
        ("cafe\u0301", Name("caf\u00e9")),
        ("(1, 2, z,)", tree.Vector(Number(1), Number(2), Name("z"))),
        ("f(a).b.z", Member(Member(Call("f", (Name("a"),)), "b"), "z")),
        ("f(a, b=1,)", Call("f", (Name("a"),), (("b", Number(1)),))),
        ("f(a == 1)", Call("f", (Binary("==", Name("a"), Number(1)),))),
    ],
)
def test_each_kind_of_value_is_read(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "value", "base"),
    [("36 km/h", 10, "m/s"), ("250 ms", 0.25, "s"), ("5 mm", 0.005, "m"), ("7", 7, "")],
)
def test_units_convert_to_the_engines(text, value, base):
    assert read(text).in_base_unit == pytest.approx(value)
    assert tree.written_unit(read(f"-{text}")) == base


@pytest.mark.parametrize("text", ["", "# nothing", "1\n2", "1 2", "[1]", "(1"])
def test_a_lone_value_must_be_exactly_one_and_its_faults_name_no_line(text):
    with pytest.raises(BehaviorError, match=r"^--set count: "):
        parse_value(text, "--set count")
