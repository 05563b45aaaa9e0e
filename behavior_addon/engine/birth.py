"""Make the world of a shot's first frame, and bring in the actors that are created later."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..model.problems import BehaviorError
from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Mask, Vectors
from ..vocabulary.aspects import CLIP, GAZE
from ..vocabulary.attributes import ATTRIBUTES, ENTRANCE
from ..vocabulary.context import Motion
from . import body
from .cast import Cast
from .characters.parts import LOOKS, PLAYS, no_plays
from .classes import Definition
from .compiler import Program
from .creation import BORN
from .footing import on_ground
from .moment import Birth, Moment
from .roll import first_tables
from .selection import Selection, WorldSelection
from .tasks import Table, Task
from .values import blank, rows_of
from .world import View, World, is_planar

CREDIT = ".credit"  # how many of each actor's pool are due to come in
ENTRIES = ".entries"  # how often it has come in


def first_world(program: Program) -> World:
    cast = program.cast
    columns = _given_columns(program)
    rotation = program.own.rotation(0)
    forward = rotations.rotate(rotation, cast.column("forward", v.zeros(0)))
    up = rotations.rotate(rotation, cast.column("up", v.zeros(0)))
    columns["heading"] = forward
    tables = starting_tables(program)
    with np.errstate(all="ignore"):
        world = World(cast.shot.timing.first_tick, _shown(columns), tables=tables)
        world = replace(world, shared=_first_shared(program, world))
        columns = _defined(program, world, program.definitions)
    _apply_animators_choices(cast, columns)

    planar = is_planar(columns)
    level = v.unit(v.flattened(forward, planar), v.unit(v.flattened(up, planar)))
    up = v.where(planar, v.UP, up)
    columns[".rest"] = rotations.multiply(rotations.inverse(body.attitude(level, up)), rotation)
    columns = _set_out(cast, columns, forward, level, up)
    if program.effects.sets(ENTRANCE):
        _check_entrances(program, columns[ENTRANCE])
        columns[".present"] = columns[".present"] & (columns[ENTRANCE] < 0)
        columns |= {CREDIT: np.zeros(cast.count), ENTRIES: np.zeros(cast.count, np.intp)}
    if program.looks_back:
        columns |= {".before": columns["position"], ".turned before": body.rotation_of(columns)}
    return replace(world, columns=columns)


def _check_entrances(program: Program, entrances: Array) -> None:
    bare = [x for x in np.unique(entrances).tolist() if x >= 0 and not program.cast.groups[x].props]
    for line in reversed(program.definitions) if bare else ():
        if line.attribute == ENTRANCE and np.isin(entrances[line.actors], bare).any():
            message = "An entrance cannot be actors. Give meshes or empties that have no behavior."
            raise BehaviorError(line.origin, message)


def starting_tables(program: Program) -> tuple[Table, ...]:
    signals = (Table(np.zeros(program.cast.count, np.int8)) for _ in program.networks)
    return *first_tables(program.parts, program.roll), *signals


def with_newborn(program: Program, world: World, births: list[Birth], old: World) -> World:
    """The world with these actors in it. They start where their creators last stood."""
    columns, count = dict(world.columns), program.cast.count
    new = np.zeros(count, bool)
    given: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(count, bool))
    for birth in births:
        new[birth.rows], by_actor = True, birth.creators >= 0
        for name in ("position", "heading"):
            columns[name] = columns[name].copy(order="F")
            shown = old.columns[".position" if name == "position" else name]
            columns[name][birth.rows[by_actor]] = shown[birth.creators[by_actor]]
        if birth.heading is not None:
            columns["heading"][birth.rows] = birth.heading
    inherited = columns["heading"]
    for birth in births:
        for name, (data, present) in birth.values.items():
            has = np.broadcast_to(True if present is None else present, len(birth.rows))
            columns[name] = columns[name].copy(order="F")
            columns[name][birth.rows[has]] = rows_of(data, has)
            given[name][birth.rows[has]] = True
    columns |= {
        ".present": columns[".present"] | new,
        ".born": np.where(new, world.tick, columns[".born"]),
        ".jumps": columns[".jumps"] + new,
        "home": v.where(new, columns["position"], columns["home"]),
    }
    lines = [replace(x, actors=x.actors & new & ~given[x.attribute]) for x in program.definitions]
    defined = _defined(
        program, replace(world, columns=columns), [x for x in lines if x.actors.any()]
    )
    _apply_animators_choices(program.cast, defined)
    level = v.unit(v.flattened(inherited, is_planar(defined)), world.columns["heading"])
    settled = _set_out(program.cast, defined, inherited, level, v.zeros(count) + v.UP)
    for name, column in settled.items():
        if column is not columns[name]:
            columns[name] = np.asfortranarray(np.where(new, column.T, columns[name].T).T)
    return replace(world, columns=columns)


def _set_out(
    cast: Cast, columns: dict[str, Array], forward: Vectors, level: Vectors, up: Vectors
) -> dict[str, Array]:
    """Stand actors on their ground, facing their way unless a line has changed their heading."""
    columns, planar = dict(columns), is_planar(columns)
    heading = columns["heading"]
    velocity = columns["velocity"] = v.flattened(columns["velocity"], planar)
    is_unchanged = v.length(heading - forward) < 1e-12
    heading = v.where(is_unchanged & (columns["turn_rate"] > 0), v.unit(velocity, level), heading)
    heading = columns["heading"] = v.unit(v.flattened(heading, planar), level)

    motion = Motion(columns["position"], velocity, np.zeros(cast.count, bool))
    motion, slope = on_ground(View(cast, World(0, _shown(columns))), columns, motion)
    columns["position"] = columns["home"] = motion.position
    columns[".up"] = body.rolled(v.where(planar, slope, up), heading, slope, planar, 0.0)
    return _shown(columns)


def _first_shared(program: Program, world: World) -> dict[str, Array]:
    moment = Moment(View(program.cast, world), at_birth=True)
    moment.shared = {name: blank(kind, 1) for name, kind in program.attributes.shared_kinds.items()}
    moment.shared |= {kind.tally: np.zeros(1) for kind in program.events.kinds if kind.counted}
    moment.shared[BORN] = np.zeros(len(program.shot.populations), np.intp)
    for part, step in program.attributes.world_definitions:
        step(WorldSelection.of(moment, Task(program.parts[part].world_inputs(0), np.ones(1), 1)))
    return moment.shared


def _defined(program: Program, world: World, definitions: list[Definition]) -> dict[str, Array]:
    """One at a time, so that each sees the other actors as the lines before left them."""
    columns = dict(world.columns)
    for definition in definitions:
        columns = define(program, replace(world, columns=_shown(columns)), [definition])
    return columns


def define(program: Program, world: World, definitions: list[Definition]) -> dict[str, Array]:
    """The world's columns after running these definitions."""
    moment = Moment(View(program.cast, world), at_birth=True)
    for each in definitions:
        inputs = {} if each.part is None else program.parts[each.part].settings(moment.view)
        task = Task(inputs, np.ones(1), moment.count)
        each.step(Selection(moment, task, np.flatnonzero(each.actors)))
    return moment.columns


