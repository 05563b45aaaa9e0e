"""Warnings of what a character cannot do, and what it does all the same."""

from collections.abc import Iterator

from ...model.problems import Origin, Problem
from ...rigs.character import Character
from ...rigs.plan import FLY, ON_FOOT, SWIM
from ..files.foreign_code import has_muted_code
from . import plans
from .figures import Figure
from .finding import missing_bones
from .members import SHAPES, loose_skins


def shortcomings(figure: Figure, character: Character) -> list[Problem]:
    found = (*_of_gaits(figure, character), *_of_clips(figure), *_of_members(figure))
    return [Problem(Origin(figure.model.name), message, "warning") for message in found]


def _of_gaits(figure: Figure, character: Character) -> Iterator[str]:
    roles = {plans.role_of(clip) for clip in figure.own.clips}
    if not roles:
        yield "It has no clips, so it moves in one pose. Use Add Clips from File."
    elif roles.isdisjoint((*ON_FOOT, FLY, SWIM)):
        yield "No clip is a gait, so it glides along. Give one the role Walk, Fly or Swim."
    elif character.walks and not character.legs:
        yield "No feet were found, so they may slide. Add its legs under Character."


def _of_clips(figure: Figure) -> Iterator[str]:
    for clip in figure.own.clips:
        if not (sources := plans.sources_of(clip)):
            yield f"The action of the clip '{clip.name}' is gone. Remove the clip."
        for member, action, slot in sources if plans.role_of(clip) else ():
            if member in figure.armatures:
                missing, moved = missing_bones(figure.members[member], action, slot)
                if len(missing) > moved / 4:
                    yield (
                        f"The clip '{clip.name}' is for another skeleton: there is no bone "
                        f"'{missing[0]}'. Rename the bones, or remove the clip."
                    )


def _of_members(figure: Figure) -> Iterator[str]:
    for member in figure.lost:
        yield (
            f"Its mesh '{member.removesuffix(SHAPES)}' is gone or renamed, so its shape keys "
            "keep still. Press Set Up Again."
        )
    for member in dict.fromkeys(x.member for x in figure.dials if figure.members[x.member].library):
        yield (
            f"The shape keys of '{member.removesuffix(SHAPES)}' are linked, so they keep still. "
            "Make its mesh local."
        )
    for rig in (figure.members[name] for name in figure.armatures):
        if rig.data.pose_position == "REST":
            yield f"'{rig.name}' is in Rest Position, so no clip shows. Choose Pose Position."
    for block in [x for x in figure.members.values() if has_muted_code(x)][:1]:
        yield (
            f"A driver of '{block.name}' runs Python, and is muted. If you trust it, unmute it "
            "in the Drivers editor; otherwise delete it."
        )
    for skin in loose_skins(figure.members)[:1]:
        yield f"The mesh '{skin.name}' does not hang from it, and so stays behind. Parent it."
