"""A crowd's poses: a collection with a still of each model at each step of each of its clips."""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...rigs.character import Character
from ...rigs.plan import GLIDE, IDLE
from ...space.arrays import Floats, Indices
from .. import animation, stored_json
from ..characters.figures import Part
from ..reading import sampling
from ..stored_json import NUMBER
from ..units import fps_of, shot_frames
from . import holders
from .crowd import Models
from .posers import Poser
from .stills import Stills

_LIKENESS, _LAYOUT = "behavior_likeness", "behavior_layout"  # custom properties of the collection
_SHOT = "behavior_shot"  # another: its frames, if a model was posed over all of them
_LAYOUT_SHAPE = {"runs": [(int, int, int, bool, NUMBER, NUMBER)], "bounds": list}
_MOST_VERTICES = 4_000_000  # above which clips get fewer steps
_FEWEST_STEPS, _LEAST_LOOP, _MOST_STEPS = 6, 16, 480
_CALM = 1 / 4  # steps a frame, for clips in which little moves


@dataclass(frozen=True)
class Run:
    """The poses of one clip of one variant, or of a plain model's own animation."""

    variant: int
    clip: int
    steps: int
    loops: bool
    start: float = 0.0  # the frames of a plain model's animation
    length: float = 0.0

    @property
    def shares(self) -> Floats:
        return np.arange(self.steps) / max(self.steps - (not self.loops), 1)


class Library:
    """Tables are (variants, clips). A plain model has one clip."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self.likeness = collection, str(collection[_LIKENESS])
        layout = stored_json.read(
            collection,
            "its poses",
            collection.get(_LAYOUT, ""),
            _LAYOUT_SHAPE,
            "Open an earlier save.",
        )
        runs = [Run(*each) for each in layout["runs"]]
        self.bounds: Floats = np.array(layout["bounds"])  # (poses, 2, 3)
        places = [x.variant for x in runs], [x.clip for x in runs]

        def table(values: Any) -> Any:
            found = np.zeros([max(x) + 1 for x in places], np.asarray(values).dtype)
            found[places] = values
            return found

        steps = np.array([x.steps for x in runs], np.int32)
        self.steps, self._first = table(steps), table(steps.cumsum(dtype=np.int32) - steps)
        self._loops = table([x.loops for x in runs])
        self._start, self._length = (table([getattr(x, y) for x in runs]) for y in _TIMES)

    def poses(self, variants: Indices, clips: Indices | int, shares: Floats) -> Indices:
        """The nearest to some way through some clips."""
        steps, loops = self.steps[variants, clips], self._loops[variants, clips]
        nearest = np.rint(shares * (steps - ~loops)).astype(np.int32) % steps
        result: Indices = self._first[variants, clips] + nearest
        return result

    def plain_poses(self, frame: int) -> Indices:
        """For each variant: its own animation on a frame, or for a character any of its poses."""
        variants, clips = np.arange(len(self.steps)), (self.steps > 0).argmax(axis=1)
        shares = (frame - self._start[:, 0]) / np.maximum(self._length[:, 0], 1e-9)
        return self.poses(
            variants, clips, np.where(self._loops[:, 0], shares % 1, shares.clip(0, 1))
        )

    def parts(self, pose: int) -> list[Object]:
        name = _name(self.collection, pose)
        group = next((x for x in self.collection.children if x.name.startswith(name)), None)
        if group is not None:
            return list(group.objects)
        return [x for x in self.collection.objects if x.name.startswith(name)]


_TIMES = ("start", "length")


def _name(library: Collection, pose: int) -> str:
    """Geometry Nodes orders a collection's members by their names."""
    return f"Pose {library[_LIKENESS][:6]} {pose:06d}"


def library_of(scene: Scene, models: Models, texts: Iterable[str], *, tinted: bool) -> Library:
    """One that the file has, if it will do. It has the gaits, and the clips that `texts` name.

    With `tinted`, materials that read the object's colour read each instance's instead.
    """
    fps, texts = fps_of(scene), list(texts)
    clips = {id(x): _clips(x.character, texts) for x in models.parts if x}
    cast = [x and (x.character.digest, clips[id(x)]) for x in models.parts]
    whole, shot = repr((models.likeness(), cast, round(fps, 3), tinted)), str(shot_frames(scene))
    likeness = hashlib.blake2b(whole.encode(), digest_size=12).hexdigest()
    for known in bpy.data.collections:
        if (
            known.get(_LIKENESS) == likeness
            and known.get(_SHOT, shot) == shot
            and not known.library
        ):
            return Library(known)
    collection = bpy.data.collections.new("Behavior Poses")
    collection[_LIKENESS] = likeness
    try:
        _fill(scene, collection, models, [clips.get(id(x), []) for x in models.parts], tinted)
    except BaseException:
        holders.discard_library(collection)
        raise
    return Library(collection)


