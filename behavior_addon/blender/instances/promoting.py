"""Single out one actor of a crowd: for the editors to follow, or to become an object."""

import json

from bpy.types import Object, Scene

from ...engine.slices import finish
from ...model.problems import BehaviorError, Origin, suggest
from ..actors import populations
from ..actors.bodies import Family
from ..baking import bake, baked_state
from ..properties import settings
from ..session import Setup, prepared, session_of
from . import holders
from .crowd import Crowd


def find(setup: Setup, name: str) -> tuple[Crowd, int]:
    """The crowd and serial of the instance with this name."""
    crowds = [crowd for crowd in setup.reading.crowds if crowd.is_instanced]
    for crowd in (crowd for crowd in crowds if name in crowd.population.names):
        if crowd.drawn[place := crowd.population.names.index(name)]:
            return crowd, int(crowd.population.serials[place])
    if any(obj.name == name for obj in setup.reading.objects):
        raise BehaviorError(Origin(name), "This actor is an object already. Select it as usual.")
    near = [x for crowd in crowds for x in crowd.population.names[:200]]
    mend = suggest(name, near, "The simulation's 'actors' has their names.")
    raise BehaviorError(Origin(name), f"No instance has this name. {mend}")


def picked_name(scene: Scene, holder: Object) -> str:
    """That of a crowd's picked instance; "" if there is none, or it is not yet known."""
    setup = session_of(scene).setup
    frames = setup and setup.live.preview.frames.get(holder)
    if not frames or (place := frames.crowd.place_of(settings(holder).crowd.picked)) is None:
        return ""
    return frames.crowd.population.names[place] if frames.crowd.drawn[place] else ""


def promote(scene: Scene, name: str) -> Object:
    """Give an instance an object. If its crowd is baked, it gets keys for the same frames."""
    setup = prepared(scene)
    crowd, serial = find(setup, name)
    assert crowd.holder is not None
    holder, own = crowd.holder, settings(crowd.holder).crowd
    if holders.has_bake(holder) and bake.is_stale(scene, setup):
        message = "The bake is stale, so this actor would move otherwise. Bake again, or clear it."
        raise BehaviorError(Origin(name), message)
    if crowd.owner is not None and not crowd.population.created:
        actor = populations.promote(scene, crowd.owner, serial)
    else:
        own.promoting = json.dumps([serial])
        again = next(x for x in prepared(scene).reading.crowds if x.key == crowd.key)
        actor = next(x for x in again.objects if settings(x).serial == serial)
    try:
        if holders.has_bake(holder):
            _key(scene, actor, (own.baked.frame_start, own.baked.frame_end))
    except BaseException:
        baked_state.delete_actors([actor], Family())
        raise
    finally:
        prepared(scene)
    own.picked = -1
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return actor


def _key(scene: Scene, actor: Object, frames: tuple[int, int]) -> None:
    shown = settings(scene).show
    finish(bake.bake(scene, bake.BakeOptions(frozenset([actor]), frames, with_created=False)))
    if settings(scene).show != shown:
        settings(scene).show = shown
