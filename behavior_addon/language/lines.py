"""Cut text into tokens, and group them into indented lines."""

import math
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, NoReturn

from ..model.problems import BehaviorError, Origin
from ..model.statements import Comment
from ..model.units import UNITS

MAX_NESTING = 40
MAX_TOKENS = 2000
MAX_CHARACTERS, MAX_LINES, MAX_LINE_LENGTH = 4_000_000, 50_000, 100_000
TRUTHS = {"true": True, "false": False, "True": True, "False": False}
KEYWORDS = frozenset({"and", "or", "not", "if", "elif", "else", "let", *TRUTHS})

_UNIT = "|".join(re.escape(unit) for unit in sorted(UNITS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"((?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:\s*({_UNIT})(?!\w))?"
)
_SIGN = re.compile(r"<->|->|\*\*|//|[<>=!]=|[-+*/%<>=(),.:]")
_CLOSING_QUOTES = {
    '"': '"',
    "'": "'",
    "\u201c": "\u201d",
    "\u2018": "\u2019",
    # As other languages' keyboards and word processors set them.
    "\u201e": "\u201c\u201d",
    "\u201a": "\u2018\u2019",
    "\u201d": "\u201d",
    "\u2019": "\u2019",
    "\u00ab": "\u00bb",
    "\u00bb": "\u00ab\u00bb",
    "\u300c": "\u300d",
}
# Persian, Indic and Japanese names need these. Python takes them in a name only from 3.13.
_JOINERS = "\u200c\u200d\u30fb\uff65"
# Two whole numbers with a bare comma between them, which are not part of a longer such list.
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])[0-9]+,[0-9]+(?![0-9.]|,\S)")
# What Blender's Text Editor, which reads only UTF-8, makes of UTF-16 and of Windows-1252's signs.
_MISREAD_MARKS, _MISREAD_SIGNS = ("\u00ff\u00fe", "\u00fe\u00ff"), range(0x80, 0xA0)
_SAVE_AS_UTF_8 = "The file is not UTF-8. Save it as that, or add it with Open in the sidebar."
_OPENERS = (
    *(
        "actor",
        "world",
        "behavior",
        "thread",
        "script",
        "machine",
        "signals",
        "state",
        "set",
        "if",
        "elif",
        "else",
    ),
    *("loop", "while", "repeat", "together", "do", "on", "then", "each", "every", "constraints"),
    *("relation", "pattern", "sequence", "otherwise", "finally", "at"),
)
_TOO_LONG = "This line is too long. Split it up with 'let'."
_ESCAPES = {"n": "\n", "r": "\r"}
_SIGN_MENDS = {
    "[": "Write a vector in round brackets: (1, 0, 0).",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not'.",
    "^": "Write a power with **.",
    ";": "Put each statement on its own line, and separate values with commas.",
    "\u00b0": "Write degrees as 'deg'.",
    "\u2212": "Type a plain minus sign.",
    "\u2013": "Type a plain minus sign.",
    "\u2014": "Type a plain minus sign.",
    "\u00d7": "Write a product with *.",
}


class Token(NamedTuple):
    kind: Literal["name", "number", "text", "sign", "end"]
    text: str
    unit: str = ""


