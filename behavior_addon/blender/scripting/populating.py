"""Make populations from a script, and single out their instances."""

from typing import Any, Literal, TypeAlias

import bpy
from bpy.types import Collection, Object, Scene

from ...model.problems import BehaviorError, Origin
from .. import data_version
from ..actors import bodies, populations, roster
from ..behaviors import stacks
from ..instances import promoting
from ..instances.stored import MOST_OBJECTS, OBJECTS
from ..properties import MAX_COPIES, has_settings, settings
from ..session import prepared, session_of
from ..ui.selection import select_only
from ..units import metres_per_unit
from .arguments import expect, scene_of

Form: TypeAlias = Literal["auto", "objects", "instances"]


def populate(
    source: Object | Collection,
    count: int,
    *,
    inside: Object | None = None,
    on: Object | None = None,
    along: Object | None = None,
    vertex_group: str | None = None,
    spacing: float | None = None,
    variation: float | None = None,
    form: Form | None = None,
) -> list[Object]:
    """Make or resize a population, and return its objects. What is not given stays as it was.

    `spacing` is in metres. A behavior added to any of the actors goes to all of them. However
    many they are, they become instances only if `form` says so.
    """
    stored_form = None if form is None else form_as_stored(form)
    expect("source", source, Object | Collection, "an object or a collection")
    expect("count", count, int, "a whole number")
    for place in (inside, on, along):
        expect("the place", place, Object | None, "one object")
    places = {"INSIDE": inside, "ON": on, "ALONG": along}
    given = [{"placement": word, "place": x} for word, x in places.items() if x is not None]
    if len(given) > 1 or not 1 <= count <= MAX_COPIES:
        message = f"Give a count from 1 to {MAX_COPIES:,}, and only one of inside, on and along."
        raise BehaviorError(Origin(source.name), message)
    scene = scene_of(source) if isinstance(source, Object) else bpy.context.scene
    data_version.refuse_newer_in(scene)
    known: Object | None
    if isinstance(source, Object):
        owner = known = roster.owner_of(bodies.character_of(source))
    else:
        known = populations.holder_of(scene, source)
        owner = known or populations.new_holder(scene, source)
    choices: dict[str, Any] = {"count": count, "vertex_group": vertex_group, "variation": variation}
    choices |= {
        "spacing": spacing and spacing / metres_per_unit(scene),
        **(given[0] if given else {}),
    }
    plan = settings(owner).population
    if not (stored_form or plan.is_property_set("form") or plan.starts) and count > MOST_OBJECTS:
        stored_form = OBJECTS
    choices["form"] = stored_form
    try:
        populations.configure(scene, owner, **{k: x for k, x in choices.items() if x is not None})
    except BehaviorError:
        if known is None:
            bpy.data.objects.remove(owner)
        raise
    copies = [copy for _, copy in sorted(populations.copies_of(owner).items())]
    return copies if settings(owner).population.looks else [owner, *copies]


def regenerate(obj: Object) -> None:
    """Copy a population's original again, and scatter it afresh."""
    scene, owner = _actor(obj)
    populations.update(scene, owner, rescatter=True, rebuild=True)
    session_of(scene).notice = None
    session_of(scene).show_again(scene)


def fit(obj: Object) -> None:
    """Measure an actor again, and scale its behaviors' speeds and distances to suit."""
    scene, owner = _actor(obj)
    stacks.refit(scene, owner, roster.call_roll(scene).populations.get(owner, []))


def _actor(obj: Object) -> tuple[Scene, Object]:
    expect("obj", obj, Object, "an object, such as bpy.data.objects['Cube']")
    data_version.refuse_newer_in(scene_of(obj))
    owner = roster.owner_of(bodies.character_of(obj))
    if not (has_settings(owner) and settings(owner).uid):
        message = "It has no behavior or population of its own. Use add or populate first."
        raise BehaviorError(Origin(obj.name), message)
    return scene_of(owner), owner


def form_as_stored(form: object) -> Any:
    if form not in ("auto", "objects", "instances"):
        raise BehaviorError(
            Origin(), f"{form!r} is no form. Give 'auto', 'objects' or 'instances'."
        )
    return str(form).upper()


def pick(actor: str, *, scene: Scene | None = None) -> Object:
    """Have the sidebar and the editors follow the instance of this name. Gives its crowd."""
    expect("actor", actor, str, "an actor's name, such as 'Bird.012'")
    scene = scene or bpy.context.scene
    crowd, serial = promoting.find(prepared(scene), actor)
    assert crowd.holder is not None
    settings(crowd.holder).crowd.picked = serial
    is_showing = scene == bpy.context.scene
    select_only(bpy.context.view_layer if is_showing else scene.view_layers[0], crowd.holder)
    return crowd.holder


def promote(actor: str, *, scene: Scene | None = None) -> Object:
    """Make the instance of this name an object, with keys if its crowd is baked."""
    expect("actor", actor, str, "an actor's name, such as 'Bird.012'")
    return promoting.promote(scene or bpy.context.scene, actor)
