"""The command line's commands and options."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from ..api.sources import Options
from ..engine.checks.exploring import DEFAULT_BUDGET
from ..language.parser import parse_value
from . import values

_SOURCE = "a preset's name, a .behavior file or a .blend"


def _add_rendering(command: argparse.ArgumentParser) -> None:
    command.add_argument("--engine", type=str.lower, choices=["workbench", "eevee", "cycles"])
    command.add_argument("--size", type=values.size, metavar="WxH", help="in pixels, or only W")
    command.add_argument("--samples", type=values.count(2**24), metavar="N")
    command.add_argument("--camera", metavar="NAME")
    command.add_argument("--again", action="store_true", help="redo what an earlier run finished")
    cluster = command.add_mutually_exclusive_group()
    cluster.add_argument(
        "--jobs", type=values.count(256), metavar="N", help="work in N processes; needs Dask"
    )
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")


def _parser() -> argparse.ArgumentParser:
    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    output.add_argument("--quiet", action="store_true", help="print no progress and no summary")
    shot = argparse.ArgumentParser(add_help=False, parents=[output])
    shot.add_argument("--frames", type=values.frames, metavar="A..B", help="the frames to write")
    shot.add_argument("--fps", type=float, help="frames a second")
    shot.add_argument("--seed", type=int, help="picks the take")
    shot.add_argument(
        "--pre-roll", type=float, metavar="SECONDS", help="simulates this long before the start"
    )
    shot.add_argument(
        "--set",
        type=values.setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a parameter; repeatable",
    )
    shot.add_argument(
        "--mute",
        action="append",
        default=[],
        metavar="NAME",
        help="mute a thread, script or machine; repeatable",
    )
    parser = argparse.ArgumentParser("behavior", description="Behavioral animation for Blender.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, takes_source: bool = True) -> argparse.ArgumentParser:
        shared = output if name == "presets" else shot
        added = commands.add_parser(name, parents=[shared], help=summary, description=summary)
        if takes_source:
            added.add_argument("source", metavar="SOURCE", help=_SOURCE)
        return added

    command("presets", "list the presets and their parameters", takes_source=False)
    demo = command("demo", "build, bake and render a scene", takes_source=False)
    demo.add_argument("source", metavar="SCENE", nargs="?", default="flock", help="default: flock")
    demo.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the .blend and .mp4"
    )
    demo.set_defaults(engine=None, size=None, samples=None, camera=None)
    demo.add_argument("--no-video", action="store_true", help="only build and bake")
    demo.add_argument(
        "--character", type=Path, metavar="FILE", help="a .glb, .fbx or .blend character to cast"
    )
    simulate = command("simulate", "run the engine, and write tracks or events")
    simulate.add_argument("--tracks", type=Path, metavar="F.csv", help="every actor on every frame")
    simulate.add_argument("--events", type=Path, metavar="F.csv", help="events, in firing order")
    check = command("check", "report faults, and write nothing")
    check.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="N",
        help=f"the most situations in one search of the logic; default: {DEFAULT_BUDGET}",
    )
    check.add_argument(
        "--strict", action="store_true", help="also fail on findings, or if any is left unexplored"
    )
    explain = command("explain", "say what an actor does, what it was refused, and by whom")
    explain.add_argument("--actor", required=True, metavar="A", help="its name, as in tracks")
    explain.add_argument("--frame", required=True, type=int, metavar="N")
    bake = command("bake", "bake to keyframes or instances in a .blend")
    bake.add_argument("--out", type=Path, required=True, metavar="F.blend")
    bake.add_argument(
        "--as",
        dest="form",
        choices=["keys", "instances"],
        help="default: keys, but a .blend's instances stay instances",
    )
    bake.add_argument(
        "--tolerance", type=float, default=0, metavar="M", help="reduce keys within this"
    )
    bake.add_argument("--overwrite", action="store_true", help="let --out be the source itself")
    bake.add_argument("--replace-edited", action="store_true", help="bake over hand-edited keys")
    render = command("render", "bake if needed, and render")
    render.add_argument(
        "--out",
        required=True,
        metavar="PATH",
        help="a .mp4, .mov or .mkv; or a folder or name_####.png for frames",
    )
    _add_rendering(render)
    takes = command("takes", "bake and render variations, and compare them")
    takes.add_argument("--out", type=Path, required=True, metavar="DIR")
    takes.add_argument("--seeds", type=values.seeds, metavar="A..B", help="or a list: 3,7,20")
    takes.add_argument(
        "--sweep",
        type=values.sweep,
        action="append",
        default=[],
        metavar="NAME=A,B,C",
        help="a take for each value of a parameter, or each whole number of A..B; repeatable",
    )
    takes.add_argument("--no-video", action="store_true", help="render only the contact sheet")
    _add_rendering(takes)
    export = command("export", "bake if needed, and export")
    export.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="F",
        help="a .glb, .gltf, .fbx, .abc, .usdc or .usda",
    )
    return parser


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """Exits with status 2 on a fault in usage."""
    joined: list[str] = []
    for word in words:
        # argparse would take a range such as -24..48 for an option.
        if joined and joined[-1] == "--frames" and re.match(r"-[0-9]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    arguments = (parser := _parser()).parse_args(joined)
    if arguments.command == "takes" and not (arguments.seeds or arguments.sweep):
        parser.error("takes needs --seeds, such as 1..16, or --sweep, such as count=50,100")
    return arguments


def options_from(arguments: argparse.Namespace) -> Options:
    params = {name: parse_value(value, f"--set {name}") for name, value in arguments.set}
    muted, pre_roll = tuple(arguments.mute), arguments.pre_roll
    return Options(arguments.frames, arguments.fps, arguments.seed, params, muted, pre_roll)
