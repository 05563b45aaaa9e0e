"""Ray, nearest-point and ground-height queries against meshes and spheres."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors, take
from .tree import Tree

_WALKABLE = np.cos(np.radians(40))


@dataclass(frozen=True)
class Hits:
    """One answer for each query. Where nothing was found, the distance is infinite."""

    distance: Floats
    point: Vectors
    normal: Vectors  # unit, on the side that the query came from
    owner: Indices  # the id of the thing that was hit, or -1

    @property
    def found(self) -> Mask:
        return self.owner >= 0

    @staticmethod
    def none(count: int) -> "Hits":
        return Hits(np.full(count, np.inf), v.zeros(count), v.zeros(count), np.full(count, -1))

    def put(self, rows: Indices, other: "Hits") -> "Hits":
        """Write another's answers into these rows."""
        self.distance[rows], self.point[rows] = other.distance, other.point
        self.normal[rows], self.owner[rows] = other.normal, other.owner
        return self

    def only(self, rows: Indices) -> "Hits":
        return Hits(self.distance[rows], self.point[rows], self.normal[rows], self.owner[rows])


class Surface(ABC):
    """Something to query. `asker` gives each query's own id, so that no actor finds itself."""

    @abstractmethod
    def nearest(self, points: Vectors, reach: Floats, asker: Indices | None = None) -> Hits:
        """The nearest point of the surface that is closer than `reach`."""

    @abstractmethod
    def ray(
        self, origins: Vectors, directions: Vectors, reach: Floats, asker: Indices | None = None
    ) -> Hits:
        """The first hit along unit directions, on either side of a face."""

    def ground(self, points: Vectors, step: Floats) -> Hits:
        """The highest ground at most `step` above each point; failing that, the lowest over it.

        So a walker passes under a bridge, and one that starts inside a hill comes out on top.
        """
        # A hair higher, or rounding could put a point that stands on a face just under it.
        origins = points + v.scaled(v.UP, step + 1e-9)
        up, far = np.broadcast_to(v.UP, points.shape), np.full(len(points), np.inf)
        hits = self.ray(origins, -up, far)
        buried = np.flatnonzero(~hits.found)
        if len(buried):
            above = self.ray(origins[buried], up[buried], far[buried])
            hits.put(buried, Hits(above.distance, above.point, -above.normal, above.owner))
        return hits


