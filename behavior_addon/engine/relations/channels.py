"""Sight, sound, smell and touch: which sources each responder detects, how well, and where."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...space import vectors as v
from ...space.arrays import Array, Floats, Indices, Mask, Vectors, least_per_owner, take
from ...space.neighbours import pairs_between
from ...vocabulary import channels
from ...vocabulary.context import Maybe
from ...vocabulary.fields import field_gradient, field_level, named
from ..selection import Selection
from ..touch import of_last_tick
from ..world import View
from .nearby import Responders, nearby

_EARS, _LISTENED = ".ears", ".listened"  # where a responder last listened, and on which tick
_SLACK = 1e-7  # metres; keeps round distances off a sound's front, where rounding would decide


@dataclass(frozen=True)
class Sensed:
    """Sorted by responder. `offset` leads from it to where the source seems to be."""

    responders: Indices
    sources: Indices
    level: Floats
    offset: Vectors | None  # None if nothing needs it

    def only(self, rows: Indices) -> "Sensed":
        offset = None if self.offset is None else take(self.offset, rows)
        return Sensed(self.responders[rows], self.sources[rows], self.level[rows], offset)

    @staticmethod
    def joined(parts: Sequence["Sensed"]) -> "Sensed":
        """Where a pair comes twice, the higher level stands."""
        parts = [NOTHING, *parts]
        names = ("responders", "sources", "level", "offset")
        whole = Sensed(*(np.concatenate([getattr(x, name) for x in parts]) for name in names))
        order = (codes := whole.codes).argsort(kind="stable")
        return whole.only(order[least_per_owner(codes[order], -whole.level[order])])

    @property
    def codes(self) -> Indices:
        return self.responders.astype(np.int64) * 2**32 + self.sources


NOTHING = Sensed(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), v.zeros(0))


@dataclass(frozen=True)
class Asking:
    """Some responders, and their sources: a group, or else one thing each."""

    me: Selection
    everyone: Responders
    group: int | None
    each: Indices | None = None
    needs_offset: bool = True

    def by_actor(self, values: Array) -> Array:
        """A column for all the shot's actors, with 0 for those who are not asking."""
        if self.me.count == self.me.moment.count:
            return values
        result = np.zeros(self.me.moment.count, values.dtype)
        result[self.me.ids] = values
        return result

    def is_source(self, responders: Indices, things: Indices) -> Mask:
        if self.each is not None:
            return np.asarray(self.by_actor(self.each)[responders] == things)
        assert self.group is not None
        members = self.me.moment.view.group(self.group).members
        return np.asarray(np.isin(things, members) & (things != responders))

    def nearest(self) -> Indices:
        if self.each is not None:
            return self.each
        assert self.group is not None
        return self.me.nearest(self.me.moment.view.group(self.group))


def offsets(view: View, responders: Indices, sources: Indices, reach: Floats) -> Vectors:
    """To each source's origin, or a mesh's nearest point. A mesh out of reach is twice that far."""
    positions, count = view.things("position"), view.cast.count
    eyes = take(positions, responders)
    result = take(positions, sources) - eyes
    for thing in np.unique(sources[sources >= count]).tolist():
        if (prop := view.cast.props[thing - count]).has_faces:
            rows = np.flatnonzero(sources == thing)
            surface = prop.surface(view.index) if prop.moves else prop.mesh(0)
            hits = surface.nearest(take(eyes, rows), reach[rows])
            beyond = v.scaled(v.UP, 2 * np.minimum(reach[rows], 1e15))
            result[rows] = v.where(hits.found, hits.point - eyes[rows], beyond)
    return result


def sight(asking: Asking, range: Floats, angle: Floats, walls: Array) -> Sensed:
    me, reach = asking.me, asking.by_actor(range)
    has_cone, has_walls = angle.min() < 360, bool((walls >= 0).any())
    found = _in_range(asking, reach, with_offset=asking.needs_offset or has_cone or has_walls)
    if has_cone:
        assert found.offset is not None
        is_alike = angle.min() == angle.max()
        edge = np.cos(np.radians((angle[:1] if is_alike else angle) / 2)) - 1e-6
        edge = edge if is_alike else take(asking.by_actor(edge), found.responders)
        way = v.flattened(found.offset, asking.by_actor(me.planar).take(found.responders))
        ahead = v.dot(way, me.seen("heading", found.responders))
        found = found.only(np.flatnonzero(ahead >= edge * v.length(way)))
    if has_walls:
        walls = asking.by_actor(walls).take(found.responders)
        found = found.only(np.flatnonzero(~_hidden(asking, found, walls)))
    return found


def _in_range(asking: Asking, reach: Floats, *, with_offset: bool) -> Sensed:
    view = asking.me.moment.view
    if asking.group is None:
        assert asking.each is not None
        return _measured(view, asking.me.ids, asking.each, reach)
    meshes = [x for x in view.cast.groups[asking.group].props if x.has_faces]
    pairs, near = nearby(view, asking.everyone, asking.group, reach)
    if meshes:
        near = near[~np.isin(pairs.second[near], [each.thing for each in meshes])]

    def chosen(column: Array) -> Array:
        return column if len(near) == len(column) else take(column, near)

    first, level = chosen(pairs.first), chosen(pairs.distance).astype(float)
    level /= reach[0] if reach.min() == reach.max() else take(reach, first)
    offset = chosen(pairs.offset).astype(float) if with_offset or meshes else None
    found = Sensed(first, chosen(pairs.second), np.maximum(1 - level, 1e-9), offset)
    if not meshes:
        return found
    eyes, ids, parts = asking.me.as_seen("position"), asking.me.ids, [found]
    for prop in meshes:
        # Only those within range of the ball round a still mesh can be within range of it.
        gaps = v.length(eyes - view.things(".centre")[prop.thing]) - prop.size / 2
        if len(rows := ids if prop.moves else ids[gaps < reach[ids]]):
            parts.append(_measured(view, rows, np.full(len(rows), prop.thing), reach))
    return Sensed.joined(parts)


