"""What is known of a fixture beforehand, whatever a model's parameters.

Each function describes the rows of `fixtures` from the earlier days of `history`, which may be the
same table, and is computed once for the pair.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np
import polars as pl

from leaguecast.matches.matches import DAY_SPAN, Matches
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import kernel

P = ParamSpec("P")
T = TypeVar("T")
_EARTH_RADIUS_KM = 6371.0
_FADE = 0.999  # a match's weight, for each match that follows it
NO_TRUST = 1e-12  # for a prior that stands only until the first match
_FIRST_SCORE, _FIRST_LOSER_SCORE = 1.5, 1.0
# The matches that each prior counts for: a guessed spread, no home advantage, the margins' spread.
_GUESS_WEIGHT, _NO_ADVANTAGE_WEIGHT, _SPREAD_WEIGHT = 4, 30, 20


class ResultArrays(NamedTuple):
    """A match table's rows, as a kernel takes them. An unplayed match's margin is NaN."""

    home: Ints
    away: Ints
    day: Ints
    season: Ints
    margin: Floats


def result_arrays(matches: Matches) -> ResultArrays:
    """The columns that a rating needs to run through a table."""
    return ResultArrays(matches.home, matches.away, matches.day, matches.season, matches.margin)


def runs_of_equals(values: Ints) -> Sequence[Ints]:
    """The positions of each run of equal values, such as the rows of each day."""
    return np.split(np.arange(len(values)), np.flatnonzero(np.diff(values, prepend=np.nan)))[1:]


def remembered(compute: Callable[P, T]) -> Callable[P, T]:
    """Compute something once for its arguments. The last table among them keeps it."""

    @wraps(compute)
    def recalled(*arguments: Any) -> T:
        table = [each for each in arguments if isinstance(each, Matches)][-1]
        key = (compute.__qualname__, *(None if each is table else each for each in arguments))
        return table.memo(key, partial(compute, *arguments))

    return cast(Callable[P, T], recalled)


@remembered
def grounds(history: Matches, fixtures: Matches) -> pl.Series:
    """Each fixture's venue. A blank one is the host's usual ground, or null if neutral."""
    rows = fixtures.frame.select("home", "venue", "neutral", year=pl.Series(fixtures.year))
    if not rows["venue"].null_count():
        return rows["venue"]
    hosted = history.frame.select("home", "venue", year=pl.Series(history.year))
    hosted = hosted.filter(~history.finals & ~history.neutral).drop_nulls()
    usual = hosted.group_by("home", "year", "venue").len().sort("year", "len", "venue")
    usual = usual.select("home", "year", usual="venue")
    joined = rows.with_row_index().sort("year")
    joined = joined.join_asof(usual, on="year", by="home", check_sortedness=False).sort("index")
    own = pl.when(~pl.col("neutral")).then(pl.coalesce("usual", "home"))
    return joined.select(pl.coalesce("venue", own)).to_series()


@remembered
def travel(history: Matches, fixtures: Matches) -> Floats:
    """`[side, fixture]`: great-circle kilometres to the match; 0 where a city is unknown."""
    league = history.league
    if not league.cities:
        return np.zeros((2, len(fixtures)))
    index = {city: number for number, city in enumerate(league.cities)}
    latitude, longitude = np.radians([*league.cities.values(), (np.nan, np.nan)]).T
    half_chord = (
        np.sin((latitude - latitude[:, None]) / 2) ** 2
        + np.outer(np.cos(latitude), np.cos(latitude))
        * np.sin((longitude - longitude[:, None]) / 2) ** 2
    )
    km = 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(half_chord))
    based = np.full((len(fixtures.teams), len(fixtures.years)), -1)
    for team, name in enumerate(fixtures.teams):
        if club := league.teams.get(name):
            years = fixtures.years if club.earlier else fixtures.years[:1]
            based[team] = [index.get(club.city_in(year) or "", -1) for year in years]
    bases = based[sides_of(fixtures), fixtures.season]
    cities = {name: index[venue.city] for name, venue in league.venues.items() if venue.city}
    site = grounds(history, fixtures).replace_strict(cities, default=-1, return_dtype=pl.Int64)
    where = np.where((site.to_numpy() < 0) & ~fixtures.neutral, bases[0], site.to_numpy())
    return np.where(np.isnan(km[bases, where]).any(axis=0), 0, km[bases, where])


def takes_place(matches: Matches) -> Bools:
    """The results and real fixtures: not what was called off, or drawn at random by the rules."""
    listed = matches.has_status("played", "scheduled")
    if "random_draw" not in matches.frame.columns:
        return listed
    return np.asarray(listed & ~matches.frame["random_draw"].fill_null(False).to_numpy())


@remembered
def competing(matches: Matches, season: int) -> Bools:
    """For each team, whether it takes part in a season of the chosen competition."""
    teams = np.zeros(len(matches.teams), bool)
    teams[matches.teams_in(season)] = True
    rows = matches.season == season
    yet_to_appear = np.setdiff1d(
        matches.teams_in(season - 1), [matches.home[rows], matches.away[rows]]
    )
    teams[yet_to_appear] = matches.active[season, yet_to_appear]
    return teams if teams.any() else matches.active[season]


def by_day(group: Ints, day: Ints | int) -> Ints:
    """One number that sorts by a group, such as a team, and then by day."""
    return group.astype(np.int64) * DAY_SPAN + day


def count_below(keys: Ints, asked: Ints) -> Ints:
    """How many of some sorted keys are below each number. Asking in order is much the quicker."""
    order, counts = np.argsort(asked, axis=None), np.empty(asked.size, np.int64)
    counts[order] = np.searchsorted(keys, asked.ravel()[order])
    return counts.reshape(asked.shape)


def sides_of(matches: Matches) -> Ints:
    """`[home or away, row]`: the teams."""
    return np.array([matches.home, matches.away])


def _opening_day(history: Matches, year: Ints) -> Ints:
    """The first day of the first season that starts in or after each year."""
    first = np.searchsorted(np.maximum.accumulate(history.year), year)
    return np.append(history.day, DAY_SPAN // 4)[first]


@remembered
def experience(history: Matches, fixtures: Matches) -> Ints:
    """`[side, fixture]`: its earlier matches at the ground, in this season and the two before.

    Fixtures count as well as results, so a match late in a simulated season sees them all.
    """
    known = grounds(history, history)
    names = pl.Enum(known.drop_nulls().unique())
    ground, asked = (
        venues.cast(names, strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        for venues in (known, grounds(history, fixtures))
    )
    visits = by_day(ground * len(history.teams) + sides_of(history), history.day)
    visits = np.sort(visits[:, history.has_status("played", "scheduled") & (ground >= 0)], None)
    visitors = asked * len(history.teams) + sides_of(fixtures)
    so_far, long_ago = (
        count_below(visits, by_day(visitors, day))
        for day in (fixtures.day, _opening_day(history, fixtures.year - 2))
    )
    return (so_far - long_ago).clip(0)


@remembered
def round_number(history: Matches, fixtures: Matches) -> Ints:
    """The round by when a match is played, whatever its label: the busier side's nth match."""
    counts = np.zeros((len(history.seasons), len(history.teams)), np.int32)
    counted, order = history.has_status("played", "scheduled"), fixtures.day.argsort(kind="stable")
    return _count_rounds(result_arrays(history), counted, result_arrays(fixtures), order, counts)


