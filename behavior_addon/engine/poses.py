"""What a frame shows of every actor, read from the worlds on either side of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import is_not

import numpy as np

from ..model.document import Script
from ..rigs.animator import Bearing
from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Quaternions, Vectors
from ..vocabulary.context import Maybe
from . import body
from .claims import claims
from .compiler import Program
from .machines.status import BITS
from .notes.note import HIDE
from .relations.status import shown
from .tasks import IDLE, Firing, Places
from .world import World


@dataclass(frozen=True)
class Poses:
    """Every actor on one frame."""

    position: Vectors
    rotation: Quaternions
    velocity: Vectors
    jumps: Indices  # teleports so far; a change between two frames is a cut
    attributes: Mapping[str, Array]
    present: Mask
    script: Indices | None  # the table of each actor's script, or -1
    states: tuple[Array, ...]  # for each machine, (states, rows) as packed bits: which are active
    relations: tuple[Array, ...]  # the status of each
    signals: tuple[Mapping[str, Maybe], ...]  # for each network, as of the tick before
    places: tuple[Places, ...]  # for each thread and script
    paused: tuple[Array, ...] = ()  # for each machine, as packed bits: where it is suspended
    firings: tuple[Firing, ...] = ()  # of the ticks that started during the frame before
    bearings: tuple[Bearing, ...] = ()  # for each group of the ensemble
    striving: Mask = field(default_factory=lambda: np.zeros(1, bool))  # steering, and not content

    @property
    def size_in_bytes(self) -> int:
        arrays = [self.position, self.rotation, self.velocity, self.jumps, self.present]
        arrays.append(self.striving)
        arrays += [
            *self.states,
            *self.paused,
            *self.relations,
            *(column for each in self.places for column in each if column is not None),
            *(x.data for each in self.signals for x in each.values()),
        ]
        arrays += [y for x in self.firings for y in (x.first, x.second) if y is not None]
        plain = sum(array.nbytes + 200 for array in (*arrays, *self.attributes.values()))
        return plain + 200 * len(self.firings) + sum(each.size_in_bytes for each in self.bearings)


class PoseReader:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.outputs = list(program.outputs)
        self._own_color = program.cast.column("color", v.zeros(0))
        self._turned: tuple[list[Array], Quaternions] | None = None  # kept while nobody turns

    def read(self, world: World) -> Poses:
        program, columns, tables = self._program, world.columns, world.tables
        index = world.tick * program.shot.timing.frames_per_tick
        rotation, claim = self._rotation(world), claims(program, index)
        if claim is not None:
            rotation = rotations.blend(program.own.rotation(index), rotation, claim)
        machines = [
            (tables[x.handle.index].variables[BITS].data, x.chart.layout)
            for x in program.roll.machines
        ]
        return Poses(
            position=columns[".position"],
            rotation=rotation,
            velocity=columns[".velocity"],
            jumps=columns[".jumps"],
            attributes=self._attributes(world, claim),
            present=columns[".present"],
            script=self._script(world),
            states=tuple(np.packbits(bits.T[layout.active], 1) for bits, layout in machines),
            relations=tuple(shown(tables[x.handle.index]) for x in program.roll.relations),
            signals=tuple(network.values(world) for network in program.networks.values()),
            places=tuple(tables[x.handle.index].places() for x in program.threads),
            paused=tuple(np.packbits(bits[:, layout.paused]) for bits, layout in machines),
            striving=columns[".striving"],
        )

    def _rotation(self, world: World) -> Quaternions:
        sources = [world.columns[name] for name in body.ROTATION_COLUMNS]
        if self._turned is None or any(map(is_not, sources, self._turned[0])):
            self._turned = sources, body.rotation_of(world.columns)
        return self._turned[1]

    def _attributes(self, world: World, claim: Floats | None) -> dict[str, Array]:
        attributes = {name: world.columns[name] for name in self.outputs}
        if claim is not None:
            for name, own in (("scale", np.ones_like(self._own_color)), ("color", self._own_color)):
                if name in attributes:
                    attributes[name] = v.mix(own, attributes[name], claim)
            if "visible" in attributes:
                attributes["visible"] = attributes["visible"] | (claim == 0)
        if "visible" in attributes:
            attributes["visible"] = attributes["visible"] & world.columns[".present"]
            for _, hidden in self._program.direction.on(world, HIDE).active:
                attributes["visible"] = attributes["visible"] & ~hidden
        return attributes

    def _script(self, world: World) -> Indices | None:
        script = None
        for handle in reversed(self._program.roll.threads):
            if isinstance(handle.item, Script):
                running = world.tables[handle.index].counter != IDLE
                script = np.where(running, handle.index, -1 if script is None else script)
        return script


def between(first: Poses, second: Poses, share: float, dt: float) -> Poses:
    """Part of the way through a tick. An actor that jumps in it coasts until then."""
    goal = v.where(
        first.jumps == second.jumps, second.position, first.position + first.velocity * dt
    )

    def mixed(a: Array, b: Array) -> Array:
        result: Array = a if a.dtype.kind != "f" else a + (b - a) * share
        return result

    return replace(
        first,
        position=mixed(first.position, goal),
        rotation=rotations.blend(first.rotation, second.rotation, share),
        velocity=mixed(first.velocity, second.velocity),
        attributes={k: mixed(a, second.attributes[k]) for k, a in first.attributes.items()},
    )
