"""Check a shot: explore its logic, and run it if it has rules to watch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..engine.checks.exploring import DEFAULT_BUDGET, explore
from ..engine.checks.findings import Finding
from ..engine.checks.watch import Breach
from ..engine.compiler import Program
from ..engine.timeline import Timeline
from ..model.problems import Problem
from .notes import Instruction
from .simulation import options_of
from .sources import Source, shot_of
from .terms import Value


@dataclass(frozen=True)
class CheckReport:
    findings: tuple[Finding, ...]  # in the logic
    unexplored: tuple[Problem, ...]  # what has no verdict, and why
    breaches: tuple[Breach, ...]  # of `never` and `eventually` rules
    situations: int  # that were visited
    summary: str

    @property
    def is_clean(self) -> bool:
        """Whether all was explored, nothing was found, and no rule was broken."""
        return not (self.findings or self.unexplored or self.breaches)


def report_on(
    timeline: Timeline,
    budget: int = DEFAULT_BUDGET,
    frames: range | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> CheckReport:
    program, timing = timeline.program, timeline.timing
    logic, last = explore(program, budget), (frames or timing.frames)[-1]
    timeline.poses(timing.start + 1)  # one tick finds the faults that only running shows
    for frame in timeline.steps_to(last) if program.rules else ():
        progress((frame - timing.earliest) / max(last - timing.earliest, 1))
    breaches = tuple(each for each in timeline.watch.breaches() if each.frame <= last)
    summary, rules = logic.summary, len({each.item.origin for each in program.rules})
    if rules:
        summary += f" {len(breaches)} of {rules} rule{'s' * (rules != 1)} broken by frame {last}."
    return CheckReport(logic.findings, logic.unexplored, breaches, logic.situations, summary)


def check(
    source: Source,
    *,
    budget: int = DEFAULT_BUDGET,
    frames: tuple[int, int] | None = None,
    fps: float | None = None,
    seed: int | None = None,
    params: Mapping[str, Value] | None = None,
    mute: Sequence[str] = (),
    pre_roll: float | None = None,
    notes: Sequence[Instruction] = (),
) -> CheckReport:
    """Check a preset, a `.behavior` file or a document. Raises `BehaviorError` if it cannot run.

    `budget` is the most situations that one search of the logic may visit.
    """
    options = replace(options_of(frames, fps, seed, params, mute, pre_roll), notes=tuple(notes))
    timeline = Timeline(Program(shot_of(source, options)))
    return report_on(timeline, budget, options.shown(timeline.timing))
