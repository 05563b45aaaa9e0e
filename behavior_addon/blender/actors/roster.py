"""Which objects of a scene are actors, and in which populations."""

from collections import defaultdict
from dataclasses import dataclass, field

from bpy.types import Object, Scene

from ...space import chance
from ..instances.holders import is_linked
from ..properties import DATA_VERSION, has_settings, settings, stack_of

FIRST_SPARE_SERIAL = 1_000_000  # for actors that the user duplicated, so that counts never reach it


@dataclass
class Roster:
    populations: dict[Object, list[Object]] = field(default_factory=dict)  # by owner
    troupes: dict[str, list[Object]] = field(default_factory=dict)  # made by scene texts
    created: dict[str, list[Object]] = field(default_factory=dict)  # by `created.key_of`
    marked: list[Object] = field(default_factory=list)  # every object that has our settings
    props: dict[Object, list[Object]] = field(default_factory=dict)  # with texts for others
    crowds: dict[str, Object] = field(default_factory=dict)  # what draws instances, by its key

    @property
    def actors(self) -> list[Object]:
        groups = (*self.populations.values(), *self.troupes.values(), *self.created.values())
        return [actor for members in groups for actor in members]

    def holders(self, scene: Scene) -> list[Object | Scene]:
        """Whatever may have a stack of behaviors."""
        return [scene, *(self.populations | self.props)]


def owner_of(obj: Object) -> Object:
    """The object that holds this one's behaviors."""
    return (has_settings(obj) and (settings(obj).owner or settings(obj).creator)) or obj


def call_roll(scene: Scene) -> Roster:
    """The actors, in an order that no renaming changes. Writes nothing."""
    marked = [obj for obj in scene.objects if has_settings(obj)]
    populations: defaultdict[Object, list[Object]] = defaultdict(list)
    troupes: defaultdict[str, list[Object]] = defaultdict(list)
    created: defaultdict[str, list[Object]] = defaultdict(list)
    crowds: dict[str, Object] = {}
    for obj in sorted(marked, key=lambda each: (settings(each).serial, each.session_uid)):
        own = settings(obj)
        if own.troupe and not scene.library and (obj.library or (own.crowd_key and is_linked(obj))):
            continue  # another file's scene text made it, and one of ours may use the same key
        if own.crowd_key:
            crowds.setdefault(own.crowd_key, obj)
        elif own.created:
            created[own.created].append(obj)
        elif own.troupe:
            troupes[own.troupe].append(obj)
        elif own.owner is not None:
            populations[own.owner].append(obj)
        elif own.uid and own.population.looks is None:
            populations[obj].append(obj)
    owners = sorted(populations, key=lambda each: (settings(each).uid, each.session_uid))
    kinds = {owner: {layer.for_others for layer in stack_of(owner)} for owner in owners}
    acting, props = (
        {owner: populations[owner] for owner in owners if for_others in kinds[owner]}
        for for_others in (False, True)
    )
    return Roster(acting, dict(troupes), dict(created), marked, props, crowds)


def give_identity(obj: Object, taken: set[str]) -> None:
    """Named after what the object is called now, so that a script gives the same take each run."""
    attempt = 0
    while (uid := f"{chance.key_of(obj.name, attempt):016x}") in taken:
        attempt += 1
    taken.add(uid)
    settings(obj).uid, settings(obj).version = uid, DATA_VERSION


def tell_duplicates_apart(roster: Roster) -> None:
    """A duplicated actor starts with its original's identity. The older object keeps it."""
    taken, seen = {settings(obj).uid for obj in roster.marked}, set()
    for owner in roster.populations | roster.props:
        if settings(owner).uid in seen:
            give_identity(owner, taken)
            for name in ("collection", "count", "starts"):
                settings(owner).population.property_unset(name)
        seen.add(settings(owner).uid)
    for obj in roster.marked:
        if settings(obj).crowd_key and obj not in roster.crowds.values() and not is_linked(obj):
            obj.property_unset("behavior")  # an ordinary object from now on, which plays as it did
    for members in roster.populations.values():
        serials = [settings(member).serial for member in members]
        spare = max(FIRST_SPARE_SERIAL, *serials)
        for member, serial, before in zip(members[1:], serials[1:], serials, strict=False):
            if serial == before:
                spare = settings(member).serial = spare + 1
