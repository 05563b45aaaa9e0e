"""From a finished tick to the next world: mail, sounds, new actors, books, fields and locks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..space import vectors as v
from ..vocabulary.aspects import DEPOSIT, SOUND, Aspect
from . import body, fields, sounds
from .birth import with_newborn
from .claims import blend_with_own_animation
from .compiler import Program
from .entries import with_entrants
from .moment import Moment
from .resolver import Proposal
from .stations.keeping import with_stations
from .world import Mail, World


def committed(
    program: Program, moment: Moment, proposals: Mapping[Aspect, list[Proposal]]
) -> World:
    old, late = moment.view.world, [x for rivals in moment.proposals.values() for x in rivals]
    dt = program.shot.timing.dt
    world = World(
        old.tick + 1,
        moment.columns,
        moment.memory,
        moment.view.reach,
        moment.shared,
        tuple(moment.tables),
        Mail.sorted(moment.outbox),
        tuple(late),
        sounds=sounds.advanced(old.sounds, proposals.get(SOUND, []), old.columns[".position"], dt),
    )
    if moment.births:
        world = with_newborn(program, world, moment.births, old)
    world = blend_with_own_animation(program, with_entrants(program, world, old))
    world = with_stations(program.cast, world, old, proposals)
    if (deposits := proposals.get(DEPOSIT, [])) or old.fields:
        ways = _ways(moment, world)
        world = replace(world, fields=fields.advanced(old.fields, deposits, ways, dt))
    return program.direction.locked(_with_way_back(world, old) if program.looks_back else world)


def _with_way_back(world: World, old: World) -> World:
    """With where each actor came from, for the next tick to sweep. A jump sweeps nothing."""
    columns = world.columns
    is_cut = columns[".jumps"] != old.columns[".jumps"]
    before = {
        ".before": v.where(is_cut, columns[".position"], old.columns[".position"]),
        ".turned before": v.where(is_cut, body.rotation_of(columns), body.rotation_of(old.columns)),
    }
    return replace(world, columns={**columns, **before})


def _ways(moment: Moment, new: World) -> fields.Ways:
    """An actor that jumps leaves no trail across the gap."""
    before, after = moment.view.world.columns, new.columns
    end = v.where(after[".jumps"] != before[".jumps"], before[".position"], after[".position"])
    return fields.Ways(before[".position"], end, np.broadcast_to(moment.dt, moment.count))
