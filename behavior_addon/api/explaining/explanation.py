"""What an explanation is made of."""

from dataclasses import dataclass

from ...model.problems import Origin

SUMMARY, STATES, DECIDED, REFUSED, WAITING = "summary", "states", "decided", "refused", "waiting"
HEADINGS = {
    SUMMARY: "",
    STATES: "States and relations",
    DECIDED: "What decided",
    REFUSED: "Asked for, and not got",
    WAITING: "Not yet",
}


@dataclass(frozen=True)
class Reason:
    """One sentence. `origin` is its line or node; where something is refused, that of the cause.

    `names` are the other actors and objects that it is down to. A detail belongs to the last
    reason before it that is none.
    """

    topic: str
    text: str
    origin: Origin = Origin()  # noqa: RUF009 (it is frozen)
    since: int | None = None
    names: tuple[str, ...] = ()
    is_detail: bool = False


@dataclass(frozen=True)
class Explanation:
    """Why one actor does what it does on one frame. `str` gives it as the command prints it."""

    actor: str
    frame: int
    reasons: tuple[Reason, ...]

    def about(self, topic: str) -> list[Reason]:
        return [each for each in self.reasons if each.topic == topic]

    def __str__(self) -> str:
        lines = [f"{self.actor} on frame {self.frame}"]
        for topic, heading in HEADINGS.items():
            lines += ["", f"{heading}:"] if heading and self.about(topic) else []
            for each in self.about(topic):
                place = f"  [{each.origin}]" if each.origin.spot else ""
                lines.append(f"{'  ' * (1 + each.is_detail)}{each.text}{place}")
        return "\n".join(lines)
