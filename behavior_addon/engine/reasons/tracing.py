"""Wrap compiled lines so that they report to a witness. Only a traced program has these."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ...model import statements as st
from ...model.expressions import Call, Expression, Member, Name, dotted
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind, Parameter
from ..names import Scope, stored
from ..selection import Selection
from ..values import Compiled, Step
from .traces import Deed, Key, Spot, Trace
from .witness import Cone, value_at

_REACHES = ("range", "radius", "reach")
_SOURCE = stored("source", Kind.THING)


def _spot(scope: Scope) -> Spot:
    table = -1 if scope.handle is None else scope.handle.index
    return Spot(scope.origin, table, str(scope.place[0]) if scope.place else "")


def _key(scope: Scope, path: str) -> Key | None:
    """Where a name's value is kept, in the order in which names are looked up."""
    if path in scope.variables:
        return _spot(scope).table, f"let {path}"
    owner, _, name = path.rpartition(".")
    if cell := scope.cell_of_state(owner, name) if owner else scope.cells.get(name):
        return cell.table, cell.key
    is_attribute = not (path in scope.inputs or path in scope.fixed) and scope.attribute_kind(path)
    return (None, path) if is_attribute else None


def expression(scope: Scope, written: Expression, value: Compiled) -> Compiled:
    if value.constant is not None:
        return value
    spot, path = _spot(scope), dotted(written) if isinstance(written, Name | Member) else ""
    key = _key(scope, path) if path else None

    def run(me: Selection) -> Maybe:
        if (witness := me.moment.witness) is None or (at := witness.place_in(me)) is None:
            return value.run(me)
        trace = Trace(written, spot, value.kind)
        if isinstance(source := _source(me, at), int):
            trace.source = source
        return witness.work_out(trace, key, at, partial(value.run, me))

    return replace(value, run=run)


def _source(me: Selection, at: int) -> object:
    source = me.variable(_SOURCE)
    return None if source is None else value_at(source, at, Kind.THING)


def statement(scope: Scope, line: st.Element, step: Step) -> Step:
    spot, key = _spot(scope.at(line.origin)), None
    if isinstance(line, st.Let | st.Assign) and "." not in line.name:
        is_cell = line.name in scope.cells and line.name not in scope.variables
        key = None if is_cell else _key(scope, line.name)  # a cell tells the witness itself
    # The world suspends things for everyone.
    is_for_all = isinstance(line, st.Change) and scope.owner == st.WORLD

    def run(me: Selection) -> None:
        if (witness := me.moment.witness) and (is_for_all or witness.place_in(me) is not None):
            witness.do(Deed(line, spot, me.moment.view.world.tick, key=key), partial(step, me))
        else:
            step(me)

    return run


def cone(
    scope: Scope, call: Call, parameters: Mapping[str, Parameter], given: dict[str, Compiled]
) -> dict[str, Compiled]:
    """A call's arguments. Those of one that looks within a distance and an angle report both."""
    name = next((x for x in _REACHES if x in given), None)
    if name is None or "angle" not in given or parameters["angle"].maximum != 360:
        return given
    reach, angle, origin = given[name], given["angle"], scope.origin

    def run(me: Selection) -> Maybe:
        result = reach.run(me)
        if (witness := me.moment.witness) and (at := witness.place_in(me)) is not None:
            far, wide = (value_at(x, at, Kind.NUMBER) for x in (result, angle.run(me)))
            if isinstance(far, float) and isinstance(wide, float):
                witness.cones[origin, call.name] = Cone(call.name, origin, far, wide)
        return result

    return given | {name: Compiled(reach.kind, run)}
