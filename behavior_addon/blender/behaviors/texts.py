"""Behavior texts: Text data-blocks, read into documents."""

from functools import lru_cache
from pathlib import Path

import bpy
from bpy.types import Text

from ...engine.params import Control, controls
from ...language.files import SUFFIX
from ...language.parser import parse
from ...model.document import Document
from ...model.problems import BehaviorError


@lru_cache(maxsize=256)
def _read(content: str, name: str) -> tuple[Document, list[Control]] | BehaviorError:
    try:
        document = parse(content, name)
        return document, controls(document)
    except BehaviorError as error:
        return error


def read_content(content: str, name: str) -> tuple[Document, list[Control]]:
    """A document and its parameters. The same text gives the very same document object."""
    result = _read(content, name)
    if isinstance(result, BehaviorError):
        raise result.with_traceback(None)
    return result


def read(text: Text) -> tuple[Document, list[Control]]:
    return read_content(text.as_string(), text.name)


def new_text(name: str, content: str) -> Text:
    text = bpy.data.texts.new(Path(name).name.removesuffix(SUFFIX) + SUFFIX)
    text.from_string(content)
    text.cursor_set(0)
    return text


def shared_text(name: str, content: str) -> Text:
    """A text with this content. One that is already in the file is used again."""
    same = (text for text in bpy.data.texts if not text.library and text.as_string() == content)
    return next(same, None) or new_text(name, content)