@dataclass
class Line:
    """One logical line, the lines indented under it, and a cursor over its tokens."""

    origin: Origin
    indent: int
    tokens: list[Token] = field(default_factory=list)
    comment: Comment = field(default_factory=Comment)
    children: list["Line"] = field(default_factory=list)
    cursor: int = 0

    def peek(self, ahead: int = 0) -> Token:
        index = self.cursor + ahead
        return self.tokens[index] if index < len(self.tokens) else Token("end", "")

    def take(self) -> Token:
        token = self.peek()
        self.cursor += 1
        return token

    def at(self, text: str, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.text == text and token.kind in ("name", "sign")

    def accept(self, text: str) -> bool:
        found = self.at(text)
        self.cursor += found
        return found

    def expect(self, text: str, example: str) -> None:
        if not self.accept(text):
            self.wanted(f"'{text}'", example)

    def name(self, example: str) -> str:
        if self.peek().kind != "name" or self.peek().text in KEYWORDS:
            self.wanted("a name", example)
        return self.take().text

    def wanted(self, what: str, example: str) -> NoReturn:
        token = self.peek()
        found = "the line ends" if token.kind == "end" else f"found '{token.text}'"
        self.fail(f"Expected {what}, but {found}. Write it like: {example}")

    def fail(self, message: str) -> NoReturn:
        raise BehaviorError(self.origin, message)


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` would also break at a form feed."""
    return re.split(r"\r\n|\r|\n", text)


def read_lines(text: str, source: str) -> tuple[list[Line], tuple[str, ...]]:
    """The unindented lines of a text, each holding its block, and any comment after the last."""
    lines: list[Line] = []
    comments: list[str] = []
    open_brackets = 0
    for number, raw in enumerate(_within_limits(text.lstrip("\ufeff"), source), start=1):
        origin = Origin(source, number)
        tokens, beside, comma = _tokens(raw, origin)
        if tokens and not open_brackets:
            spaced = raw.expandtabs(4)
            lines.append(Line(origin, len(spaced) - len(spaced.lstrip())))
        if comma:
            lines[-1].origin = replace(lines[-1].origin, comma=comma)
        open_brackets += tokens.count(Token("sign", "(")) - tokens.count(Token("sign", ")"))
        if open_brackets < 0:
            raise BehaviorError(origin, "A ')' here closes nothing. Remove it, or add its '('.")
        if tokens:
            lines[-1].tokens += tokens
            if len(lines[-1].tokens) > MAX_TOKENS and not open_brackets:
                lines[-1].fail(_TOO_LONG)
        if tokens and not open_brackets:
            lines[-1].comment = Comment(tuple(comments), beside or "")
            comments = []
        elif beside is not None:
            comments.append(beside)
    if open_brackets:
        lines[-1].fail("A '(' on this line is never closed. Add its ')'.")
    return _nest(lines), tuple(comments)


def _within_limits(text: str, source: str) -> list[str]:
    mend = "Split it into several behaviors."
    if len(text) > MAX_CHARACTERS:
        raise BehaviorError(Origin(source), f"This has over {MAX_CHARACTERS:,} characters. {mend}")
    raws = split_lines(text.rstrip("\r\n"))
    if len(raws) > MAX_LINES:
        raise BehaviorError(Origin(source), f"This has over {MAX_LINES:,} lines. {mend}")
    for number in (at for at, raw in enumerate(raws, start=1) if len(raw) > MAX_LINE_LENGTH):
        raise BehaviorError(Origin(source, number), _TOO_LONG)
    if text.startswith(_MISREAD_MARKS):
        raise BehaviorError(Origin(source, 1), _SAVE_AS_UTF_8)
    return raws


def _tokens(raw: str, origin: Origin) -> tuple[list[Token], str | None, str]:
    """A line's tokens, its comment, and any two numbers that may be one with a decimal comma."""
    tokens: list[Token] = []
    at, comma = 0, ""
    while at < len(raw):
        character = raw[at]
        if character == "#":
            return tokens, raw[at + 1 :].removeprefix(" ").rstrip(), comma
        if character.isspace():
            at += 1
        elif character in _CLOSING_QUOTES:
            text, at = _quoted(raw, at, origin)
            tokens.append(Token("text", text))
        elif number := _NUMBER.match(raw, at):
            if not math.isfinite(float(number[1])):
                raise BehaviorError(origin, "A number here is too large. Use a smaller one.")
            tokens.append(Token("number", number[1], number[2] or ""))
            if pair := _DECIMAL_COMMA.match(raw, at):
                comma = comma or pair[0]
            at = number.end()
        elif character.isidentifier():
            start = at
            while at < len(raw) and (f"a{raw[at]}".isidentifier() or raw[at] in _JOINERS):
                at += 1
            tokens.append(Token("name", unicodedata.normalize("NFC", raw[start:at])))
        elif sign := _SIGN.match(raw, at):
            tokens.append(Token("sign", sign[0]))
            at = sign.end()
        else:
            raise BehaviorError(origin, _about_stray(character))
    return tokens, None, comma


def _about_stray(character: str) -> str:
    shown, plain = f"'{character}'", unicodedata.normalize("NFKC", character)
    mend = _SIGN_MENDS.get(character, "Remove it.")
    if ord(character) in _MISREAD_SIGNS:
        mend = _SAVE_AS_UTF_8
    elif plain != character and plain.isascii() and _SIGN.fullmatch(plain):
        mend = f"Type a plain '{plain}'."
    elif character.isdecimal():
        mend = f"Type a plain '{int(character)}'."
    if not character.isprintable():
        name = unicodedata.name(character, "control code").lower()
        shown = f"U+{ord(character):04X}, an invisible {name},"
    return f"The character {shown} has no meaning here. {mend}"


def _quoted(raw: str, start: int, origin: Origin) -> tuple[str, int]:
    closing = _CLOSING_QUOTES[raw[start]]
    characters: list[str] = []
    at = start + 1
    while at < len(raw):
        if raw[at] in closing:
            return "".join(characters), at + 1
        if raw[at] == "\\" and at + 1 < len(raw):
            at += 1
            characters.append(_ESCAPES.get(raw[at], raw[at]))
        else:
            characters.append(raw[at])
        at += 1
    raise BehaviorError(origin, f"A quotation is never closed. End it with {closing[0]}.")


def _nest(lines: list[Line]) -> list[Line]:
    margin = min((line.indent for line in lines), default=0)
    root = Line(Origin(), margin - 1)
    stack = [root]
    for line in lines:
        while line.indent <= stack[-1].indent:
            stack.pop()
        parent = stack[-1]
        if parent is not root and parent.tokens[-1] != Token("sign", ":"):
            if not parent.children and _opens_block(parent):
                parent.fail("This line starts a block. End it with ':'.")
            line.fail("This line is indented too far. Line it up with the one above.")
        if parent.children and parent.children[0].indent != line.indent:
            line.fail("This line's indentation matches no block above. Line it up with one.")
        if len(stack) > MAX_NESTING:
            line.fail(f"Blocks nest more than {MAX_NESTING} deep. Flatten them with 'elif'.")
        parent.children.append(line)
        stack.append(line)
    return root.children


def _opens_block(line: Line) -> bool:
    return line.tokens[0].text in _OPENERS
