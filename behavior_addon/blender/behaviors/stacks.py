"""Put behaviors on objects and scenes, fitted to their size; move, mute and remove them."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...api.sources import refuse_unknown_threads
from ...model.problems import BehaviorError, Origin
from ...rigs.plan import FLY, ON_FOOT, SWIM
from .. import data_version, home, overrides
from ..actors import bodies, roster
from ..properties import DATA_VERSION, has_settings, is_character, settings, source_of, stack_of
from ..units import metres_per_unit
from . import sources
from .parameters import defaults_of, fit_of, plain, sync
from .sources import Source

_WALKING = 1.5  # m/s in a preset, for something 1 m across


def add_to_objects(scene: Scene, objects: Sequence[Object], source: Source) -> list[Any]:
    """Add a text or tree to the bottom of each object's stack, fitted to the object's size."""
    document, _ = sources.read(source)
    if document.is_scene:
        message = (
            "This behavior brings its own actors or set. Add it to the scene, not to an object."
        )
        raise BehaviorError(document.origin, message)
    owners = list(dict.fromkeys(roster.owner_of(bodies.character_of(obj)) for obj in objects))
    # Parts that were selected along with their root go where it goes.
    chosen = set(owners)
    owners = [obj for obj in owners if chosen.isdisjoint(bodies.ancestors(obj))]
    enlist(scene, owners)
    layers = []
    for owner in owners:
        layers.append(layer := new_layer(owner, source))
        layer.fitted_size, layer.fitted_pace = size_of(scene, owner), _pace_of(scene, owner)
        sync(layer)
    return layers


def enlist(scene: Scene, objects: Sequence[Object]) -> None:
    """Give objects an identity and measure them, if they are new to us."""
    data_version.refuse_newer_in(scene)
    for obj in objects:
        data_version.refuse_newer(obj)
        if obj.library:
            message = "A linked object cannot be moved. Make it local, or override it."
            raise BehaviorError(Origin(obj.name), message)
        if has_settings(obj) and settings(obj).troupe:
            message = "A scene text made this actor. Add the behavior to that text."
            raise BehaviorError(Origin(obj.name), message)
    overridden = [obj for obj in objects if obj.override_library]
    overrides.make_editable(x for obj in overridden for x in (obj, *obj.children_recursive))
    if new := [obj for obj in objects if not (has_settings(obj) and settings(obj).uid)]:
        taken = {settings(obj).uid for obj in bpy.data.objects if has_settings(obj)}
        for obj in new:
            roster.give_identity(obj, taken)
        measure(scene, new)
    prepare_scene(scene)


def prepare_scene(scene: Scene) -> None:
    data_version.refuse_newer_in(scene)
    settings(scene).version = DATA_VERSION
    # A render runs our handlers on its own thread, which must not race the interface.
    scene.render.use_lock_interface = True


def measure(scene: Scene, objects: Sequence[Object]) -> None:
    scene.view_layers[0].update()
    family = bodies.Family()
    for obj in objects:
        settings(obj).bounds = bodies.measure(obj, family, metres_per_unit(scene))


def size_of(scene: Scene, owner: Object) -> float:
    """The largest dimension of an object, or the mean of its looks', in metres."""
    looks = settings(owner).population.looks
    if looks is not None and (roots := [x for x in looks.all_objects if x.parent is None]):
        family, metres = bodies.Family(), metres_per_unit(scene)
        boxes = [(bodies.measure(x, family, metres), x.matrix_world.to_scale()) for x in roots]
    else:
        scale = np.array(home.values(owner, ["scale"])["scale"]) * owner.delta_scale
        if owner.parent is not None:
            space = owner.parent.matrix_world @ owner.matrix_parent_inverse
            scale *= np.abs(space.to_scale()[:]).mean()
        boxes = [(np.array(settings(owner).bounds), scale)]
    bounds, scales = (np.array(column, float) for column in zip(*boxes, strict=True))
    sizes = bodies.dimensions(bounds, scales, np.zeros_like(scales))[0]
    return float(np.mean(sizes)) * metres_per_unit(scene)


def _pace_of(scene: Scene, owner: Object) -> float:
    """The factor that makes a preset's walking speed that of the character's slowest gait."""
    looks = settings(owner).population.looks
    speeds = []
    for model in filter(is_character, [owner] if looks is None else looks.all_objects):
        roles = {clip.role.lower(): clip for clip in reversed(settings(model).character.clips)}
        if roles.keys().isdisjoint((FLY, SWIM)):
            speeds += [roles[x].speed for x in ON_FOOT if x in roles][:1]
    return float(np.mean(speeds or [0])) * metres_per_unit(scene) / _WALKING


def new_layer(block: Object | Scene, source: Source) -> Any:
    own = settings(block)
    order = max((layer.order for layer in own.layers), default=0) + 1
    layer = own.layers.add()
    layer.name = sources.title_of(source.name)
    layer.order = order
    sources.assign(layer, source)
    own.active_layer = len(own.layers) - 1
    block.update_tag()
    return layer


def remove(layer: Any) -> None:
    own = settings(layer.id_data)
    layer.removed, layer.text, layer.tree = True, None, None
    layer.slots.clear()
    layer.links.clear()
    layer.threads.clear()
    layer.stand_ins.clear()
    own.active_layer = max((at for at, x in enumerate(own.layers) if not x.removed), default=0)
    layer.id_data.update_tag()


def move(layer: Any, step: int) -> None:
    stack = stack_of(layer.id_data)
    if 0 <= (to := stack.index(layer) + step) < len(stack):
        layer.order, stack[to].order = stack[to].order, layer.order
        layer.id_data.update_tag()


def refit(scene: Scene, owner: Object, members: Sequence[Object]) -> None:
    """Measure an object again, and scale the parameters that fit its size by the change."""
    measure(scene, [owner, *members])
    size = size_of(scene, owner)
    for layer in (layer for layer in stack_of(owner) if source_of(layer)):
        sync(layer)
        given = defaults_of(layer)
        fits = [(control, fit_of(layer, control)) for control in sources.of(layer)[1]]
        layer.fitted_size, layer.fitted_pace = size, _pace_of(scene, owner)
        for control, was in fits:
            value = plain(layer.params[control.name])
            if control.param.fits_size and value != given[control.name]:
                layer.params[control.name] = (
                    np.array(value) * fit_of(layer, control) / was
                ).tolist()
        sync(layer)
    owner.update_tag()


def muted(layer: Any) -> tuple[str, ...]:
    """What the animator has muted, in the text's order."""
    names = {each.name for each in layer.threads if each.mute}
    return tuple(item.name for item in sources.of(layer)[0].threads if item.name in names)


def mute(layers: Sequence[Any], names: Sequence[str], origin: Origin, *, on: bool = True) -> None:
    """Mute threads and the like, in each of the layers that has one of that name."""
    refuse_unknown_threads(names, [sources.of(layer)[0] for layer in layers], origin)
    for layer in layers:
        sync(layer)
        for name in (name for name in names if name in layer.threads):
            layer.threads[name].mute = on
        layer.id_data.update_tag()
