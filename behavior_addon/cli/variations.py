"""The takes that seeds and sweeps ask for, and the record of one that is made."""

import json
import math
import re
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

from ..model.problems import BehaviorError, Origin

MOST_TAKES = 1000
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Variation:
    name: str  # of its files
    seed: int | None
    values: tuple[tuple[str, str], ...]

    @property
    def label(self) -> str:
        seed = [] if self.seed is None else [f"seed {self.seed}"]
        return ", ".join((*seed, *(f"{name} = {value}" for name, value in self.values)))

    def applied_to(self, arguments: Namespace) -> Namespace:
        seed = arguments.seed if self.seed is None else self.seed
        return Namespace(**vars(arguments) | {"seed": seed, "set": [*arguments.set, *self.values]})


def variations(
    seeds: Sequence[int] | None, sweeps: Sequence[tuple[str, Sequence[str]]]
) -> list[Variation]:
    """Every seed with every combination of the sweeps' values."""
    names = [name for name, _ in sweeps]
    for name in (name for name in names if names.count(name) > 1):
        raise BehaviorError(Origin("--sweep"), f"'{name}' is swept twice. List its values once.")
    if (count := len(seeds or [0]) * math.prod(len(x) for _, x in sweeps)) > MOST_TAKES:
        message = f"That is {count:,} takes, and {MOST_TAKES:,} is the most. Ask for fewer."
        raise BehaviorError(Origin("--seeds and --sweep"), message)
    found: dict[str, Variation] = {}
    each_seed: Sequence[int | None] = seeds or (None,)
    for values, seed in product(product(*(x for _, x in sweeps)), each_seed):
        given = tuple(zip(names, values, strict=True))
        parts = [*(f"{name}-{value}" for name, value in given), f"seed-{seed}" * (seed is not None)]
        name = "_".join(
            re.sub(r"[^\w.]+", "-", x.replace("--", "-minus-")).strip("-.") for x in parts if x
        )[:_LONGEST_NAME]
        name += f"_{len(found) + 1}" * (name.casefold() in found)
        found[name.casefold()] = Variation(name, seed, given)
    return list(found.values())


@dataclass(frozen=True)
class Record:
    """It is written after the take's other files, so it shows that they are whole."""

    key: str
    actors: int
    summary: str
    counts: dict[str, int]
    flaws: list[str]
    warnings: list[str]

    def encoded(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    @classmethod
    def decoded(cls, content: bytes) -> "Record":
        return cls(**json.loads(content))

    @classmethod
    def read(cls, path: Path) -> "Record | None":
        try:
            return cls.decoded(path.read_bytes())
        except (OSError, ValueError, TypeError):
            return None
