"""A dependency graph as SVG: each node stands below all that it rests on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from statistics import fmean

ROW_HEIGHT, NODE_HEIGHT, GAP, CHARACTER_WIDTH, LONGEST_LABEL = 66, 28, 14, 7.3, 28
PAGE_WIDTH = 900
SWEEPS = 4


@dataclass(frozen=True)
class Node:
    name: str
    anchor: str
    tone: str  # its CSS class
    status: str
    rests_on: tuple[str, ...]  # the names of earlier nodes


@dataclass(eq=False)
class _Slot:
    """A node's place in a row; or, without a node, where an edge passes through the row."""

    node: Node | None
    row: int
    above: list[_Slot] = field(default_factory=list)
    below: list[_Slot] = field(default_factory=list)
    x: float = 0.0

    @property
    def label(self) -> str:
        name = self.node.name if self.node else ""
        return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"

    @property
    def width(self) -> float:
        return len(self.label) * CHARACTER_WIDTH + 18 if self.node else 0

    @property
    def top(self) -> float:
        return self.row * ROW_HEIGHT + 2


def _slots(nodes: Sequence[Node]) -> list[_Slot]:
    """An edge that other edges imply is left out."""
    slots: list[_Slot] = []
    by_name: dict[str, _Slot] = {}
    foundations: dict[str, set[str]] = {}
    for node in nodes:
        direct = [name for name in node.rests_on if name in by_name]
        implied = set[str]().union(*(foundations[name] for name in direct))
        foundations[node.name] = implied.union(direct)
        slot = _Slot(node, max((by_name[name].row + 1 for name in direct), default=0))
        for source in (by_name[name] for name in direct if name not in implied):
            passes = [_Slot(None, row) for row in range(source.row + 1, slot.row)]
            slots += passes
            for upper, lower in pairwise([source, *passes, slot]):
                upper.below.append(lower)
                lower.above.append(upper)
        by_name[node.name] = slot
        slots.append(slot)
    return slots


def _span(row: list[_Slot]) -> float:
    return sum(slot.width + GAP for slot in row)


def _spread(row: list[_Slot], width: float) -> None:
    gap = (width - _span(row)) / (len(row) + 1)
    x = 0.0
    for slot in row:
        slot.x = x + gap + (slot.width + GAP) / 2
        x += gap + slot.width + GAP


def _arranged(slots: list[_Slot]) -> tuple[float, int]:
    """Place the slots, each near its neighbours; those without an edge go last. The width and rows used."""
    linked = [slot for slot in slots if slot.above or slot.below]
    depth = max((slot.row + 1 for slot in linked), default=0)
    rows = [[slot for slot in linked if slot.row == row] for row in range(depth)]
    width = max([PAGE_WIDTH, *map(_span, rows)])
    for sweep in range(2 * SWEEPS + 1):
        for row in reversed(rows) if sweep % 2 else rows:
            row.sort(key=lambda s: fmean(n.x for n in (s.below if sweep % 2 else s.above) or [s]))
            _spread(row, width)
    for slot in (slot for slot in slots if not (slot.above or slot.below)):
        if len(rows) == depth or _span([*rows[-1], slot]) > width:
            rows.append([])
        slot.row = len(rows) - 1
        rows[-1].append(slot)
    for row in rows[depth:]:
        _spread(row, width)
    return width, len(rows)


def _edge(upper: _Slot, lower: _Slot) -> str:
    start, end = upper.top + NODE_HEIGHT, lower.top
    middle = (start + end) / 2
    curve = f"M{upper.x:.0f} {start}C{upper.x:.0f} {middle} {lower.x:.0f} {middle} {lower.x:.0f} {end}"
    return f'<path d="{curve}{"" if lower.node else f"v{NODE_HEIGHT}"}"/>'


def _box(slot: _Slot, node: Node) -> str:
    return (
        f'<a href="#{node.anchor}" class="{node.tone}"><title>{escape(f"{node.name}: {node.status}")}</title>'
        f'<rect x="{slot.x - slot.width / 2:.0f}" y="{slot.top}" width="{slot.width:.0f}" '
        f'height="{NODE_HEIGHT}" rx="6"/>'
        f'<text x="{slot.x:.0f}" y="{slot.top + 18}">{escape(slot.label)}</text></a>'
    )


def graph_svg(nodes: Sequence[Node]) -> str:
    slots = _slots(nodes)
    width, rows = _arranged(slots)
    height = (rows - 1) * ROW_HEIGHT + NODE_HEIGHT + 4
    edges = [_edge(slot, lower) for slot in slots for lower in slot.below]
    boxes = [_box(slot, slot.node) for slot in slots if slot.node]
    shapes = "\n".join([*edges, *boxes])
    return (
        f'<svg class="graph" viewBox="0 0 {width:.0f} {height}" aria-label="Dependencies">\n{shapes}\n</svg>'
    )
