"""The shot's actors as rows, and the ids that expressions use for things and groups.

Thing ids number the actors first and the props after them. Group id -1 is the empty group.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..space import chance
from ..space.arrays import Array, Floats, Indices, Mask
from ..space.surfaces import Mesh
from .characters.ensemble import Ensemble
from .notes.note import Identity
from .props import PropShape
from .shot import Shot, Things, side_by_side
from .stations.catalogue import Catalogue

if TYPE_CHECKING:
    from .roads import Atlas
    from .wayfinding import Surveys

_MOTION = ("position", ".centre", "velocity", "heading")


@dataclass(frozen=True)
class Members:
    """One group: its thing ids, and its props in the order that the user gave them."""

    ids: Indices
    props: tuple[PropShape, ...]


class Cast:
    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        sizes = [len(population.serials) for population in shot.populations]
        self.count = sum(sizes)
        shot.timing.refuse_too_many(self.count)
        self.first_rows = np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp)
        self.population = np.repeat(np.arange(len(sizes)), sizes)
        self.names = tuple(name for population in shot.populations for name in population.names)
        keys = np.array([population.key for population in shot.populations], np.uint64)
        seeded = chance.combine(keys[self.population], chance.key_of(shot.timing.seed))
        self.keys = chance.combine(seeded, self.column("serials", np.zeros(0, np.intp)))

        self.created: Mask = np.array([x.created for x in shot.populations], bool)[self.population]

        self.props = [PropShape(prop, self.count + at) for at, prop in enumerate(shot.props)]
        motions = [prop.motion(shot.timing.fps) for prop in self.props]
        self.prop_tracks = {
            name: side_by_side([np.zeros((1, 0, 3)), *(each[name][:, None] for each in motions)])
            for name in _MOTION
        }
        for name in ("size", "radius"):
            self.prop_tracks[name] = np.array([[getattr(prop, name) for prop in self.props]])
        self.prop_has: dict[str, Mask] = {}  # by attribute
        for name, example in {k: x for p in shot.props for k, x in p.attributes.items()}.items():
            tracks = [prop.attributes.get(name, 0 * example[:1]) for prop in shot.props]
            self.prop_tracks[name] = side_by_side([track[:, None] for track in tracks])
            self.prop_has[name] = np.array([name in prop.attributes for prop in shot.props])

        self.groups: list[Members] = []
        self.atlas: Atlas | None = None  # made when a word for vehicles first asks
        self.surveys: Surveys | None = None  # made when a walker first asks the way
        self._group_ids: dict[bytes, int] = {}
        self._still_meshes: dict[tuple[int, int, bool], Mesh] = {}
        self.everyone = self.group_of_ids(np.arange(self.count))
        self.nobody = len(self.groups)  # for the few words that take an empty group
        self.groups.append(Members(np.zeros(0, np.intp), ()))

    @cached_property
    def ensemble(self) -> Ensemble:
        return Ensemble(
            self.shot, self.first_rows, self.limb_keys, self.column("size", np.zeros(0))
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.props)

    @cached_property
    def limb_keys(self) -> Array:
        """What gaits are drawn by. A locked actor keeps those that it had, whatever the seed."""
        keys = self.keys.copy()
        for recording in (x.recording for x in self.shot.notes or () if x.recording):
            rows = self.rows_with(recording.actors)
            keys[rows[rows >= 0]] = recording.keys[rows >= 0]
        return keys

    def identities(self, rows: Sequence[int]) -> tuple[Identity, ...]:
        serials, populations = self.column("serials", np.zeros(0, np.intp)), self.shot.populations
        return tuple((populations[self.population[x]].key, int(serials[x])) for x in rows)

    def rows_with(self, identities: Sequence[Identity]) -> Indices:
        """Each one's row, or -1."""
        wanted = {key for key, _ in identities}
        rows: dict[Identity, int] = {}
        for population, first in zip(self.shot.populations, self.first_rows.tolist(), strict=False):
            if population.key in wanted:
                serials = enumerate(population.serials.tolist(), first)
                rows |= {(population.key, serial): row for row, serial in serials}
        return np.array([rows.get(each, -1) for each in identities], np.intp)

    @cached_property
    def thing_keys(self) -> Array:
        return np.concatenate([self.keys, chance.keys_for(0, np.arange(len(self.props)))])

    @cached_property
    def keyed(self) -> Mask:
        """By thing id: the props that move."""
        return np.append(np.zeros(self.count, bool), np.array([x.moves for x in self.props], bool))

    @cached_property
    def girths(self) -> Floats:
        """The props' radii, as seen from above."""
        return np.array([prop.girth for prop in self.props])

    @cached_property
    def bounds(self) -> Floats:
        """(n, 2, 3): the corners of each actor's box, in its own space."""
        ball = np.array([[-1.0], [1.0]]) * np.ones(3)
        boxes = [
            x.radius[:, None, None] * ball if x.bounds is None else x.bounds
            for x in self.shot.populations
        ]
        return np.sort(np.concatenate([np.zeros((0, 2, 3)), *boxes]), axis=1)

    def name_of(self, thing: int) -> str:
        return self.names[thing] if thing < self.count else self.props[thing - self.count].prop.name

    def column(self, field: str, empty: Array) -> Array:
        """One field of every population, end to end."""
        parts = [getattr(population, field) for population in self.shot.populations]
        return np.asfortranarray(np.concatenate([empty, *parts]))

    def rows_of(self, population: int) -> Indices:
        return np.arange(self.first_rows[population], self.first_rows[population + 1])

    def group_of(self, things: Things) -> int:
        singles = [self.first_rows[population] + at for population, at in things.actors]
        props = [self.count + at for at in things.props]
        rows = [self.rows_of(population) for population in things.populations]
        return self.group_of_ids(np.concatenate([*rows, np.array(singles + props, np.intp)]))

    def group_of_ids(self, ids: Indices) -> int:
        if not len(ids):
            return -1
        key = ids.astype(np.int64).tobytes()
        if key not in self._group_ids:
            self._group_ids[key] = len(self.groups)
            props = dict.fromkeys(self.props[at - self.count] for at in ids[ids >= self.count])
            self.groups.append(Members(np.unique(ids), tuple(props)))
        return self._group_ids[key]

    def still_mesh(self, group: int, ground: int = -1, *, underfoot: bool = False) -> Mesh:
        """A group's meshes that never move, as one, so that a hundred rocks are one query.

        They are those that are also in the group `ground` if `underfoot`, and else the rest.
        """
        if (key := (group, ground, underfoot)) not in self._still_meshes:
            floor = self.groups[ground].props if ground >= 0 else ()
            still = [x for x in self.groups[group].props if x.has_faces and not x.moves]
            still = [x for x in still if (x in floor) == underfoot]
            corners = np.concatenate([np.zeros((0, 3, 3)), *(prop.corners(0) for prop in still)])
            things = np.array([prop.thing for prop in still], np.intp)
            owners = things.repeat([len(prop.prop.triangles) for prop in still])
            self._still_meshes[key] = Mesh(corners, owners)
        return self._still_meshes[key]
