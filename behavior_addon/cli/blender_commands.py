"""The commands that work on a Blender file."""

from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..api.sources import Options
from ..blender import registration
from ..blender.baking import bake as baking
from ..blender.baking.baked_state import (
    baked_objects,
    covers,
    edited_objects,
    keeps_linked_bake,
    plays_keys_throughout,
)
from ..blender.files import blend_files, exporting
from ..blender.instances import holders, sizes
from ..blender.instances.baking import chosen_crowds
from ..blender.instances.stored import AUTO, INSTANCES, MOST_OBJECTS
from ..blender.properties import settings
from ..blender.session import prepared, session_of, uses_behaviors
from ..blender.takes import reports
from ..blender.units import timing_of
from ..engine.report import Report
from ..engine.slices import finish
from ..engine.timeline import Timeline
from ..model.problems import BehaviorError, Origin, Problem
from ..vocabulary.add_ons import INSTALL_IT
from .arguments import options_from
from .commands import is_blend, refuse_overwriting
from .console import Console, Result

_MOST_LISTED = 8  # rows of the shot report


def open_scene(arguments: Namespace) -> Any:
    registration.register()
    options = options_from(arguments)
    character = getattr(arguments, "character", None)
    if is_blend(arguments.source) and character:
        message = "It casts a preset or a .behavior file. In a .blend, use Set Up Character."
        raise BehaviorError(Origin("--character"), message)
    if is_blend(arguments.source):
        return _without_faults(blend_files.open_file(Path(arguments.source), options))
    form = INSTANCES if getattr(arguments, "form", None) == "instances" else AUTO
    return blend_files.new_file(arguments.source, options, character, form)


def open_to_play(arguments: Namespace) -> tuple[Any, Problem | None]:
    """With a warning if the file lacks an add-on's words, so that its bake must do as it is."""
    options = options_from(arguments)
    if not is_blend(arguments.source) or options != Options(frames=options.frames):
        return open_scene(arguments), None
    registration.register()
    scene = blend_files.open_file(Path(arguments.source), options)
    try:
        return _without_faults(scene), None
    except BehaviorError as error:
        fault = error.problem
        if INSTALL_IT not in fault.message or not plays_keys_throughout(scene):
            raise
    message = fault.message.replace(INSTALL_IT, "The bake was used as it is, and may be stale.")
    return scene, Problem(fault.origin, message, "warning")


def _without_faults(scene: Any) -> Any:
    """With nobody watching, a shot must not go on without its faulty nodes."""
    prepared(scene)
    for problem in session_of(scene).faults.problems:
        raise BehaviorError(problem.origin, problem.message)
    return scene


def read_blend(arguments: Namespace) -> tuple[Timeline, list[Problem]]:
    scene = open_scene(arguments)
    setup = prepared(scene)
    warnings = setup.warnings
    if baking.is_stale(scene, setup):
        message = "The bake is stale: its inputs have changed. Bake again."
        warnings.append(Problem(Origin(arguments.source), message, "warning"))
    return setup.timeline, warnings


def bake_scene(
    scene: Any, arguments: Namespace, console: Console, **choices: Any
) -> dict[str, object]:
    setup = prepared(scene)
    frames = options_from(arguments).shown(setup.timeline.timing)
    options = baking.BakeOptions(frames=(frames[0], frames[-1]), **choices)
    size = baking.size_of(scene, setup, options)
    if arguments.command == "bake":
        console.note(f"This bake takes {size}.")
        light = baking.size_of(scene, setup, replace(options, form="instances"))
        if sizes.is_too_heavy(size, light):
            console.note(f"That is heavy. With --as instances it would take {light}.")
    elif size.instances and not is_blend(arguments.source):
        console.note(f"Above {MOST_OBJECTS:,} actors a population is instances. This takes {size}.")
    for share in baking.bake(scene, options):
        console.progress("Baking", share)
    actors = {"actors": len(setup.reading.instanced), "instances": size.instances}
    return actors | {"frames": [frames[0], frames[-1]]}


def report_on(scene: Any, arguments: Namespace) -> Report:
    return finish(reports.write(scene, options_from(arguments).shown(timing_of(scene))))


def bake(arguments: Namespace, console: Console) -> Result:
    out = arguments.out
    if out.suffix.lower() != ".blend" or out.is_dir():
        raise BehaviorError(
            Origin(str(out)), "A bake is saved as a .blend. End the name with .blend."
        )
    if not arguments.overwrite:
        refuse_overwriting(arguments.source, out, "Choose another name, or add --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)
    scene = open_scene(arguments)
    details = bake_scene(
        scene,
        arguments,
        console,
        tolerance=arguments.tolerance,
        replace_edited=arguments.replace_edited,
        form=arguments.form or (None if is_blend(arguments.source) else "keys"),
    )
    report = report_on(scene, arguments)
    details["report"] = [asdict(each) for each in report.flaws]
    blend_files.save_copy(out)
    listed = "".join(f"  {each}\n" for each in report.flaws[:_MOST_LISTED])
    summary = f"Baked {details['actors']} actors.\n{report}.\n{listed}Wrote {out}"
    return Result(summary, details | {"blend": str(out)}, prepared(scene).warnings)


def export(arguments: Namespace, console: Console) -> Result:
    out = arguments.out
    refuse_overwriting(arguments.source, out)
    exporting.refuse_unexportable(out)
    if arguments.frames and arguments.frames[0] < 0:
        raise BehaviorError(
            Origin("--frames"), "Blender exports no frame below 0. Start at 0 or later."
        )
    scene = open_scene(arguments)
    with exporting.realised(scene, out) as warnings:
        warnings += bake_if_needed(scene, arguments, console) if uses_behaviors(scene) else []
        warnings += exporting.write(scene, out)
    return Result(
        f"Wrote {out}", {"out": str(out), "frames": [scene.frame_start, scene.frame_end]}, warnings
    )


def bake_if_needed(scene: Any, arguments: Namespace, console: Console) -> list[Problem]:
    """Use the file's own bake where it is fresh, and never replace one that the user edited."""
    setup = prepared(scene)
    warnings, baked = setup.warnings, baked_objects(scene)
    edited, stale = set(edited_objects(baked)), baking.is_stale(scene, setup)
    if stale and edited:
        message = "The bake is stale, but edited keys were kept. See bake --replace-edited."
        warnings.append(Problem(Origin(arguments.source), message, "warning"))
    frames = range(scene.frame_start, scene.frame_end + 1)
    kept = edited | {obj for obj in baked if not stale and covers(obj, frames)}
    kept |= setup.channels.handed_over | {x for x in setup.reading.objects if keeps_linked_bake(x)}
    moving = (x.holder for x in chosen_crowds(setup, None, None) if x.holder)
    crowds = (x for x in moving if stale or not holders.covers(x, frames))
    if needed := frozenset((*setup.reading.objects, *crowds)) - kept:
        bake_scene(scene, arguments, console, objects=needed, with_created=False)
    settings(scene).show = "BAKED"
    return list(dict.fromkeys((*warnings, *setup.timeline.watch.problems)))
