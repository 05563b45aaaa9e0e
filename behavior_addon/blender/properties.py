"""What a .blend stores. Names here are part of the file format: add to them, never rename."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import (
    ID,
    Action,
    Collection,
    Context,
    Key,
    Mesh,
    NodeTree,
    Object,
    PropertyGroup,
    Scene,
    Text,
)

from ..engine.shot import MAX_PRE_ROLL
from .characters import stored
from .instances import stored as instances
from .nodes.specs import TREES
from .takes import stored as kept

DATA_VERSION = 1
MAX_COPIES = 100_000
CHARACTER = "character"  # the kind of a link to a stand-in

# What to do when a property changes. `registration` fills this in, because the modules that act
# on these properties import this one.
REACTIONS: dict[str, Callable[[Any], None]] = {}


def _reacting(event: str) -> Callable[[Any, Context], None]:
    def update(settings: Any, _: Context) -> None:
        if event in REACTIONS:
            REACTIONS[event](settings.id_data)

    return update


@contextmanager
def without_reactions() -> Iterator[None]:
    """Change several properties, for a caller that then acts on them all at once."""
    kept = dict(REACTIONS)
    REACTIONS.clear()
    try:
        yield
    finally:
        REACTIONS.update(kept)


def _relabel(link: Any, _: Context) -> None:
    target = link.collection if link.use_collection else link.object
    link.label = target.name if target else ""


def _can_be_picked(link: Any, candidate: Object) -> bool:
    if link.kind == CHARACTER:
        return is_character(candidate)
    return candidate != link.id_data and (link.kind != "curve" or candidate.type == "CURVE")


def _can_be_place(plan: Any, candidate: Object) -> bool:
    return candidate != plan.id_data and (plan.placement != "ALONG" or candidate.type == "CURVE")


def _is_ours(_: Any, candidate: NodeTree) -> bool:
    return candidate.bl_idname in TREES and not candidate.is_inner  # type: ignore[attr-defined]


def _drop_text(layer: Any, _: Context) -> None:
    if layer.tree is not None:
        layer.text = None


def _drop_tree(layer: Any, _: Context) -> None:
    if layer.text is not None:
        layer.tree = None


_FIXED: Any = {"options": set()}  # not keyable


class BehaviorLink(PropertyGroup):
    """What a slot, or a name in a text, points at. The label outlives a deleted target."""

    kind: StringProperty(default="objects")
    object: PointerProperty(
        type=Object,
        name="Object",
        description="The object to use",
        poll=_can_be_picked,
        update=_relabel,
    )
    collection: PointerProperty(
        type=Collection,
        name="Collection",
        description="Use every object in this collection",
        update=_relabel,
    )
    use_collection: BoolProperty(
        name="Use a Collection",
        description="Point at a whole collection instead of one object",
        update=_relabel,
        **_FIXED,
    )
    label: StringProperty()
    pinned: BoolProperty(description="Keep this target even if another object takes the name")


class BehaviorParams(PropertyGroup):
    """Holds a custom property for each parameter, so that each has its own tooltip and range."""


class BehaviorThread(PropertyGroup):
    """What the animator set on the thread, script, machine or relation of this name."""

    mute: BoolProperty(name="Mute", description="Switch this off", **_FIXED)


class BehaviorLayer(PropertyGroup):
    """One behavior in a stack.

    Keys find a layer by its index, so layers never move: `order` sorts them, and a removed one
    stays behind as an empty place.
    """

    text: PointerProperty(
        type=Text, name="Text", description="The text that holds the behavior", update=_drop_tree
    )
    tree: PointerProperty(
        type=NodeTree,
        name="Nodes",
        description="The node tree that holds the behavior",
        poll=_is_ours,
        update=_drop_text,
    )
    order: IntProperty()
    removed: BoolProperty()
    for_others: BoolProperty(description="Whether its text is a prop's, which the actors run")
    enabled: BoolProperty(name="Enabled", description="Run this behavior", default=True, **_FIXED)
    influence: FloatProperty(
        name="Influence",
        description="Blend from the object's own animation, at 0, to this behavior, at 1",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    use_range: BoolProperty(name="Frame Range", description="Run only on some frames", **_FIXED)
    frame_start: IntProperty(name="Start", description="The first frame", default=1, **_FIXED)
    frame_end: IntProperty(name="End", description="The last frame", default=250, **_FIXED)
    blend: IntProperty(
        name="Blend",
        description="Frames that it takes to fade in after the start, and out before the end",
        default=10,
        min=0,
        **_FIXED,
    )
    params: PointerProperty(type=BehaviorParams)
    defaults: StringProperty(
        description="The defaults that the parameters were last given, as JSON"
    )
    fitted_size: FloatProperty(default=1)
    fitted_pace: FloatProperty(description="What speeds are fitted by, for a walker; else 0")
    slots: CollectionProperty(type=BehaviorLink)
    links: CollectionProperty(type=BehaviorLink)
    threads: CollectionProperty(type=BehaviorThread)
    stand_ins: CollectionProperty(
        type=BehaviorLink, description="A scene text's characters, by class"
    )
    collection: PointerProperty(type=Collection, description="A scene text's set and actors")
    markers: StringProperty(description="The frames and names of its set's markers, as JSON")
    form: instances.form_property()


class BehaviorPopulation(PropertyGroup):
    count: IntProperty(
        name="Count",
        description="How many actors there are. Above 1, copies share this object's behaviors",
        default=1,
        min=0,
        max=MAX_COPIES,
        soft_min=1,
        soft_max=1000,
        update=_reacting("count"),
        **_FIXED,
    )
    placement: EnumProperty(
        name="Scatter",
        description="Where the actors start",
        items=[
            ("AROUND", "Around Object", "In a cluster round this object"),
            ("INSIDE", "In Volume", "Inside a mesh or an empty"),
            ("ON", "On Surface", "On a mesh's faces"),
            ("ALONG", "Along Curve", "On a curve, facing along it"),
        ],
        update=_reacting("scatter"),
        **_FIXED,
    )
    place: PointerProperty(
        type=Object,
        name="Place",
        description="Where to scatter",
        poll=_can_be_place,
        update=_reacting("scatter"),
    )
    vertex_group: StringProperty(
        name="Density",
        description="A vertex group: more weight, more actors",
        update=_reacting("scatter"),
    )
    spacing: FloatProperty(
        name="Spacing",
        description="The least distance between two starts. Around Object, 0 is the object's size",
        min=0,
        unit="LENGTH",
        update=_reacting("scatter"),
        **_FIXED,
    )
    variation: FloatProperty(
        name="Size Variation",
        description="How much larger or smaller than the original a copy may be",
        default=0.1,
        min=0,
        max=0.95,
        subtype="FACTOR",
        update=_reacting("scatter"),
        **_FIXED,
    )
    seed: IntProperty(
        name="Scatter Seed",
        description="Picks the starts",
        min=0,
        update=_reacting("scatter"),
        **_FIXED,
    )
    looks: PointerProperty(
        type=Collection,
        name="Looks",
        description="Copy objects picked from this collection; this one then only holds settings",
        update=_reacting("looks"),
    )
    collection: PointerProperty(type=Collection, description="Where the copies are kept")
    unscattered: StringProperty(description="The original's pose before scattering, as JSON")
    form: instances.form_property(_reacting("count"))
    starts: PointerProperty(type=Mesh, description="Where the copies start, if they are instances")
    models: CollectionProperty(type=instances.BehaviorModel)


class BehaviorBake(PropertyGroup):
    action: PointerProperty(type=Action)
    slot: StringProperty()
    own_action: PointerProperty(type=Action, description="The user's action, while ours is active")
    own_slot: StringProperty()
    own_blending: StringProperty(description="How the user's action was blended, as JSON")
    paths: StringProperty(description="The properties that were keyed, as JSON")
    inputs: StringProperty(description="A digest of what the bake was made from")
    stamp: StringProperty(description="A digest of the keys as they were written")
    still: StringProperty(description="The values of a character's unkeyed channels, as JSON")


class BehaviorObject(PropertyGroup):
    version: IntProperty()
    uid: StringProperty(description="The identity of this actor or population")
    layers: CollectionProperty(type=BehaviorLayer)
    active_layer: IntProperty(name="Active Behavior", **_FIXED)
    forward: EnumProperty(
        name="Forward",
        description="The object's own axis that leads",
        items=[
            (
                "AUTO",
                "Automatic",
                "The front in Blender's convention; for a camera or light, its aim",
            ),
            *((axis, axis, "") for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")),
        ],
        **_FIXED,
    )
    movement: EnumProperty(
        name="Moves",
        description="Whether it can climb and dive",
        items=[
            ("AUTO", "Automatic", "As the behavior's text says"),
            ("FREE", "In 3D", "Fly or swim"),
            ("PLANE", "On a Plane", "Keep to the starting height"),
        ],
        **_FIXED,
    )
    ground: PointerProperty(type=BehaviorLink)
    bounds: FloatVectorProperty(
        size=6, description="The lowest and highest corner, in its own space"
    )
    population: PointerProperty(type=BehaviorPopulation)
    owner: PointerProperty(type=Object, description="The object that this one is a copy of")
    troupe: StringProperty(description="The scene text and population that made this actor")
    created: StringProperty(description="The behavior and class, for an actor made by 'create'")
    creator: PointerProperty(type=Object, description="The object whose behavior creates this one")
    when_present: StringProperty(description="How a created object is hidden in life, as JSON")
    serial: IntProperty()
    is_part: BoolProperty(description="Whether we copied this object as a part of an actor")
    generated: StringProperty(description="The start that a text gave this actor, as JSON")
    home: StringProperty(description="The user's values of the properties that we write, as JSON")
    shown: StringProperty(description="What we wrote, as JSON, while the first frame is showing")
    bake: PointerProperty(type=BehaviorBake)
    handed: PointerProperty(type=BehaviorBake, description="The keys that a hand-over gave it")
    handed_by: IntProperty(description="The number of that note")
    handed_over: BoolProperty(description="Whether it plays them, as the user's own action")
    character: PointerProperty(type=stored.BehaviorCharacter)
    model: PointerProperty(type=Object, description="The object that this one was copied from")
    puppet: StringProperty(description="The generated creature that a text made this actor")
    promoted: BoolProperty(description="Whether it stays an object among instances")
    crowd_key: StringProperty(description="The population whose instances this object draws")
    crowd: PointerProperty(type=instances.BehaviorCrowd)


class BehaviorScene(PropertyGroup):
    version: IntProperty()
    seed: IntProperty(name="Seed", description="Picks the take", default=1, min=0, **_FIXED)
    use_range: BoolProperty(
        name="Own Frame Range",
        description="Simulate these frames instead of the scene's. They may start below 0",
        **_FIXED,
    )
    frame_start: IntProperty(name="Start", description="The first frame", default=1, **_FIXED)
    frame_end: IntProperty(name="End", description="The last frame", default=250, **_FIXED)
    tick_rate: FloatProperty(
        name="Tick Rate",
        description="Simulation steps a second; 0 is one a frame",
        min=0,
        max=10000,
        soft_max=240,
        **_FIXED,
    )
    pre_roll: FloatProperty(
        name="Pre-roll (s)",
        description="Seconds to simulate before the first frame, so that it starts in full flow",
        min=0,
        max=MAX_PRE_ROLL,
        soft_max=60,
        **_FIXED,
    )
    cache_size: IntProperty(
        name="Cache (MB)", description="Memory for simulated frames", default=512, min=1, **_FIXED
    )
    show: EnumProperty(
        name="Show",
        description="What moves the actors",
        items=[
            ("LIVE", "Live", "Simulate, and set the baked keys aside"),
            ("BAKED", "Baked", "Play the baked keys; actors without any stay live"),
        ],
        update=_reacting("show"),
        **_FIXED,
    )
    layers: CollectionProperty(type=BehaviorLayer)
    active_layer: IntProperty(name="Active Scene Behavior", **_FIXED)
    takes: CollectionProperty(type=kept.BehaviorTake)
    active_take: IntProperty(name="Active Take", **_FIXED)
    report: StringProperty(description="The shot report's summary")
    flaws: CollectionProperty(type=kept.BehaviorFlaw)
    active_flaw: IntProperty(name="Active Row", **_FIXED)


CLASSES = (
    *stored.CLASSES,
    *instances.CLASSES,
    *kept.CLASSES,
    BehaviorLink,
    BehaviorParams,
    BehaviorThread,
    BehaviorLayer,
    BehaviorPopulation,
    BehaviorBake,
    BehaviorObject,
    BehaviorScene,
)
_HOSTS: dict[Any, Any] = {Object: BehaviorObject, Scene: BehaviorScene, Key: BehaviorObject}
_OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}

# So that what is set on the override of a linked object is saved.
for _group in CLASSES:
    for _declared in _group.__annotations__.values():
        _is_list = _declared.function is CollectionProperty
        _declared.keywords["override"] = _OVERRIDABLE | ({"USE_INSERTION"} if _is_list else set())


def attach() -> None:
    for host, group in _HOSTS.items():
        host.behavior = PointerProperty(type=group, override=_OVERRIDABLE)


def detach() -> None:
    for host in _HOSTS:
        del host.behavior


def settings(block: ID) -> Any:
    """Our settings on an object, its shape keys, or a scene. Asking creates them."""
    return block.behavior  # type: ignore[attr-defined]


def has_settings(block: ID) -> bool:
    """Ask this first about anything that may be none of our business."""
    return block.is_property_set("behavior")


def is_character(obj: Object) -> bool:
    """Whether Set Up Character was done on this very object."""
    return (
        has_settings(obj)
        and settings(obj).is_property_set("character")
        and bool(settings(obj).character.body)
    )


def stack_of(block: Object | Scene) -> list[Any]:
    """The layers of an object or scene, from the top down."""
    layers = settings(block).layers if has_settings(block) else ()
    return sorted((layer for layer in layers if not layer.removed), key=lambda layer: layer.order)


def source_of(layer: Any) -> Any:
    """A layer's node tree or text, if it has either."""
    return layer.tree or layer.text


def running_layers(block: Object | Scene) -> list[Any]:
    return [layer for layer in stack_of(block) if layer.enabled and source_of(layer)]


def own_layers(obj: Object) -> list[Any]:
    """The running layers that move the object itself."""
    return [layer for layer in running_layers(obj) if not layer.for_others]
