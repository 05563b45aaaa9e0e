"""Read the values of the command line's options."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable

from .variations import MOST_TAKES

_SIDES = range(4, 16_385)  # pixels


def frames(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(-?[0-9]{1,7})(?:\.\.(-?[0-9]{1,7}))?", text.strip())
    if match is None or int(match[2] or match[1]) < int(match[1]):
        raise ArgumentTypeError(f"'{text}' is not a range of frames; write it like 1..250")
    return int(match[1]), int(match[2] or match[1])


def setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise ArgumentTypeError(f"'{text}' is not NAME=VALUE; write it like count=500")
    return name.strip(), value


def sweep(text: str) -> tuple[str, list[str]]:
    name, listed = setting(text)
    return name, _listed(listed)


def seeds(text: str) -> list[int]:
    listed = _listed(text)
    if not all(re.fullmatch("[0-9]{1,10}", each) and int(each) < 2**31 for each in listed):
        raise ArgumentTypeError(f"'{text}' is not some seeds; write them like 1..16 or 3,7,20")
    return list(dict.fromkeys(map(int, listed)))


def _listed(text: str) -> list[str]:
    """Values between commas that are outside brackets and quotes, with A..B written out."""
    parts, depth = [""], 0
    for piece in re.findall(r'"[^"]*"|.', text, re.S):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    found: list[str] = []
    for part in map(str.strip, parts):
        match = re.fullmatch(r"(-?[0-9]{1,10})\.\.(-?[0-9]{1,10})", part)
        span = range(int(match[1]), int(match[2]) + 1) if match else None
        if not part or (span is not None and not span):
            raise ArgumentTypeError(f"'{text}' is not a list; write it like 1..16 or 0.5,1,2")
        if len(found) + len(span or [part]) > MOST_TAKES:
            raise ArgumentTypeError(f"'{text}' is over {MOST_TAKES:,} takes; ask for fewer")
        found += map(str, span or [part])
    return list(dict.fromkeys(found))


def size(text: str) -> tuple[int, int]:
    """The height is 0 where only a width is given."""
    match = re.fullmatch(r"([0-9]{1,6})(?:\s*[xX\u00d7,]\s*([0-9]{1,6}))?", text.strip())
    if match is None or any(int(side) not in _SIDES for side in match.groups() if side):
        limits = f"{_SIDES[0]} to {_SIDES[-1]} pixels a side"
        raise ArgumentTypeError(f"'{text}' is not a size; write it like 1920x1080, with {limits}")
    return int(match[1]), int(match[2] or 0)


def count(most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text.strip()) or not 1 <= int(text) <= most:
            raise ArgumentTypeError(f"'{text}' is not a whole number from 1 to {most}")
        return int(text)

    return read
