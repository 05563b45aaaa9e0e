"""Turn a behavior's text into nodes and back, and save either as a preset."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import NodeTree, Text

from ...api.outputs import is_draft, whole_files, writing_to
from ...language import printer
from ...language.files import SUFFIX
from ...model.problems import BehaviorError, Origin
from .. import data_version
from ..nodes import edits, reading, settling, writing
from ..nodes.graph import holders
from ..nodes.read_values import hints_of
from ..properties import source_of, stack_of
from . import sources, texts
from .sources import Source

_NOT_IN_FILE_NAMES = '<>:"/\\|?*'


def new_tree(name: str, content: str) -> NodeTree:
    document = texts.read_content(content, name)[0]
    tree: NodeTree = writing.write(document, sources.title_of(Path(name).name), content)
    return tree


def shared_tree(name: str, content: str, *, unused: bool = False) -> NodeTree:
    """A tree that says this. One that is already in the file is used again."""
    settling.catch_up()
    document = texts.read_content(content, name)[0]
    # An editor that has once shown a tree counts among its `users`.
    used = {layer.tree for block in _blocks() for layer in stack_of(block)} if unused else set()
    for tree in edits.our_trees():
        is_free = not unused or (tree not in used and next(holders(tree), None) is None)
        if is_free and not tree.library and not tree.is_inner:
            found = reading.read(tree)
            if found.document == document and not found.problems:
                return tree  # type: ignore[no-any-return]
    return new_tree(name, content)


def shared_source(name: str, content: str, *, as_nodes: bool) -> Source:
    return (shared_tree if as_nodes else texts.shared_text)(name, content)


def text_of(source: Source) -> str:
    """Raises `BehaviorError` for a faulty node, which a text could not hold."""
    if isinstance(source, Text):
        return source.as_string()
    settling.catch_up()
    found, tree = reading.read(source), source
    for problem in found.problems:
        raise BehaviorError(problem.origin, f"{problem.message} Until then, it has no text.")
    original = hints_of(tree).get("text")
    if original and texts.read_content(original, tree.name)[0] == found.document:
        return str(original)
    content = printer.to_text(found.document)
    try:
        texts.read_content(content, tree.name)
    except BehaviorError as error:
        message = f"Its text could not be read back, so it stays as nodes. {error.problem.message}"
        raise BehaviorError(Origin(tree.name), message) from error
    return content


def to_nodes(layer: Any) -> NodeTree:
    """All that use the layer's text go over to the tree. The text stays in the file."""
    if layer.tree is None:
        text = present_source(layer)
        _replace(text, shared_tree(text.name, text.as_string(), unused=True))
    tree: NodeTree = layer.tree
    return tree


def to_text(source: Source) -> Text:
    """All that use a tree go over to the text. The tree stays in the file."""
    if isinstance(source, Text):
        return source
    text = texts.shared_text(source.name.lower().replace(" ", "_"), text_of(source))
    _replace(source, text)
    return text


def present_source(layer: Any) -> Any:
    if source_of(layer) is None:
        raise BehaviorError(Origin(layer.name), "This behavior has no text or tree. Pick one.")
    return source_of(layer)


def _blocks() -> list[Any]:
    return [*bpy.data.objects, *bpy.data.scenes]


def _replace(old: Source, new: Source) -> None:
    for block in (each for each in _blocks() if not (each.library or data_version.is_newer(each))):
        for layer in (layer for layer in stack_of(block) if source_of(layer) == old):
            sources.assign(layer, new)
            block.update_tag()


def preset_folder() -> Path:
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/behavior"))


def own_presets() -> list[Path]:
    return sorted(x for x in preset_folder().glob(f"*{SUFFIX}") if not is_draft(x))


def save_preset(source: Source, name: str, *, replace: bool = False) -> Path:
    """The file appears whole or not at all."""
    name = name.strip()
    if not name.strip(".") or not name.isprintable() or set(name) & set(_NOT_IN_FILE_NAMES):
        message = f"'{name}' cannot name a file. Give a name without {_NOT_IN_FILE_NAMES}"
        raise BehaviorError(Origin(source.name), message)
    sources.read(source)
    content, path = text_of(source), preset_folder() / f"{name}{SUFFIX}"
    with writing_to(path):
        if path.exists() and not replace:
            message = "You have a preset of this name. Give another, or turn on Replace."
            raise BehaviorError(Origin(str(path)), message)
        with whole_files(path) as (draft,):
            draft.write_text(content, encoding="utf-8", newline="\n")
    return path
