"""The commands that need Blender only when their source is a .blend."""

from argparse import Namespace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..api.checking import report_on
from ..api.sources import shot_of
from ..engine.compiler import Program
from ..engine.params import controls
from ..engine.timeline import Timeline
from ..language.expression_text import expression_text
from ..language.files import SUFFIX, Preset, presets
from ..model.document import Slot
from ..model.problems import BehaviorError, Origin, Problem
from .arguments import options_from
from .checking import result_of
from .console import Console, Result, blender_silenced
from .explaining import explanation
from .system_libraries import explain_import_failure
from .tables import write_tables

_HEADINGS = {
    "scenes": "Scenes",
    "behaviors": "Behaviors for your own objects",
    "relations": "Relations between your own objects",
}


def list_presets(_: Namespace, __: Console) -> Result:
    lines = []
    for kind, heading in _HEADINGS.items():
        lines.append(f"{heading}:")
        for preset in (preset for preset in presets() if preset.kind == kind):
            document = preset.document()
            lines.append(f"  {preset.name:20}{document.about}")
            for each in controls(document):
                setting = f"{each.name} = {expression_text(each.param.default)}"
                words = f" ({', '.join(each.type.choices)})" if each.type.choices else ""
                lines.append(f"      {setting:25} {each.param.tooltip}{words}")
            lines += [f"      {f'{x.name}: {x.kind}':25} {x.tooltip}" for x in document.all(Slot)]
        lines.append("")
    return Result("\n".join(lines).rstrip(), {"presets": [_described(each) for each in presets()]})


def _described(preset: Preset) -> dict[str, object]:
    document = preset.document()
    params = [
        {
            "name": x.name,
            "default": x.plain(x.default),
            "unit": x.type.unit,
            "about": x.param.tooltip,
        }
        | ({"choices": list(x.type.choices)} if x.type.choices else {})
        for x in controls(document)
    ]
    slots = [{"name": x.name, "kind": x.kind, "about": x.tooltip} for x in document.all(Slot)]
    kind = preset.kind.removesuffix("s")
    return {
        "name": preset.name,
        "kind": kind,
        "about": document.about,
        "parameters": params,
        "slots": slots,
    }


def _counted(actors: int) -> str:
    return f"{actors} actor{'s' * (actors != 1)}"


def is_blend(source: str) -> bool:
    return source.lower().endswith(".blend")


def refuse_overwriting(source: str, out: Path | None, mend: str = "Choose another name.") -> None:
    if out is not None and out.exists() and Path(source).exists() and out.samefile(source):
        raise BehaviorError(Origin(str(out)), f"This would overwrite the source. {mend}")


def in_blender(module: str = "blender_commands") -> ModuleType:
    """A module that needs `bpy`, which takes a while to load and may not be there."""
    try:
        return import_module(f".{module}", __package__)
    except ImportError as error:
        raise BehaviorError(Origin(), explain_import_failure(str(error))) from error


def _timeline(arguments: Namespace) -> tuple[Timeline, list[Problem]]:
    if not is_blend(arguments.source):
        program = Program(shot_of(arguments.source, options_from(arguments)))
        return Timeline(program), list(program.warnings)
    with blender_silenced():
        found: tuple[Timeline, list[Problem]] = in_blender().read_blend(arguments)
    return found


def explain(arguments: Namespace, console: Console) -> Result:
    return explanation(arguments, console, *_timeline(arguments))


def simulate(arguments: Namespace, console: Console) -> Result:
    for out in (arguments.tracks, arguments.events):
        refuse_overwriting(arguments.source, out)
        if out is not None and out.suffix.lower() in (".blend", SUFFIX):
            raise BehaviorError(Origin(str(out)), "This would be a table. End its name with .csv.")
    if (
        arguments.tracks
        and arguments.events
        and arguments.tracks.resolve() == arguments.events.resolve()
    ):
        raise BehaviorError(
            Origin(str(arguments.tracks)), "Tracks and events need a file each. Name two."
        )
    timeline, warnings = _timeline(arguments)
    frames, actors = options_from(arguments).shown(timeline.timing), timeline.program.cast.count
    write_tables(
        timeline,
        frames,
        arguments.tracks,
        arguments.events,
        partial(console.progress, "Simulating"),
    )
    written = {
        name: str(path) for name in ("tracks", "events") if (path := getattr(arguments, name))
    }
    summary = f"Simulated {_counted(actors)} on frames {frames[0]} to {frames[-1]}."
    summary += "".join(f"\nWrote {path}" for path in written.values())
    warnings = list(dict.fromkeys((*warnings, *timeline.watch.problems)))
    return Result(
        summary, {"actors": actors, "frames": [frames[0], frames[-1]], **written}, warnings
    )


def check(arguments: Namespace, console: Console) -> Result:
    timeline, warnings = _timeline(arguments)
    frames, actors = options_from(arguments).shown(timeline.timing), timeline.program.cast.count
    report = report_on(timeline, arguments.budget, frames, partial(console.progress, "Watching"))
    result = result_of(report, warnings, strict=arguments.strict)
    errors = f"{len(result.errors) or 'no'} error{'s' * (len(result.errors) != 1)}"
    result.summary = f"{arguments.source}: {errors}, {_counted(actors)}.\n{result.summary}"
    result.details = {"actors": actors, **result.details}
    return result
