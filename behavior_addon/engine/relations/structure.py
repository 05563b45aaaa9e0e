"""A shot's relations as a whole: the order of their turns, and the aspects that are arbitrated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...model.problems import Origin, Problem, suggest
from ...space.arrays import Mask
from ..values import Compiled
from .compiled import FACING, MOTION, CompiledRelation
from .wiring import Wiring


@dataclass(frozen=True)
class Arbitration:
    aspects: tuple[str, ...]
    part: int
    members: Mask
    guard: Compiled | None
    origin: Origin


def in_turn(relations: Sequence[CompiledRelation], wiring: Wiring) -> list[CompiledRelation]:
    """By priority; then each after those that control it, where it can be; then as declared."""
    left, result = sorted(relations, key=lambda each: -each.rank), []
    while left:
        equals = [each.handle.index for each in left if each.rank == left[0].rank]
        waiting = {b for a, b in wiring.controls if a != b and a in equals}
        free = (at for at, table in enumerate(equals) if table not in waiting)
        controls = {a for a, _ in wiring.controls}
        in_a_cycle = (at for at, table in enumerate(equals) if table in controls)
        at = next(free, None)
        result.append(left.pop(next(in_a_cycle, 0) if at is None else at))
    return result


def unknown_aspects(
    arbitrations: Sequence[Arbitration], relations: Sequence[CompiledRelation]
) -> Iterator[Problem]:
    known = list(dict.fromkeys((MOTION, FACING, *(x.aspect for x in relations if x.aspect))))
    for each in arbitrations:
        for aspect in (aspect for aspect in each.aspects if aspect not in known):
            mend = suggest(aspect, known, f"End a relation's line with: , aspect {aspect}")
            yield Problem(each.origin, f"No relation has the aspect '{aspect}'. {mend}", "warning")
