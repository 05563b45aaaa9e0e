"""From bearings to the values of bones, moving parts and shape keys, for live play and keys."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from bpy.types import Key

from ...engine.compiler import Program
from ...engine.poses import Poses
from ...rigs import posing
from ...rigs.animator import Bearing
from ...space.arrays import Floats, Indices
from .. import data_paths
from ..properties import DATA_VERSION, settings
from ..reading.result import Reading
from .joints import Joint, channel_values
from .members import members_of, recognised
from .recordings import Dial


@dataclass(frozen=True, eq=False)
class Sheet:
    """One member of some actors that are alike: an armature, a moving object or shape keys."""

    blocks: list[Any]
    rows: Indices
    group: int
    places: Indices  # the actors' own, within that group of the ensemble
    bones: dict[int, Joint]  # by joint, in the order that Blender has them
    itself: dict[int, Joint]  # the object's own joint, if it moves
    dials: dict[int, Dial]

    @cached_property
    def kept_paths(self) -> list[str]:
        """What `home` has to keep for it."""
        own = [path for joint in self.itself.values() for path in joint.paths]
        return [*[data_paths.POSE] * bool(self.bones), *own, *(x.path for x in self.dials.values())]

    @cached_property
    def columns(self) -> dict[str, tuple[str, int]]:
        """Each data path, with its place in a `Values`."""
        joints = (*self.bones.values(), *self.itself.values())
        found = {
            path: (path.rpartition(".")[2], at)
            for at, joint in enumerate(joints)
            for path in joint.paths
        }
        return found | {dial.path: (_DIALS, at) for at, dial in enumerate(self.dials.values())}


_DIALS = "dials"
Values = dict[str, Floats]  # by property: (frames, blocks, joints or dials, components)


class Limbs:
    def __init__(self, reading: Reading, program: Program) -> None:
        groups, self.sheets = program.cast.ensemble.groups, list[Sheet]()
        self._with_objects = [not group.instanced for group in groups]
        self._groups = list(compress(groups, self._with_objects))
        for at, group in enumerate(self._groups):
            alike: dict[int, list[int]] = {}
            rows = reading.object_rows.searchsorted(group.rows)
            for place, row in enumerate(rows.tolist()):
                alike.setdefault(id(reading.parts[row]), []).append(place)
            for places in alike.values():
                self.sheets += _sheets(reading, at, np.array(places), rows[places])

    def own(self, bearings: Sequence[Bearing]) -> tuple[Bearing, ...]:
        """Without those of instances."""
        return tuple(compress(bearings, self._with_objects))

    def values(self, poses: Sequence[Poses]) -> list[Values]:
        """For each sheet."""
        found = {
            at: posing.posed(self._groups[at].character, [each.bearings[at] for each in poses])
            for at in {sheet.group for sheet in self.sheets}
        }
        result = []
        for sheet in self.sheets:
            (joints, dials), moved = found[sheet.group], sheet.bones | sheet.itself
            if len(sheet.places) < joints.shape[1]:
                joints = joints.take(sheet.places, axis=1)
            own = joints.take(np.array(list(moved), np.intp), axis=2)
            values = channel_values(list(moved.values()), own)
            result.append(values | {_DIALS: dials[:, sheet.places][:, :, list(sheet.dials), None]})
        return result

    def show(self, values: list[Values], share: float, live: Collection[Any]) -> None:
        """Some way from the first frame of the values to the last."""
        for sheet, own in zip(self.sheets, values, strict=True):
            now = {name: x[0] + (x[-1] - x[0]) * np.float32(share) for name, x in own.items()}
            targets = [(at, block) for at, block in enumerate(sheet.blocks) if block in live]
            count = len(sheet.bones)
            for at, rig in targets if count else ():
                bones = rig.pose.bones
                for name in now.keys() - {_DIALS}:
                    bones.foreach_set(name, now[name][at, :count].ravel())
                rig.update_tag(refresh={"DATA"})
            for path in sheet.kept_paths[bool(count) :]:
                name, column = sheet.columns[path]
                plain = now[name][:, column, 0 if name == _DIALS else slice(None)].tolist()
                data_paths.write_all(path, {block: plain[at] for at, block in targets})


def _sheets(reading: Reading, group: int, places: Indices, rows: Indices) -> Iterator[Sheet]:
    part = reading.parts[rows[0]]
    assert part is not None
    wholes = [
        recognised(members_of(reading.objects[x], reading.family), list(part.armatures))
        for x in rows
    ]
    moving = part.character.moving
    for member in dict.fromkeys(each.member for each in (*part.joints, *part.dials)):
        by_bone = {x.bone: (at, x) for at, x in enumerate(part.joints) if x.member == member}
        itself = dict([own]) if (own := by_bone.pop("", None)) and moving[own[0]] else {}
        dials = {at: dial for at, dial in enumerate(part.dials) if dial.member == member}
        blocks: dict[Any, int] = {}
        for at, whole in enumerate(wholes):
            if (
                member in whole
                and not whole[member].library
                and (not by_bone or _has_bones(whole[member], by_bone))
            ):
                blocks.setdefault(whole[member], at)
        for block in (x for x in blocks if isinstance(x, Key) and not x.library):
            settings(block).version = DATA_VERSION
        if blocks and (by_bone or itself or dials):
            order = [bone.name for bone in next(iter(blocks)).pose.bones] if by_bone else []
            bones, own_rows = dict(by_bone[name] for name in order), list(blocks.values())
            yield Sheet(list(blocks), rows[own_rows], group, places[own_rows], bones, itself, dials)


def _has_bones(rig: Any, names: Collection[str]) -> bool:
    """A copy that the user has made into something else is left alone."""
    return bool(rig.pose and set(rig.pose.bones.keys()) == set(names))