class Mesh(Surface):
    """Triangles, given as (t, 3, 3) corners, each with the id of the thing it belongs to."""

    def __init__(self, corners: Floats, owners: Indices | int = 0) -> None:
        # Edges worked out in single precision leave cracks that rays slip through.
        corners = np.asarray(corners, float)
        normals = v.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        has_area = v.length(normals) > 1e-18
        self.corners = corners = corners[has_area]
        self.owners = np.broadcast_to(owners, len(has_area))[has_area]
        self.normals = v.scaled(normals[has_area], 1 / v.length(normals[has_area]))
        self._a = np.asfortranarray(corners[:, 0])
        self._ab = np.asfortranarray(corners[:, 1] - corners[:, 0])
        self._ac = np.asfortranarray(corners[:, 2] - corners[:, 0])

    @cached_property
    def bounds(self) -> tuple[Vectors, Vectors]:
        """The low and the high corner of each triangle."""
        return self.corners.min(axis=1), self.corners.max(axis=1)

    @cached_property
    def inwards(self) -> Floats:
        """(t, 3, 3): across the side that starts at each corner, into the triangle."""
        return np.cross(self.normals[:, None], np.roll(self.corners, -1, axis=1) - self.corners)

    @cached_property
    def steep(self) -> "Mesh":
        """Without the faces that are level enough to walk on."""
        kept = np.abs(self.normals[:, 2]) < _WALKABLE
        return Mesh(self.corners[kept], self.owners[kept])

    @cached_property
    def tree(self) -> Tree:
        return Tree(*self.bounds)

    def nearest(self, points: Vectors, reach: Floats, asker: Indices | None = None) -> Hits:
        def measure(queries: Indices, faces: Indices) -> Floats:
            return v.length(self._to_face(take(points, queries), faces))

        faces, distance = self.tree.nearest(points, reach, measure)
        rows = np.flatnonzero(faces >= 0)
        if not len(rows):
            return Hits.none(len(points))
        faces = faces[rows]
        offset = self._to_face(points[rows], faces)
        normal = v.unit(-offset, self.normals[faces])
        found = Hits(distance[rows], points[rows] + offset, normal, self.owners[faces])
        return Hits.none(len(points)).put(rows, found)

    def ray(
        self, origins: Vectors, directions: Vectors, reach: Floats, asker: Indices | None = None
    ) -> Hits:
        def measure(queries: Indices, faces: Indices) -> Floats:
            return self._along_ray(take(origins, queries), take(directions, queries), faces)

        faces, distance = self.tree.first_hit(origins, directions, reach, measure)
        rows = np.flatnonzero(faces >= 0)
        normal = self.normals[faces[rows]]
        normal = v.where(v.dot(normal, directions[rows]) > 0, -normal, normal)
        point = origins[rows] + v.scaled(directions[rows], distance[rows])
        found = Hits(distance[rows], point, normal, self.owners[faces[rows]])
        return Hits.none(len(origins)).put(rows, found)

    def encloses(self, points: Vectors) -> Mask:
        """Whether each point is inside this closed mesh, whichever way its normals face."""
        inside = np.zeros(len(points), bool)
        rows, at = np.arange(len(points)), points
        slant = np.array([0.36, 0.48, 0.8])  # along no axis, so that rays rarely graze an edge
        while len(rows):
            hits = self.ray(at, np.broadcast_to(slant, at.shape), np.full(len(rows), np.inf))
            point = hits.point[hits.found]
            rows, at = rows[hits.found], point + v.scaled(slant, 1e-9 * (1 + v.length(point)))
            inside[rows] ^= True
        return inside

    def _along_ray(self, origins: Vectors, directions: Vectors, faces: Indices) -> Floats:
        """Möller and Trumbore's test."""
        ab, ac = take(self._ab, faces), take(self._ac, faces)
        from_a = origins - take(self._a, faces)
        p, q = v.cross(directions, ac), v.cross(from_a, ab)
        determinant = v.dot(ab, p)
        edge_on = np.abs(determinant) < 1e-20
        inverse = 1 / np.where(edge_on, 1.0, determinant)
        s, t = v.dot(from_a, p) * inverse, v.dot(directions, q) * inverse
        distance = v.dot(ac, q) * inverse
        hit = ~edge_on & (s >= -1e-9) & (t >= -1e-9) & (s + t <= 1 + 1e-9) & (distance >= 0)
        return np.where(hit, distance, np.inf)

    def _to_face(self, points: Vectors, faces: Indices) -> Vectors:
        """From each point to the nearest point of its triangle."""
        ab, ac = take(self._ab, faces), take(self._ac, faces)
        ap = points - take(self._a, faces)
        bb, bc, cc = v.dot(ab, ab), v.dot(ab, ac), v.dot(ac, ac)
        pb, pc = v.dot(ap, ab), v.dot(ap, ac)
        # Points are a + s ab + t ac. Try the nearest on each edge, then the one inside the face.
        on_bc = np.clip((pc - pb + bb - bc) / np.maximum(bb - 2 * bc + cc, 1e-300), 0, 1)
        zero = np.zeros(len(faces))
        s = np.array([np.clip(pb / bb, 0, 1), zero, 1 - on_bc])
        t = np.array([zero, np.clip(pc / cc, 0, 1), on_bc])
        cost = s * (s * bb + 2 * t * bc - 2 * pb) + t * (t * cc - 2 * pc)
        edge = cost.argmin(axis=0), np.arange(len(faces))
        area = bb * cc - bc * bc
        face_s, face_t = cc * pb - bc * pc, bb * pc - bc * pb
        inside = (face_s >= 0) & (face_t >= 0) & (face_s + face_t < area)
        area = np.where(inside, area, 1.0)
        along_ab = np.where(inside, face_s / area, s[edge])
        along_ac = np.where(inside, face_t / area, t[edge])
        return v.scaled(ab, along_ab) + v.scaled(ac, along_ac) - ap


