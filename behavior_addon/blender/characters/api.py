"""The Python API for rigged characters. Everything here raises `BehaviorError` for bad input."""

from pathlib import Path
from typing import Any, Literal

import bpy
from bpy.types import Action, Object, Scene

from ...model.problems import BehaviorError, Origin, suggest
from ...stage.puppets import PUPPETS
from .. import data_version
from ..actors.bodies import Family
from ..properties import settings
from ..scripting.settings import CharacterSettings
from . import attaching, importing, puppets, setting_up
from .figures import body_of
from .members import loose_skins, members_of, model_of, root_for


class Character:
    """A character that has been set up. Behaviors go on its `object`."""

    def __init__(self, model: Object) -> None:
        self.object = model

    @property
    def settings(self) -> CharacterSettings:
        """Its Blender properties: `height`, `floor`, `head`, `legs` and `clips`.

        A leg has `upper`, `lower` and `foot`. A clip, by its name, has `role`, `loop`,
        `frame_start`, `frame_end`, `speed`, `root_motion`, and `contacts`, each with its `frames`.
        """
        data_version.refuse_newer(self.object)
        own: CharacterSettings = settings(self.object).character
        return own

    def add_clips(self, source: str | Path | Action) -> list[str]:
        """Add an action, or all the clips of an FBX, glTF or BVH file. Gives their names."""
        data_version.refuse_newer(self.object)
        if isinstance(source, Action):
            return setting_up.add_actions(_scene_of(self.object), self.object, [source])
        return setting_up.add_file(_scene_of(self.object), self.object, Path(source))

    def remove_clip(self, name: str) -> None:
        """Take a clip off the list. Its action stays in the file."""
        setting_up.remove_clip(self.object, self._place_of(name))

    def add_leg(self, upper: str, lower: str = "", foot: str = "") -> None:
        """Treat some joints as a leg. Then `measure` finds its contacts."""
        own: Any = self.settings
        joints = body_of(self.object)["joints"]
        for name in (upper, *filter(None, (lower, foot))):
            if name not in joints:
                mend = suggest(str(name), joints, "Give a bone's name.")
                raise BehaviorError(Origin(self.object.name), f"It has no joint {name!r}. {mend}")
        leg = own.legs.add()
        leg.upper, leg.lower, leg.foot = upper, lower, foot

    def remove_leg(self, index: int) -> None:
        data_version.refuse_newer(self.object)
        setting_up.remove_leg(self.object, index)

    def measure(self, *clips: str) -> None:
        """Find the loop, speed and contacts of some clips or all, for the roles and legs as set."""
        data_version.refuse_newer(self.object)
        for name in clips:
            self._place_of(name)
        setting_up.measure_again(_scene_of(self.object), self.object, clips or None)

    def _place_of(self, clip: str) -> int:
        if clip not in (names := [each.name for each in self.settings.clips]):
            mend = suggest(str(clip), names, f"It has: {', '.join(names) or 'none'}.")
            raise BehaviorError(Origin(self.object.name), f"It has no clip {clip!r}. {mend}")
        return names.index(clip)

    def attach(self, prop: Object, bone: str, *, snap: bool = False) -> None:
        """Have a bone carry an object, where it is now or, with `snap`, on the bone's head."""
        whole = (self.object, *Family().below(self.object))
        attaching.attach(prop, next((x for x in whole if x.pose), self.object), bone, snap=snap)


def set_up_character(obj: Object) -> Character:
    """Find the clips, legs and measures of the character that an object is any part of."""
    if not isinstance(obj, Object):
        raise BehaviorError(Origin(), f"{obj!r} is no character. Give its armature or top object.")
    return Character(setting_up.set_up(_scene_of(obj), obj))


def character(obj: Object) -> Character | None:
    """That of any part or copy of a character that has been set up."""
    model = model_of(root_for(obj, Family()))
    return Character(model) if model else None


def add_character(
    source: Literal["mannequin", "quadruped", "bird", "hawk", "fish", "shark"] | str | Path,
    *,
    scene: Scene | None = None,
) -> Character:
    """Add and set up one of ours, or that of a .glb, .gltf, .fbx, .bvh or .blend file."""
    scene = scene or bpy.context.scene
    data_version.refuse_newer_in(scene)
    if source in PUPPETS:
        return Character(
            setting_up.set_up(scene, puppets.add_puppet(str(source), scene.collection))
        )
    if not Path(source).suffix:
        mend = suggest(str(source), PUPPETS, f"Give a file, or one of: {', '.join(PUPPETS)}.")
        raise BehaviorError(Origin(), f"There is no character '{source}'. {mend}")
    imported = importing.import_character(Path(source), scene.collection)
    tops = sorted(
        imported.tops, key=lambda top: not any(x.pose for x in (top, *top.children_recursive))
    )
    scene.view_layers[0].update()
    for skin in set(tops).intersection(loose_skins(members_of(tops[0], Family()))):
        skin.parent, skin.matrix_parent_inverse = tops[0], tops[0].matrix_world.inverted_safe()
    return Character(setting_up.set_up(scene, tops[0]))


def _scene_of(obj: Object) -> Scene:
    scenes = obj.users_scene
    return scenes[0] if scenes and bpy.context.scene not in scenes else bpy.context.scene
