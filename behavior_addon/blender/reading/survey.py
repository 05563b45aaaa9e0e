"""A quick look at everything that a scene's simulation reads, to tell whether any of it changed."""

from typing import Any

from bpy.types import Collection, Object, Scene

from .. import animation, home
from ..actors.bodies import Family, character_of
from ..actors.roster import Roster
from ..behaviors import sources
from ..behaviors.links import target_of
from ..behaviors.parameters import plain
from ..characters import figures
from ..characters.members import model_of
from ..instances import holders
from ..notes import reader as notes
from ..properties import is_character, settings, stack_of
from ..units import shot_frames
from . import prop_attributes
from .dependencies import Signatures, shape_parts

_LAYER_FIELDS = ("enabled", "use_range", "frame_start", "frame_end", "blend", "form")


def survey(scene: Scene, roster: Roster) -> int:
    """A number that differs after an edit, and stays the same from frame to frame.

    Markers that no note names are left out, since a change to them needs no new reading.
    """
    signatures, own, render = Signatures(scene), settings(scene), scene.render
    found: list[object] = [
        (shot_frames(scene), render.fps, render.fps_base),
        (own.seed, own.tick_rate, own.pre_roll, own.cache_size),
        (scene.unit_settings.scale_length, scene.unit_settings.system),
        (render.use_motion_blur, render.motion_blur_shutter, render.motion_blur_position),
        [(obj.name, obj.parent and obj.parent.session_uid) for obj in scene.objects],
    ]
    targets: list[Object | Collection | None] = []
    found += notes.signature(scene, targets)
    for block in roster.holders(scene):
        keys, keyed = signatures.animation(block)
        found += [keys, *(_layer(layer, keyed, targets) for layer in stack_of(block))]
    for owner in roster.populations:
        own = settings(owner)
        found.append((own.uid, own.forward, own.movement, own.ground.label))
        targets.append(target_of(own.ground))
    found += [_crowd(holder) for holder in roster.crowds.values()]
    found += [settings(owner).population.form for owner in roster.populations]
    targets += [prop for members in roster.props.values() for prop in members]
    for actor in roster.actors:
        own = settings(actor)
        found += [
            signatures.motion(actor),
            own.serial,
            tuple(own.bounds),
            animation.has_bake(actor),
            animation.plays_bake(actor),
        ]
        if not actor.animation_data:
            found.append(home.values(actor, ["color"]))
    found.append(signatures.whole([actor.parent for actor in roster.actors if actor.parent]))

    family, actors = Family(scene.objects), set(roster.actors)
    for target in dict.fromkeys(target for target in targets if target is not None):
        objects = list(target.all_objects) if isinstance(target, Collection) else [target]
        parts = [part for obj in objects if obj not in actors for part in shape_parts(obj, family)]
        found += [[obj.session_uid for obj in objects], signatures.whole(parts)]
        found += [_attributes(obj, signatures) for obj in objects if obj not in actors]
    models = [model_of(actor) for actor in roster.actors] + _models(roster)
    models += [x.object for layer in stack_of(scene) for x in layer.stand_ins]
    found += [figures.signature(x, family) for x in dict.fromkeys(models) if x and is_character(x)]
    for model in _models(roster):
        whole = [model, *family.below(model)]
        found.append(signatures.whole(whole))
        found += [home.values(part, ["color"]) for part in whole if not animation.is_animated(part)]
    return hash(repr(found))


def _crowd(holder: Object) -> object:
    own = settings(holder)
    starts = own.creator and settings(own.creator).population.starts
    playing = holders.has_bake(holder), holders.plays_bake(holder)
    return holder.session_uid, playing, own.crowd.promoting, starts and starts.session_uid


def _attributes(prop: Object, signatures: Signatures) -> list[object]:
    keyed = {path for path, _ in signatures.animation(prop)[1]}
    values = prop_attributes.paths_of(prop).values()
    return [prop_attributes.material_color(prop), *(x for x in values if x[0] not in keyed)]


def _models(roster: Roster) -> list[Object]:
    """Whatever created actors and instances may be copies of."""
    found: list[Any] = []
    made = (*(members[0] for members in roster.created.values()), *roster.crowds.values())
    for owner in dict.fromkeys(settings(each).creator for each in made):
        if owner is not None and (plan := settings(owner).population).starts:
            found += [x.object for x in plan.models] or [owner]
        if owner in roster.populations:
            found.append(roster.populations[owner][0])
            found += [target_of(slot) for layer in stack_of(owner) for slot in layer.slots]
    return [character_of(each) for each in found if isinstance(each, Object)]


def _layer(layer: Any, keyed: frozenset[tuple[str, int]], targets: list[Any]) -> list[object]:
    found: list[object] = [getattr(layer, field) for field in _LAYER_FIELDS]
    found.append(sources.signature(layer))
    paths, prefix = {path for path, _ in keyed}, layer.path_from_id() if keyed else ""
    found.append(f"{prefix}.influence" in paths or layer.influence)
    found += [
        f'{prefix}.params["{x}"]' in paths or plain(value) for x, value in layer.params.items()
    ]
    found += [each.name for each in layer.threads if each.mute]
    for link in (*layer.slots, *layer.links):
        targets.append(target := target_of(link))
        found.append((link.name, link.label, target and target.session_uid))
    found += [(x.name, x.object and x.object.session_uid) for x in layer.stand_ins]
    return found
