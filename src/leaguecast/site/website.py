"""A forecast's website: the templates, filled with what the pages work out."""

import html
import logging
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup, escape

from leaguecast.base.text import counted, percent, printable
from leaguecast.charts import wording
from leaguecast.charts.drawing.chart import Chart
from leaguecast.charts.drawing.colours import shade
from leaguecast.charts.drawing.png import redrawn
from leaguecast.errors import LeaguecastError
from leaguecast.evaluation.backtest import Backtest, backtest
from leaguecast.models.protocol import Fitted
from leaguecast.simulation.season import Season
from leaguecast.site.content import SiteContent
from leaguecast.site.downloads import downloads
from leaguecast.site.edition import Edition
from leaguecast.site.file_names import lasting_slug, slugs
from leaguecast.site.page import PREVIEW_SIZE, Page, embed
from leaguecast.site.pages import (
    finals,
    front,
    method,
    positions,
    ratings,
    table,
    team,
    tips,
    track_record,
    what_if,
)

_SEASONS_BACKTESTED = 10
_MENU = (front, what_if, table, positions, finals, tips, ratings, track_record, method)
_STYLE = ("site.css", "icon.svg")
_SCRIPTS = ("tables.js", "charts.js")
_WORDING = (
    *("chance", "cell", "number", "ordinal", "spelt"),
    *("heading", "stage_words", "group_name", "day", "long_date", "clock"),
)


def render_site(
    forecast: Season | Fitted,
    edition: Edition | None = None,
    *,
    earlier: str | PathLike[str] | None = None,
) -> dict[str, bytes]:
    """Make every file of a forecast's site. Nothing is written to disk.

    Args:
        forecast: A simulated season, best with `focus=focus(matches)` so that the site can say
            what each team needs. A fitted model alone gives a site of tips and ratings.
        edition: The site's name and notices, and any tips and odds that have been kept.
        earlier: The folder of an earlier site, whose pictures are used where they have not changed.

    Returns:
        Each file's bytes, by its relative path. The front page is `index.html`.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("nrl", [2025], unplayed=0.2).matches
        >>> season = lc.simulate(lc.fit(matches), runs=1000, focus=lc.focus(matches))
        >>> "teams/melbourne-storm.html" in lc.render_site(season)
        True
    """
    if not isinstance(forecast, Season | Fitted):
        raise LeaguecastError("Pass a simulated season, as from simulate(fit(matches)).")
    fitted = forecast.fitted if isinstance(forecast, Season) else forecast
    site = SiteContent(forecast, edition or Edition(), _recent_backtest(fitted))
    menu = list(filter(None, (each.page(site) for each in _MENU)))
    data = downloads(site)
    shared = {"site": site, "words": site.words, "edition": site.edition, "site_name": site.name}
    shared |= {"menu": menu, "downloads": data}
    made = _static(_STYLE + _SCRIPTS)
    for page in [*menu, *team.pages(site)]:
        links = PageLinks(site, page)
        made[page.path] = _html(page, **shared, links=links)
        for small in [*page.embeds, *links.embeds]:
            made[small.path] = _html(small, **shared, links=PageLinks(site, small))
        picture = page.preview_svg(page.kicker or site.season_name, site.league)
        made[page.preview] = redrawn(picture, Path(earlier, page.preview) if earlier else None)
    if site.picker:
        made |= _static(["seasons.js", "what-if.js"])
        made[what_if.SAMPLE_SCRIPT] = site.picker.packed.script
    return made | {each.path: each.content for each in data.values()}


def render_index(grades: Mapping[str, Season | Fitted], edition: Edition) -> dict[str, bytes]:
    """Make the front page of several grades, whose own sites lie in folders beside it.

    Args:
        grades: Each grade's forecast, by its name.
        edition: The name and notices of the whole. Its `grades` give each grade's folder.

    Returns:
        Each file's bytes, by its relative path.
    """
    sites = {grade: SiteContent(each, Edition()) for grade, each in grades.items()}
    folders = slugs(sites) | dict(edition.grades)
    league = next(iter(sites.values())).league
    name = edition.title or f"{league.name} forecast"
    cards = [(grade, folders[grade], site, front.summary(site)) for grade, site in sites.items()]
    description = f"Tables, tips and forecasts for {wording.listing(list(sites))}."
    page = Page("index.html", "grades.html", name, name, description, (), values={"cards": cards})
    return _static(_STYLE) | {
        page.path: _html(page, edition=edition, site_name=name),
        page.preview: redrawn(page.preview_svg(description, league)),
    }


def _recent_backtest(fitted: Fitted) -> Backtest | None:
    """Of recent seasons; of the last alone, for a model that is refitted each match day."""
    matches, model = fitted.matches, copy(fitted.model)
    model.shifts = ()  # a shift may have been set after the matches that it would move
    played = np.unique(matches.season[matches.played & matches.in_competition]).tolist()
    seasons = [matches.seasons[index] for index in played[1:] or played]
    if not seasons:
        return None
    if model.quick_walk and len(seasons) > 1:
        with suppress(LeaguecastError):  # the model may still have enough history for the last
            return backtest(matches, model, seasons[-_SEASONS_BACKTESTED:])
    try:
        return backtest(matches, model, seasons[-1:])
    except LeaguecastError as error:
        logging.getLogger("leaguecast").info(f"The site has no backtest. {error}")
        return None


class PageLinks:
    """Links the teams' names in a page's sentences and charts, and each chart to its small page."""

    def __init__(self, site: SiteContent, page: Page) -> None:
        self.embeds: list[Page] = []
        self._page, self._name = page, site.team_name_pattern
        self._addresses = {team: page.root + path for team, path in site.team_pages.items()}

    def text(self, sentence: str) -> Markup:
        parts = []
        for part in self._name.split(sentence):
            words = escape(part)
            if part in self._addresses:
                words = Markup('<a href="{}">{}</a>').format(self._addresses[part], words)
            parts.append(words)
        return Markup("").join(parts)

    def chart(self, chart: Chart) -> Markup:
        name = f"{self._page.path.removesuffix('.html')}/{lasting_slug(chart.title)}"
        self.embeds.append(
            embed(name, self._page.path, chart.title, chart.subtitle, {"chart": chart})
        )
        drawing = re.sub("<text [^>]*>([^<]*)</text>", self._linked_label, chart.inline())
        return Markup(f'<div data-embed="{self.embeds[-1].path}">{drawing}</div>')

    def _linked_label(self, label: re.Match[str]) -> str:
        """A label may hold more than the name, as in "12% Carlton"."""
        named = self._name.search(html.unescape(label[1]))
        if not named:
            return label[0]
        return f'<a href="{self._addresses[named[0]]}" tabindex="-1">{label[0]}</a>'


def _html(page: Page, **shared: Any) -> bytes:
    template = _templates().get_template(page.template)
    return printable(template.render(page=page, root=page.root, **shared, **page.values)).encode()


def _static(names: Iterable[str]) -> dict[str, bytes]:
    return {name: (files(__package__) / "static" / name).read_bytes() for name in names}


@cache
def _templates() -> jinja2.Environment:
    # Jinja sees that a template has changed, but not that the settings below have.
    settings = zlib.crc32(Path(__file__).read_bytes())
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"leaguecast-{settings}-%s"),
    )
    templates.filters |= {name: getattr(wording, name) for name in _WORDING}
    templates.filters |= {"counted": counted, "percent": percent, "shade": shade}
    templates.globals["preview_size"] = PREVIEW_SIZE
    return templates
