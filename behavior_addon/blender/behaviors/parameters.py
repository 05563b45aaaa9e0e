"""Keep a layer's parameters and slots in step with its text or tree, and set them."""

import json
from typing import Any

import numpy as np

from ...engine.params import Control
from ...model.document import PROP, Populate, Slot
from ...model.problems import BehaviorError, suggest
from ...vocabulary.parameters import Kind
from .. import stored_json
from ..properties import CHARACTER
from . import sources
from .links import point

_LONGEST_NAME = 63  # bytes in a custom property's name


def fit_of(layer: Any, control: Control) -> float:
    if not control.param.fits_size:
        return 1.0
    return float((control.type.unit == "m/s" and layer.fitted_pace) or layer.fitted_size)


def defaults_of(layer: Any) -> Any:
    """Those that its parameters were last given, by name."""
    what, mend = f"the defaults of {layer.name}", "Remove that behavior, and add it again."
    return stored_json.read(layer.id_data, what, layer.defaults or "{}", dict, mend)


def sync(layer: Any) -> None:
    """Add what the text has gained. A value that the user never changed follows its default.

    Nothing is removed, so a parameter that is misspelt for a moment keeps its value and keys.
    """
    document, controls = sources.of(layer)
    given = defaults_of(layer)
    for control in controls:
        if len(control.name.encode()) > _LONGEST_NAME or control.name == "name":
            message = f"Blender cannot store a parameter called '{control.name}'. Rename it."
            raise BehaviorError(control.param.origin, message)
        fit = fit_of(layer, control)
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
        fit = fit_of(layer, by_name[name])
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
