"""The objects for the actors of a scene text: a mesh, a puppet, a character or a camera."""

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...stage.looks import color_of
from ...stage.pieces import Look
from ..actors.bodies import Family
from ..actors.copies import Copier
from ..baking import baked_state
from ..characters import puppets
from ..properties import has_settings, settings
from . import cameras, meshes

VARIANTS = meshes.GAITS  # of a look whose actors differ in colour or in their beat


class Costume:
    def __init__(self, scene: Scene, look: Look, model: Object | None, *, painted: bool) -> None:
        self._look, self._model, self._painted = look, model, painted
        self._scene = scene
        self._wardrobe = meshes.Wardrobe(look, scene, painted=painted)
        self._copier, self._firsts = Copier(), dict[int, list[Object]]()
        self._whole = [model, *Family().below(model)] if model else []

    @property
    def rig(self) -> str:
        """What tells it from the unrigged look, if anything."""
        if self._look.view:
            camera, sky = self._look.view
            return f"camera {camera.lens} {sky}"
        return " ".join(x.name for x in self._whole) or self._look.puppet

    def make(self, name: str, serial: int, collection: Collection) -> list[Object]:
        """An actor, and then its parts."""
        if self._look.view:
            actor, backdrop = cameras.add(self._scene, name, *self._look.view, collection)
            settings(backdrop).is_part = True
            return [actor, backdrop]
        if not self.rig:
            actor = bpy.data.objects.new(name, self._wardrobe.mesh(serial))
            collection.objects.link(actor)
            return [actor, *self._add_parts(actor, collection)]
        whole = (
            self._copied(self._whole, serial, collection)
            if self._model
            else self._puppet(serial, collection)
        )
        whole[0].name = name
        return whole

    def put_on(self, actor: Object, serial: int, collection: Collection) -> bool:
        """Change an actor's look in place, if both are plain meshes."""
        if self.rig or actor.type != "MESH" or settings(actor).puppet or settings(actor).model:
            return False
        actor.data = self._wardrobe.mesh(serial)
        parts = [x for x in actor.children if has_settings(x) and settings(x).is_part]
        baked_state.delete_actors(parts, Family())
        self._add_parts(actor, collection)
        return True

    def _add_parts(self, actor: Object, collection: Collection) -> list[Object]:
        made = []
        for part, mesh in self._wardrobe.parts:
            made.append(obj := bpy.data.objects.new(f"{actor.name} {part.name}", mesh))
            collection.objects.link(obj)
            obj.parent, obj.location, settings(obj).is_part = actor, part.at, True
            obj.color = (*part.shape.colors.mean(axis=0), 1)
        return made

    def _copied(self, whole: list[Object], serial: int, collection: Collection) -> list[Object]:
        twins = self._copier.copy(whole, serial, collection)
        twins[0].rotation_mode, twins[0].delta_scale = "XYZ", (1, 1, 1)
        twins[0].delta_location = twins[0].delta_rotation_euler = (0, 0, 0)
        return twins

    def _puppet(self, serial: int, collection: Collection) -> list[Object]:
        look, hue = self._look, serial % VARIANTS if self._look.hues else 0
        if hue in self._firsts:
            whole = self._copied(self._firsts[hue], serial, collection)
            whole[1].name = f"{look.puppet.title()} Body.{serial:03d}"
        else:
            color = np.array(color_of(look, hue))
            rig = puppets.add_body(look.puppet, collection, color=color, painted=self._painted)
            whole = self._firsts[hue] = [rig, *rig.children]
        own = settings(whole[0])
        own.puppet, own.model, settings(whole[1]).is_part = look.puppet, None, True
        return whole
