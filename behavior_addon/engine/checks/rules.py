"""Compile a document's rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...model.rules import Rule
from ...model.statements import WORLD
from ...space.arrays import Mask
from ...vocabulary import parameters as p
from ..blocks import compile_condition
from ..expressions import compile_optional
from ..names import Scope
from ..parts import Part
from ..values import Compiled


@dataclass(frozen=True, eq=False)
class CompiledRule:
    item: Rule
    part: int
    members: Mask  # by actor, or one row for the world
    condition: Compiled
    within: Compiled | None


def compile_rules(scope: Scope, index: int, part: Part) -> Iterator[CompiledRule]:
    for rule in part.document.all(Rule):
        owner = WORLD if rule.for_world else ""
        here = replace(scope, origin=rule.origin, owner=owner, sites=Counter()).within(rule.kind)
        yield CompiledRule(
            rule,
            index,
            np.ones(1, bool) if rule.for_world else part.members(rule.class_name),
            compile_condition(here, rule.condition),
            compile_optional(here, "The time", p.seconds(""), rule.within),
        )
