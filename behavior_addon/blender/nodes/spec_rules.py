"""The nodes for rules, which all three editors have."""

from ...model.rules import EVENTUALLY, NEVER, Rule
from ...vocabulary import parameters as p
from . import specs as s
from .spec_shared import LOGIC
from .specs import Field, Holds, Role, Spec

_DOCS = {
    NEVER: "Warn if a condition ever holds. It changes no motion",
    EVENTUALLY: "Warn unless a condition holds at some time. It changes no motion",
}
_FIELDS = (
    Field("about", Holds.TEXT, "", "What the warning calls this rule"),
    s.OWNER,
    s.needed("condition", "Condition", s.condition("What to watch")),
    s.option("within", "Within", p.seconds("Only this long after the actor is first there", 5)),
)
SPECS = tuple(
    Spec(
        kind,
        kind.title(),
        doc,
        LOGIC,
        Role.ITEM,
        Rule,
        _FIELDS,
        {"kind": kind},
        color=s.DECLARED,
        icon="CHECKMARK",
        width=220,
    )
    for kind, doc in _DOCS.items()
)
