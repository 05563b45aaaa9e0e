"""All that programs and files may rely on, one fact to a line, so that an addition changes none."""

import argparse
import dataclasses
import inspect
import os
from pathlib import Path

import bpy

import behavior_addon
from behavior_addon.cli import arguments, tables
from behavior_addon.language.expression_text import expression_text
from behavior_addon.stage.words import SET_WORDS
from behavior_addon.vocabulary.attributes import ATTRIBUTES
from behavior_addon.vocabulary.channels import CHANNELS
from behavior_addon.vocabulary.registry import WORDS

PINNED = Path(__file__).with_name("surface.txt")


def _function(name, function):
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        place = "*" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else at
        plain = isinstance(each.default, int | float | str | tuple | None)
        default = "" if each.default is each.empty else f"={each.default!r}" if plain else "=..."
        if each.name != "self":
            yield f"python {name} {place} {each.name}{default}"


def _python(name, thing):
    yield f"python {name}"
    if inspect.ismodule(thing) and thing is not behavior_addon.words:
        for each in thing.__all__:
            yield from _python(f"{name}.{each}", getattr(thing, each))
    elif inspect.isclass(thing) and thing is not behavior_addon.Document:  # which is opaque
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        yield from (f"python {name}.{x.name}" for x in fields if not x.name.startswith("_"))
        for each, member in vars(thing).items():
            if not each.startswith("_"):
                yield from _python(f"{name}.{each}", member)
    elif inspect.isfunction(thing):
        yield from _function(name, thing)


def _properties(name, rna):
    for each in (x for x in rna.properties if x.is_runtime):
        yield f"{name} {each.identifier} {each.type}"
        for choice in getattr(each, "enum_items", ()):
            number = f"{choice.value}=" * name.startswith("stored")  # which is what a file holds
            yield f"{name} {each.identifier} {number}{choice.identifier}"


def _blender():
    for name in dir(bpy.ops.behavior):
        yield f"operator {name}"
        yield from _properties(f"operator {name}", getattr(bpy.ops.behavior, name).get_rna_type())
    for kind in bpy.types.PropertyGroup.__subclasses__():
        if kind.__module__.startswith("behavior_addon") and kind.is_registered:
            yield from _properties(f"stored {kind.__name__}", kind.bl_rna)


def _commands():
    (commands,) = (
        x for x in arguments._parser()._actions if isinstance(x, argparse._SubParsersAction)
    )
    for name, parser in commands.choices.items():
        for option in (x for x in parser._actions if x.dest != "help"):
            for flag in option.option_strings or [option.metavar]:
                yield f"command {name} {flag}{' required' * option.required}"
                yield from (f"command {name} {flag} {each}" for each in option.choices or ())
    for table, columns in (("tracks", tables.TRACK_COLUMNS), ("events", tables.EVENT_COLUMNS)):
        yield from (f"column {table} {at} {name}" for at, name in enumerate(columns))


def _words():
    def default(parameter):
        return "" if parameter.default is None else f"={expression_text(parameter.default)}"

    yield from (f"attribute {name}{default(each)}" for name, each in ATTRIBUTES.items())
    for kind, words in (("word", WORDS), ("channel", CHANNELS), ("set", SET_WORDS)):
        for name, word in words.items():
            yield f"{kind} {name}"
            for at, (known_as, each) in enumerate(word.parameters.items()):
                yield f"{kind} {name} {at} {known_as}{default(each)}"


def facts():
    behavior_addon.register()
    python = (*_python("behavior", behavior_addon), *_python("scene", behavior_addon.scene))
    return {*python, *_blender(), *_commands(), *_words()}


def pinned():
    return set(PINNED.read_text("utf-8").splitlines()) if PINNED.exists() else set()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{each}\n" for each in sorted(pinned() | facts())), "utf-8")
    os._exit(0)
