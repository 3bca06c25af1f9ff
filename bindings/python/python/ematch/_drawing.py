"""An e-graph as SVG, for a notebook that may have no Graphviz.

A class is a dashed box around a row of nodes. It stands above the operands of its oldest node,
which cannot form a cycle. So only the edges of later nodes may point upwards.
"""

import html
from collections.abc import Iterator
from dataclasses import dataclass

from ._native import EClass

# A larger picture could not be read.
MAX_CLASSES = 60
MAX_NODES = 8
MAX_LABEL = 16

NODE_HEIGHT = 24
CHARACTER_WIDTH = 8
PADDING = 6
CLASS_HEIGHT = NODE_HEIGHT + 2 * PADDING
CLASS_GAP = 20
ROW_HEIGHT = 90
MARGIN = 40


@dataclass
class Box:
    """A class: the label and the ids of the operands of each node that is shown."""

    nodes: list[tuple[str, list[int]]]
    level: int = 0
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return PADDING + sum(_node_width(label) + PADDING for label, _ in self.nodes)


def svg(classes: list[EClass]) -> str:
    boxes = {eclass.id: _box(eclass) for eclass in classes[:MAX_CLASSES]}
    width, height = _place(boxes)
    shown = f"the oldest {len(boxes)} of " if len(boxes) < len(classes) else ""
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width: 100%; height: auto" '
        'font-family="monospace" font-size="13" text-anchor="middle">'
    )
    return "\n".join(
        [
            opening,
            '<rect width="100%" height="100%" fill="white"/>',
            *(_frame(box) for box in boxes.values()),
            *(edge for box in boxes.values() for edge in _edges(box, boxes)),
            *(node for box in boxes.values() for node in _nodes(box)),
            f'<text x="{width / 2}" y="{height - 8}">{shown}{len(classes)} e-classes</text>',
            "</svg>",
        ]
    )


def _box(eclass: EClass) -> Box:
    nodes = eclass.nodes
    shown = [(_label(str(node)), [it.id for it in node.operands]) for node in nodes[:MAX_NODES]]
    rest = len(nodes) - len(shown)
    return Box(shown + ([(f"{rest} more", [])] if rest else []))


def _label(text: str) -> str:
    text = "".join(character if character.isprintable() else "?" for character in text)
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1] + "…"


def _node_width(label: str) -> float:
    return 16 + CHARACTER_WIDTH * len(label)


def _place(boxes: dict[int, Box]) -> tuple[float, float]:
    """Gives each box its place, and returns the size of the picture."""
    rows: dict[int, list[Box]] = {}
    for box in boxes.values():
        box.level = max((boxes[it].level + 1 for it in box.nodes[0][1] if it in boxes), default=0)
        rows.setdefault(box.level, []).append(box)
    widths = {level: sum(it.width + CLASS_GAP for it in row) for level, row in rows.items()}
    width = max([240, *widths.values()]) + 2 * MARGIN
    for level, row in sorted(rows.items()):
        # In the order of their operands, the boxes of a row have few edges that cross.
        row.sort(key=lambda box: _mean([boxes[it].x for it in box.nodes[0][1] if it in boxes]))
        x = (width - widths[level] + CLASS_GAP) / 2
        for box in row:
            box.x, box.y = x, MARGIN + (max(rows) - level) * ROW_HEIGHT
            x += box.width + CLASS_GAP
    return width, MARGIN + len(rows) * ROW_HEIGHT


def _mean(numbers: list[float]) -> float:
    return sum(numbers) / max(len(numbers), 1)


def _spans(box: Box) -> Iterator[tuple[float, float, str, list[int]]]:
    """The left edge, width, label and operands of each node."""
    x = box.x + PADDING
    for label, operands in box.nodes:
        yield x, _node_width(label), label, operands
        x += _node_width(label) + PADDING


def _frame(box: Box) -> str:
    return (
        f'<rect x="{box.x}" y="{box.y}" width="{box.width}" height="{CLASS_HEIGHT}" rx="8" '
        'fill="#fdf3e3" stroke="#b4530a" stroke-dasharray="4 3"/>'
    )


def _nodes(box: Box) -> Iterator[str]:
    y = box.y + PADDING
    for x, width, label, _ in _spans(box):
        yield (
            f'<rect x="{x}" y="{y}" width="{width}" height="{NODE_HEIGHT}" rx="5" fill="white" '
            f'stroke="#1c2128"/><text x="{x + width / 2}" y="{y + 17}">{html.escape(label)}</text>'
        )


def _edges(box: Box, boxes: dict[int, Box]) -> Iterator[str]:
    """An edge leaves its node in the order of the operands, and ends in a dot on top of a class."""
    y = box.y + PADDING + NODE_HEIGHT
    for left, width, _, operands in _spans(box):
        for position, operand in enumerate(operands, start=1):
            if target := boxes.get(operand):
                x = left + width * position / (len(operands) + 1)
                end_x, end_y = min(max(x, target.x + 10), target.x + target.width - 10), target.y
                # An edge that points upwards swings out to the right, so as not to hide in the box.
                swing = 0 if end_y > y else 60
                yield (
                    f'<path d="M{x:.0f} {y}C{x + swing:.0f} {y + 45} {end_x + swing:.0f} '
                    f'{end_y - 45} {end_x:.0f} {end_y}" fill="none" stroke="#59636e"/>'
                    f'<circle cx="{end_x:.0f}" cy="{end_y}" r="3" fill="#59636e"/>'
                )