def _measured(view: View, responders: Indices, sources: Indices, reach: Floats) -> Sensed:
    offset = offsets(view, responders, sources, reach := reach[responders])
    level = 1 - v.length(offset) / np.maximum(reach, v.TINY)
    return Sensed(responders, sources, level, offset).only(np.flatnonzero(level * reach > 0))


def _hidden(asking: Asking, found: Sensed, walls: Indices) -> Mask:
    """A walker's origin is often at its feet, so it looks from a little higher up."""
    assert found.offset is not None
    me, result = asking.me, np.zeros(len(walls), bool)
    lift = asking.by_actor(np.maximum(me["radius"] / 2 - me[".foot"], 0) * me.planar)
    for group in np.unique(walls[walls >= 0]).tolist():
        rows = np.flatnonzero(walls == group)
        ids, offset = found.responders[rows], take(found.offset, rows)
        eyes = me.seen("position", ids) + v.scaled(v.UP, lift[ids])
        surface = me.moment.view.group(group).surface
        hits = surface.ray(eyes, v.unit(offset, v.UP), v.length(offset) * (1 - 1e-6), ids)
        result[rows] = hits.found & (hits.owner != found.sources[rows])
    return result


def sound(asking: Asking, name: Array) -> Sensed:
    me, parts = asking.me, []
    sounds, dt = me.moment.view.world.sounds, me.moment.view.cast.shot.timing.dt
    if not len(sounds.maker):
        return NOTHING
    before = _ears_before(me)
    for mask, key in named(name):
        some = me.only(mask)
        heard = sounds if name[mask][0] == "" else sounds.only(sounds.name == key)
        if asking.group is not None:
            heard = heard.only(np.isin(heard.maker, me.moment.view.group(asking.group).members))
        if not len(heard.maker):
            continue
        furthest, ears = float(np.minimum(heard.front, heard.reach).max()), some.as_seen("position")
        is_small = len(ears) * len(heard.maker) < 4e6
        pairs = pairs_between(ears, heard.point, 1.001 * furthest, exact=is_small)
        heard, ids, distance = heard.only(pairs.second), some.ids[pairs.first], pairs.distance
        # It arrives once, when the listener has come inside the shell, whichever of them moved.
        now, then = take(ears, pairs.first), take(before, me.ids.searchsorted(ids))
        front = heard.front - _SLACK
        arrives = v.length(heard.point - now) < front
        arrives &= v.length(heard.point - then) >= front - heard.speed * dt
        level = heard.loudness * np.maximum(1 - distance / np.maximum(heard.reach, v.TINY), 0) ** 2
        rows = np.flatnonzero(arrives & (level > 0) & asking.is_source(ids, heard.maker))
        parts.append(Sensed(ids, heard.maker, level, pairs.offset.astype(float)).only(rows))
    return Sensed.joined(parts)


def _ears_before(me: Selection) -> Vectors:
    """Where each listened on the last tick, or else where it is. Notes that for the next."""
    tick, now = me.moment.view.world.tick, me.as_seen("position")
    ears, listened = me.variable(_EARS), me.variable(_LISTENED)
    me.keep(_EARS, Maybe(now))
    me.keep(_LISTENED, Maybe(np.array([tick])))
    if ears is None or listened is None:
        return now
    return v.where(listened.data == tick - 1, ears.data, now)


def smell(asking: Asking, field: Array, full: Floats, faintest: Floats) -> Sensed:
    me = asking.me
    level = np.minimum(field_level(me, field, me.position) / full, 1)
    if not len(rows := np.flatnonzero(level > faintest)):
        return NOTHING
    uphill = v.scaled(v.unit(field_gradient(me, field, me.position)), me["size"])
    return Sensed(me.ids, asking.nearest(), level, uphill).only(rows)


def touch(asking: Asking, margin: Floats, hard: Floats) -> Sensed:
    me, group = asking.me, asking.group
    if group is None:
        assert asking.each is not None
        cast = me.moment.view.cast
        has_props = asking.each.max() >= cast.count
        group = cast.group_of_ids(np.arange(cast.count + len(cast.props) * has_props))
    met = of_last_tick(me.moment.view, me.ids, group, margins=asking.by_actor(margin))
    met = met.only(asking.is_source(met.first, met.second))
    closing = v.dot(me.seen("velocity", met.second) - me.seen("velocity", met.first), met.normal)
    full = asking.by_actor(hard)[met.first]
    level = np.where(full > 0, np.clip(closing / np.maximum(full, v.TINY), 1e-6, 1), 1.0)
    offset = v.scaled(met.normal, -me.seen("radius", met.first))
    return Sensed.joined([Sensed(met.first, met.second, level, offset)])


SENSES: Mapping[str, Callable[..., Sensed]] = {
    channels.SIGHT: sight,
    channels.HEARING: sound,
    channels.SMELL: smell,
    channels.TOUCH: touch,
}
