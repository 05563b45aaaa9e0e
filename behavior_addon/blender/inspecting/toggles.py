"""Which overlays show. They are the window manager's, so switching one changes no file."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty
from bpy.types import Context, PropertyGroup

from ..windows import SIDEBAR, TIMELINE, VIEW, redraw

OVERLAYS = {
    "trails": ("Trails", "Where the actors have been in the last two seconds"),
    "forces": ("Forces", "The steering forces that the selected actor asks for"),
    "cones": ("Sight Cones", "How far and how wide the selected actor looks"),
    "neighbours": ("Neighbours", "Whom the selected actor counts as its neighbours"),
    "arrows": ("Relations", "An arrow from source to responder, for each active relation"),
    "labels": ("State Labels", "The names of the actors' states and active relations"),
    "colors": ("State Colors", "A dot for each of the actors' states and active relations"),
    "lanes": ("Lanes", "The selected actor's states and relations, in the timeline"),
}
OF_ONE = ("forces", "cones", "neighbours", "lanes")  # they need a selected actor
_MANAGER: Any = bpy.types.WindowManager


def _show(_: PropertyGroup, __: Context) -> None:
    redraw(VIEW, SIDEBAR, TIMELINE)


class BehaviorOverlays(PropertyGroup):
    __annotations__ = {
        key: BoolProperty(name=name, description=about, update=_show)  # type: ignore[func-returns-value]
        for key, (name, about) in OVERLAYS.items()
    }


def of(context: Context) -> Any:
    manager: Any = context.window_manager
    return manager.behavior_overlays


def register() -> None:
    bpy.utils.register_class(BehaviorOverlays)
    _MANAGER.behavior_overlays = PointerProperty(type=BehaviorOverlays)  # type: ignore[func-returns-value]


def unregister() -> None:
    del _MANAGER.behavior_overlays
    bpy.utils.unregister_class(BehaviorOverlays)
