"""Lead each panel, button, setting and node to its page, through Blender's Online Manual entry."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Operator, Panel, UILayout

from ...model.statements import Handler
from ...vocabulary.channels import CHANNELS
from ...vocabulary.registry import WORDS
from ..nodes import spec_machines, spec_relations, spec_shared, spec_threads, spec_values
from ..nodes.catalog import specs
from ..nodes.specs import Spec

# By a panel's name, or else by the start of its module's name within this package's parent.
_PAGES = {
    "BEHAVIOR_PT_object": "animating#behaviors",
    "BEHAVIOR_PT_cues": "animating#cues",
    "BEHAVIOR_PT_population": "animating#populations",
    "BEHAVIOR_PT_starts": "animating#populations",
    "BehaviorPopulation": "animating#populations",
    "BEHAVIOR_PT_simulation": "animating#playing",
    "BEHAVIOR_PT_tree": "nodes",
    "BEHAVIOR_PT_report": "takes#the-shot-report",
    "ui.bake": "animating#baking",
    "ui.cue": "animating#cues",
    "ui.file": "animating#exporting",
    "ui.character": "characters",
    "characters": "characters",
    "ui.check": "checks",
    "ui.crowd": "instances",
    "instances": "instances",
    "ui.node": "nodes",
    "ui.source": "nodes#the-behavior-menu",
    "nodes": "nodes",
    "ui.note": "directing",
    "notes": "directing",
    "ui.take": "takes",
    "takes": "takes",
    "ui.why": "explaining",
    "ui.overlay": "explaining#overlays",
    "inspecting": "explaining",
    "": "animating",
}
_NODE_PAGES = {
    "language#lines": (*spec_shared.DECLARATIONS, *spec_shared.LINES),
    "threads": spec_threads.SPECS,
    "machines": spec_machines.SPECS,
    "relations": spec_relations.SPECS,
    "language#values": spec_values.OPERATORS,
    "nodes#groups": spec_values.GROUPING,
}
_PAGES_OF_KEYS = {
    **dict.fromkeys(("never", "eventually"), "checks"),
    **dict.fromkeys(("script", "constraints", "jump", "together"), "actor-scripts"),
}
_classes: list[type] = []


def link(layout: UILayout, panel: Panel) -> None:
    button: Any = layout.operator("wm.doc_view_manual", text="", icon="HELP", emboss=False)
    button.doc_id = type(panel).__name__


def _page_of_node(spec: Spec) -> str:
    if spec.word in WORDS or spec.word in CHANNELS:
        return f"vocabulary#{spec.word}"
    pages = (page for page, listed in _NODE_PAGES.items() if spec in listed)
    if spec.model is Handler:
        return "actor-scripts#handlers"
    return _PAGES_OF_KEYS.get(spec.key) or next(pages, "extending")


def _patterns() -> Iterator[tuple[str, str]]:
    named = [(spec.id, _page_of_node(spec)) for spec in specs().values()]
    for each in _classes:
        module = each.__module__.rpartition(".blender.")[2]
        page = _PAGES.get(each.__name__) or next(_PAGES[x] for x in _PAGES if module.startswith(x))
        if issubclass(each, Operator):
            yield f"bpy.ops.{each.bl_idname}", page
        else:
            named.append((getattr(each, "bl_idname", each.__name__), page))
    for name, page in named:
        yield f"bpy.types.{name.lower()}", page
        yield f"bpy.types.{name.lower()}.*", page


def _manual_map() -> tuple[str, list[tuple[str, str]]]:
    """The zip carries the docs as web pages. A checkout has them beside the package."""
    package = Path(__file__).resolve().parents[2]
    folder = next(
        (x for x in (package / "manual/docs", package.parent / "docs") if x.is_dir()), package
    )
    ending = ".html" if (folder / "nodes.html").exists() else ".md"
    places = ((pattern, *place.partition("#")) for pattern, place in _patterns())
    return f"{folder.as_uri()}/", [
        (x, f"{page}{ending}{mark}{part}") for x, page, mark, part in places
    ]


def register(classes: Iterable[type]) -> None:
    _classes[:] = classes
    bpy.utils.register_manual_map(_manual_map)


def unregister() -> None:
    bpy.utils.unregister_manual_map(_manual_map)
