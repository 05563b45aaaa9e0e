"""Make the world of a shot's first frame."""

from collections import defaultdict

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array
from ..vocabulary.attributes import ATTRIBUTES
from ..vocabulary.context import Motion
from . import body
from .cast import Cast
from .classes import Definition
from .compiler import Program
from .selection import Moment, Selection, Task
from .values import blank
from .world import View, World


def first_world(program: Program) -> World:
    cast = program.cast
    columns = _given_columns(program)
    rotation = program.own.rotation(0)
    forward = rotations.rotate(rotation, cast.column("forward", v.zeros(0)))
    up = rotations.rotate(rotation, cast.column("up", v.zeros(0)))
    columns["heading"] = forward
    with np.errstate(all="ignore"):
        for definition in program.definitions:
            # One at a time, so that each sees the other actors as the lines before left them.
            columns = define(program, World(0, _shown(columns)), [definition])
    _apply_animators_choices(cast, columns)

    planar = columns["planar"] | (columns["ground"] >= 0)
    level = v.unit(v.flattened(forward, planar), v.unit(v.flattened(up, planar)))
    up = v.where(planar, v.UP, up)
    columns[".rest"] = rotations.multiply(rotations.inverse(body.attitude(level, up)), rotation)
    heading = columns["heading"]
    velocity = columns["velocity"] = v.flattened(columns["velocity"], planar)
    heading = v.where((heading == forward).all(axis=1), v.unit(velocity, level), heading)
    heading = columns["heading"] = v.unit(v.flattened(heading, planar), level)

    motion = Motion(columns["position"], velocity, np.zeros(cast.count, bool))
    motion, slope = body.on_ground(View(cast, World(0, _shown(columns))), columns, motion)
    columns["position"] = columns["home"] = motion.position
    columns[".up"] = body.rolled(v.where(planar, slope, up), heading, slope, planar, 0.0)
    return World(0, _shown(columns))


def define(program: Program, world: World, definitions: list[Definition]) -> dict[str, Array]:
    """The world's columns after running these definitions."""
    moment = Moment(View(program.cast, world), at_birth=True)
    for each in definitions:
        inputs = {} if each.part is None else program.parts[each.part].inputs(moment.view.index)
        each.step(Selection(moment, Task(inputs, np.ones(1)), np.flatnonzero(each.actors)))
    return moment.columns


def _shown(columns: dict[str, Array]) -> dict[str, Array]:
    return columns | {".position": columns["position"], ".velocity": columns["velocity"]}


def _given_columns(program: Program) -> dict[str, Array]:
    cast = program.cast
    kinds = {name: attribute.kind for name, attribute in ATTRIBUTES.items()} | program.kinds
    columns = {name: blank(kind, cast.count) for name, kind in kinds.items()}
    columns |= {name: cast.column(name, np.zeros(0)) for name in ("size", "radius")}
    columns[".foot"] = cast.column("foot", np.zeros(0))
    columns["serial"] = cast.column("serials", np.zeros(0))
    columns["color"] = cast.column("color", v.zeros(0))
    columns["position"] = columns["home"] = program.own.position(0)
    columns[".swing"] = np.zeros(cast.count)
    columns[".jumps"] = np.zeros(cast.count, np.intp)
    columns[".everyone"] = np.full(cast.count, cast.group_of_ids(np.arange(cast.count)))

    families: defaultdict[object, list[int]] = defaultdict(list)
    for index, population in enumerate(cast.shot.populations):
        lone = population.lone and population.stack
        families[(id(population.stack[0].document),) if lone else index].append(index)
    columns[".kin"] = np.full(cast.count, -1)
    for members in families.values():
        rows = np.concatenate([cast.rows_of(index) for index in members])
        columns[".kin"][rows] = cast.group_of_ids(rows)
    return columns


def _apply_animators_choices(cast: Cast, columns: dict[str, Array]) -> None:
    planar, ground = columns["planar"].copy(), columns["ground"].copy()
    for index, population in enumerate(cast.shot.populations):
        if population.planar is not None:
            planar[cast.rows_of(index)] = population.planar
        if population.ground is not None:
            ground[cast.rows_of(index)] = cast.group_of(population.ground)
    columns["planar"], columns["ground"] = planar, ground
