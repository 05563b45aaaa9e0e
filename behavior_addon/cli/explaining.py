"""What the `explain` command prints."""

from argparse import Namespace

from ..api.explaining.explainer import explain as explained
from ..api.explaining.explainer import row_named
from ..api.explaining.explanation import Reason
from ..engine.reasons.replay import Replayer
from ..engine.timeline import Timeline
from ..model.problems import Problem
from .console import Console, Result


def explanation(
    arguments: Namespace, console: Console, timeline: Timeline, warnings: list[Problem]
) -> Result:
    row, timing = row_named(timeline, arguments.actor), timeline.timing
    for frame in timeline.steps_to(arguments.frame) if arguments.frame in timing.frames else ():
        done = (frame - timing.earliest) / max(arguments.frame - timing.earliest, 1)
        console.progress("Simulating", done)
    found = explained(Replayer(timeline), row, arguments.frame)
    reasons = [_described(each) for each in found.reasons]
    return Result(
        str(found), {"actor": found.actor, "frame": found.frame, "reasons": reasons}, warnings
    )


def _described(reason: Reason) -> dict[str, object]:
    origin = reason.origin
    return {
        "topic": reason.topic,
        "text": reason.text,
        "source": origin.source or None,
        "line": origin.line or None,
        "node": origin.node or None,
        "since": reason.since,
        "names": list(reason.names),
        "detail": reason.is_detail,
    }
