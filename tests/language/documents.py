"""Hypothesis strategies for expressions and documents that the text language can hold."""

from dataclasses import replace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from behavior_addon.model import document as model
from behavior_addon.model import expressions as tree
from behavior_addon.model import machines as charts
from behavior_addon.model import relations as related
from behavior_addon.model import rules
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


def _boxed(strategy):
    """The same with a short repr, since Hypothesis warns of one that grows very long."""

    @st.composite
    def boxed(draw):
        return draw(strategy)

    return boxed()


# Units and the words of clauses are not reserved, so they make the most awkward names.
_PLAIN = ["Bird", "x", "_a1", "größe", "鳥", "m", "s", "Hz", "e5", "min", "at", "set", "format"]
_WORDS = """
    for request wait block do until ever shuffled cue loop while repeat times break together start
    stop jump to send within with create like eliminate on of from any constraints priority every
    idle muted world self other pair tick raise machine state go stay then history run thread input
    control output var signal signals integrate each when after by chance blend suspend restart
    inside in as deep kept entry final parallel
    relation sense strength switch otherwise finally arm activate
    active play stretch pattern sequence lasting arbitrate aspect again least above once strongest
    never eventually
""".split()  # noqa: SIM905
names = st.sampled_from(_PLAIN) | st.sampled_from(_WORDS)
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
_values = _boxed(_leaves | _around(_leaves))
_optional = st.none() | _values
_some_names = st.lists(names, min_size=1, max_size=2).map(tuple)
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

events = st.builds(code.Event, names | texts.filter(bool), _maybe_named)
_events = st.lists(events, min_size=1, max_size=2).map(tuple)
_maybe_events = st.just(()) | _events
_named_values = few(st.tuples(names | st.just("position"), _values), 2)


def _whole_sync(sync):
    shuffled = sync.shuffled and bool(sync.requests)
    return replace(sync, shuffled=shuffled, forever=not sync.has_an_end)


def syncs(body):
    bids = _maybe_events, _maybe_events, _maybe_events
    parts = _line(code.Sync, *bids, st.booleans(), _optional, _optional, st.just(False), body)
    return parts.map(_whole_sync)


def _around_commands(inner):
    body = few(inner, 2)
    return st.one_of(
        syncs(body),
        _branches(inner),
        _line(code.Together, body),
        _line(code.Loop, body, _optional, st.none()),
        _line(code.Loop, body, st.none(), _values),
    )


_commands = st.one_of(
    _simple,
    syncs(st.just(())),
    _line(code.Break),
    _line(code.Eliminate),
    _line(code.Start, names),
    _line(code.Stop, _maybe_named),
    _line(code.Jump, names),
    _line(code.Raise, events),
    _line(code.Change, st.sampled_from(code.CHANGES), _some_names, st.booleans()),
    _line(code.Play, names, _optional, st.none(), st.just(False)),
    _line(code.Play, names, st.none(), _values, st.just(False)),
    _line(code.Play, names, st.none(), st.none(), st.just(True)),
    _line(code.Send, _values, _values, _optional, _named_values),
    _line(code.Create, names, _optional, _maybe_named, _named_values),
)
commands = _boxed(st.recursive(_commands, _around_commands, max_leaves=3))
_bodies = few(commands, 2)


def _handlers(trigger):
    within = _values if trigger == "proximity" else st.none()
    text = st.none() | st.builds(tree.Text, texts) if trigger == "message" else st.none()
    return _line(code.Handler, st.just(trigger), _bodies, _optional, within, text, _optional)


def _threads(class_name, for_world, partner, within):
    options = _optional, _optional, _optional, st.booleans(), st.booleans()
    owner = st.just(for_world), partner, within
    return _line(model.Thread, names, class_name, _bodies, *owner, *options)


# After a thread's 'for', these two are not classes.
_classes = _maybe_named.filter(lambda name: name not in ("world", "self"))
threads = st.one_of(
    _threads(_classes, False, st.none(), st.none()),
    _threads(_classes, False, _values, _optional),
    _threads(st.just(""), True, st.none(), st.none()),
)
scripts = _line(
    model.Script,
    names,
    _maybe_named,
    _bodies,
    few(_line(code.Constraints, _blocks), 2),
    few(st.one_of(*map(_handlers, code.TRIGGERS)), 2),
    _optional,
    st.booleans(),
)
_flag = st.booleans()
_paths = st.lists(names, min_size=1, max_size=2).map(".".join)
_targets = st.lists(_paths, min_size=1, max_size=2).map(tuple)
_maybe_targets = st.just(()) | _targets


