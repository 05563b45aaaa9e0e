"""A behavior's one editable source, which is a text or a node tree."""

from typing import Any

from bpy.types import NodeTree, Text

from ...engine.params import Control
from ...language.files import SUFFIX, title_of_preset
from ...model.document import Document
from ...model.problems import BehaviorError, Origin
from ..nodes import reading
from ..nodes.specs import TREES
from ..properties import source_of
from . import texts

Source = Text | NodeTree


def read(source: Source) -> tuple[Document, list[Control]]:
    """Raises `BehaviorError` for a faulty text. Of a tree, only the faulty nodes are left out."""
    if isinstance(source, Text):
        return texts.read(source)
    if source.bl_idname not in TREES:
        message = (
            "This tree is of another editor. Give one of Relations, B-Threads or State Machine."
        )
        raise BehaviorError(Origin(source.name), message)
    found = reading.read(source)
    return found.document, found.controls


def of(layer: Any) -> tuple[Document, list[Control]]:
    return read(source_of(layer))


def assign(layer: Any, source: Source) -> None:
    layer.text, layer.tree = (source, None) if isinstance(source, Text) else (None, source)


def signature(layer: Any) -> object:
    """It differs after an edit to a layer's source."""
    if layer.tree is not None:
        return reading.read(layer.tree).serial
    return layer.text and (layer.text.name, hash(layer.text.as_string()))


def title_of(name: str) -> str:
    """Of a behavior, from the name of its file, text or tree."""
    stem = name.partition(SUFFIX)[0]
    return title_of_preset(stem) if stem.islower() else stem
