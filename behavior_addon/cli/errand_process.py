"""The process in which a worker's errand runs, in the errand's folder."""

import json
import platform
from pathlib import Path

from ..model.problems import BehaviorError, Origin
from . import commands, main
from .console import Console, blender_silenced
from .errands import ORDERS, Errand


def _prepare(errand: Errand, console: Console) -> None:
    """Refuse a worker that would make another picture. Then render, if that is the errand."""
    origin, program = Origin(f"The worker on {platform.node()}"), commands.in_blender
    with blender_silenced():
        if (own := program("fingerprints").of_program()) != errand.program:
            message = f"It runs {own}, and this machine {errand.program}. Install the same on both."
            raise BehaviorError(origin, message)
        for path in (x for x in errand.outside_files if not Path(x).exists()):
            message = f"It cannot see {path}. Share that path, or pack the file into the .blend."
            raise BehaviorError(origin, message)
        if errand.frames:
            program("chunks").render_chunk(errand.frames, console)


def _carry_out() -> int:
    errand = Errand(**json.loads(Path(ORDERS).read_text("utf-8")))
    console = Console(as_json=True, quiet=False)
    try:
        _prepare(errand, console)
    except BehaviorError as error:
        console.fail(error.problem)
        return 1
    return main.main(errand.words) if errand.words else 0


if __name__ == "__main__":
    main.exit_after(_carry_out)
