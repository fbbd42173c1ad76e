"""Marks, axes and the labels of lines, in SVG.

Positions across are percentages and positions down are pixels, so a chart stretches to any width
and its type does not. A mark carries its colour for dark paper in `--dark`, for a page's CSS.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from leaguecast.charts.drawing.chart import WIDTH, Chart, Padding, escaped
from leaguecast.charts.drawing.colours import GRID, INK, MUTED, Colour
from leaguecast.charts.drawing.scales import Range, Ticks
from leaguecast.charts.drawing.text_size import room_for, text_width, wrapped
from leaguecast.numeric.arrays import Floats, Ints

Anchor = Literal["start", "middle", "end"]
# A page shows a mark of the class "from-190" only in a plot at least that many pixels wide.
PLOT_WIDTHS = (75, 130, 190, 270, 360, 480)
_NARROWEST = 40
_LABEL_GAP = 5
_LINE_HEIGHT = 13
_HALO = ' stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke"'


def _paint(colour: Colour, *parts: str) -> str:
    painted = " ".join(f'{part}="{colour.light}"' for part in parts or ["fill"])
    return f'{painted} style="--dark:{colour.dark}"'


def _stroke(colour: Colour, width: float, dashes: str = "") -> str:
    style = f'{_paint(colour, "stroke")} stroke-width="{width}"'
    return f'{style} stroke-dasharray="{dashes}"' if dashes else style


def _element(tag: str, attributes: str, tooltip: str) -> str:
    if tooltip:
        return f"<{tag} {attributes}><title>{escaped(tooltip)}</title></{tag}>"
    return f"<{tag} {attributes}/>"


class LabelledPoint(NamedTuple):
    """A point on a plot's own scales, and its name."""

    x: float
    y: float
    label: str
    colour: Colour


