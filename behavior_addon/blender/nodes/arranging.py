"""Lay a tree out: declarations on top, and then a band for each thread, relation or state.

In a band, steps run to the right, what they hold hangs below, and values lead in from the left.
Here y runs downwards.
"""

import math
from dataclasses import dataclass, field
from typing import Any

from ...model.document import Conduct
from . import sizes
from . import specs as s
from .catalog import key_of, spec_of
from .graph import FRAME, Wires, is_value, put_at
from .read_lines import in_order
from .specs import Role

COMMENT_LINE = 15
_ACROSS, _DOWN, _BETWEEN = 40, 18, 60
_ARROW_ROOM = 105  # left of a relation's or state's top, which its arrows use
_COUNT_ROOM = 14  # below it, for the number of its actors
_LEAST_WIDTH, _LEAST_HEIGHT, _STACK = 1500, 1500, 260
_WITH_ARROWS = ("relation", "cue_relation", "state", "history", "machine", "run")


@dataclass
class _Patch:
    """Nodes that move together, each with its box: left, top, right, bottom. Texts keep room."""

    boxes: dict[Any, tuple[float, float, float, float]] = field(default_factory=dict)

    def edge(self, side: int) -> float:
        return (min if side < 2 else max)((box[side] for box in self.boxes.values()), default=0)

    def add(self, other: "_Patch", x: float, y: float) -> None:
        self.boxes |= {n: (a + x, b + y, c + x, d + y) for n, (a, b, c, d) in other.boxes.items()}

    def drop(self, other: "_Patch", x: float, y: float) -> float:
        """Add another at `y`, or as far below as it must be to lie under all that is here."""
        for left, top, right, _ in other.boxes.values():
            for a, _, c, bottom in self.boxes.values():
                if a - _ACROSS / 2 < right + x and left + x < c + _ACROSS / 2:
                    y = max(y, bottom + _DOWN - top)
        self.add(other, x, y)
        return y


def _size(node: Any) -> tuple[float, float]:
    if spec_of(node) is None:
        return (20, 20) if node.bl_idname == "NodeReroute" else (node.width, 200)
    return node.width, sizes.height_of(node)


def is_declaration(node: Any) -> bool:
    spec = spec_of(node)
    is_item = spec is not None and spec.role is Role.ITEM and not issubclass(spec.model, Conduct)
    return is_item or key_of(node) == "group"


def shows_comment(node: Any) -> bool:
    spec = spec_of(node)
    return (
        spec is not None
        and not node.hide
        and spec.role in (Role.ITEM, Role.ITEM_OR_PART, Role.STATE)
    )


def comment_lines(node: Any) -> list[str]:
    return [x for x in node.comment_above.split("\n") if x] if shows_comment(node) else []


class _Arranger:
    def __init__(self, tree: Any) -> None:
        self._wires = Wires(tree, through_reroutes=False)
        self.waiting = dict.fromkeys(in_order([x for x in tree.nodes if x.bl_idname != FRAME]))

    def _linked(self, socket: Any) -> list[Any]:
        return [node for node in in_order(self._wires.nodes(socket)) if node in self.waiting]

    def is_head(self, node: Any) -> bool:
        """Whether no other node's band will take it in."""
        spec = spec_of(node)
        held = any(x.is_linked and x.identifier in (s.BEFORE, s.OF) for x in node.inputs)
        feeds = any(x.is_linked and (x.identifier == s.FEEDS or is_value(x)) for x in node.outputs)
        return spec is not None and not held and (spec.role is Role.ITEM or not feeds)

    def _fed(self, node: Any) -> _Patch:
        """A node at the origin, with the values that lead into it."""
        self.waiting.pop(node, None)
        width, height = _size(node)
        count = _COUNT_ROOM * (key_of(node) in _WITH_ARROWS)
        patch, feeders = _Patch({node: (0, 0, width, height + count)}), _Patch()
        sockets = sizes.shown_sockets(node.inputs)
        level = float(_ARROW_ROOM * (key_of(node) in _WITH_ARROWS))
        if sockets and sockets[0].identifier in (s.BEFORE, s.OF):
            # Below the link from the step before, which would pass behind them.
            level, sockets = height - sizes.SOCKET * (len(sockets) - 1), sockets[1:]
        for other in (other for socket in sockets for other in self._linked(socket)):
            spec = spec_of(other)
            if other in self.waiting and (spec is None or spec.role is not Role.ITEM):
                feeders.drop(self._fed(other), -_ACROSS - _size(other)[0], level)
        patch.add(feeders, 0, 0)
        return patch

    def chain(self, first: Any) -> _Patch:
        """A node and the steps after it, in a row from the origin, with what they hold."""
        patch, node, x = _Patch(), first, 0.0
        row: list[tuple[float, float, list[Any]]] = []
        while node is not None:
            fed = self._fed(node)
            x += _ACROSS - fed.edge(0) if row else 0
            patch.add(fed, x, 0)
            x += _size(node)[0]
            onward = [
                socket
                for socket in node.outputs
                if not is_value(socket) and socket.identifier != s.FEEDS
            ]
            row.append((x - _size(node)[0], x, [x for x in onward if x.identifier != s.NEXT]))
            node = next(
                (n for x in onward if x.identifier == s.NEXT for n in self._linked(x)), None
            )
        for left, right, sockets in reversed(row):
            y = 0.0
            for other in (other for socket in sockets for other in self._linked(socket)):
                if other in self.waiting:
                    held = self.chain(other)
                    # Its values may lie under its holder, which keeps the link short.
                    x = max(right + _ACROSS + 10, left - held.edge(0))
                    held.boxes[f"link to {other.name}"] = (right + _ACROSS - x, 0, 0, 1)
                    y = patch.drop(held, x, y)
        return patch


