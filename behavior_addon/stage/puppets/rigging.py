"""Skeletons from lists of bones, and skins that follow them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...rigs.skeleton import REST, Skeleton
from ...space.arrays import Floats, Mask, Vectors
from ...space.vectors import UP, across, cross, length, unit
from ..shapes import Shape, join, loft

Point = tuple[float, float, float]
Section = tuple[float, float, float, float, float]  # x, y, z, half width, half thickness
SIDES = (("L", 1.0), ("R", -1.0))  # a puppet faces -Y, so its left is +X
ACROSS = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True)
class Bone:
    name: str
    parent: str | None
    head: Point
    tail: Point


@dataclass(frozen=True)
class Patch:
    """A piece of skin, and each bone's share in each of its vertices."""

    shape: Shape
    shares: dict[str, Floats]


def chain(parent: str | None, names: str, *points: Point) -> list[Bone]:
    """Bones from each point to the next, each hanging from the one before."""
    own = names.split()
    parents = [parent, *own[:-1]]
    return [Bone(*each) for each in zip(own, parents, points[:-1], points[1:], strict=True)]


def skeleton_of(bones: Sequence[Bone], size: float) -> Skeleton:
    """Bones on the left get twins on the right. Limbs that hang or trail bend about their own X."""
    bones = [*bones, *(_twin(bone) for bone in bones if bone.name.endswith(".L"))]
    names = tuple(bone.name for bone in bones)
    parents = np.array([names.index(bone.parent) if bone.parent else -1 for bone in bones])
    heads = size * np.array([bone.head for bone in bones])
    spans = size * np.array([bone.tail for bone in bones]) - heads
    y = unit(spans)
    x = unit(np.where(np.abs(y[:, :1]) > 0.7, cross(y, UP), across(ACROSS, y)))
    rest = np.tile(np.eye(4), (len(bones), 1, 1))
    rest[:, :3] = np.stack([x, y, cross(x, y), heads], axis=-1)
    offsets = np.where(parents[:, None, None] < 0, rest, np.linalg.inv(rest[parents]) @ rest)
    tips = np.outer(length(spans), (0, 1, 0))
    return Skeleton(names, parents, offsets, tips, np.tile(REST, (len(bones), 1)))


def tube(sides: int, *sections: Section) -> Shape:
    """A limb through ellipses that are square to its course, as seen from the side."""
    table = np.array(sections)
    course = unit(np.gradient(table[:, :3], axis=0) * (0, 1, 1))
    angles = (np.arange(sides)[:, None, None] + 0.5) * 2 * np.pi / sides
    width, thickness = table[:, 3:4] * ACROSS, table[:, 4:] * cross(course, ACROSS)
    return loft((table[:, :3] + width * np.sin(angles) + thickness * np.cos(angles)).swapaxes(0, 1))


def rigid(shape: Shape, bone: str) -> Patch:
    return Patch(shape, {bone: np.ones(len(shape.vertices))})


def graded(shape: Shape, axis: Point, *stops: tuple[float, str]) -> Patch:
    """Skin that passes from bone to bone, each having all of it at its place along an axis."""
    places, bones = zip(*sorted(stops), strict=True)
    along = shape.vertices @ np.array(axis, float)
    return Patch(
        shape, {bone: np.interp(along, places, [bone == each for each in bones]) for bone in bones}
    )


def both_sides(*patches: Patch) -> list[Patch]:
    """Patches on the left, and their mirror images."""
    images = [
        Patch(
            Shape(x.shape.vertices * (-1, 1, 1), x.shape.triangles[:, ::-1], x.shape.colors),
            {_right(bone): share for bone, share in x.shares.items()},
        )
        for x in patches
    ]
    return [*patches, *images]


def parted(shape: Shape, seeds: Mask) -> tuple[Shape, Shape]:
    """The pieces of a shape that hold any of some vertices, and the other pieces."""
    # Paint splits vertices, so pieces are found by where their corners are.
    places = np.unique(shape.vertices.round(7) + 0.0, axis=0, return_inverse=True)[1].ravel()
    corners = places[shape.triangles]
    chosen: Mask = seeds[shape.triangles].sum(axis=1) > 0
    while (grown := np.isin(corners, corners[chosen]).sum(axis=1) > 0).sum() > chosen.sum():
        chosen = grown
    return _only(shape, chosen), _only(shape, ~chosen)


def sewn(patches: Sequence[Patch], skeleton: Skeleton) -> tuple[Shape, Floats]:
    """One shape, and its (vertices, joints) weights."""
    blocks = [np.zeros((len(x.shape.vertices), len(skeleton.names))) for x in patches]
    for block, patch in zip(blocks, patches, strict=True):
        for bone, share in patch.shares.items():
            block[:, skeleton.names.index(bone)] = share
    return join(*(patch.shape for patch in patches)), np.concatenate(blocks)


def mirrored(points: Vectors | Point, sign: float) -> Vectors:
    """Points given for the left, on the side with this sign."""
    result: Vectors = np.multiply(points, (sign, 1, 1))
    return result


def _only(shape: Shape, triangles: Mask) -> Shape:
    used, corners = np.unique(shape.triangles[triangles], return_inverse=True)
    colors = None if shape.colors is None else shape.colors[used]
    return Shape(shape.vertices[used], corners.reshape(-1, 3), colors)


def _right(name: str) -> str:
    return name.replace(".L", ".R")


def _twin(bone: Bone) -> Bone:
    head, tail = ((-x, y, z) for x, y, z in (bone.head, bone.tail))
    return Bone(_right(bone.name), bone.parent and _right(bone.parent), head, tail)
