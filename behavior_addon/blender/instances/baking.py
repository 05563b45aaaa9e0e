"""The crowds' share of a bake: which of them it takes, and putting their reels on."""

from collections.abc import Collection

from bpy.types import Object, Scene

from ..properties import settings
from ..session import Setup, prepared
from . import converting, holders
from .crowd import Crowd
from .frames import Frames
from .reels import ReelDraft
from .stored import INSTANCES


def chosen_crowds(
    setup: Setup, selection: Collection[Object] | None, form: str | None
) -> list[Crowd]:
    """Those that a bake of this form writes as instances."""
    crowds = [x for x in setup.reading.crowds if x.first_row is not None and x.may_be_instanced]
    crowds = [x for x in crowds if not (x.holder and holders.is_linked(x.holder))]
    if form != "instances":
        return [
            x for x in crowds if x.is_instanced and (selection is None or x.holder in selection)
        ]
    if selection is None:
        return crowds
    choices = [x.choice for x in crowds if not {x.holder, *x.objects}.isdisjoint(selection)]
    return [crowd for crowd in crowds if crowd.choice in choices]  # which all change form together


def drafts_of(scene: Scene, setup: Setup, crowds: list[Crowd], span: range) -> list[ReelDraft]:
    known, channels = {x.crowd: x for x in setup.live.preview.frames.values()}, setup.channels
    return [
        ReelDraft(
            known.get(crowd)
            or Frames(scene, crowd, setup.timeline, channels.cut, blinks=channels.blinks),
            span,
        )
        for crowd in crowds
    ]


def install(scene: Scene, setup: Setup, drafts: list[ReelDraft], *, alone: bool) -> None:
    """Populations that are objects become instances here. `alone` takes off all other reels."""
    if changing := [x.frames.crowd for x in drafts if not x.frames.crowd.is_instanced]:
        for choice in converting.choices_of(changing):
            converting.set_form(scene, choice, INSTANCES)
    crowds = {x.key: x for x in (prepared(scene) if changing else setup).reading.crowds}
    holders.take_off(holders.baked_crowds(scene) if alone else ())
    for draft in drafts:
        crowd = crowds[draft.frames.crowd.key]
        draft.install(crowd, f"{setup.digest} {draft.frames.library.likeness}")
    switch(scene, baked=True)


def switch(scene: Scene, *, baked: bool) -> None:
    for holder in holders.baked_crowds(scene):
        holders.play(holder, baked=baked)


def is_stale(scene: Scene, setup: Setup) -> bool:
    for holder in holders.baked_crowds(scene):
        digest, likeness = settings(holder).crowd.baked.inputs.split()
        frames = setup.live.preview.frames.get(holder)
        if digest != setup.digest or (frames and frames.library.likeness != likeness):
            return True
    return False
