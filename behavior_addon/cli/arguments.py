"""The command line's commands and options."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from ..api.sources import Options
from ..engine.checks.exploring import DEFAULT_BUDGET
from ..language.parser import parse_value

_SOURCE = "a preset's name, a .behavior file or a .blend"


def _frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(-?[0-9]{1,7})(?:\.\.(-?[0-9]{1,7}))?", text.strip())
    if match is None or int(match[2] or match[1]) < int(match[1]):
        raise argparse.ArgumentTypeError(f"'{text}' is not a range of frames; write it like 1..250")
    return int(match[1]), int(match[2] or match[1])


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE; write it like count=500")
    return name.strip(), value


def _parser() -> argparse.ArgumentParser:
    output = argparse.ArgumentParser(add_help=False)
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    output.add_argument("--quiet", action="store_true", help="print no progress and no summary")
    shot = argparse.ArgumentParser(add_help=False, parents=[output])
    shot.add_argument("--frames", type=_frames, metavar="A..B", help="the frames to write")
    shot.add_argument("--fps", type=float, help="frames a second")
    shot.add_argument("--seed", type=int, help="picks the take")
    shot.add_argument(
        "--pre-roll", type=float, metavar="SECONDS", help="simulates this long before the start"
    )
    shot.add_argument(
        "--set",
        type=_setting,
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
    return _parser().parse_args(joined)


def options_from(arguments: argparse.Namespace) -> Options:
    params = {name: parse_value(value, f"--set {name}") for name, value in arguments.set}
    muted, pre_roll = tuple(arguments.mute), arguments.pre_roll
    return Options(arguments.frames, arguments.fps, arguments.seed, params, muted, pre_roll)
