"""The `takes` command: bake and render variations of a shot, to compare."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..api.outputs import write_whole
from ..api.sources import source_text
from ..blender.files import blend_files
from ..blender.rendering import footage, renderer
from ..blender.session import prepared
from ..language.files import SUFFIX
from ..model.problems import BehaviorError, Problem
from . import cluster, fingerprints, renders, take_page
from .blender_commands import bake_scene, open_scene, report_on
from .commands import is_blend, refuse_overwriting
from .console import Console, Result
from .errands import OUT, Errand
from .variations import Record, Variation, variations

SHEET, PAGE = "contact_sheet.png", "index.html"
_STILLS = 4  # of each take, on the contact sheet
_WIDTH = 480  # of a take's movie, unless --size is given

Made = tuple[Variation, Problem | None]


def takes(arguments: Namespace, console: Console) -> Result:
    out, every = arguments.out, variations(arguments.seeds, arguments.sweep)
    arguments.size = arguments.size or (_WIDTH, 0)
    renders.refuse_negative_frames(arguments)
    for each in every:
        refuse_overwriting(arguments.source, out / f"{each.name}.blend", "Choose another --out.")
    if is_blend(arguments.source):
        blend_files.open_unscripted(Path(arguments.source))
    picture = (arguments.engine, arguments.size, arguments.samples, arguments.camera)
    shot = fingerprints.of_shot(arguments, arguments.frames, arguments.no_video, picture)
    keys = {each: f"{shot} {each.label}" for each in every}
    left = [x for x in every if arguments.again or not _is_made(x, keys[x], arguments)]
    faults: dict[Variation, Problem] = {}
    with cluster.joined(arguments, console) as workers:
        if done := len(every) - len(left):
            console.note(f"Keeping {done} of {len(every)} takes from an earlier run.")
        console.count("Making take", done, len(every))
        for each, fault in (
            _make_there(left, keys, arguments, workers) if workers else _make(left, keys, arguments)
        ):
            faults |= {each: fault} if fault else {}
            console.count("Making take", done := done + 1, len(every))
    if len(faults) == len(every):
        raise BehaviorError(faults[every[0]].origin, faults[every[0]].message)
    return _compare(every, faults, arguments)


def _endings(arguments: Namespace) -> tuple[str, ...]:
    return ".blend", *(() if arguments.no_video else (".mp4",)), ".png"


def _is_made(take: Variation, key: str, arguments: Namespace) -> bool:
    record = Record.read(arguments.out / f"{take.name}.json")
    files = (arguments.out / f"{take.name}{ending}" for ending in _endings(arguments))
    return record is not None and record.key == key and all(x.is_file() for x in files)


def _make(
    left: Sequence[Variation], keys: dict[Variation, str], arguments: Namespace
) -> Iterator[Made]:
    """A fault that only one seed meets does not stop the others."""
    for take in left:
        try:
            _make_one(take, keys[take], take.applied_to(arguments))
        except BehaviorError as error:
            yield take, error.problem
        else:
            yield take, None


def _make_one(take: Variation, key: str, arguments: Namespace) -> None:
    stem, silent = arguments.out / take.name, Console(as_json=False, quiet=True)
    scene = open_scene(arguments)
    renders.set_up_render(scene, arguments, silent, movie=True)
    bake_scene(scene, arguments, silent)
    report, setup = report_on(scene, arguments), prepared(scene)
    flaws, warnings = [str(x) for x in report.flaws], [str(x) for x in setup.warnings]
    record = Record(key, len(setup.reading.instanced), str(report), report.counts, flaws, warnings)
    arguments.out.mkdir(parents=True, exist_ok=True)
    Path(f"{stem}.json").unlink(missing_ok=True)
    blend_files.save_copy(Path(f"{stem}.blend"))
    numbers = renderer.frames_of(scene)
    stills = sorted({numbers[(len(numbers) * x - 1) // _STILLS] for x in range(1, _STILLS + 1)})
    frames = renders.frames_for(movie := Path(f"{stem}.mp4"), scene, arguments)
    wanted = stills if arguments.no_video else numbers
    left = [x for x in wanted if arguments.again or not frames.is_done(x)]
    renders.render_here(scene, frames, left, silent, len(wanted))
    caption = f"{take.label}   |   frames {', '.join(map(str, stills))}   |   {report}"
    strip = footage.film_strip([frames.path(x).resolve() for x in stills], caption)
    write_whole(Path(f"{stem}.png"), strip)
    if not arguments.no_video:
        renders.write_movie(scene, frames, movie)
    write_whole(Path(f"{stem}.json"), record.encoded())
    renders.discard(frames)


def _make_there(
    left: Sequence[Variation],
    keys: dict[Variation, str],
    arguments: Namespace,
    workers: cluster.Workers,
) -> Iterator[Made]:
    if is_blend(arguments.source):
        name, content, outside = (
            "shot.blend",
            blend_files.portable_copy(),
            blend_files.outside_files(),
        )
    else:
        text, known_as = source_text(arguments.source)
        name, content, outside = f"{Path(known_as).stem}{SUFFIX}", text.encode(), []
    program = fingerprints.of_program()
    jobs = [Errand(program, outside, words=_words(x, name, arguments)) for x in left]
    for place, outcome in workers.run(jobs, {name: content}):
        take = left[place]
        if outcome.fault is None:
            # The worker knows the source by another path, and a take by its plain name.
            (said,) = (x for x in outcome.files if x.endswith(".json"))
            (path := arguments.out / f"{take.name}.json").unlink(missing_ok=True)
            for ending in _endings(arguments):
                made, own = (
                    outcome.files[said.removesuffix(".json") + ending],
                    path.with_suffix(ending),
                )
                if ending == ".blend" and own.is_file():  # the user may have worked on it
                    write_whole(Path(f"{own}1"), own.read_bytes())
                write_whole(own, made)
            write_whole(
                path, replace(Record.decoded(outcome.files[said]), key=keys[take]).encoded()
            )
        yield take, outcome.fault


def _words(take: Variation, source: str, arguments: Namespace) -> list[str]:
    """The command that makes one take, in an errand's folder."""
    given = {name: getattr(arguments, name) for name in ("fps", "engine", "samples", "camera")}
    given |= {"pre-roll": arguments.pre_roll, "seed": arguments.seed, "seeds": take.seed}
    given["size"] = "x".join(str(side) for side in arguments.size if side)
    given["frames"] = arguments.frames and "..".join(map(str, arguments.frames))
    return [
        *("takes", "--json", f"--out={OUT}", *["--no-video"] * arguments.no_video),
        *(f"--{name}={value}" for name, value in given.items() if value is not None),
        *(f"--set={name}={value}" for name, value in arguments.set),
        *(f"--sweep={name}={value}" for name, value in take.values),
        *(f"--mute={name}" for name in arguments.mute),
        *("--", source),
    ]


def _compare(
    every: Sequence[Variation], faults: dict[Variation, Problem], arguments: Namespace
) -> Result:
    out = arguments.out
    made = {
        x: Record.decoded((out / f"{x.name}.json").read_bytes()) for x in every if x not in faults
    }
    write_whole(out / SHEET, footage.contact_sheet([out / f"{x.name}.png" for x in made]))
    outcomes = {each: made.get(each) or faults[each] for each in every}
    page = take_page.page(Path(arguments.source).name, outcomes, movies=not arguments.no_video)
    write_whole(out / PAGE, page.encode(errors="replace"))
    listed = [
        {"name": x.name, "seed": x.seed, "values": dict(x.values), "report": record.counts}
        | {ending[1:]: str(out / f"{x.name}{ending}") for ending in _endings(arguments)}
        for x, record in made.items()
    ]
    lines = [f"{each.label}: {record.summary}" for each, record in made.items()]
    return Result(
        "\n".join((*lines, f"Wrote {out / SHEET}", f"Wrote {out / PAGE}")),
        {"takes": listed, "contact_sheet": str(out / SHEET), "page": str(out / PAGE)},
        errors=[
            replace(x, message=f"With {take.label}: {x.message}") for take, x in faults.items()
        ],
    )
