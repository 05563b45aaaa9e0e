"""The sidebar's fields, as types. They are Blender properties, and so lengths are in its units."""

from collections.abc import Iterator
from typing import Any, Literal, Protocol, TypeVar, overload

from bpy.types import Collection, NodeTree, Object, Scene, Text

from .. import data_version, properties
from ..actors import roster
from .arguments import expect

_Item = TypeVar("_Item", covariant=True)
_Form = Literal["AUTO", "OBJECTS", "INSTANCES"]


class Rows(Protocol[_Item]):
    def __getitem__(self, key: int | str, /) -> _Item: ...
    def __iter__(self) -> Iterator[_Item]: ...
    def __len__(self) -> int: ...


class SceneSettings(Protocol):
    seed: int
    use_range: bool
    frame_start: int
    frame_end: int
    tick_rate: float
    pre_roll: float
    cache_size: int
    show: Literal["LIVE", "BAKED"]


class LinkSettings(Protocol):
    object: Object | None
    collection: Collection | None
    use_collection: bool


class PopulationSettings(Protocol):
    count: int
    form: _Form
    placement: Literal["AROUND", "INSIDE", "ON", "ALONG"]
    place: Object | None
    vertex_group: str
    spacing: float
    variation: float
    seed: int
    looks: Collection | None


class ObjectSettings(Protocol):
    forward: Literal["AUTO", "X", "Y", "Z", "-X", "-Y", "-Z"]
    movement: Literal["AUTO", "FREE", "PLANE"]

    @property
    def ground(self) -> LinkSettings: ...
    @property
    def population(self) -> PopulationSettings: ...


class LayerSettings(Protocol):
    name: str
    text: Text | None
    tree: NodeTree | None
    enabled: bool
    influence: float
    use_range: bool
    frame_start: int
    frame_end: int
    blend: int
    form: _Form


class ContactSettings(Protocol):
    frames: str


class ClipSettings(Protocol):
    name: str
    role: str
    loop: bool
    frame_start: float
    frame_end: float
    speed: float
    root_motion: bool

    @property
    def contacts(self) -> Rows[ContactSettings]: ...


class LegSettings(Protocol):
    upper: str
    lower: str
    foot: str


class CharacterSettings(Protocol):
    fps: float
    floor: float
    height: float
    head: str

    @property
    def legs(self) -> Rows[LegSettings]: ...
    @property
    def clips(self) -> Rows[ClipSettings]: ...


@overload
def settings(holder: Scene) -> SceneSettings: ...
@overload
def settings(holder: Object) -> ObjectSettings: ...
def settings(holder: Object | Scene) -> Any:
    """The sidebar's fields for a scene or an object. A copy has those of its original."""
    expect("holder", holder, Object | Scene, "an object or a scene")
    owner = roster.owner_of(holder) if isinstance(holder, Object) else holder
    data_version.refuse_newer(owner)
    return properties.settings(owner)
