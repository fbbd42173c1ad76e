"""What each module in `pages/` gives to be rendered, and the picture that stands for it."""

import textwrap
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leaguecast.charts.drawing.chart import FONTS, svg_text
from leaguecast.charts.drawing.colours import ACCENT, INK, MUTED, team_colour
from leaguecast.charts.drawing.text_size import clipped, wrapped
from leaguecast.leagues.league import League

Values = dict[str, Any]  # for a template, by name
PREVIEW_SIZE = (600, 315)  # the least that the social networks show as a large picture
_BORDER = 28
_MOST_FIGURES = 4
_FIGURE_WIDTH = (PREVIEW_SIZE[0] - 2 * _BORDER) // _MOST_FIGURES


class Figure(NamedTuple):
    """A number for a page's preview picture, and what it is of."""

    text: str
    label: str
    team: str = ""  # whose colour it wears


@dataclass(frozen=True)
class Page:
    """One page of the site."""

    path: str
    template: str
    title: str  # in the menu, and on the browser's tab
    headline: str
    description: str  # for search results and link previews
    data: tuple[str, ...]  # the names of the downloads that hold its numbers
    figures: list[Figure] = field(default_factory=list)
    values: Values = field(default_factory=dict)
    embeds: list["Page"] = field(default_factory=list)  # small pages of its tables
    kicker: str = ""  # over its headline, if that is not of this season

    @property
    def root(self) -> str:
        """The way from this page to the top of the site."""
        return "../" * self.path.count("/")

    @property
    def preview(self) -> str:
        """The path of its preview picture."""
        return f"previews/{self.path.removesuffix('.html')}.png"

    def preview_svg(self, kicker: str, league: League) -> str:
        """A card with the page's headline and its leading figures, in their teams' colours."""
        marks = [svg_text(_BORDER, 46, clipped(kicker, 420), 15, ACCENT, bold=True)]
        lines = textwrap.wrap(self.headline, 31, max_lines=3, placeholder="…")
        for row, line in enumerate(lines):
            marks.append(svg_text(_BORDER, 92 + 37 * row, line, 32, INK, bold=True))
        for column, figure in enumerate(self.figures[:_MOST_FIGURES]):
            left = _BORDER + column * _FIGURE_WIDTH
            colour = team_colour(league, figure.team) if figure.team else ACCENT
            size = f'width="{_FIGURE_WIDTH - 14}" height="5"'
            marks.append(f'<rect x="{left}" y="200" {size} fill="{colour.light}"/>')
            marks.append(svg_text(left, 243, figure.text, 32, INK, bold=True))
            for row, line in enumerate(wrapped(figure.label)):
                marks.append(svg_text(left, 265 + 16 * row, line, 13, MUTED))
        width, height = PREVIEW_SIZE
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'font-family="{FONTS}"><rect width="100%" height="100%" fill="#fff"/>'
            f"{''.join(marks)}</svg>"
        )


def embed(name: str, whole_page: str, headline: str, description: str, values: Values) -> Page:
    """A small page of one table or chart, made for an iframe."""
    values = values | {"whole_page": whole_page}
    return Page(f"embed/{name}.html", "embed.html", headline, headline, description, (), [], values)
