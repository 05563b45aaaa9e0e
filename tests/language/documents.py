"""Hypothesis strategies for expressions and documents that the text language can hold."""

from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from behavior_addon.model import document as model
from behavior_addon.model import expressions as tree
from behavior_addon.model import statements as code
from behavior_addon.model.units import UNITS


def examples(count):
    """The same examples on every run, however slow the machine."""
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def few(elements, most=3):
    return st.lists(elements, max_size=most).map(tuple)


# Units and the words of clauses are not reserved, so they make the most awkward names.
names = st.sampled_from(
    ["Bird", "x", "_a1", "größe", "鳥", "m", "s", "Hz", "e5", "min", "for", "at", "set", "format"]
)
texts = st.text("a #\"'\\\n\r\t()nr:é“”\u2028", max_size=6)
_remarks = st.text("a #\"'\\\t():é\u2028\f", max_size=6).map(str.rstrip)
_comments = st.builds(code.Comment, few(_remarks, 2), _remarks)

_numbers = st.builds(
    tree.Number,
    st.floats(min_value=0, allow_infinity=False) | st.integers(0, 99).map(float),
    st.just("") | st.sampled_from(list(UNITS)),
)
_leaves = st.one_of(
    _numbers,
    st.builds(tree.Name, names),
    st.builds(tree.Truth, st.booleans()),
    st.builds(tree.Text, texts),
)


def _calls(inner):
    return st.builds(tree.Call, names, few(inner, 2), few(st.tuples(names, inner), 2))


def _around(inner):
    return st.one_of(
        st.builds(tree.Binary, st.sampled_from(list(tree.BINDING)), inner, inner),
        st.builds(tree.Unary, st.sampled_from(["-", "not"]), inner),
        st.builds(tree.Choice, inner, inner, inner),
        st.builds(tree.Vector, inner, inner, inner),
        st.builds(tree.Member, inner, names),
        _calls(inner),
    )


expressions = st.recursive(_leaves, _around, max_leaves=12)
_values = _leaves | _around(_leaves)
_optional = st.none() | _values
_maybe_named = st.just("") | names


def _line(kind, *fields):
    return st.builds(kind, *fields, comment=_comments)


def _branches(inner):
    body = few(inner, 2)
    return st.builds(
        lambda tests, otherwise: code.Branch((*tests, *otherwise)),
        st.lists(_line(code.Arm, _values, body), min_size=1, max_size=2),
        few(_line(code.Arm, st.none(), body), 1),
    )


_assignments = _line(code.Assign, names, _values)
_simple = _assignments | _line(code.Let, names, _values) | _line(code.Do, _calls(_leaves))
_blocks = few(_simple | _branches(_simple | _branches(_simple)))
_unplaced = st.builds(
    model.Populate,
    _values,
    names,
    spacing=_optional,
    variation=_optional,
    facing=_optional,
    name=_maybe_named,
    comment=_comments,
)
_items = st.one_of(
    _line(model.About, texts),
    _line(model.Param, names, _values, _optional, _optional, st.booleans(), texts),
    _line(model.Slot, names, st.sampled_from(model.SLOT_KINDS), texts),
    _line(model.ActorClass, _maybe_named, _maybe_named, few(_assignments)),
    _unplaced,
    st.builds(replace, _unplaced, placement=st.sampled_from(model.PLACEMENTS), place=_values),
    _line(model.Behavior, names, _maybe_named, _blocks),
    _line(model.Set, _blocks),
)
documents = st.builds(
    model.Document, few(_items, 4), closing_comment=few(_remarks, 2), comment=_comments
)
