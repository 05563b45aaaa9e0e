"""Carry poses between two armatures of one skeleton.

The two may differ in their units, in how their objects are turned, in each bone's own axes and in
their rest poses. Only where the joints are can be compared, so all else is worked out from that.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

import numpy as np

from ...space import rotations
from ...space.arrays import Floats, Indices, Mask, Vectors

_EYE = np.eye(3)
_SIGNED = (_EYE[list(x)] * y for x in permutations(range(3)) for y in product((1, -1), repeat=3))
_QUARTER_TURNS = np.array([turn for turn in _SIGNED if np.linalg.det(turn) > 0])
_SAME_POSE = np.radians(15)  # bodies of other proportions differ this much in the same pose
_SAME_AXES = np.radians(20)
_EXACT_AXES = np.radians(1)
_SLIDE = 0.01  # of the skeleton's size: a joint that shifts further is not fixed to its parent


@dataclass(frozen=True, eq=False)
class Bones:
    """An armature at rest, with each bone after its parent."""

    names: tuple[str, ...]
    parents: Indices  # -1 for none
    rest: Floats  # (bones, 4, 4), in the armature's own space
    world: Floats  # (4, 4): the object's place

    @cached_property
    def heads(self) -> Vectors:
        return self.rest[:, :3, 3]

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.heads, axis=0).max()) or 1.0

    @cached_property
    def stands(self) -> bool:
        """Whether its origin is at its feet. A BVH rests with its hips there instead."""
        return bool((self.heads @ _pure(self.world)[2]).min() > -self.size / 4)

    @cached_property
    def offsets(self) -> Floats:
        """From each bone at rest to its parent's space."""
        return np.array([self.between(x, at) for at, x in enumerate(self.parents.tolist())])

    def between(self, above: int, bone: int) -> Floats:
        """A bone at rest, in another's space or, for -1, in the armature's."""
        own: Floats = self.rest[bone]
        return own if above < 0 else np.linalg.inv(self.rest[above]) @ own

    def above(self, bone: int) -> list[int]:
        """Its ancestors, the nearest first."""
        found = []
        while (bone := int(self.parents[bone])) >= 0:
            found.append(bone)
        return found