def _tasks(inner):
    return _line(charts.SignalTask, st.sampled_from(charts.TASKS), _values, few(inner, 2))


_equations = _boxed(_simple | _branches(_simple) | _line(code.Raise, events))
signals = _line(charts.Signals, _maybe_named, few(_equations | _tasks(_simple | _tasks(_simple))))
_triggers = _maybe_events, _optional, _optional, _optional
_options = _optional, _optional, _flag, _flag, _flag
transitions = _line(charts.Transition, _maybe_targets, *_triggers, *_options, few(_equations, 1))
_members = st.one_of(
    transitions,
    _line(charts.Hook, st.sampled_from(charts.HOOKS), _bodies),
    _line(charts.Initial, _targets),
    _line(charts.History, names, _flag, _maybe_targets),
    _line(charts.Use, names, _named_values, _maybe_named),
    _line(charts.Input, names, _values),
    _line(charts.ControlParameter, names, _values, _optional, _optional),
    _line(charts.Output, names, st.sampled_from(charts.OUTPUT_KINDS)),
    _line(charts.Variable, names, _values, _flag),
    _line(charts.Integrate, names, st.sampled_from(charts.INTEGRATIONS)),
    _line(charts.Integrate, names, st.just(""), _values),
    signals,
    _boxed(threads),
    commands,
)


def _states(inner):
    return _line(charts.State, names, few(inner, 2), _flag, _flag, _optional)


members = _boxed(st.recursive(_boxed(_members), _states, max_leaves=3))


def _machines(class_name, for_world):
    options = _flag, _flag, _optional, _optional, _flag, _flag
    return _line(charts.Machine, names, class_name, few(members, 2), st.just(for_world), *options)


machines = _machines(_classes, False) | _machines(st.just(""), True)
_in_relations = st.one_of(
    _line(related.Sense, _calls(_leaves)),
    _line(related.When, _values),
    _line(related.Strength, names, _values),
    _line(related.Strength, names, _values, st.just(related.TEMPORAL), _values),
    _line(related.Strength, names, _values, st.just(related.STOCHASTIC), _values, _flag),
    _line(related.Switch, names, _values),
    _line(charts.Hook, st.sampled_from(related.MOMENTS), _blocks),
    commands,
)
_cues = names | texts.filter(bool)


def _whole_relation(item):
    source, until = (None, item.until_cue) if item.cue else (item.source, "")
    return replace(item, source=source, until_cue=until, threshold=item.strength and item.threshold)


relations = _line(
    related.Relation,
    *(
        names,
        _optional,
        _optional,
        few(_boxed(_in_relations)),
        st.just("") | _cues,
        st.just("") | _cues,
    ),
    *(_optional, _optional, _optional, _maybe_named, *[_optional] * 4, *[_flag] * 3),
).map(_whole_relation)
_in_patterns = _simple | _line(code.At, _values, _bodies) | _line(code.Upon, names, _bodies)
_headers = {"guard": _optional, "idle": _flag, "muted": _flag, "comment": _comments}
structures = st.one_of(
    st.builds(model.Pattern, names, _classes, few(_in_patterns), lasting=_optional, **_headers),
    st.builds(model.Sequence, names, st.just(""), _bodies, st.just(True), **_headers),
    _line(rules.Rule, st.just(rules.NEVER), _values, _classes, st.just(False), _optional, texts),
    _line(rules.Rule, st.just(rules.EVENTUALLY), _values, st.just(""), st.just(True), _optional),
    _line(related.Arbitrate, _some_names, _maybe_named, _optional),
)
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
    _line(model.Param, names, _values, _optional, _optional, st.booleans(), texts, few(names)),
    _line(model.Slot, names, st.sampled_from(model.SLOT_KINDS), texts),
    _line(model.ActorClass, _maybe_named, _maybe_named, few(_assignments)),
    _unplaced,
    st.builds(replace, _unplaced, placement=st.sampled_from(model.PLACEMENTS), place=_values),
    _line(model.Behavior, names, _maybe_named, _blocks),
    _line(model.Set, _blocks),
    _line(model.WorldAttributes, few(_assignments)),
    _line(model.EventSet, names, _events),
    threads,
    scripts,
    machines,
    signals,
    relations,
    structures,
)
documents = st.builds(
    model.Document, few(_items, 4), closing_comment=few(_remarks, 2), comment=_comments
)
