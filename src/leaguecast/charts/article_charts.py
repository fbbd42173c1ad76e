"""The charts of the articles that introduced VSRS, SOGR and Poseidon."""

import warnings
from collections.abc import Iterator

import polars as pl

from leaguecast.charts.drawing.chart import Chart, Padding
from leaguecast.charts.drawing.colours import ACCENT, GOOD, INK, MUTED, WARM, team_colour
from leaguecast.charts.drawing.plot import Plot
from leaguecast.charts.drawing.scales import Range, chance_ticks, padded, ticks
from leaguecast.charts.history_charts import first_season, rating_history, season_axis, with_time
from leaguecast.charts.rating_charts import bar_panels, rated_teams, rating_source
from leaguecast.charts.wording import heading, number
from leaguecast.errors import LeaguecastError, LeaguecastWarning
from leaguecast.evaluation.poisson_check import poisson_check
from leaguecast.evaluation.set_of_games import sogr
from leaguecast.leagues.names import find_team
from leaguecast.matches.matches import Matches
from leaguecast.models.parts.least_squares import AVERAGE
from leaguecast.models.protocol import Fitted

_COMPONENTS = {"attack": "Attack", "defence": "Defence", "at_home": "Home", "on_the_road": "Away"}
_USUAL_SEASONS = 15


def vsrs_sogr(fitted: Fitted, team: str, *, start: str | int | None = None) -> Chart:
    """A team's VSRS rating after each match, under bars for each season's and half's SOGR.

    After Tony Corke, Matter of Stats.

    Args:
        fitted: The `vsrs` model, fitted.
        team: Its name, or a nickname that the league knows.
        start: The first season to draw. By default the last 15 are drawn.

    Examples:
        >>> model = lc.fit(lc.invent("afl", [2025]).matches, "vsrs")
        >>> lc.charts.vsrs_sogr(model, "Carlton")
        <Chart: Carlton: VSRS and Set of Games Ratings>
    """
    _require_model(fitted, "vsrs")
    matches = fitted.matches
    team = find_team(team, matches.league, matches.teams)
    line = rating_history(fitted).filter(team=team)
    last = int(line["time"].to_numpy().max(initial=0))
    first = last + 1 - _USUAL_SEASONS if start is None else first_season(matches, start)
    line = line.filter(pl.col("time") >= first)
    if line.is_empty():
        raise LeaguecastError(f"{team} have no result in those seasons. Start earlier.")
    seasons = line["season"].unique(maintain_order=True)
    bars = [bar for season in seasons for bar in _sets_of_games(fitted, team, season)]
    scale = padded([AVERAGE, *line["rating"], *(rating for *_, rating in bars)])
    plot = Plot((int(line["time"][0]), last + 1), scale, 320, Padding(28, 6, 24, 38))
    plot.y_axis(ticks(scale, 7))
    season_axis(plot, matches, most=15 if len(matches.seasons[last]) < 5 else 10)
    plot.rule(plot.x, (AVERAGE, AVERAGE), MUTED)
    colour = team_colour(matches.league, team)
    for season in line.partition_by("season"):
        plot.line(season["time"], season["rating"], colour, 1.6)
    for half, span, rating in bars:
        plot.rule(span, (rating, rating), ACCENT if half else WARM, 2 if half else 4)
    left, top = plot.x[0], scale[1]
    plot.text(left, top, "— VSRS", colour, dy=-18, bold=True)
    plot.text(left, top, "▬ SOGR, whole season", WARM, dx=70, dy=-18, bold=True)
    plot.text(left, top, "— SOGR, each half", ACCENT, dx=230, dy=-18, bold=True)
    subtitle = (
        "The running rating, and least-squares ratings on each set of games. Average is 1,000."
    )
    return plot.chart(f"{team}: VSRS and Set of Games Ratings", subtitle)