class Transfer:
    """From a source's channels to a target's, as (samples, bones, 4, 4) matrices.

    `pairs` gives the source's bone for each of the target's that has one, and `slides` how far
    each of the source's ever shifts from its place at rest.
    """

    def __init__(self, source: Bones, target: Bones, pairs: dict[int, int], slides: Floats) -> None:
        self._source, self._target, self._pairs = source, target, pairs
        self._above = {x: next((y for y in target.above(x) if y in pairs), -1) for x in pairs}
        self._fixed = self._fixed_joints(slides > _SLIDE * source.size)
        self._scale = self._size_ratio()
        self._turn = self._armature_turn()
        self._axes, swings = self._axes_by_rest()
        self._same_pose = max(swings.values(), default=0) < _SAME_POSE
        if not self._same_pose:
            self._axes = self._shared_axes(swings) or self._axes

    def channels(self, channels: Floats, world: Floats) -> Floats:
        """`world` is where the source's object is at each sample; its motion goes to the roots."""
        source, target = self._source, self._target
        local = source.offsets @ channels
        placed = local.copy()
        carried = np.linalg.inv(source.world) @ world
        for bone, parent in enumerate(source.parents.tolist()):
            placed[:, bone] = (carried if parent < 0 else placed[:, parent]) @ local[:, bone]
        result = np.tile(np.eye(4), (len(channels), len(target.names), 1, 1))
        for bone, theirs in self._pairs.items():
            above = self._above[bone]
            their_above = self._pairs.get(above, -1)
            if above < 0:
                seen = placed[:, theirs]
            elif source.parents[theirs] == their_above:
                seen = local[:, theirs]
            else:
                seen = np.linalg.pinv(placed[:, their_above]) @ placed[:, theirs]
            into = self._turn if above < 0 else self._axes[above].T
            own, at_rest = result[:, bone], target.between(above, bone)
            own[:, :3, :3] = into @ seen[:, :3, :3] @ self._axes[bone]
            own[:, :3, 3] = self._scale * seen[:, :3, 3] @ into.T
            if self._moves_from_rest(bone):
                their_rest = source.between(their_above, theirs)[:3, 3]
                own[:, :3, 3] += at_rest[:3, 3] - self._scale * into @ their_rest
            own[...] = np.linalg.inv(at_rest) @ own
        return result

    def _moves_from_rest(self, bone: int) -> bool:
        """Whether a joint's place is taken relative to its rest, rather than outright."""
        return bone in self._fixed or (self._same_pose and self._source.stands)

    def _fixed_joints(self, sliding: Mask) -> set[int]:
        """The joints whose place in their parent is the body's build, and not its pose."""
        fixed = {x for x, y in self._pairs.items() if self._above[x] >= 0 and not sliding[y]}
        # What hangs from a root on the ground, such as hips or a control, may rest anywhere.
        for top in self._children(-1) if self._target.stands else ():
            if np.abs(self._target.heads[top]).max() < _SLIDE * self._target.size:
                fixed.difference_update(self._children(top))
        return fixed

    def _children(self, bone: int) -> list[int]:
        return [child for child, above in self._above.items() if above == bone]

    @cached_property
    def _limbs(self) -> dict[int, tuple[Vectors, Vectors]]:
        """From each bone to its fixed children, in its own axes: the target's and the source's."""
        limbs = {}
        for bone, theirs in self._pairs.items():
            ends = [x for x in self._children(bone) if x in self._fixed]
            own = np.array([self._target.between(bone, x)[:3, 3] for x in ends]).reshape(-1, 3)
            other = [self._source.between(theirs, self._pairs[x])[:3, 3] for x in ends]
            others = np.array(other).reshape(-1, 3)
            long = _lengths(own) > 5e-3 * self._target.size
            long &= _lengths(others) > 5e-3 * self._source.size
            limbs[bone] = own[long], others[long]
        return limbs

    def _size_ratio(self) -> float:
        own, theirs = (_lengths(np.concatenate(x)) for x in zip(*self._limbs.values(), strict=True))
        if not len(own):
            sizes = (np.linalg.norm(x.world[:3, :3]) for x in (self._source, self._target))
            return float(next(sizes) / next(sizes))
        return float(np.median((own / theirs)[theirs >= np.median(theirs)]))

    def _armature_turn(self) -> Floats:
        """From the source's space to the target's, however either is turned in its scene."""
        own, theirs = self._target.heads[list(self._pairs)], self._source.heads
        theirs = theirs[list(self._pairs.values())] * self._scale
        own, theirs = ((x - x.mean(axis=0)) / self._target.size for x in (own, theirs))
        own_world, their_world = _pure(self._target.world), _pure(self._source.world)
        # How they stand in the world settles what the joints cannot, as for a straight spine.
        likeness = own.T @ theirs + 1e-6 * own_world.T @ their_world
        best = _pure(likeness)
        if np.abs(theirs @ best.T - own).max() < 1e-3:
            near = _nearest(_QUARTER_TURNS, best)
            return near if np.abs(near - best).max() < 1e-3 else best
        rise = _QUARTER_TURNS @ their_world[2] @ own_world[2]
        return _nearest(_QUARTER_TURNS[rise > rise.max() - 1e-3], likeness)

    def _inherited(self, bone: int, axes: dict[int, Floats]) -> Floats:
        """A bone's axes in the source's, if it is bent no differently from its parent at rest."""
        above = self._above[bone]
        theirs = self._source.between(self._pairs.get(above, -1), self._pairs[bone])[:3, :3]
        parent = self._turn.T if above < 0 else axes[above]
        result: Floats = theirs.T @ parent @ self._target.between(above, bone)[:3, :3]
        return result

    def _aimed(self, bone: int, axes: dict[int, Floats]) -> tuple[Floats, float]:
        """`_inherited`, swung the least way that points it at its children. Also how far."""
        guess, (own, theirs) = self._inherited(bone, axes), self._limbs[bone]
        own, theirs = _directions(own @ guess.T), _directions(theirs)
        if not len(own) or np.abs(own - theirs).max() < 1e-4:
            return guess, 0.0
        if min(np.abs(x @ x[0]).min() for x in (own, theirs)) > np.cos(_SAME_AXES):  # in one line
            half = np.array([1 + own[0] @ theirs[0], *np.cross(own[0], theirs[0])])
            opposed = half[0] < 1e-9
            half = np.array([0, *np.linalg.svd(own[:1])[2][2]]) if opposed else half
            swing = rotations.to_matrix(rotations.normalized(half[None]))[0]
        else:
            swing = _pure(theirs.T @ own)
        return swing @ guess, _angle(swing, _EYE)

    def _axes_by_rest(self) -> tuple[dict[int, Floats], dict[int, float]]:
        """Each target bone's axes in its source's, and the swings between the two rest poses."""
        axes: dict[int, Floats] = {}
        swings = {}
        for bone in self._pairs:
            axes[bone], swing = self._aimed(bone, axes)
            if len(self._limbs[bone][0]):
                swings[bone] = swing
        return axes, swings

    def _shared_axes(self, swings: dict[int, float]) -> dict[int, Floats] | None:
        """The axes, if they are the same in both but for the quarter turns that importers add.

        Joints cannot show a twist between two rest poses, so this is better than aiming. It is
        believed unless bones that lie alike in both turn out to be rolled.
        """
        for choices, limit in ((_EYE[None], _SAME_AXES), (_QUARTER_TURNS, _EXACT_AXES)):
            axes: dict[int, Floats] = {}
            rolled = []
            for bone in self._pairs:
                own, theirs = map(_directions, self._limbs[bone])
                cosines = np.einsum("cij,nj,ni->cn", choices, own, theirs).min(axis=1, initial=1)
                if not (fitting := cosines > np.cos(limit)).any():
                    break
                aimed, _ = self._aimed(bone, axes)
                axes[bone] = _nearest(choices[fitting], aimed)
                if swings.get(bone, np.pi) < _EXACT_AXES:
                    rolled.append(_angle(axes[bone], aimed) > _EXACT_AXES)
            else:
                if sum(rolled) <= len(rolled) / 4:
                    return axes
        return None


def _lengths(vectors: Vectors) -> Floats:
    result: Floats = np.linalg.norm(vectors, axis=1)
    return result


def _directions(vectors: Vectors) -> Vectors:
    return vectors / _lengths(vectors)[:, None]


def _pure(matrix: Floats) -> Floats:
    """The rotation nearest to a matrix."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    result: Floats = left * (1, 1, np.sign(np.linalg.det(left @ right))) @ right
    return result


def _nearest(turns: Floats, matrix: Floats) -> Floats:
    result: Floats = turns[(turns * matrix).sum(axis=(1, 2)).argmax()]
    return result


def _angle(first: Floats, second: Floats) -> float:
    return float(2 * np.arcsin(min(float(np.linalg.norm(first - second)) / 8**0.5, 1)))
