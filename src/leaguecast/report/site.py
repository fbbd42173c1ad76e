"""A whole static site, from a simulated season."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from leaguecast.models.protocol import Fitted
from leaguecast.report import wording
from leaguecast.report.chart import Chart
from leaguecast.report.charts.season import shade
from leaguecast.report.edition import Edition
from leaguecast.report.pages import about, finals, front, positions, ratings, record, team, tips
from leaguecast.report.story import Context, Story
from leaguecast.simulation.season import Season
from leaguecast.text import percent, printable, to_csv

_STATIC = ("site.css", "sort.js", "icon.svg")


def render_site(forecast: Season | Fitted, edition: Edition | None = None) -> dict[str, bytes]:
    """Every file of the site, by its relative path. The front page is `index.html`.

    Simulate with `focus=edition.focus(matches)` to show the wins needed and the matches that
    matter. A fitted model alone gives a site of tips and ratings.
    """
    story = Story(forecast, edition or Edition())
    downloads = about.downloads(story)
    pages: dict[str, tuple[str, Context | None]] = {
        "index": ("Forecast", front.page(story)),
        "positions": ("Positions", positions.page(story)),
        "finals": (wording.heading(story.words.finals), finals.page(story)),
        "tips": ("Tips", tips.page(story)),
        "ratings": ("Ratings", ratings.page(story)),
        "record": ("Record", record.page(story)),
        "about": ("Method", about.page(story, downloads)),
    }
    menu = {name: label for name, (label, context) in pages.items() if context is not None}

    def html(name: str, title: str, root: str, context: Context) -> str:
        shared = {"story": story, "words": story.words, "menu": menu, "root": root}
        template = _templates().get_template(f"{name}.html")
        return template.render(shared | {"page": name, "title": title} | context)

    site = {f"{name}.html": html(name, menu[name], "", pages[name][1] or {}) for name in menu}
    for name, context in team.pages(story):
        site[story.pages[name]] = html("team", name, "../", context)
    site |= {each.path: to_csv(each.frame) for each in downloads}
    static = {name: (files(__package__) / "static" / name).read_bytes() for name in _STATIC}
    return {path: text.encode() for path, text in site.items()} | static


def _shown(value: Any) -> Any:
    if isinstance(value, Chart):
        return Markup(value.inline())
    return printable(value) if type(value) is str else value


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("leaguecast.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    names = ("chance", "cell", "number", "ordinal", "counted", "heading", "day", "long_date")
    templates.filters |= {name: getattr(wording, name) for name in names}
    templates.filters |= {"percent": percent, "shade": shade}
    return templates
