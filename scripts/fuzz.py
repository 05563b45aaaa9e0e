"""Fuzz the text language with Atheris, starting from the presets and the docs' examples.

A text may be refused with a `BehaviorError`. Anything else that goes wrong is a finding, and is
saved in out/fuzz. Other options are libFuzzer's, and a file's name tries only that file.
"""

import argparse
import random
import re
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

_WATCHED = ("language", "model", "engine")
with atheris.instrument_imports(include=[f"behavior_addon.{name}" for name in _WATCHED]):
    import behavior_addon as behavior
    from behavior_addon.api.sources import Options, shot_of
    from behavior_addon.engine.compiler import Program
    from behavior_addon.engine.timeline import Timeline
    from behavior_addon.language.files import presets
    from behavior_addon.model.document import Populate
    from behavior_addon.model.expressions import Number

ROOT = Path(__file__).resolve().parents[1]
_EXAMPLE = re.compile(r"```behavior\n(.*?)```", re.DOTALL)
_TOKEN = re.compile(r'"[^"\n]*"|\d+(?:\.\d+)?|\w+|[^\w\s]')
_EXTREMES = ("0", "-1", "0.5", "1e-30", "1e-320", "1e9", "1e29", "1e308", "(0 / 0)", "(0, 0, 0)")
_ODDITIES = ("true", '""', "self", "nobody", "everyone", "nearest(kin)", "random(0, 1)", "time")
_MOST_ACTORS = 50  # more only take longer


def seeds() -> list[str]:
    pages = (page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
    texts = [preset.path.read_text("utf-8") for preset in presets()]
    texts += [example for page in pages for example in _EXAMPLE.findall(page)]
    return [re.sub(r"param count = \d+", "param count = 4", text) for text in texts]


def _without_scenery(text: str) -> str:
    """The pieces that nothing names, and rigged looks, take most of a short run."""
    return re.sub(r"(?m)^    (scattered|terrace|town|look|paving)\((?:.*,\n)*.*\n", "", text)


_LINES = [line for text in seeds() for line in text.splitlines() if line.strip()]


def read_and_print(data: bytes) -> None:
    """What parses is printed as a text that parses to the same, and then prints the same."""
    try:
        document = behavior.parse(data.decode(errors="replace"))
    except behavior.BehaviorError:
        return
    printed = behavior.to_text(document)
    again = behavior.parse(printed)
    assert again == document, printed
    assert behavior.to_text(again) == printed, printed


def compile_and_run(data: bytes) -> None:
    """What compiles runs for three frames, with poses that are numbers."""
    with suppress(behavior.BehaviorError):
        document = behavior.parse(data.decode(errors="replace"))
        counts = (line.count for line in document.all(Populate))
        if any(isinstance(count, Number) and count.value > _MOST_ACTORS for count in counts):
            return
        shot = shot_of(document, Options(frames=(-3, -1), pre_roll=0))
        poses = Timeline(Program(shot)).poses(-1)
        for column in (poses.position, poses.rotation, poses.velocity):
            assert (abs(column) < float("inf")).all()


def edited(data: bytes, most: int, seed: int) -> bytes:
    """Change a line or a word as a writer might, since changed bytes seldom get past the parser."""
    luck, lines = random.Random(seed), data.decode(errors="replace").split("\n")
    at = luck.randrange(len(lines))
    line, way = lines[at], luck.randrange(10)
    tokens = list(_TOKEN.finditer(line))
    if way == 0:
        return bytes(atheris.Mutate(data, most))
    if way == 1:
        del lines[at]
    elif way < 4 or not tokens:
        margin = line[: len(line) - len(line.lstrip())]
        lines.insert(at, margin + luck.choice(luck.choice((lines, _LINES))).lstrip())
    else:
        numbers = [token for token in tokens if token[0][0].isdigit()]
        token = luck.choice(numbers if numbers and way < 7 else tokens)
        others = _TOKEN.findall(luck.choice(luck.choice((lines, _LINES))))
        word = luck.choice(_EXTREMES if way < 7 else luck.choice((others or _ODDITIES, _ODDITIES)))
        lines[at] = line[: token.start()] + word + line[token.end() :]
    return "\n".join(lines).encode()[:most]


_TARGETS = {"text": read_and_print, "shot": compile_and_run}


def main() -> None:
    parser = argparse.ArgumentParser("dev.py fuzz", description=__doc__, allow_abbrev=False)
    parser.add_argument("target", choices=_TARGETS, help="parse and print, or compile and run")
    parser.add_argument("--seconds", type=int, default=300, help="default: 300")
    options, passed_on = parser.parse_known_args()
    corpus = ROOT / "out" / "fuzz" / options.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(map(_without_scenery, seeds())):
        (corpus / f"seed-{number}").write_text(text, "utf-8")
    flags = [f"-max_total_time={options.seconds}", f"-artifact_prefix={corpus}-", "-timeout=20"]
    folders = [str(corpus)] if all(word.startswith("-") for word in passed_on) else []
    warnings.simplefilter("error", RuntimeWarning)
    words = [sys.argv[0], *flags, "-print_final_stats=1", *passed_on, *folders]
    atheris.Setup(words, _TARGETS[options.target], custom_mutator=edited)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
