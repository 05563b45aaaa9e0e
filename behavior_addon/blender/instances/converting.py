"""Turn populations from objects into instances, and back."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bpy.types import Object, Scene

from ..actors import populations
from ..properties import settings, without_reactions
from ..session import prepared
from ..staging import scene_texts
from . import forms
from .crowd import Crowd
from .stored import OBJECTS


def set_form(scene: Scene, choice: Any, form: str) -> None:
    """`choice` is a population's settings or a scene text's. The next reading does the rest."""
    if isinstance(owner := choice.id_data, Object):
        populations.configure(scene, owner, form=form)
    else:
        with without_reactions():
            choice.form = form


def choices_of(crowds: Iterable[Crowd]) -> list[Any]:
    return list(dict.fromkeys(crowd.choice for crowd in crowds))


def leaving(crowd: Crowd) -> set[Object]:
    """The objects that would go if it became instances."""
    going = set(crowd.objects) - forms.spared(x for x in crowd.objects if x != crowd.owner)
    if crowd.population.created:
        return going
    if crowd.owner is not None:
        return {actor for actor in going if settings(actor).serial}
    return set(filter(scene_texts.is_unmoved, going))


@contextmanager
def as_objects(scene: Scene, crowds: Iterable[Crowd]) -> Iterator[ExitStack]:
    """Give every actor of these crowds an object for a while, or after `pop_all` for good."""
    crowds = [crowd for crowd in crowds if crowd.is_instanced]
    holders: list[Any] = [x.holder for x in crowds if x.holder and not x.holder.use_fake_user]
    try:
        for holder in holders:
            holder.use_fake_user = True  # which keeps it, though it has nothing to draw
        with ExitStack() as undo:
            if crowds:
                undo.callback(prepared, scene)
            for choice in choices_of(crowds):
                undo.callback(set_form, scene, choice, choice.form)
                set_form(scene, choice, OBJECTS)
            yield undo
    finally:
        for holder in holders:
            holder.use_fake_user = False
