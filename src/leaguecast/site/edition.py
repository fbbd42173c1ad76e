"""What a publisher gives a site beyond the simulated season."""

import datetime as dt
from dataclasses import dataclass

import polars as pl

from leaguecast.competition.new_season import require_known_format
from leaguecast.competition.record.record import Record
from leaguecast.competition.season import Competition
from leaguecast.matches.matches import Matches


@dataclass(frozen=True)
class Edition:
    """A publisher's words, and the forecasts that it has kept.

    Attributes:
        title: The site's name.
        notice: A line for the top of every page.
        credits: Sentences for the foot of every page.
        unsimulated: Why there is no season forecast, where there is none.
        odds: The chances that were kept for the season shown: `date, team, outcome, probability,
            proved, backfilled`. A forecast knew the results before its `date`, and `backfilled`
            marks one that was made afterwards.
        since: The date of the odds from which changes are measured.
        tips: One row a match, of any season: `date, season, round, home, away, p_home, p_draw,
            p_away, margin, margin_sd, backfilled, home_score, away_score, actual_margin` and the
            measures of a backtest. The scores and measures are null until it is played.
        next_round: The fixtures whose tips are shown. By default they are the next round's.
        url: Where the site is published. Link previews need this to find their pictures.
        today: The day of the forecast. An earlier match that has no result is overdue.
        grades: The name and folder of each grade, where several are published side by side.

    Examples:
        >>> import leaguecast as lc
        >>> edition = lc.Edition(title="League Lines", url="https://example.org/lines/")
        >>> files = lc.render_site(lc.fit(lc.invent("nrl", [2025]).matches), edition)
        >>> b"<title>League Lines</title>" in files["index.html"]
        True
    """

    title: str = ""
    notice: str = ""
    credits: tuple[str, ...] = ()
    unsimulated: str = ""
    odds: pl.DataFrame | None = None
    since: dt.date | None = None
    tips: pl.DataFrame | None = None
    next_round: Matches | None = None
    url: str = ""
    today: dt.date | None = None
    grades: tuple[tuple[str, str], ...] = ()


def focus(matches: Matches, season: str | int | None = None) -> list[str]:
    """The outcomes that a site follows, to pass to `simulate` as its `focus`.

    Args:
        matches: The league's matches.
        season: The season's label or first year. By default it is the coming one.

    Returns:
        The name of every outcome, so that each team can be told what it needs for the one that
        is most in doubt for it.

    Examples:
        >>> import leaguecast as lc
        >>> lc.focus(lc.invent("afl", [2025]).matches)
        ['finals', 'top_four', 'minor_premiership', 'grand_final', 'champion', 'last']
    """
    index = matches.coming_season if season is None else matches.find_season(season)
    return list(Competition(Record(matches, index)).outcomes.names)


def season_to_play(matches: Matches) -> Competition:
    """The coming season, unless too little is known of its rules or fixtures to simulate it."""
    record = Record(matches, matches.coming_season)
    require_known_format(record)
    return Competition(record)
