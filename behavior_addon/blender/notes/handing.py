"""Hand actors over to the animator: their bakes become the user's own actions."""

from typing import Any

from bpy.types import Object, Scene

from ...engine.notes import note as n
from ...engine.slices import finish
from ...model.problems import BehaviorError, Origin
from ...space.arrays import Indices
from .. import animation
from ..baking import bake, baked_state
from ..instances import promoting
from ..properties import has_settings, settings
from ..session import Setup, prepared
from ..units import shot_frames
from . import handed_keys, listing, stored
from .locking import refuse_to_keep

MOST_INSTANCES = 50  # each needs an object first


def hand_over(
    scene: Scene, setup: Setup, rows: Indices, name: str = "", tolerance: float = 0.0
) -> Any:
    """An actor that plays a bake keeps that one, with any edits, unless it is to be reduced."""
    cast, frames = setup.timeline.program.cast, shot_frames(scene)
    identities, names = cast.identities(rows.tolist()), [cast.names[x] for x in rows]
    objects = dict(zip(setup.reading.object_rows.tolist(), setup.reading.objects, strict=True))

    def is_keyed(actor: Object | None) -> bool:
        plays = actor is not None and animation.plays_bake(actor)
        return plays and not tolerance and baked_state.covers(actor, frames)

    refuse_to_keep(scene, setup, rows, stale_too=not all(is_keyed(objects.get(x)) for x in rows))
    _refuse(scene, setup, rows, tolerance)
    actors = [objects.get(x) or promoting.promote(scene, cast.names[x]) for x in rows.tolist()]
    shown = settings(scene).show
    if unkeyed := frozenset(x for x in actors if not is_keyed(x)):
        options = bake.BakeOptions(unkeyed, tolerance=tolerance, with_created=False)
        finish(bake.bake(scene, options))
    reading = prepared(scene).reading
    note = listing.new_note(scene, n.HAND_OVER, name or listing.title(n.HAND_OVER, names))
    stored.assign(note, identities)
    for identity, actor in zip(identities, actors, strict=True):
        settings(actor).promoted = True  # it stays an object if the rest become instances
        for part, block in handed_keys.blocks_of(reading, actor).items():
            if animation.has_bake(block):
                handed_keys.give(note, identity, part, block)
    if settings(scene).show != (wanted := shown if bake.has_any(scene) else "LIVE"):
        settings(scene).show = wanted
    bake.refresh(scene)
    return note


def _refuse(scene: Scene, setup: Setup, rows: Indices, tolerance: float) -> None:
    cast = setup.timeline.program.cast
    if not tolerance >= 0:
        raise BehaviorError(Origin(), f"{tolerance} is no tolerance. Give 0 or more metres.")
    if len(created := rows[cast.created[rows]]):
        message = "It is created during the shot, so it cannot be handed over. Lock it instead."
        raise BehaviorError(Origin(cast.names[created[0]]), message)
    if setup.reading.instanced[rows].sum() > MOST_INSTANCES:
        message = f"At most {MOST_INSTANCES} instances are handed over at once. Pick one."
        raise BehaviorError(Origin(scene.name), message)


def _blocks(note: Any) -> list[Any]:
    blocks = animation.with_shape_keys(note.id_data.objects)
    return [x for x in blocks if has_settings(x) and settings(x).handed_by == note.number]


def follow_mute(note: Any) -> None:
    """A muted hand-over sets the animator's keys aside, and the actors are as they were before."""
    if stored.kind_of(note) != n.HAND_OVER:
        return
    for block in _blocks(note):
        if note.mute:
            animation.take_keys_back(block)
        elif not animation.is_handed_over(block):
            baked_state.take_off([block])
            animation.give_keys(block)
    bake.refresh(note.id_data)


def release(note: Any) -> None:
    """For a note that is being removed. Its keys stay in the file as spare actions."""
    actions = [entry.action for entry in note.keys_given]
    for block in _blocks(note):
        animation.take_keys_back(block)
        own = settings(block)
        actions.append(own.handed.action)
        own.property_unset("handed")
        own.handed_by = 0
    for action in filter(None, actions):
        action.use_fake_user = True
