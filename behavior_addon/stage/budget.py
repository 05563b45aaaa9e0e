"""Refuse a set that is too large, before its pieces are made."""

from collections.abc import Iterable

from ..engine.names import Scope
from .pieces import Piece

MAX_PIECES = 20_000
MAX_TRIANGLES = 10_000_000


class Budget:
    """What a set's lines have come to so far."""

    def __init__(self) -> None:
        self._pieces = self._triangles = 0

    def spend(self, scope: Scope, pieces: int, triangles: int) -> None:
        self._pieces += pieces
        self._triangles += triangles
        for spent, most, what in (
            (self._pieces, MAX_PIECES, "pieces"),
            (self._triangles, MAX_TRIANGLES, "triangles"),
        ):
            if spent > most:
                raise scope.fail(
                    f"This line takes the set past {most:,} {what}. "
                    "Make fewer, or build the scenery in Blender."
                )

    def spend_on(self, scope: Scope, made: Iterable[Piece]) -> None:
        for piece in made:
            self.spend(scope, 1, len(piece.shape.triangles) if piece.shape else 0)
