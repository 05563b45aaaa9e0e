"""Put behaviors on objects and scenes, and keep their parameters in step with their texts."""

import json
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...api.sources import refuse_unknown_threads
from ...engine.params import Control
from ...model.document import PROP, Populate, Slot
from ...model.problems import BehaviorError, Origin, suggest
from ...rigs.plan import FLY, ON_FOOT, SWIM
from ...vocabulary.parameters import Kind
from .. import data_version, home, overrides
from ..actors import bodies, roster
from ..properties import (
    CHARACTER,
    DATA_VERSION,
    has_settings,
    is_character,
    metres_per_unit,
    settings,
    source_of,
    stack_of,
)
from . import sources
from .sources import Source

_LONGEST_NAME = 63  # bytes in a custom property's name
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


def _fit(layer: Any, control: Control) -> float:
    if not control.param.fits_size:
        return 1.0
    return float((control.type.unit == "m/s" and layer.fitted_pace) or layer.fitted_size)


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
        given = json.loads(layer.defaults)
        fits = [(control, _fit(layer, control)) for control in sources.of(layer)[1]]
        layer.fitted_size, layer.fitted_pace = size, _pace_of(scene, owner)
        for control, was in fits:
            value = plain(layer.params[control.name])
            if control.param.fits_size and value != given[control.name]:
                layer.params[control.name] = (np.array(value) * _fit(layer, control) / was).tolist()
        sync(layer)
    owner.update_tag()


def sync(layer: Any) -> None:
    """Add what the text has gained. A value that the user never changed follows its default.

    Nothing is removed, so a parameter that is misspelt for a moment keeps its value and keys.
    """
    document, controls = sources.of(layer)
    given = json.loads(layer.defaults or "{}")
    for control in controls:
        if len(control.name.encode()) > _LONGEST_NAME or control.name == "name":
            message = f"Blender cannot store a parameter called '{control.name}'. Rename it."
            raise BehaviorError(control.param.origin, message)
        fit = _fit(layer, control)
        default = _typed(control, control.default[0] * fit)
        value = plain(layer.params.get(control.name))
        if control.type.choices:
            _keep_choice(layer, control, given.get(control.name))
        elif type(value) is not type(default) or value == given.get(control.name) != default:
            layer.params[control.name] = default
        elif _menu_of(layer, control.name):
            del layer.params[control.name]
            layer.params[control.name] = default
        given[control.name] = control.plain(control.default) if control.type.choices else default
        _describe(layer, control, default, fit)
    if layer.defaults != json.dumps(given):
        layer.defaults = json.dumps(given)
    if layer.for_others != (for_others := document.is_for_others and not document.is_scene):
        layer.for_others = for_others
    for slot in document.all(Slot):
        if slot.name not in layer.slots:
            layer.slots.add().name = slot.name
        if layer.slots[slot.name].kind != slot.kind:
            layer.slots[slot.name].kind = slot.kind
    for item in (item for item in document.threads if item.name not in layer.threads):
        layer.threads.add().name = item.name
    for line in document.all(Populate):
        if line.class_name and line.class_name not in layer.stand_ins:
            link = layer.stand_ins.add()
            link.name, link.kind = line.class_name, CHARACTER


def _menu_of(layer: Any, name: str) -> list[str]:
    """The words that a stored parameter offers, if it is a choice."""
    if type(layer.params.get(name)) is not int:
        return []
    return [item[0] for item in layer.params.id_properties_ui(name).as_dict().get("items") or ()]


def _keep_choice(layer: Any, control: Control, old_default: object) -> None:
    """The word that the user picked stays picked, wherever it has moved to in the list."""
    stored, words = layer.params.get(control.name), control.type.choices
    menu = _menu_of(layer, control.name)
    word = value_of(layer, control.name) if menu else None
    place = words.index(word) if word in words and word != old_default else int(control.default[0])
    if not menu or stored != place:
        layer.params[control.name] = place