class Spheres(Surface):
    """Balls: how actors and empties look to a query. With no radius, plain points."""

    def __init__(self, centres: Vectors, radii: Floats, owners: Indices) -> None:
        self._centres, self._radii, self._owners = centres, radii, owners
        self._tree = Tree(centres - radii[:, None], centres + radii[:, None])

    def nearest(self, points: Vectors, reach: Floats, asker: Indices | None = None) -> Hits:
        def measure(queries: Indices, balls: Indices) -> Floats:
            gap = v.length(take(points, queries) - take(self._centres, balls)) - self._radii[balls]
            return self._without_asker(np.maximum(gap, 0), queries, balls, asker)

        balls, distance = self._tree.nearest(points, reach, measure)
        return self._hits(balls, distance, points)

    def ray(
        self, origins: Vectors, directions: Vectors, reach: Floats, asker: Indices | None = None
    ) -> Hits:
        def measure(queries: Indices, balls: Indices) -> Floats:
            offset = take(self._centres, balls) - take(origins, queries)
            along = v.dot(offset, take(directions, queries))
            depth = self._radii[balls] ** 2 - v.dot(offset, offset) + along * along
            enter = along - np.sqrt(np.maximum(depth, 0))
            distance = np.where((depth > 0) & (enter >= 0), enter, np.inf)
            return self._without_asker(distance, queries, balls, asker)

        balls, distance = self._tree.first_hit(origins, directions, reach, measure)
        reached = origins + v.scaled(directions, np.where(balls >= 0, distance, 0))
        return self._hits(balls, distance, reached)

    def _without_asker(
        self, distance: Floats, queries: Indices, balls: Indices, asker: Indices | None
    ) -> Floats:
        if asker is None:
            return distance
        return np.where(self._owners[balls] == asker[queries], np.inf, distance)

    def _hits(self, balls: Indices, distance: Floats, seen_from: Vectors) -> Hits:
        rows = np.flatnonzero(balls >= 0)
        centres, radii = self._centres[balls[rows]], self._radii[balls[rows]]
        normal = v.unit(seen_from[rows] - centres, np.array([1.0, 0.0, 0.0]))
        point = centres + v.scaled(normal, radii)
        found = Hits(distance[rows], point, normal, self._owners[balls[rows]])
        return Hits.none(len(balls)).put(rows, found)


class Placed(Surface):
    """A surface turned and moved, so that a keyed prop keeps one tree for the whole shot."""

    def __init__(self, surface: Surface, rotation: Floats, position: Floats) -> None:
        self._surface, self._rotation, self._position = surface, rotation, position

    def nearest(self, points: Vectors, reach: Floats, asker: Indices | None = None) -> Hits:
        local = v.transformed(points - self._position, self._rotation.T)
        return self._in_world(self._surface.nearest(local, reach, asker))

    def ray(
        self, origins: Vectors, directions: Vectors, reach: Floats, asker: Indices | None = None
    ) -> Hits:
        local = v.transformed(origins - self._position, self._rotation.T)
        aim = v.transformed(directions, self._rotation.T)
        return self._in_world(self._surface.ray(local, aim, reach, asker))

    def _in_world(self, hits: Hits) -> Hits:
        point = v.transformed(hits.point, self._rotation) + self._position
        return Hits(hits.distance, point, v.transformed(hits.normal, self._rotation), hits.owner)


class Joined(Surface):
    """Several surfaces as one."""

    def __init__(self, parts: Sequence[Surface]) -> None:
        self._parts = parts

    def nearest(self, points: Vectors, reach: Floats, asker: Indices | None = None) -> Hits:
        return self._best(reach, lambda part, within: part.nearest(points, within, asker))

    def ray(
        self, origins: Vectors, directions: Vectors, reach: Floats, asker: Indices | None = None
    ) -> Hits:
        return self._best(reach, lambda part, within: part.ray(origins, directions, within, asker))

    def _best(self, reach: Floats, ask: Callable[[Surface, Floats], Hits]) -> Hits:
        best = Hits.none(len(reach))
        for part in self._parts:
            hits = ask(part, np.minimum(reach, best.distance))
            closer = np.flatnonzero(hits.found)
            best.put(closer, hits.only(closer))
        return best
