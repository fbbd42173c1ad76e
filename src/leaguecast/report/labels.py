"""Direct labels that keep clear of one another."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from leaguecast.report.colours import INK, Colour
from leaguecast.report.plot import ROOMY, TIGHT, Plot, Room

_LINE = 13  # pixels from one label to the next
_LONGEST = 24  # characters


class Point(NamedTuple):
    x: float
    y: float
    label: str
    colour: Colour


def clipped(name: str) -> str:
    return name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…"


def text_width(text: str, size: int = 12) -> int:
    """About how many pixels a sans-serif face needs."""
    ems = (
        0.28 if c in " .,'ijlftI" else 0.86 if c in "mwMW%" else 0.7 if c.isupper() else 0.56
        for c in text
    )
    return round(size * (sum(ems) + 0.5 * sum(c >= "\u2e80" for c in text)))


def room_for(labels: Sequence[str]) -> int:
    """The margin that holds these labels."""
    return max(map(text_width, labels), default=0) + 14


def wrapped(label: str) -> list[str]:
    """A label on one line, or on two if it is long."""
    return textwrap.wrap(label, 17, max_lines=2, placeholder="…") or [""]


def end_room(labels: Iterable[str]) -> int:
    """The margin that `label_ends` needs."""
    return room_for([line for label in labels for line in wrapped(label)])


def label_ends(plot: Plot, ends: Sequence[Point]) -> None:
    """Name lines in the right margin, each as near to its end as the others allow."""
    ends = sorted(ends, key=lambda end: -end.y)
    wanted = np.array([plot.down(end.y) for end in ends])
    heights = np.array([_LINE * len(wrapped(end.label)) + 2 for end in ends])
    steps = heights.cumsum() - heights
    pushed_down = np.maximum.accumulate(wanted - steps)
    pushed_up = np.minimum.accumulate((wanted - steps)[::-1])[::-1]
    tops = ((pushed_down + pushed_up) / 2).clip(0, plot.height + _LINE - heights.sum())
    for end, shift in zip(ends, (tops + steps - wanted).tolist(), strict=True):
        if abs(shift) > 4:
            plot.leader(end.x, end.y, 10, shift)
        plot.dot(end.x, end.y, end.colour, 3)
        for row, line in enumerate(wrapped(end.label)):
            plot.text(end.x, end.y, line, INK, dx=12, dy=shift + row * _LINE, halo=True)


def label_points(plot: Plot, points: Sequence[Point], radius: float = 5) -> None:
    """Draw and name scattered points, laid out once for a wide plot and once for a narrow one."""
    layouts: list[tuple[Room, int, int]] = [("roomy", ROOMY, 12), ("tight", TIGHT, 10)]
    for room, width, size in layouts:
        centres = np.array([(plot.across(p.x) * width, plot.down(p.y)) for p in points])
        taken = np.hstack([centres - radius, centres + radius])
        crowding = (np.abs(centres[:, None] - centres).max(axis=2) < 40).sum(axis=1)
        for index in np.argsort(-crowding, kind="stable").tolist():
            point, centre = points[index], centres[index]
            half = np.array([text_width(point.label, size) / 2 + 1, size / 2 + 0.5])
            tips, offsets = _candidates(half, radius)
            boxes = np.hstack([centre + offsets - half, centre + offsets + half])
            shared = np.minimum(boxes[:, None, 2:], taken[:, 2:])
            shared -= np.maximum(boxes[:, None, :2], taken[:, :2])
            outside = (-boxes[:, :2]).clip(0) + (boxes[:, 2:] - (width, plot.height)).clip(0)
            cost = shared.clip(0).prod(axis=2).sum(axis=1) + 20 * outside.sum(axis=1)
            # A label that is as near to another point as to its own would mislead.
            gaps = (np.abs(centres - (centre + offsets)[:, None]) - half).clip(0)
            gaps = np.delete(np.hypot(gaps[..., 0], gaps[..., 1]), index, axis=1)
            cost += 3 * (radius + 6 - gaps).clip(0).sum(axis=1)
            best = int((cost + 0.4 * np.hypot(*tips.T)).argmin())
            taken = np.vstack([taken, boxes[best]])
            if np.hypot(*tips[best]) > radius + 5:
                plot.leader(point.x, point.y, tips[best, 0], tips[best, 1], room)
            dx, dy = offsets[best].tolist()
            x, y, label, _ = point
            plot.text(x, y, label, INK, "middle", dx=dx, dy=dy, halo=True, size=size, room=room)
    for point in points:
        plot.dot(point.x, point.y, point.colour, radius - 0.5, point.label)


def _candidates(half: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Where a label could touch its leader, and where its centre would then be."""
    ways = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)])
    unit = ways / np.hypot(*ways.T)[:, None]
    tips = np.vstack([unit * (radius + gap) for gap in (2.5, 12, 22, 34)])
    return tips, tips + np.tile(ways, (4, 1)) * half
