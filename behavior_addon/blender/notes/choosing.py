"""Between a note's actors and the objects that stand for them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object, ViewLayer

from ...api.notes import rows_named
from ...engine.notes.binding import members
from ...model.problems import BehaviorError, Origin
from ...space.arrays import Indices
from ..actors.bodies import ancestors
from ..instances.crowd import Crowd
from ..properties import settings
from ..session import Setup
from .stored import identities_in, origin_of


def rows_of_object(setup: Setup, obj: Object) -> list[int]:
    """An actor, or the one that it is a part of. A crowd is its picked instance, or else all."""
    rows = setup.reading.rows
    if crowd := next((x for x in _crowds(setup) if x.holder == obj), None):
        place = crowd.place_of(settings(obj).crowd.picked)
        is_picked = place is not None and crowd.drawn[place]
        return [crowd.rows.start + x for x in ([place] if is_picked else range(crowd.count))]
    return [rows[x] for x in (obj, *ancestors(obj)) if x in rows][:1]


def _crowds(setup: Setup) -> list[Crowd]:
    return [x for x in setup.reading.crowds if x.holder and x.first_row is not None]


def selected_rows(setup: Setup, objects: Iterable[Object]) -> Indices:
    """Whatever is no actor is passed over."""
    return np.unique(np.array([x for obj in objects for x in rows_of_object(setup, obj)], np.intp))


def given_rows(setup: Setup, actors: Any, origin: Origin) -> Indices:
    """From a script: objects and names, or just one, which must all be actors."""
    actors = (
        list(actors) if isinstance(actors, Iterable) and not isinstance(actors, str) else [actors]
    )
    names = [each for each in actors if isinstance(each, str)]
    rows = rows_named(setup.timeline.program.cast, names, origin) if names else []
    for each in (each for each in actors if not isinstance(each, str)):
        if not isinstance(each, Object):
            raise BehaviorError(origin, f"{each!r} is no actor. Give objects or actors' names.")
        if not (found := rows_of_object(setup, each)):
            raise BehaviorError(origin, f"'{each.name}' is no actor. Give it a behavior first.")
        rows += found
    return np.unique(np.array(rows, np.intp))


def rows_of_note(setup: Setup, note: Any) -> Indices:
    """Those that are in the shot, wherever they are and whether or not it is muted."""
    program = setup.timeline.program
    if note.scope == "ACTORS":
        rows = program.cast.rows_with(identities_in(note))
        return rows[rows >= 0]
    if note.scope == "ALL":
        return np.arange(program.cast.count)
    return np.flatnonzero(members(program, note.class_name) if note.class_name else [])


def select(setup: Setup, note: Any, layer: ViewLayer) -> None:
    """Of a crowd, the first of the note's instances becomes the picked one."""
    rows, reading = rows_of_note(setup, note), setup.reading
    objects = [reading.objects[x] for x in np.flatnonzero(np.isin(reading.object_rows, rows))]
    for crowd in _crowds(setup):
        places = np.flatnonzero(crowd.drawn & np.isin(np.r_[crowd.rows], rows))
        if len(places):
            is_all = len(places) == crowd.drawn.sum() > 1
            serial = -1 if is_all else int(crowd.population.serials[places[0]])
            settings(crowd.holder).crowd.picked = serial
            objects.append(crowd.holder)
    layer.update()
    present = set(layer.objects)
    if not (objects := [x for x in objects if x in present and x.visible_get(view_layer=layer)]):
        message = "None of its actors is showing on this frame, so none can be selected."
        raise BehaviorError(origin_of(note), message)
    for obj in list(layer.objects.selected):
        obj.select_set(False, view_layer=layer)
    for obj in objects:
        obj.select_set(True, view_layer=layer)
    layer.objects.active = objects[0]
