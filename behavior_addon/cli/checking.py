"""What `check` prints."""

from dataclasses import replace

from ..api.checking import CheckReport
from ..engine.checks.findings import Step
from ..model.problems import Origin, Problem
from .console import Result, place_of


def result_of(report: CheckReport, warnings: list[Problem], *, strict: bool) -> Result:
    """A broken rule is an error. So are findings and unexplored parts, if it is `strict`."""
    logic = [*(each.problem for each in report.findings), *report.unexplored]
    faults = [*(each.problem for each in report.breaches), *(logic if strict else ())]
    details = {
        "situations": report.situations,
        "complete": not report.unexplored,
        "findings": [
            {"kind": x.kind, **place_of(x.origin), "message": x.message}
            | {"trace": [_described(step) for step in x.trace]}
            for x in report.findings
        ],
        "breaches": [
            {**place_of(x.origin), "frame": x.frame, "actor": x.actor, "actors": list(x.actors)}
            for x in report.breaches
        ],
    }
    return Result(
        report.summary,
        details,
        [each for each in dict.fromkeys((*warnings, *logic)) if each not in faults],
        [replace(each, severity="error") for each in faults],
        {
            (x.origin, x.message): [_told(step, x.origin) for step in x.trace]
            for x in report.findings
        },
    )


def _described(step: Step) -> dict[str, object]:
    return {"kind": step.kind, "subject": step.subject, **place_of(step.origin), "text": step.text}


def _told(step: Step, beside: Origin) -> str:
    place = step.origin.spot if step.origin.source == beside.source else str(step.origin)
    return f"{step.text} ({place})" if place else step.text
