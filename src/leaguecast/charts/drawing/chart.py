"""A finished chart: fluid inside a page, or with its headings as an SVG or PNG file."""

import textwrap
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from leaguecast.base.text import printable
from leaguecast.charts.drawing.colours import INK, MUTED, Colour
from leaguecast.charts.drawing.png import to_png
from leaguecast.errors import LeaguecastError

WIDTH = 680  # of a saved chart, inside its border
FONTS = "Helvetica, Arial, Liberation Sans, sans-serif"
_BORDER = 20
_LETTER_WIDTH = 0.54  # as a share of the type's size


class Padding(NamedTuple):
    """The pixels around a plot, in which its axes are labelled."""

    top: int = 0
    right: int = 0
    bottom: int = 0
    left: int = 0


def escaped(text: str) -> str:
    """Text that is safe to put in SVG."""
    return escape(printable(text))


def svg_text(x: int, y: int, words: str, size: int, colour: Colour, *, bold: bool = False) -> str:
    """A line of type at a place in pixels, for a picture on white."""
    style = f'font-size="{size}" font-weight="{700 if bold else 400}" fill="{colour.light}"'
    return f'<text x="{x}" y="{y}" {style}>{escaped(words)}</text>'


def chart_format(path: Path) -> str:
    """`.png` or `.svg`, or a refusal of any other ending."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise LeaguecastError(
            f"{path}: a chart is saved as PNG or SVG. End its name in .png or .svg."
        )
    return path.suffix.lower()


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart, which displays in a notebook and saves as PNG or SVG.

    Attributes:
        title: The heading. To change it, use `dataclasses.replace`.
        subtitle: The line under the heading.
        marks: The SVG of the plot, placed across in percentages and down in pixels.
        height: The plot's height in pixels.
        padding: The room around the plot.

    Examples:
        >>> from dataclasses import replace
        >>> chart = lc.charts.ratings(lc.fit(lc.invent("nrl", [2025]).matches))
        >>> replace(chart, title="The pecking order")
        <Chart: The pecking order>
    """

    title: str
    subtitle: str
    marks: str
    height: int
    padding: Padding

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"

    def inline(self) -> str:
        """HTML that fills its container's width while its type stays the same size."""
        padding = " ".join(f"{side}px" for side in self.padding)
        name = escaped(f"{self.title}. {self.subtitle}")
        headings = f'data-title="{escaped(self.title)}" data-subtitle="{escaped(self.subtitle)}"'
        return (
            f'<div class="chart" style="padding:{padding}" {headings}>'
            f'<svg role="img" aria-label="{name}" height="{self.height}">{self.marks}</svg></div>'
        )

    def svg(self) -> str:
        """The text of an SVG file: 720 pixels wide, on white, with the headings."""
        headings, headings_end = self._headings()
        top, right, bottom, left = self.padding
        plot_top = headings_end + top + 16
        width = WIDTH + 2 * _BORDER
        height = plot_top + self.height + bottom + _BORDER
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="12" role="img">'
            f"<title>{escaped(self.title)}</title>"
            f'<rect width="{width}" height="{height}" fill="#fff"/>{headings}'
            f'<svg x="{_BORDER + left}" y="{plot_top}" width="{WIDTH - left - right}" '
            f'height="{self.height}" overflow="visible">{self.marks}'
            "</svg></svg>"
        )

    def png(self, scale: float = 2) -> bytes:
        """The bytes of a PNG file.

        Args:
            scale: The picture's size, as a multiple of the SVG's.
        """
        return to_png(self.svg(), scale)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the chart to a file.

        Args:
            path: A name that ends in `.png` or `.svg`.
        """
        file = Path(path)
        file.write_bytes(self.png() if chart_format(file) == ".png" else self.svg().encode())

    def _headings(self) -> tuple[str, int]:
        """The title and subtitle as SVG, and how far down they reach."""
        lines = []
        y = _BORDER - 4
        for text, size, colour in ((self.title, 19, INK), (self.subtitle, 13, MUTED)):
            for line in textwrap.wrap(text, int(WIDTH / size / _LETTER_WIDTH)):
                y += size + 6
                lines.append(svg_text(_BORDER, y, line, size, colour, bold=colour is INK))
        return "".join(lines), y

    def _repr_svg_(self) -> str:
        return self.svg()
