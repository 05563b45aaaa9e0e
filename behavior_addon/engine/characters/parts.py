"""Settle which clip each body part plays and where each head looks, and let legs carry bodies."""

import numpy as np

from ...model.problems import Origin
from ...rigs import layers
from ...rigs.anatomy import HEAD, LEGS, PARTS
from ...rigs.character import Character
from ...space import vectors as v
from ...space.arrays import Floats, Indices
from ...vocabulary import aspects
from .. import resolver
from ..moment import Moment
from ..resolver import Proposal
from ..world import is_planar
from .playing import WORD

# Columns. PLAYS is (n, parts, 8): those of `rigs.layers`, and the time that the line last gave.
PLAYS, LOOKS = ".plays", ".looks"
_GIVEN = len(layers.NOTHING)
_BRAKING = 0.12  # seconds
_YIELDING = np.array([-1e9])  # a priority, so that `move` and `face` still have their way
_STEERING = (aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.DIRECTION)


def no_plays(count: int) -> Floats:
    return np.tile(np.append(layers.NOTHING, 0), (count, len(PARTS), 1))


def settle(moment: Moment) -> None:
    columns, count = moment.columns, moment.count
    top = np.full((count, len(PARTS)), -np.inf)
    if PLAYS in columns:
        plays, widths = no_plays(count), np.zeros(top.shape)
        for each in (x for x in moment.proposals[aspects.CLIP] if len(x.rows)):
            holds = int(each.value[0, -1]) >> np.arange(len(PARTS)) & 1 > 0
            rank, best = each.priority[:, None], top[each.rows]
            wins = (rank > best) | (rank == best) & (holds.sum() < widths[each.rows])
            at, parts = np.nonzero(wins & holds & (each.weight > 0)[:, None])
            won = each.rows[at], parts
            plays[won], top[won], widths[won] = each.value[at], each.priority[at], holds.sum()
        _play_on(moment, plays)
    if LOOKS in columns:
        rivals = moment.proposals[aspects.GAZE]
        looks, rank = np.zeros((count, 5)), np.full(count, -np.inf)
        for each in rivals:
            asked = np.where(each.weight > 0, each.priority, -np.inf)
            rank[each.rows] = np.maximum(rank[each.rows], asked)
        if (gaze := resolver.blend(rivals, count)) is not None:
            looks = np.column_stack([gaze.data, np.isfinite(rank) & (rank >= top[:, HEAD])])
        columns[LOOKS] = looks


def _play_on(moment: Moment, plays: Floats) -> None:
    """A slow machine gives one time for several ticks, so the count goes on from the last."""
    old, dt = moment.columns[PLAYS], np.broadcast_to(moment.dt, moment.count)
    which = [layers.CLIP, layers.SITE]
    plays[..., _GIVEN] = plays[..., layers.TIME]
    goes_on = (plays[..., which] == old[..., which]).all(axis=2)
    goes_on &= plays[..., _GIVEN] >= old[..., _GIVEN]
    plays[..., layers.TIME] = np.where(goes_on, old[..., layers.TIME], plays[..., layers.TIME])
    on_legs = plays[:, LEGS]
    carried = (on_legs[:, layers.CLIP] >= 0) & (on_legs[:, layers.TRAVELS] > 0)
    carried &= is_planar(moment.columns)
    for group in moment.view.cast.ensemble.groups if carried.any() else ():
        if (own := carried[group.rows]).any():
            _carry(moment, group.character, group.rows[own], group.metres[own], plays)
    plays[..., layers.TIME] += plays[..., layers.RATE] * dt[:, None]
    plays[..., layers.RATE] *= (dt / moment.view.cast.shot.timing.dt)[:, None]
    moment.columns[PLAYS] = plays


def _carry(
    moment: Moment, character: Character, rows: Indices, metres: Floats, plays: Floats
) -> None:
    """A looped walk keeps pace with whoever steers it. Any other clip has the body to itself."""
    columns, own = moment.columns, plays[rows, LEGS]
    dt, clips = np.broadcast_to(moment.dt, moment.count)[rows], own[:, layers.CLIP].astype(int)
    velocity, heading = columns["velocity"][rows], columns["heading"][rows]
    steering = [x for aspect in _STEERING for x in moment.proposals[aspect]]
    speed = character.column("speed")[clips]
    follows = resolver.asking(steering, moment.count)[rows] & (own[:, layers.LOOPS] > 0)
    follows &= speed > 0.3 * character.leg_length
    if follows.any():
        pace = v.length(velocity[follows]) / (speed * metres)[follows]
        same = plays[rows[follows], :, layers.SITE] == own[follows, layers.SITE, None]
        rates = plays[rows[follows], :, layers.RATE]
        plays[rows[follows], :, layers.RATE] = np.where(same, pace[:, None], rates)
    later = own.copy()
    later[:, layers.TIME] += own[:, layers.RATE] * dt
    (_, start), (_, end) = (layers.places_in(character, each) for each in (own, later))
    before, after, whole = (character.sample("path", clips, x) for x in (start, end, 0 * end + 1))
    x, y, turn = (after - before + whole * (end < start)[:, None]).T
    left = v.left_of(heading)
    way = (x + 1j * y) * np.exp(-1j * before[:, 2]) * metres / dt
    wishes = {
        aspects.DRIFT: v.scaled(heading, way.real) + v.scaled(left, way.imag),
        aspects.FACING: v.scaled(heading, np.cos(turn)) + v.scaled(left, np.sin(turn)),
        aspects.VELOCITY: v.scaled(velocity, np.exp(-dt / _BRAKING)),
    }
    for aspect, value in wishes.items():
        proposal = Proposal(aspect, rows, value, 1.0 - follows, _YIELDING, Origin(), WORD)
        moment.proposals[aspect].append(proposal)
