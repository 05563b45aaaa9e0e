"""What a search of the logic reports."""

from dataclasses import dataclass

from ...model.problems import Origin, Problem

UNREACHABLE, UNREQUESTED, BLOCKED, DEADLOCK, UNWAKEABLE = (
    *("unreachable", "unrequested", "blocked", "deadlock", "unwakeable"),
)
_PHRASES = {
    "cue": "the cue '{}' fires",
    "outside": "'{}' comes from the engine or another actor",
    "fires": "'{}' fires",
    "holds": "the condition holds",
    "fails": "the condition does not hold",
    "ends": "the wait in '{}' ends",
    "goes": "the transition to '{}' is taken",
    "wakes": "'{}' becomes active",
    "rests": "'{}' ceases to be active",
    "runs": "a block of '{}' runs",
    "switches": "'{}' is switched on or off",
}


@dataclass(frozen=True)
class Step:
    """One thing that happens on the way to a finding."""

    kind: str
    subject: str
    origin: Origin

    @property
    def text(self) -> str:
        return _PHRASES[self.kind].format(self.subject)

    def __str__(self) -> str:
        return str(Problem(self.origin, self.text))


@dataclass(frozen=True)
class Finding:
    """A fault in the logic. For what never happens, the trace leads to where it was to happen."""

    kind: str
    origin: Origin
    message: str
    trace: tuple[Step, ...]

    @property
    def problem(self) -> Problem:
        return Problem(self.origin, self.message, "warning")


@dataclass(frozen=True)
class Exploration:
    findings: tuple[Finding, ...]
    unexplored: tuple[Problem, ...]  # the threads, machines and relations with no verdict
    situations: int  # visited, in all the searches
    budget: int  # for each search
    is_spent: bool  # whether a larger budget would explore more

    @property
    def problems(self) -> list[Problem]:
        return [*(each.problem for each in self.findings), *self.unexplored]

    @property
    def summary(self) -> str:
        count, left = len(self.findings), len(self.unexplored)
        found = f"{count or 'No'} finding{'s' * (count != 1)}"
        visited = f"{self.situations:,} situation{'s' * (self.situations != 1)}"
        if left:
            return f"{found} in {visited}, but {left} part{'s' * (left != 1)} went unexplored."
        if not self.situations:
            return f"{found}: there are no states, relations or events to explore."
        return f"{found} in the logic, after {visited}."