def _shown(columns: dict[str, Array]) -> dict[str, Array]:
    return columns | {".position": columns["position"], ".velocity": columns["velocity"]}


def _given_columns(program: Program) -> dict[str, Array]:
    cast = program.cast
    kinds = {
        name: attribute.kind for name, attribute in ATTRIBUTES.items()
    } | program.attributes.kinds
    columns = {name: blank(kind, cast.count) for name, kind in kinds.items()}
    columns |= {name: cast.column(name, np.zeros(0)) for name in ("size", "radius")}
    columns[".foot"] = cast.column("foot", np.zeros(0))
    columns["serial"] = cast.column("serials", np.zeros(0))
    columns["color"] = cast.column("color", v.zeros(0))
    columns["position"] = columns["home"] = program.own.position(0)
    tallies = [kind.tally for kind in program.events.kinds if kind.counted]
    columns |= dict.fromkeys((".swing", ".clock", *tallies), np.zeros(cast.count))
    if program.effects.blends:
        columns |= dict.fromkeys((".blend time", ".blend left"), np.zeros(cast.count))
        columns[".blend way"] = v.zeros(cast.count)
    if cast.ensemble.groups and CLIP in program.effects.aspects:
        columns[PLAYS] = no_plays(cast.count)
    if cast.ensemble.groups and GAZE in program.effects.aspects:
        columns[LOOKS] = np.zeros((cast.count, 5))
    columns[".present"] = ~cast.created
    columns[".born"] = np.full(cast.count, cast.shot.timing.first_tick - 1)
    columns[".striving"] = np.zeros(cast.count, bool)
    columns[".jumps"] = np.zeros(cast.count, np.intp)
    columns[".everyone"] = np.full(cast.count, cast.everyone)

    families: defaultdict[object, list[int]] = defaultdict(list)
    populations = cast.shot.populations
    for index, population in enumerate(populations):
        elder = _elder(program, index) if population.created else index
        lone = populations[elder].lone and populations[elder].stack
        families[(id(populations[elder].stack[0].document),) if lone else elder].append(index)
    columns[".kin"] = np.full(cast.count, -1)
    for members in families.values():
        rows = np.concatenate([cast.rows_of(index) for index in members])
        columns[".kin"][rows] = cast.group_of_ids(rows)
    return columns


def _elder(program: Program, created: int) -> int:
    """The population whose kin a created one joins: the first of its family and class."""
    populations = program.shot.populations
    own, family = populations[created].stack[0], populations[created].family
    for part in (part for part in program.parts if part.document is own.document):
        for index, name in part.class_names.items():
            if (
                name == own.class_name
                and populations[index].family == family
                and not populations[index].created
            ):
                return index
    return created


def _apply_animators_choices(cast: Cast, columns: dict[str, Array]) -> None:
    planar, ground = columns["planar"].copy(), columns["ground"].copy()
    for index, population in enumerate(cast.shot.populations):
        if population.planar is not None:
            planar[cast.rows_of(index)] = population.planar
        if population.ground is not None:
            ground[cast.rows_of(index)] = cast.group_of(population.ground)
    columns["planar"], columns["ground"] = planar, ground