@kernel
def _count_rounds(
    history: ResultArrays, counted: Bools, fixtures: ResultArrays, order: Ints, counts: Ints
) -> Ints:
    rounds, row = np.empty(len(order), np.int32), 0
    for at in order:
        while row < len(history.day) and history.day[row] < fixtures.day[at]:
            counts[history.season[row], history.home[row]] += counted[row]
            counts[history.season[row], history.away[row]] += counted[row]
            row += 1
        season = fixtures.season[at]
        rounds[at] = max(counts[season, fixtures.home[at]], counts[season, fixtures.away[at]]) + 1
    return rounds


@kernel
def fading_sums(values: Floats) -> tuple[Floats, Floats]:
    """The faded sum and count of the values before each index, and after the last."""
    sums, weights = np.zeros(len(values) + 1), np.zeros(len(values) + 1)
    total = weight = 0.0
    for row in range(len(values)):
        if not np.isnan(values[row]):
            total, weight = total * _FADE + values[row], weight * _FADE + 1
        sums[row + 1], weights[row + 1] = total, weight
    return sums, weights


def running(values: Floats, rows: Ints, prior: Floats | float, trust: float) -> Floats:
    """The fading mean of the values before each of `rows`, with a prior worth `trust` of them.

    NaN values are passed over.
    """
    sums, weights = fading_sums(values)
    return np.asarray((sums[rows] + prior * trust) / (weights[rows] + trust))


