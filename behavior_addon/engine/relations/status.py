"""What a relation's table holds for each responder, and asking how it stands."""

from functools import partial

import numpy as np

from ...space.arrays import Array, Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..selection import Selection
from ..tasks import Table
from ..values import Compiled

# A counter is POTENTIAL or SUSPENDED, as the last change left it; 0 before any; or IDLE if stopped.
POTENTIAL, ACTIVE, SUSPENDED, TERMINATED = range(1, 5)
STATUSES = np.array(["potential", "potential", "active", "suspended", "terminated"], object)

SHOWN = ".status"  # after holds, blocks and the environment have had their say
ENGAGED = ".engaged"  # an activation is under way, though it may be held
CALLED = ".called"  # that activation needs no condition
WANTED = ".wanted"  # an `activate` is waiting for the relation's turn
SPENT = ".spent"  # its time ran out, and its condition has held ever since
ORDERED = ".ordered"  # the change that another relation has made on this tick, from 1
ISSUER = ".issuer"  # that relation's table


def flags(table: Table, key: str) -> Mask:
    found = table.variables.get(key)
    return np.zeros(len(table.counter), bool) if found is None else found.data


def shown(table: Table) -> Array:
    return table.variables[SHOWN].data


def is_(status: int, table: int, me: Selection) -> Mask:
    return np.asarray(me.gather(shown(me.moment.tables[table])) == status)


def questions(table: int) -> dict[str, Compiled]:
    def status(me: Selection) -> Maybe:
        return Maybe(STATUSES[me.gather(shown(me.moment.tables[table]))])

    def truth(wanted: int, me: Selection) -> Maybe:
        return Maybe(is_(wanted, table, me))

    return {
        "status": Compiled(Kind.TEXT, status, choices=tuple(STATUSES[1:])),
        "active": Compiled(Kind.TRUTH, partial(truth, ACTIVE)),
        "ended": Compiled(Kind.TRUTH, partial(truth, TERMINATED)),
    }
