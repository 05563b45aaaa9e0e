"""What a text can read of an object that is no actor: its colour, properties and keyed absence."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object
from bpy.utils import escape_identifier

from ...engine.shot import SHOWN
from ...model.document import Document
from ...model.expressions import Member
from ...model.relations import Relation
from ...space.arrays import Array
from ...vocabulary.attributes import ATTRIBUTES
from .. import animation

_PLAIN = (0.8, 0.8, 0.8)  # a new material's


def wanted_by(documents: Iterable[Document]) -> set[str]:
    """Only what is read is sampled, so that no other edit makes a bake stale."""
    found = set()
    for document in {id(each): each for each in documents}.values():
        found |= {x.name for _, x in document.expressions() if isinstance(x, Member)}
        found |= {SHOWN} if document.all(Relation) else set()
    return found


def paths_of(obj: Object) -> dict[str, tuple[str, Any]]:
    """By attribute, the data path and its value now."""
    found: dict[str, tuple[str, Any]] = {
        name: (f'["{escape_identifier(name)}"]', float(value))
        for name, value in obj.items()
        if isinstance(value, int | float) and name not in ATTRIBUTES
    }
    return found | {"color": ("color", list(obj.color)), SHOWN: ("hide_render", obj.hide_render)}


def attribute(obj: Object, name: str, track: Array) -> Array | None:
    """From a (frames, components) track of its data path."""
    if name == SHOWN:  # one that is hidden without keys is a guide, and counts
        is_keyed = any(curve.data_path == "hide_render" for curve in animation.own_curves(obj))
        return (track[:, 0] < 0.5).astype(float) if is_keyed or len(track) > 1 else None
    if name != "color":
        return np.nan_to_num(track[:, 0])
    return np.array([material_color(obj)]) if (track[:, :3] == 1).all() else track[:, :3]


def material_color(obj: Object) -> tuple[float, ...]:
    """The first material's base colour, or else that in the viewport. Keys are not followed."""
    material: Any = obj.material_slots[0].material if obj.material_slots else None
    if material is None or material.animation_data:
        return (1.0, 1.0, 1.0)
    tree = material.node_tree
    for node in tree.nodes if tree and not tree.animation_data else ():
        base = node.inputs["Base Color"] if node.type == "BSDF_PRINCIPLED" else None
        if base and not base.is_linked and not np.allclose(base.default_value[:3], _PLAIN):
            return tuple(base.default_value[:3])
    return tuple(material.diffuse_color[:3])