@remembered
def known_before(history: Matches, fixtures: Matches) -> Ints:
    """How many rows of `history` fall on earlier days than each fixture."""
    firsts = np.flatnonzero(np.diff(fixtures.day, prepend=np.int32(-DAY_SPAN)))  # of each day
    counts = np.searchsorted(history.day, fixtures.day[firsts])
    return counts.repeat(np.diff(firsts, append=len(fixtures)))


@remembered
def known_through(matches: Matches) -> Ints:
    """How many rows fall on or before each row's day."""
    return np.searchsorted(matches.day, matches.day, side="right")


class Levels:
    """A league's scale, as running figures that favour its last thousand or so matches."""

    def __init__(self, history: Matches, before: Ints) -> None:
        self.home, self.away = history.home_score, history.away_score
        self.neutral, self.before = history.neutral, before

    @cached_property
    def home_margin(self) -> Floats:
        """The mean margin of a host that is not on neutral ground."""
        margins = np.where(self.neutral, np.nan, self.home - self.away)
        return running(margins, self.before, 0, _NO_ADVANTAGE_WEIGHT)

    @cached_property
    def margin_sd(self) -> Floats:
        """Until margins show their spread, it is guessed from how it goes with score in sport."""
        score = running((self.home + self.away) / 2, self.before, _FIRST_SCORE, NO_TRUST)
        guess = 2 * score + 0.2 * score**2 + 0.5
        return np.sqrt(running((self.home - self.away) ** 2, self.before, guess, _GUESS_WEIGHT))

    @cached_property
    def loser_score(self) -> Floats:
        return running(np.minimum(self.home, self.away), self.before, _FIRST_LOSER_SCORE, NO_TRUST)


@remembered
def levels(history: Matches, fixtures: Matches) -> Levels:
    """The league's scale on the morning of each fixture."""
    return Levels(history, known_before(history, fixtures))


def error_sd(history: Matches, fixtures: Matches, expected: Floats) -> Floats:
    """The spread of earlier margins about those `expected`, starting from the margins' own."""
    squares, prior = (history.margin - expected) ** 2, levels(history, fixtures).margin_sd ** 2
    return np.sqrt(running(squares, known_before(history, fixtures), prior, _SPREAD_WEIGHT))


def lasting_error(history: Matches, expected: Floats, recent: int = 2000) -> float:
    """The covariance of a team's errors in one match and its next, over the `recent` results."""
    rows = np.flatnonzero(history.played)[-recent:]
    error = (history.margin - expected)[rows]
    teams = np.column_stack([history.home[rows], history.away[rows]]).ravel()
    by_team = np.argsort(teams, kind="stable")
    errors = np.column_stack([error, -error]).ravel()[by_team]
    products = (errors[1:] * errors[:-1])[np.diff(teams[by_team]) == 0]
    return max(float(products.mean()), 0) if len(products) else 0