def _clips(character: Character, texts: list[str]) -> list[int]:
    named = {at for text in texts for at in character.matching(text)}
    return [at for at, clip in enumerate(character.clips) if clip.role or at in named]


def _fill(
    scene: Scene, library: Collection, models: Models, clips: list[list[int]], tinted: bool
) -> None:
    fps, stills = fps_of(scene), Stills(library, tinted=tinted)
    runs: list[Run] = []
    bounds: list[Floats] = []
    for variant, part in enumerate(models.parts):
        with (
            sampling.scratch_scene(scene) as scratch,
            Poser(scratch, models, variant, part) as poser,
        ):
            if part is None:
                own = [_own_run(variant, poser.whole, shot := shot_frames(scene))]
                if (own[0].start, own[0].length) == (shot[0], len(shot) - 1):
                    library[_SHOT] = str(shot)
            else:
                own = [_clip_run(variant, part, clip, fps) for clip in clips[variant]]
            needed = len(models.parts) * poser.vertex_count * sum(run.steps for run in own)
            runs += (own := [_thinned(run, _MOST_VERTICES / max(needed, 1)) for run in own])
            for run in own:
                frames = run.start + run.length * run.shares
                graphs = poser.playing(run.clip, run.shares) if part else poser.at(frames)
                for graph in graphs:
                    bounds.append(stills.add(_name(library, len(bounds)), poser.whole, graph))
    layout = {
        "runs": [list(vars(x).values()) for x in runs],
        "bounds": np.round(bounds, 5).tolist(),
    }
    library[_LAYOUT] = json.dumps(layout)


def _clip_run(variant: int, part: Part, at: int, fps: float) -> Run:
    clip = part.character.clips[at]
    steps = math.ceil(clip.seconds * fps * (_CALM if clip.role in (IDLE, GLIDE) else 1))
    steps = max(steps, _LEAST_LOOP) if clip.loops else steps + 1
    is_still = np.ptp(clip.poses, axis=0).max(initial=0) + np.ptp(clip.dials, axis=0).sum() < 1e-6
    return Run(variant, at, 1 if is_still else min(steps, _MOST_STEPS), clip.loops)


def _own_run(variant: int, whole: list[Object], shot: range) -> Run:
    """One cycle if all its curves repeat together, and otherwise the frames on which it moves."""
    blocks = [x for obj in whole for x in (obj, animation.shape_keys_of(obj)) if x]
    curves = [x for block in blocks for x in animation.own_curves(block) if x.keyframe_points]
    has_strips = any(map(animation.strips_of, blocks))
    if not (curves or has_strips):
        return Run(variant, 0, 1, loops=False)
    spans = np.array([curve.range()[:] for curve in curves]).reshape(-1, 2)
    repeats = [any(x.type == "CYCLES" for x in curve.modifiers) for curve in curves]
    lengths = spans[:, 1] - spans[:, 0]
    if not has_strips and all(repeats) and np.ptp(lengths) < 1e-3 < lengths[0]:
        steps = min(max(math.ceil(lengths[0] - 1e-3), _FEWEST_STEPS), _MOST_STEPS)
        return Run(variant, 0, steps, True, float(spans[0, 0]), float(lengths[0]))
    first, last = shot[0], shot[-1]
    if not (has_strips or any(curve.modifiers for curve in curves)):
        first, last = math.floor(spans.min()), math.ceil(spans.max())
    return Run(variant, 0, min(last - first + 1, _MOST_STEPS), False, first, last - first)


def _thinned(run: Run, share: float) -> Run:
    steps = min(max(int(run.steps * share), _FEWEST_STEPS), run.steps)
    return Run(run.variant, run.clip, steps, run.loops, run.start, run.length)