def _sets_of_games(fitted: Fitted, team: str, season: str) -> Iterator[tuple[bool, Range, float]]:
    """For the season and each half that has enough games: if it is a half, when, and the rating."""
    for half in (None, 1, 2):
        try:
            with warnings.catch_warnings(action="error", category=LeaguecastWarning):
                games = sogr(fitted.matches, season, half=half, positions=False)
        except (LeaguecastError, LeaguecastWarning):
            continue
        dates = pl.DataFrame({"date": games.residuals["date"][[0, -1]], "season": season})
        begins, ends = with_time(dates, fitted)["time"]
        for rating in games.ratings.filter(team=team)["rating"]:
            yield bool(half), (begins, ends), rating


def poisson(
    matches: Matches,
    column: str | None = None,
    *,
    first: str | int | None = None,
    last: str | int | None = None,
) -> Chart:
    """Bars for how often a side has each count, beside a Poisson distribution's chances.

    After PythagoNRL.

    Args:
        matches: The matches to count.
        column: What to count, such as `tries`. By default it is what a score is made of.
        first: The first season's label or year.
        last: The last season's label or year.

    Examples:
        >>> lc.charts.poisson(lc.invent("nrl", [2025]).matches, "tries")
        <Chart: Tries against the Poisson distribution>
    """
    check = poisson_check(matches, column, first=first, last=last)
    counts, observed, expected = check.counts.select("count", "observed", "poisson").to_numpy().T
    top = 1.08 * max(observed.max(), expected.max())
    plot = Plot((-0.6, counts[-1] + 0.6), (0, top), 280, Padding(28, 6, 42, 36))
    plot.y_axis(chance_ticks((0, top), 6))
    for count, share in zip(counts.tolist(), observed.tolist(), strict=True):
        plot.box((count - 0.42, count + 0.42), (0, share), GOOD, tip=f"{count:g}: {share:.1%}")
    plot.line(counts, expected, INK, 1.5)
    if len(counts) <= 40:
        for count, share in zip(counts, expected, strict=True):
            plot.dot(count, share, INK, 3)
    plot.baseline()
    marks = [(count, f"{count:g}") for count in counts] if len(counts) <= 20 else ticks(plot.x, 10)
    plot.x_axis(marks, heading(check.column))
    mean, size = check.statistics["mean"], check.statistics["observations"]
    plot.text(plot.x[0], top, "■ Observed", ACCENT, dy=-18, bold=True)
    plot.text(plot.x[0], top, f"● Poisson, mean {mean:.2f}", INK, dx=90, dy=-18, bold=True)
    subtitle = f"{matches.league.name}: the share of {size:,} observations at each count."
    return plot.chart(f"{heading(check.column)} against the Poisson distribution", subtitle)


def poseidon(fitted: Fitted) -> Chart:
    """Poseidon's four components. Attack and defence add up to the rating, as do home and away.

    After PythagoNRL.

    Args:
        fitted: The `poseidon` model, fitted.

    Examples:
        >>> lc.charts.poseidon(lc.fit(lc.invent("nrl", [2025]).matches, "poseidon"))
        <Chart: Poseidon's components>
    """
    _require_model(fitted, "poseidon")
    frame = rated_teams(fitted)
    plot = bar_panels(frame, _COMPONENTS, places=0, right=46)
    plot.text(plot.x[1], 0, "Rating", INK, "end", dx=44, dy=-14, bold=True)
    for row, rating in enumerate(frame["rating"]):
        plot.text(plot.x[1], row + 0.5, number(rating, signed=True), INK, "end", dx=44, bold=True)
    note = "Each adds two percentages by which a team betters the league's tries."
    return plot.chart("Poseidon's components", f"{rating_source(fitted)} {note}")


def _require_model(fitted: Fitted, name: str) -> None:
    if not isinstance(fitted, Fitted) or fitted.model.name != name:
        raise LeaguecastError(f"This chart is of {name}'s ratings. Fit that model.")