def arrange(tree: Any) -> None:
    """Call it quietly."""
    for node in (node for node in tree.nodes if spec_of(node)):
        node.width = sizes.wanted_width(node)
    arranger = _Arranger(tree)
    declared, stacked, others = [], [], []
    heads = [node for node in arranger.waiting if arranger.is_head(node)]
    for node in (*heads, *arranger.waiting):
        if node not in arranger.waiting:
            continue
        band, lines, spec = arranger.chain(node), comment_lines(node), spec_of(node)
        if key_of(node) in _WITH_ARROWS:
            band.boxes[f"marks on {node.name}"] = (0, -30, node.width, 0)
        if lines:
            width = sizes.CHARACTER * max(map(len, lines))
            band.boxes[f"comment on {node.name}"] = (0, -COMMENT_LINE * len(lines) - 30, width, 0)
        if key_of(node) in _WITH_ARROWS:
            stacked.append((spec is not None and spec.role is Role.STATE, band))
        elif is_declaration(node):
            declared.append(band)
        else:
            others.append(band)
    body = _columns([band for _, band in sorted(stacked, key=lambda x: x[0])], others)
    whole = _rows(declared, max(body.edge(2) - body.edge(0), _LEAST_WIDTH))
    whole.add(body, -body.edge(0), whole.edge(3) + 1.5 * _BETWEEN - body.edge(1))
    for node, (left, top, _, bottom) in whole.boxes.items():
        if not isinstance(node, str):  # Blender centres a collapsed node on where its header was
            put_at(node, left, -top - ((bottom - top) / 2 - 10 if node.hide else 0))


def _rows(bands: list[_Patch], width: float) -> _Patch:
    """Side by side, with small ones stacked."""
    whole, x, y, row_top, right = _Patch(), 0.0, 0.0, 0.0, 0.0
    for band in bands:
        across, down = band.edge(2) - band.edge(0), band.edge(3) - band.edge(1)
        if y > row_top and y + down > row_top + _STACK:
            x, y = right + _ACROSS, row_top
        if x > 0 and x + across > width:
            x, right, y = 0.0, 0.0, whole.edge(3) + _BETWEEN
            row_top = y
        whole.add(band, x - band.edge(0), y - band.edge(1))
        y, right = y + down + (8 if down <= sizes.COLLAPSED else _DOWN), max(right, x + across)
    return whole


def _columns(stacked: list[_Patch], others: list[_Patch]) -> _Patch:
    """Those with arrows share the first column, with their heads in line."""
    whole, y = _Patch(), 0.0
    for band in stacked:
        whole.add(band, 0, y - band.edge(1))
        y = whole.edge(3) + _BETWEEN
    area = sum((x.edge(2) - x.edge(0)) * (x.edge(3) - x.edge(1) + _BETWEEN) for x in others)
    height, x = max(y, math.sqrt(area), _LEAST_HEIGHT), 0.0
    for band in others:
        if y and y + band.edge(3) - band.edge(1) > height:
            x, y = whole.edge(2) + 2 * _BETWEEN, 0.0
        whole.add(band, x - band.edge(0), y - band.edge(1))
        y += band.edge(3) - band.edge(1) + _BETWEEN
    return whole
