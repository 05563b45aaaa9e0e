"""Scenes made by chance from the whole vocabulary, with values mostly of the right kind."""

import random

from behavior_addon.vocabulary.parameters import Kind
from behavior_addon.vocabulary.registry import WORDS

_PLAIN = ("0.2", "0.5", "1", "2", "3", "serial", "time", "speed", "mood", "random(0, 2)")
_EXTREME = ("0", "0", "-1", "1e-9", "1e-300", "1e6", "1e20", "(0 * time)", "(1e-300 * time)")
_GROUPS = ("kin", "everyone", "Cat", "Dog", "Rock", "Floor", "Track", "Pen")
_VECTORS = ("position", "velocity", "heading", "(0, 0, 0)", "(0, 0, 1)", "Rock.position")
_SET = """\
set:
    Floor = plane(size=40)
    Rock = box(at=(2, 0, 0.5))
    Pen = box(at=(0, 0, 2), size=8, visible=false)
    Track = curve((-30, 0, 0), (0, 1, 0), (30, 0, 0))
    key(Rock, 0, (2, 0, 0.5))
    key(Rock, 2, (-2, 0, 0.5))
    cue("go", 0.2)
"""


def program(seed):
    return _Writer(seed).scene()


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, seed):
        self._luck = random.Random(seed)
        self._pick = self._luck.choice

    def _sometimes(self, share):
        return self._luck.random() < share

    def _word(self, *roles, result=None):
        names = [x for x, word in WORDS.items() if word.role in roles and word.result is result]
        return WORDS[self._pick(sorted(names))]

    def _call(self, word, depth):
        given = (
            f"{name}={self._argument(each, depth)}"
            for name, each in word.inputs.items()
            if each.default is None or self._sometimes(0.25)
        )
        return f"{word.name}({', '.join(given)})"

    def _argument(self, parameter, depth):
        if parameter.choices:
            return f'"{self._pick(parameter.choices)}"'
        if parameter.needs_curve:
            return "Track"
        if parameter.needs_objects:
            return self._pick(_GROUPS[4:])
        value = self._value(parameter.kind, depth)
        if parameter.kind is Kind.NUMBER and value[0] in "-0123456789":
            return repr(min(max(float(value), parameter.minimum), parameter.maximum))
        return value

    def _value(self, kind, depth=1):
        if depth and kind in (Kind.NUMBER, Kind.VECTOR, Kind.TRUTH) and self._sometimes(0.3):
            return self._call(self._word("sensor", "maths", result=kind), depth - 1)
        match kind:
            case Kind.NUMBER:
                return self._pick(_EXTREME if self._sometimes(0.2) else _PLAIN)
            case Kind.VECTOR if self._sometimes(0.5):
                return self._pick(_VECTORS)
            case Kind.VECTOR:
                return f"({', '.join(self._value(Kind.NUMBER, 0) for _ in range(3))})"
            case Kind.TRUTH:
                return f"({self._value(Kind.NUMBER, depth)} > {self._pick(_PLAIN)})"
            case Kind.TEXT:
                return '"scent"'
            case Kind.GROUP | Kind.THING:
                return self._pick(_GROUPS)
            case Kind.TARGET:
                return self._value(self._pick((Kind.GROUP, Kind.VECTOR)), depth)
        return self._value(Kind.NUMBER, depth)

    def _block(self, *, waits=False, depth=1):
        lines = []
        for _ in range(self._luck.randint(1, 2)):
            way = self._luck.random()
            if way < 0.15:
                lines.append(f"mood = {self._value(Kind.NUMBER)}")
            elif way < 0.3 and depth:
                lines += [f"if {self._value(Kind.TRUTH)}:", *_indented(self._block(depth=0))]
            elif way < 0.5 and waits:
                lines.append(self._call(self._word("primitive"), 1))
            else:
                lines.append(self._call(self._word("action", "constraint"), 1))
        return lines

    def _behavior(self):
        return self._block()

    def _thread(self):
        sync = self._pick(
            (
                *("request purr", "wait for purr", "block purr for 0.2 s", "wait for cue go"),
                *("create Dog", "eliminate", 'send "hey" to kin within 3', "wait for check"),
            )
        )
        body = [*self._block(waits=True), "wait 0.3 s", sync]
        return ["repeat 2 times:", *_indented(body)]

    def _machine(self):
        away = f"go to B when {self._value(Kind.TRUTH)}"
        back = self._pick(("go to A after 0.2 s, blend 0.1 s", "go to A by chance 4 Hz"))
        first, second = _indented([*self._block(), away]), _indented([*self._block(), back])
        return ["state A:", *first, "state B:", *second]

    def _relation(self):
        return [f"sense sight({self._pick(('0', '2', '50'))})", "flee(sight.point)", *self._block()]

    def scene(self):
        lines = ["format 1", "actor:", "    mood = random(0, 1)"]
        for name in ("Cat", "Dog"):
            lines += [f"actor {name}:", f"    planar = {self._pick(('true', 'false'))}"]
            limit = self._pick(("max_speed", "max_acceleration", "turn_rate", "radius"))
            lines.append(f"    {limit} = {self._pick(('0', '1e-9', '1', '2', '5', '1e6'))}")
            place = self._pick(("inside Pen", "on Floor", "along Track", "at (0, 0, 0)"))
            lines.append(f"populate {self._pick((0, 1, 2, 3, 3, 7))} {name} {place}")
        kinds = {"behavior": self._behavior, "thread": self._thread, "machine": self._machine}
        kinds["relation"] = self._relation
        for kind in self._luck.sample(sorted(kinds), 2):
            link = f"from {self._pick(_GROUPS[2:5])} to" if kind == "relation" else "for"
            header = f"{kind} My{kind.title()} {link} {self._pick(('Cat', 'Dog'))}:"
            lines += [header, *_indented(kinds[kind]())]
        return "\n".join([*lines, _SET])