class Plot:
    """A rectangle to draw in. `x` runs from its left to its right, and `y` from foot to top."""

    def __init__(self, x: Range, y: Range, height: int, padding: Padding) -> None:
        self.x = x
        self.y = y
        self.height = height
        self.padding = padding
        self.width = WIDTH - padding.left - padding.right
        self._marks: list[str] = []

    def across(self, x: Any) -> Any:
        """From 0 at the left to 1 at the right."""
        return (x - self.x[0]) / (self.x[1] - self.x[0])

    def down(self, y: Any) -> Any:
        """In pixels from the top."""
        return self.height * (self.y[1] - y) / (self.y[1] - self.y[0])

    def _at(self, x: float, y: float, names: tuple[str, str] = ("x", "y")) -> str:
        return f'{names[0]}="{100 * self.across(x):.2f}%" {names[1]}="{self.down(y):.1f}"'

    def text(
        self,
        x: float,
        y: float,
        words: str,
        colour: Colour = INK,
        anchor: Anchor = "start",
        *,
        dx: float = 0,
        dy: float = 0,
        bold: bool = False,
        halo: bool = False,
        size: int = 0,
        shown_in: str = "",
    ) -> None:
        """Words whose middle, from top to bottom, is `dy` pixels below the point."""
        if not words:
            return
        style = ""
        if anchor != "start":
            style += f' text-anchor="{anchor}"'
        if bold:
            style += ' font-weight="700"'
        if halo:
            style += _HALO
        if size:
            style += f' font-size="{size}"'
        if shown_in:
            style += f' class="{shown_in}"'
        place = f'{self._at(x, y)} dx="{dx:.0f}" dy="{dy + 4:.0f}"'
        self._marks.append(f"<text {place} {_paint(colour)}{style}>{escaped(words)}</text>")

    def rule(
        self, x: Range, y: Range, colour: Colour, width: float = 1, *, dashes: str = ""
    ) -> None:
        """A straight line."""
        ends = f"{self._at(x[0], y[0], ('x1', 'y1'))} {self._at(x[1], y[1], ('x2', 'y2'))}"
        self._marks.append(f"<line {ends} {_stroke(colour, width, dashes)}/>")

    def box(self, x: Range, y: Range, colour: Colour, opacity: float = 1, tip: str = "") -> None:
        """A rectangle, which shows `tip` under the pointer."""
        left, right = sorted(100 * self.across(edge) for edge in x)
        top, foot = sorted(self.down(edge) for edge in y)
        place = f'x="{left:.2f}%" y="{top:.1f}"'
        size = f'width="{right - left:.2f}%" height="{foot - top:.1f}"'
        style = f'{_paint(colour)} opacity="{opacity:.2f}"'
        self._marks.append(_element("rect", f"{place} {size} {style}", tip))

    def dot(
        self, x: float, y: float, colour: Colour, radius: float = 4, tip: str = "", fill: float = 1
    ) -> None:
        """A circle, which shows `tip` under the pointer."""
        style = f'r="{radius:.1f}" {_paint(colour, "fill", "stroke")} fill-opacity="{fill}"'
        self._marks.append(_element("circle", f"{self._at(x, y, ('cx', 'cy'))} {style}", tip))

    def _path(self, x: Any, y: Any) -> str:
        across = self.across(np.asarray(x, float)) * self.width
        down = self.down(np.asarray(y, float))
        points = " ".join(["%.1f,%.1f"] * len(across))  # filled in at once, as there may be many
        return "M" + points % tuple(np.column_stack([across, down]).ravel().tolist())

    def _stretched(self, path: str) -> None:
        """A path takes no percentages, so it is drawn at one width and then stretched."""
        box = f'viewBox="0 0 {self.width} {self.height}" preserveAspectRatio="none"'
        self._marks.append(f'<svg {box} overflow="visible">{path}</svg>')

    def line(self, x: Any, y: Any, colour: Colour, width: float = 2, *, dashes: str = "") -> None:
        """A line through some points."""
        style = f'{_stroke(colour, width, dashes)} fill="none" stroke-linejoin="round"'
        self._stretched(f'<path d="{self._path(x, y)}" {style}/>')

    def band(self, x: Any, low: Any, high: Any, colour: Colour, opacity: float = 0.16) -> None:
        """The area between two lines."""
        x, low, high = np.broadcast_arrays(x, low, high)
        outline = self._path(np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]]))
        self._stretched(f'<path d="{outline}Z" {_paint(colour)} opacity="{opacity}"/>')

    def y_axis(self, marks: Ticks, title: str = "") -> None:
        """Level grid lines, labelled on the left."""
        for value, label in marks:
            self.rule(self.x, (value, value), GRID)
            self.text(self.x[0], value, label, MUTED, "end", dx=-6)
        self.text(self.x[0], self.y[1], title, MUTED, dx=-self.padding.left, dy=-18)

    def x_axis(self, marks: Ticks, title: str = "", *, grid: bool = False) -> None:
        """Labels along the foot. As the plot narrows every second one goes, and then again."""
        if grid:
            for value, _ in marks:
                self.rule((value, value), self.y, GRID)
        for (value, label), needed in zip(marks, self._widths_needed(marks), strict=True):
            enough = next((width for width in PLOT_WIDTHS if width >= needed), None)
            if enough:
                shown_in = f"from-{enough}" if needed > _NARROWEST else ""
                self.text(value, self.y[0], label, MUTED, "middle", dy=13, shown_in=shown_in)
        self.text(sum(self.x) / 2, self.y[0], title, MUTED, "middle", dy=31)

    def _widths_needed(self, marks: Ticks) -> list[float]:
        """For each label, how wide the plot must be for it to clear those that outlast it."""
        needed = [0.0] * len(marks)
        step = 1
        while step < len(marks):
            width = max(self._width_between(*pair) for pair in pairwise(marks[::step]))
            for index in range(step, len(marks), 2 * step):
                needed[index] = width
            step *= 2
        return needed

    def _width_between(self, one: tuple[float, str], other: tuple[float, str]) -> float:
        pixels = (text_width(one[1]) + text_width(other[1])) / 2 + _LABEL_GAP
        return float(pixels / abs(self.across(one[0]) - self.across(other[0])))

    def label_ends(self, ends: Sequence[LabelledPoint]) -> None:
        """Name lines to the right of the plot, each as near to its end as the others allow."""
        ends = sorted(ends, key=lambda end: -end.y)
        wanted = np.array([self.down(end.y) for end in ends])
        heights = np.array([_LINE_HEIGHT * len(wrapped(end.label)) + 2 for end in ends])
        shifts = _stacked(wanted, heights, self.height + _LINE_HEIGHT) - wanted
        for (x, y, label, colour), shift in zip(ends, shifts.tolist(), strict=True):
            if abs(shift) > 4:
                leader = f'<line x2="10" y2="{shift:.0f}" {_stroke(MUTED, 0.6)}/>'
                self._marks.append(f'<svg {self._at(x, y)} overflow="visible">{leader}</svg>')
            self.dot(x, y, colour, 3)
            for row, line in enumerate(wrapped(label)):
                self.text(x, y, line, INK, dx=12, dy=shift + row * _LINE_HEIGHT, halo=True)

    def baseline(self) -> None:
        """A line along the foot."""
        self.rule(self.x, (self.y[0], self.y[0]), MUTED)

    def chart(self, title: str, subtitle: str = "") -> Chart:
        """All that has been drawn, under these headings."""
        return Chart(title, subtitle, "".join(self._marks), self.height, self.padding)


def end_room(labels: Iterable[str]) -> int:
    """The padding that `label_ends` needs."""
    return room_for([line for label in labels for line in wrapped(label)])


def _stacked(wanted: Floats, heights: Ints, room: int) -> Floats:
    """Tops for labels in a column: midway between pushing them all down and all up."""
    taken_above = heights.cumsum() - heights
    spare_above = wanted - taken_above
    pushed_down = np.maximum.accumulate(spare_above)
    pushed_up = np.minimum.accumulate(spare_above[::-1])[::-1]
    tops: Floats = ((pushed_down + pushed_up) / 2).clip(0, room - heights.sum()) + taken_above
    return tops
