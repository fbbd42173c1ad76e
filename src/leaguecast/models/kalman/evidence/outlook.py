"""The changes of rating that would bring a model's view of a season into line with some futures.

Nothing is simulated. Each team's total of wins or points is taken to be normal, and a place on the
table goes to those whose points pass a bar.
"""

import numpy as np
import polars as pl
import scipy

from leaguecast.competition.record.record import Record
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import ladder
from leaguecast.errors import LeaguecastError, warn
from leaguecast.models.protocol import Fitted
from leaguecast.numeric.arrays import Floats

_MOST_TEAMS = 0.75  # the share of a league from which a list's mean total is the bookmaker's lean
_SUREST = 0.002  # a chance nearer to 0 or 1 says no more than this
_FURTHEST, _TRIALS = 3, 121  # the most SDs that odds may move a rating, and the steps tried
_PASSES = 3
_OUT_OF_REACH = 7  # SDs of a total, past which it is a slip, such as points given as wins
_RELUCTANCE = 0.01  # the cost of a change, which keeps a team as it is where its odds say little
_FAR = 1e4  # beyond any total or rating


class SeasonView:
    """A season as a fitted model sees it. Arrays have an entry for each of the record's teams."""

    def __init__(self, fitted: Fitted, record: Record) -> None:
        self.record, self.season = record, Competition(record)
        if not len(self.season.regular):
            raise LeaguecastError(f"{record.title} has no regular match left.")
        self.forecast = fitted.forecast_of(self.season.regular)
        self.match_sd = self.forecast.distribution.margin_sd()
        teams = pl.DataFrame({"team": record.teams})
        self.table = teams.join(ladder(record), "team", maintain_order="left")
        ratings = teams.join(fitted.ratings(), "team", maintain_order="left")
        self.rating, self.rating_sd = ratings["rating"].to_numpy(), ratings["sd"].to_numpy()

    def changes(self, rows: pl.DataFrame) -> Floats:
        """Each team's mean change over the markets that list it; NaN if none does."""
        number = pl.col("team").replace_strict(self.record.number, default=None)
        rows = rows.with_columns(number).drop_nulls("team")
        found = []
        for kind in ("wins", "points"):
            if (market := rows.drop_nulls(kind)).height:
                found.append(market.select("team", change=self._by_totals(market, kind)))
        for market in rows.drop_nulls("odds").partition_by("outcome"):
            found.append(market.select("team", change=self._by_odds(market)))
        changes = np.full(len(self.rating), np.nan)
        if found:
            means = pl.concat(found).drop_nans().group_by("team").mean()
            changes[means["team"].to_numpy()] = means["change"]
        return changes

    def _sum(self, home: Floats, away: Floats) -> Floats:
        """Each team's sum over the matches that it has left."""
        sides = np.concatenate(self.record.sides(self.season.regular))
        own = (sides >= 0) & (sides < len(self.rating))
        return np.bincount(sides[own], np.append(home, away)[own], len(self.rating)).astype(float)

    def _total(self, kind: str) -> tuple[Floats, Floats, Floats]:
        """The mean and SD of `wins` or `points`, and how far a unit of rating moves the mean."""
        worth, extra = (np.array([1, 0, 0]), 0.0) if kind == "wins" else _points(self.record)
        chances, lead = self.forecast.results(), self.forecast.distribution.margin() / self.match_sd
        home, away = chances @ worth, chances @ worth[::-1]
        density = np.exp(-(lead**2) / 2) / (np.sqrt(2 * np.pi) * self.match_sd)
        slope = self._sum(density, density) * (worth[0] - worth[2])
        luck = self._sum(chances @ worth**2 - home**2, chances @ worth[::-1] ** 2 - away**2)
        mean = self.table[kind].to_numpy() + self._sum(home + extra, away + extra)
        return mean, np.sqrt(luck + (slope * self.rating_sd) ** 2).clip(_SUREST), slope

    def _by_totals(self, rows: pl.DataFrame, kind: str) -> Floats:
        team = rows["team"].to_numpy()
        mean, sd, slope = (each[team] for each in self._total(kind))
        totals = rows[kind].to_numpy()
        is_wrong = (np.abs(totals - mean) > _OUT_OF_REACH * sd) | (totals < 0)
        if kind == "wins":
            each = np.ones(len(self.season.regular))
            is_wrong |= totals > (self.table["wins"].to_numpy() + self._sum(each, each))[team]
        for at in np.flatnonzero(is_wrong & (slope > 0)):
            raise LeaguecastError(
                f"Futures: {self.record.teams[team[at]]} cannot reach {totals[at]:g} {kind} in "
                f"{self.record.title}, as about {mean[at]:.0f} are expected. Give each team's "
                "total for the whole regular season."
            )
        if rows.n_unique(["team", kind]) > rows["team"].n_unique():
            warn(f"The futures give a team two totals of {kind} for one day. Their mean is used.")
        over = (rows["under_odds"] / (rows["over_odds"] + rows["under_odds"])).fill_null(0.5)
        gap = totals + sd * _probit(over.to_numpy()) - mean
        if rows["team"].n_unique() >= _MOST_TEAMS * len(self.rating):
            gap -= gap.mean()
        return np.asarray(gap / np.where(slope > 0, slope, np.nan))

    def _by_odds(self, rows: pl.DataFrame) -> Floats:
        """Odds that add up to more than the outcome's places have their margin taken out."""
        name, team = self.season.outcomes.find(rows["outcome"][0]), rows["team"].to_numpy()
        implied, places = 1 / rows["odds"].to_numpy(), self._places(name)
        if implied.sum() > places:
            implied **= scipy.optimize.brentq(
                lambda power: (implied**power).sum() - places, 1, _FAR
            )
        # Each team's chance is found at a range of changes, among rivals who have had theirs.
        trials = np.outer(np.linspace(-_FURTHEST, _FURTHEST, _TRIALS), self.rating_sd)
        change = np.zeros(len(self.rating))
        for _ in range(_PASSES):
            chances = self._chances(name, np.vstack([change, trials]))[1:, team]
            misses = (_probit(chances) - _probit(implied)) ** 2
            misses += _RELUCTANCE * (trials / self.rating_sd)[:, team] ** 2
            change[team] = trials[misses.argmin(axis=0), team]
        return np.take(change, team)

    def _chances(self, name: str, changes: Floats) -> Floats:
        """`[case, team]`, for some changes of rating. The first case sets the bars for them all."""
        outcomes, places = self.season.outcomes, self._places(name)
        outcome, (mean, sd, slope) = outcomes.definitions[name], self._total("points")
        is_unwanted = outcomes.is_unwanted(name)
        in_finals = not (outcome.places or is_unwanted) and "finals" in outcomes.names
        qualifiers = max(self._places("finals"), places) if in_finals else places
        points = (mean + slope * changes) * (-1 if is_unwanted else 1)
        group = self.record.group * (outcome.in_group or outcome.within == "groups")
        if outcome.within == "divisions":
            for number, teams in enumerate(self.record.rules.divisions.values()):
                group[np.isin(self.record.teams, teams)] = number
        chances = np.zeros(changes.shape)
        for each in np.unique(group):
            own, share = group == each, qualifiers / len(np.unique(group))
            chances[:, own] = _passing(points[:, own], sd[own], share)
        if qualifiers == places:
            return chances
        games = np.mean([tie.games for tie in self.season.bracket.ties])
        tie_sd = np.sqrt(self.match_sd.mean() ** 2 / games + 2 * self.rating_sd.mean() ** 2)
        rounds = np.log2(qualifiers / places)
        return _passing(self.rating + changes, tie_sd, places, rounds, chances)

    def _places(self, name: str) -> int:
        return len(self.season.outcomes.slots[self.season.outcomes.names.index(name)])


def _probit(chance: Floats) -> Floats:
    return scipy.special.ndtri(chance.clip(_SUREST, 1 - _SUREST))


def _passing(
    level: Floats, sd: Floats | float, places: float, times: float = 1, entered: Floats | float = 1
) -> Floats:
    """The chance of passing, so many times, a bar at which the first case fills the places."""

    def chances(bar: float) -> Floats:
        return entered * scipy.special.ndtr((level - bar) / sd) ** times

    return chances(scipy.optimize.brentq(lambda bar: chances(bar)[0].sum() - places, -_FAR, _FAR))


def _points(record: Record) -> tuple[Floats, float]:
    """What a win, a draw and a loss are worth; and what bonuses and byes have added to a match."""
    rules, matches = record.rules.points, record.matches
    worth = np.array([rules.win, rules.draw, rules.loss])
    latest = matches.season[matches.played & matches.in_competition][-1:].tolist()
    if not latest or not matches.league.knows(matches.seasons[latest[0]], matches.years[latest[0]]):
        return worth, 0.0
    table = ladder(Record(matches, latest[0])).select("played", "wins", "draws", "points")
    played, wins, draws, points = table.sum().row(0)
    return worth, (points - worth @ [wins, draws, played - wins - draws]) / max(played, 1)
