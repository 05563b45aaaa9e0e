"""Run a text on one of our creatures, and place its joints, without Blender."""

from dataclasses import dataclass, replace
from textwrap import dedent, indent

import numpy as np

from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from behavior_addon.rigs.character import Character
from behavior_addon.rigs.legs import runs_of
from behavior_addon.rigs.posing import posed
from behavior_addon.rigs.skeleton import points_of, rotation_of
from runs import document


@dataclass
class Figure:
    character: Character
    height: float  # in metres
    joints: np.ndarray  # (frames, joints, 4, 4), in the world
    poses: list

    def column(self, path):
        """Something of the first actor's bearing, on each frame."""
        values = [each.bearings[0] for each in self.poses]
        for name in path.split("."):
            values = [getattr(each, name) for each in values]
        return np.array(values)[:, 0]

    def joint(self, name):
        return self.joints[:, self.character.skeleton.names.index(name)]

    def soles(self, leg):
        """(frames, points, 3), and the height of each over the ground that the foot has found."""
        points, at = (
            points_of(self.joints[:, leg.bearers], leg.points),
            self.character.legs.index(leg),
        )
        own = (leg.standing - self.character.plan.floor) / self.character.plan.height
        place, level, normal = (
            self.column(f"feet.{x}")[:, at] for x in ("steps.place", "height", "normal")
        )
        above = points - np.column_stack([place[:, :2], level])[:, None]
        return points, (above * normal[:, None]).sum(axis=2) - own * self.height

    def drifts(self):
        """For each contact: how far the sole goes in all, in heights.

        Of the points that are down on two frames running, the one that moves most counts. Where a
        foot rolls from one point to another between frames, the one that moves least.
        """
        found = []
        for leg, planted in zip(
            self.character.legs, self.column("feet.steps.planted").T, strict=True
        ):
            points, heights = self.soles(leg)
            down = heights < heights.min(axis=1, keepdims=True) + 0.002 * self.height
            moves, stays = np.diff(points[..., :2], axis=0), down[1:] & down[:-1]
            lengths = np.linalg.norm(moves, axis=2)
            ranks = np.where(stays, lengths, np.where(down[1:] | down[:-1], -lengths, -np.inf))
            moves = moves[np.arange(len(moves)), ranks.argmax(axis=1)]
            for start, end in runs_of(planted[1:] & planted[:-1]):
                found.append(np.linalg.norm(moves[start:end].cumsum(axis=0), axis=1).max())
        return np.array(found) / self.height

    def turns(self):
        """(frames - 1, joints): the degrees that each turns against its parent in a frame."""
        parents = self.character.skeleton.parents
        own = np.linalg.inv(self.joints[:, parents]) @ self.joints
        turns = rotation_of(own.reshape(-1, 4, 4)).reshape(len(own), -1, 4)
        alike = np.abs((turns[1:] * turns[:-1]).sum(axis=2))
        return np.degrees(2 * np.arccos(np.minimum(alike, 1))) * (parents >= 0)


def figure(text, seconds=5, *, creature="mannequin", pieces="", character=None, count=1):
    """The text declares or uses the class `Man`, which starts facing +X."""
    text = dedent(text)
    text = text if "actor Man" in text else f"actor Man:\n    reaction = 0.3\n{text}"
    look = f'look(Man, "{creature}", size=1.75, rigged=true)\n{dedent(pieces)}'
    text += f"\npopulate {count} Man at (0, 0, 0), facing (1, 0, 0)\nset:\n{indent(look, '    ')}"
    shot = shot_of(document(text), Options(frames=(1, round(24 * seconds))))
    if character is not None:
        (people,) = shot.populations
        casting = replace(people.casting, characters=(character,))
        shot = replace(shot, populations=(replace(people, casting=casting),))
    timeline = Timeline(Program(shot))
    poses = [timeline.poses(frame) for frame in range(1, round(24 * seconds) + 1)]
    group, bearings = timeline.program.cast.ensemble.groups[0], [x.bearings[0] for x in poses]
    world = np.tile(np.eye(4), (len(poses), 1, 1, 1))
    world[:, 0, :3, :3] = [each.frame.axes[0] for each in bearings]
    world[:, 0, :3, 3] = [each.frame.position[0] for each in bearings]
    joints = group.character.skeleton.placed(posed(group.character, bearings)[0][:, 0])
    height = group.character.plan.height * group.metres[0]
    return Figure(group.character, height, world @ joints, poses)
