"""The child objects that an actor works: a vehicle's wheels, and a traffic light's lamps."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...engine.compiler import Program
from ...engine.shot import Population
from ...model.statements import Do
from ...space.arrays import Array, Floats, Indices
from ...vocabulary.attributes import DRIVEN
from .. import data_paths, home
from ..actors.bodies import Family
from ..reading.result import Reading
from .wheels import Wheel, Wheels, axles_of, wheels_of

_LAMP_WORDS = {"red": "red", "amber": "amber", "yellow": "amber", "green": "green"}


@dataclass(frozen=True)
class Fitting:
    """One property of some child objects, and how it follows from their actors' attributes."""

    path: str
    objects: list[Object]
    rows: Indices
    mode: str  # for a rotation, the objects' mode
    attributes: tuple[str, ...]
    values: Callable[..., Array]  # from a (frames, objects) track of each attribute


def with_axles(
    population: Population, actors: list[Object], family: Family, scale: Floats
) -> Population:
    """A population that drives, with its axles where its wheels are."""
    lines = (line for layer in population.stack for line in layer.document.lines())
    if not any(isinstance(line, Do) and line.call.name == "drive" for line in lines):
        return population
    bodies = zip(actors, scale, population.forward, population.up, strict=True)
    axles = [axles_of(wheels_of(actor, family, *body)) for actor, *body in bodies]
    return replace(population, axles=np.array(axles))


def fittings_of(reading: Reading, program: Program) -> Iterator[Fitting]:
    outputs = {name: actors[reading.object_rows] for name, actors in program.outputs.items()}
    if DRIVEN[0] in outputs:
        yield from _wheels(reading, program, np.flatnonzero(outputs[DRIVEN[0]]))
    if "lamp" in outputs:
        yield from _lamps(reading, np.flatnonzero(outputs["lamp"]))


def _wheels(reading: Reading, program: Program, rows: Indices) -> Iterator[Fitting]:
    assert reading.mounts is not None
    forward, up = (
        program.cast.column(name, np.zeros((0, 3)))[reading.object_rows]
        for name in ("forward", "up")
    )
    scale = reading.mounts.world_scale[0]
    by_row = {
        row: wheels_of(reading.objects[row], reading.family, scale[row], forward[row], up[row])
        for row in rows.tolist()
    }
    every = [(row, wheel) for row, wheels in by_row.items() for wheel in wheels]
    for mode in dict.fromkeys(wheel.obj.rotation_mode for _, wheel in every):
        chosen = [(row, wheel) for row, wheel in every if wheel.obj.rotation_mode == mode]
        yield _fitting(data_paths.rotation_path(chosen[0][1].obj), mode, chosen, by_row)
    if chosen := [(row, wheel) for row, wheel in every if wheel.is_off_centre]:
        yield _fitting("delta_location", "", chosen, by_row)


def _fitting(
    path: str, mode: str, chosen: list[tuple[int, Wheel]], by_row: Mapping[int, list[Wheel]]
) -> Fitting:
    rows, own = [row for row, _ in chosen], [wheel for _, wheel in chosen]
    wheels = Wheels(own, np.array([axles_of(by_row[row]) for row in rows]))
    values = wheels.rotations if mode else wheels.deltas
    attributes = ("odometer", "steering_angle")
    return Fitting(path, [each.obj for each in own], np.array(rows), mode, attributes, values)


def _lamps(reading: Reading, rows: Indices) -> Iterator[Fitting]:
    """A lamp that is out is scaled to nothing, which every renderer and exporter follows."""
    found = [
        (row, obj, _LAMP_WORDS[word])
        for row in rows.tolist()
        for obj in reading.family.below(reading.objects[row])
        for word in [x for x in re.findall("[a-z]+", obj.name.lower()) if x in _LAMP_WORDS][-1:]
    ]
    if not found:
        return
    owners, objects, colors = zip(*found, strict=True)
    sizes = np.array([home.values(obj, ["scale"])["scale"] for obj in objects])

    def scales(lamp: Array) -> Array:
        result: Array = (lamp == np.array(colors, object))[..., None] * sizes
        return result

    yield Fitting("scale", list(objects), np.array(owners), "", ("lamp",), scales)