def value_of(layer: Any, name: str) -> Any:
    value, menu = plain(layer.params[name]), _menu_of(layer, name)
    return menu[min(max(value, 0), len(menu) - 1)] if menu else value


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


def plain(value: Any) -> Any:
    return value.to_list() if hasattr(value, "to_list") else value


def _typed(control: Control, value: Any) -> Any:
    if control.type.kind is Kind.TRUTH:
        return bool(value)
    is_whole = control.whole or control.type.choices
    return round(float(value)) if is_whole else np.array(value, float).tolist()


def _describe(layer: Any, control: Control, default: Any, fit: float) -> None:
    details: dict[str, Any] = {"description": control.param.tooltip, "default": default}
    if control.type.kind is Kind.NUMBER:
        kind, edge = (int, 2**31 - 1) if control.whole else (float, 1e30)
        low, high = np.clip(
            np.array([control.type.minimum, control.type.maximum]) * fit, -edge, edge
        )
        details |= {
            "min": kind(low),
            "soft_min": kind(low),
            "max": kind(high),
            "soft_max": kind(high),
        }
        if not control.whole:
            details |= {
                "precision": 2 if abs(default) >= 0.1 else 3,
                "step": max(abs(default), 0.1) * 5,
            }
    elif control.type.choices:
        details["items"] = [(x, x.replace("_", " ").title(), "") for x in control.type.choices]
    elif control.is_color:
        details |= {"subtype": "COLOR", "min": 0.0, "soft_max": 1.0}
    layer.params.id_properties_ui(control.name).update(**details)


def set_value(layer: Any, name: str, value: Any) -> None:
    """Set a parameter, or point a slot at an object or collection."""
    sync(layer)
    document, controls = sources.of(layer)
    by_name = {control.name: control for control in controls}
    slots = [slot.name for slot in document.all(Slot) if slot.kind != PROP]
    if name in slots:
        point(layer.slots[name], value)
    elif name in by_name and (words := by_name[name].type.choices):
        if not isinstance(value, str) or value not in words:
            listed = ", ".join(f'"{word}"' for word in words)
            message = f"'{name}' cannot be {value!r}. Give one of {listed}."
            raise BehaviorError(document.origin, message)
        layer.params[name] = words.index(value)
    elif name in by_name:
        kind = by_name[name].type.kind
        given = np.array(value if hasattr(value, "__len__") or np.isscalar(value) else np.nan)
        shape = (3,) if kind is Kind.VECTOR else ()
        if given.shape != shape or given.dtype.kind not in "biuf" or not np.isfinite(given).all():
            raise BehaviorError(
                document.origin, f"'{name}' cannot be {value!r}. Give {kind.value}."
            )
        fit = _fit(layer, by_name[name])
        low, high = by_name[name].type.minimum * fit, by_name[name].type.maximum * fit
        if kind is Kind.NUMBER and not low <= given <= high:
            limit = f"at least {low:g}" if given < low else f"at most {high:g}"
            raise BehaviorError(document.origin, f"'{name}' cannot be {value!r}. Give {limit}.")
        layer.params[name] = _typed(by_name[name], value)
    else:
        known = [*by_name, *slots]
        mend = suggest(name, known, f"It has: {', '.join(known) or 'none'}.")
        raise BehaviorError(document.origin, f"There is no parameter or slot '{name}'. {mend}")
    layer.id_data.update_tag()


def point(link: Any, target: Object | Collection | None) -> None:
    if not isinstance(target, Object | Collection | None):
        message = f"The slot '{link.name}' cannot take {target!r}. Give an object or a collection."
        raise BehaviorError(Origin(link.id_data.name), message)
    link.use_collection = isinstance(target, Collection)
    link.collection, link.object = (target, None) if link.use_collection else (None, target)


def target_of(link: Any) -> Object | Collection | None:
    target: Object | Collection | None = link.collection if link.use_collection else link.object
    return target
