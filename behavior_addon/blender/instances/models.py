"""The objects that a crowd's poses are taken from: the user's own, or a scene text's look."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from bpy.types import Collection, Mesh, Object, Scene

from ...space.arrays import Indices
from ...stage.looks import body_of
from ...stage.pieces import Look
from .. import animation, home
from ..actors import created
from ..actors.bodies import Family
from ..actors.copies import POSE_PATHS, Copier
from ..actors.created import Nursery
from ..characters.casting import Caster
from ..properties import is_character
from ..staging.costumes import VARIANTS, Costume
from .crowd import Models


def of_objects(originals: Sequence[Object], variants: Indices, caster: Caster) -> Models:
    def make(variant: int, collection: Collection) -> list[Object]:
        # Not 0: once 'Bird.000' is deleted, Blender 4.2 takes the name 'Bird' to be free too.
        return Copier().copy(_whole(originals[variant]), 1, collection)

    parts = [caster.part_of(original) for original in originals]
    return Models(parts, variants, cache(partial(_likeness, originals)), make)


def of_nursery(nursery: Nursery, caster: Caster, serials: Indices) -> Models:
    assert nursery.model is not None
    plain = of_objects([nursery.model], np.zeros(len(serials), np.intp), caster)
    return replace(plain, make=nursery.make)


def of_look(
    scene: Scene,
    look: Look,
    model: Object | None,
    caster: Caster,
    serials: Indices,
    *,
    painted: bool,
) -> Models:
    """For a scene text's class, which the user's `model` may play."""
    if model is not None:
        return of_objects([model], np.zeros(len(serials), np.intp), caster)
    varies = look.hues or (not look.puppet and body_of(look).strokes)
    count = min(VARIANTS, len(serials)) if varies else 1

    def make(variant: int, collection: Collection) -> list[Object]:
        whole = Costume(scene, look, None, painted=painted).make("Model", variant, collection)
        whole[0].color = (*look.color, 1)
        return whole

    part = caster.puppet_part(look.puppet) if look.puppet else None
    return Models([part] * count, serials % count, lambda: repr((look, look.puppet, painted)), make)


def _whole(original: Object) -> list[Object]:
    return [original, *(x for x in Family().below(original) if not created.is_created(x))]


def _likeness(originals: Sequence[Object]) -> str:
    found: list[object] = []
    for original in originals:
        for part in _whole(original):
            found += [part.type, part.data and part.data.name, part.parent_bone]
            found += [part.instance_collection and part.instance_collection.name]
            found += [slot.material and slot.material.name for slot in part.material_slots]
            found += [(x.type, x.show_render, getattr(x, "levels", 0)) for x in part.modifiers]
            if isinstance(part.data, Mesh):
                found += [_shape(part.data), len(part.data.polygons)]
            if not animation.is_animated(part):
                paths = ("color", "hide_render", *(POSE_PATHS if part != original else ()))
                found += [
                    (np.round(np.add(x, 0.0), 4) + 0.0).tolist()
                    for x in home.values(part, paths).values()
                ]
            for block in () if is_character(original) else (part, animation.shape_keys_of(part)):
                curves = animation.own_curves(block) if block else []
                own = (x for x in curves if block != original or _shows_on_copies(x.data_path))
                found.append(animation.digest_of(own))
    return hashlib.blake2b(repr(found).encode(), digest_size=12).hexdigest()


def _shows_on_copies(path: str) -> bool:
    return path not in POSE_PATHS and not path.startswith("behavior.")


def _shape(mesh: Mesh) -> str:
    corners = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", corners)
    return hashlib.blake2b(corners.tobytes(), digest_size=8).hexdigest()
