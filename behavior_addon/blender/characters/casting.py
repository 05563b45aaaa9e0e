"""Give the actors of a reading their characters."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from bpy.types import Object, Scene

from ...engine.characters.ensemble import with_casting
from ...engine.shot import Population
from ...model.document import Document
from ...model.expressions import Text
from ...model.problems import Problem
from ...rigs.character import Casting
from ...space.arrays import Vectors
from ...stage.casting import character_of
from .. import animation
from ..actors.bodies import Family
from ..properties import has_settings, settings
from .figures import Figure, Part
from .joints import Joint
from .members import ROOT, SHAPES, members_of, model_of
from .shortcomings import shortcomings


class Caster:
    """For one reading. Only the clips that these documents or `clips` may name are read."""

    def __init__(
        self, scene: Scene, family: Family, documents: Iterable[Document], clips: Iterable[str] = ()
    ) -> None:
        self._scene, self._family = scene, family
        self._texts = {
            x.value for each in documents for _, x in each.expressions() if isinstance(x, Text)
        }.union(clips)
        self._parts: dict[Object | str, Part] = {}
        self.warnings: list[Problem] = []

    def puppet_part(self, kind: str) -> Part:
        if kind not in self._parts:
            character = character_of(kind)
            joints = tuple(Joint(ROOT, name, "QUATERNION") for name in character.skeleton.names)
            self._parts[kind] = Part(character, joints, ())
        return self._parts[kind]

    def part_of(self, actor: Object) -> Part | None:
        if has_settings(actor) and (kind := settings(actor).puppet):
            return self.puppet_part(kind)
        if (model := model_of(actor)) is None:
            return None
        if model not in self._parts:
            figure = Figure(self._scene, model, self._family if model.users_scene else Family())
            self._parts[model] = figure.part(self._texts)
            self.warnings += shortcomings(figure, self._parts[model].character)
        return self._parts[model]

    def cast(self, population: Population, actors: Sequence[Object], scale: Vectors) -> Population:
        parts = list(map(cache(self.part_of), actors))  # instances share their model
        if not (characters := list(dict.fromkeys(x.character for x in parts if x))):
            return population
        which = np.array([characters.index(x.character) if x else -1 for x in parts])
        return with_casting(population, Casting((*characters,), which, scale))

    def parts_of(self, actors: Sequence[Object], family: Family) -> list[Part | None]:
        """Copies share their meshes, except those whose shape keys each has to work by itself."""
        parts = [self.part_of(actor) for actor in actors]
        claimed = set()
        # An original keeps its mesh, rather than a copy or a later linked duplicate of it.
        for actor, part in sorted(zip(actors, parts, strict=True), key=lambda x: x[0].session_uid):
            shaped = {x.member for x in part.dials if x.member.endswith(SHAPES)} if part else ()
            members = members_of(actor, family) if shaped else {}
            for name in (name for name in shaped if name in members):
                mesh = members[name.removesuffix(SHAPES)]
                if model_of(actor) == actor and mesh.data not in claimed:
                    claimed.add(mesh.data)
                elif mesh.data.users > 1:
                    mesh.data = mesh.data.copy()
                    animation.disown(mesh.data.shape_keys)
        return parts
