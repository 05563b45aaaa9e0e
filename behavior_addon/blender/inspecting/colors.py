"""The overlays' colours, which are the same in the viewport and the timeline."""

import colorsys

from ...engine.compiler import Program

Color = tuple[float, float, float]
WHITE: Color = (1.0, 1.0, 1.0)
DARK: Color = (0.07, 0.07, 0.07)
RED: Color = (1.0, 0.3, 0.25)
YELLOW: Color = (1.0, 0.87, 0.35)
GREEN: Color = (0.4, 1.0, 0.45)
BLUE: Color = (0.4, 0.7, 1.0)
_AMBER: Color = (1.0, 0.68, 0.2)
_NAMED = {"red": RED, "amber": _AMBER, "yellow": YELLOW, "green": GREEN, "blue": BLUE}
# None is red, which stands for a force that is refused.
_FORCES = (GREEN, BLUE, (1.0, 0.6, 0.95), _AMBER, (0.4, 1.0, 0.95), (0.75, 0.65, 1.0), WHITE)


def _hue(number: int) -> Color:
    """Each is as far as can be from those before it. Blues are paler, to read on a dark ground."""
    hue = (0.36 + 0.381966 * number) % 1
    return colorsys.hsv_to_rgb(hue, 0.42 if 0.58 < hue < 0.82 else 0.62, 1.0)


class Palette:
    def __init__(self, program: Program) -> None:
        roll = program.roll
        names = [x.name for each in roll.machines for x in each.chart.nodes if not x.children]
        names += [x.item.name for x in roll.relations] + [x.item.name for x in roll.threads]
        self._states = {name: _hue(at) for at, name in enumerate(dict.fromkeys(names))}
        self._forces: dict[str, Color] = {}

    def state(self, name: str) -> Color:
        """Also a relation's or a script's. One that is named after a colour has it."""
        return _NAMED.get(name.lower()) or self._states.get(name, WHITE)

    def force(self, word: str) -> Color:
        """A word keeps its colour while others come and go."""
        return self._forces.setdefault(word, _FORCES[len(self._forces) % len(_FORCES)])
