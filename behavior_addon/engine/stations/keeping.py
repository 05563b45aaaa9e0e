"""Bring a new world's books up to date with what was asked for during its tick."""

from collections.abc import Mapping
from dataclasses import replace

from ...vocabulary.aspects import FORMATION, QUEUE, SPOT, Aspect
from ..cast import Cast
from ..resolver import Proposal
from ..world import View, World
from . import formations, queues, spots
from .books import Book, Requests

_KEEPERS = {SPOT: spots.settle, QUEUE: queues.settle, FORMATION: formations.settle}


def with_stations(
    cast: Cast, world: World, old: World, proposals: Mapping[Aspect, list[Proposal]]
) -> World:
    """Whoever did not ask, or is gone, holds nothing."""
    books: dict[Aspect, Book] = {}
    view = View(cast, world)
    for aspect, settle in _KEEPERS.items():
        if rivals := proposals.get(aspect):
            asked = Requests.of(rivals, world.columns[".present"])
            if len(asked.rows):
                books[aspect] = settle(view, asked, old.books.get(aspect))
    return replace(world, books=books) if books else world
