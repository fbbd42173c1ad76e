"""Several models as one: each result's chance is a weighted mean of theirs.

A simulation shares its runs among the members by weight, and each keeps its doubt about strength.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import scipy

from leaguecast.leagues.league import League
from leaguecast.matches.matches import Matches
from leaguecast.models import judging
from leaguecast.models.distributions import Counts, Distribution, Scores, stacked
from leaguecast.models.fixture_choice import forecast_date
from leaguecast.models.forecast import Forecast
from leaguecast.models.league_sampler import Recast, sampler_with_doubt
from leaguecast.models.market import rows_to_weigh_by
from leaguecast.models.parameters import Values
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import Sampler
from leaguecast.numeric.arrays import Bools, Floats, Ints

_SEASONS = 5  # how many earlier seasons weights are learnt from
_CANDIDATES = 500  # sets of weights that are compared
_OPPONENTS = 30  # the most that a team's rating is measured against


class Ensemble(Model):
    """`registry.ensemble` makes one. A member's parameter is named as in `vsrs:k`."""

    shiftable = True

    def __init__(self, name: str, members: Sequence[Model], weights: Floats | None) -> None:
        self.members, self.given = tuple(members), weights
        declared = {
            f"{member.name}:{key}": parameter
            for member in members
            for key, parameter in member.parameters.items()
        }
        # These belong to the class in any other model.
        vars(self).update(
            name=name,
            parameters=declared,
            knows_players=any(member.knows_players for member in members),
            knows_futures=any(member.knows_futures for member in members),
            from_file=any(member.from_file for member in members),
            quick_walk=all(member.quick_walk for member in members),
        )
        super().__init__()

    def set_members(self, league: League) -> list[Model]:
        """The members, with the values that the league or the user gave the ensemble for them."""
        super().values(league)  # which refuses another league's
        members = {member.name: member for member in self.members}
        for key, value in self.chosen_values(league).items():
            name = next(name for name in members if key.startswith(f"{name}:"))
            members[name] = members[name].changed({key.removeprefix(f"{name}:"): value})
        return list(members.values())

    def values(self, league: League) -> Values:
        return {
            f"{member.name}:{key}": value
            for member in self.set_members(league)
            for key, value in member.values(league).items()
        }

    def without(self, name: str) -> Self:
        other = copy(self)
        other.members = tuple(member.without(name) for member in self.members)
        return other

    def covers(self, matches: Matches) -> Bools:
        return np.asarray(np.all([member.covers(matches) for member in self.members], axis=0))

    def weights(self, matches: Matches, seasons: Ints) -> Floats:
        """`[row, member]` for rows in these seasons: given, or else learnt from earlier ones.

        Learnt weights are the mean of many candidates, each counted by how likely it makes those
        seasons' results. So they stay near equal until the results tell the members apart.
        """
        count = len(self.members)
        weights = np.full((len(seasons), count), 1 / count if self.given is None else self.given)
        rows = np.flatnonzero(rows_to_weigh_by(self, matches, seasons, _SEASONS))
        if self.given is not None or not len(rows):
            return weights
        played, three_way = matches.take(rows), judging.is_three_way(matches)
        walks = [member.walk(matches, rows) for member in self.set_members(matches.league)]
        chances = [Forecast(played, walk, matches).results() for walk in walks]
        margin = judging.actual_margin(played)
        came = np.exp([-judging.log_loss(p, margin, three_way) for p in chances])
        drawn = np.random.default_rng(0).dirichlet(np.ones(count), _CANDIDATES // count + 1)
        candidates = np.vstack([np.roll(drawn, turn, axis=1) for turn in range(count)])
        log_chances = np.log(candidates @ came)
        for season in np.unique(seasons):
            earlier = (played.season < season) & (played.season >= season - _SEASONS)
            weights[seasons == season] = scipy.special.softmax(log_chances @ earlier) @ candidates
        return weights

    def shifted(self, history: Matches, fixtures: Matches, mixed: Distribution) -> Distribution:
        """A forecast with the user's shifts, which are in points or goals."""
        if not self.shifts:
            return mixed
        home, away = self.shift(history, fixtures)
        leaned = mixed.leaned((home - away) / mixed.margin_sd())
        return replace(leaned, mean=mixed.margin() + home - away)

    def fit(self, matches: Matches) -> "FittedEnsemble":
        return FittedEnsemble(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> Distribution:
        walks = [member.walk(matches, rows) for member in self.set_members(matches.league)]
        mixed = _mixed(walks, self.weights(matches, matches.season[rows]))
        return self.shifted(matches, matches.take(rows), mixed)


class FittedEnsemble(Fitted):
    """Each member's own fit, and its weight in the coming season."""

    model: Ensemble

    def __init__(self, model: Ensemble, matches: Matches) -> None:
        super().__init__(model, matches)
        self.members = [member.fit(matches) for member in model.set_members(matches.league)]
        self.weights = model.weights(matches, np.array([matches.coming_season]))[0]
        vars(self).update(quick_history=all(member.quick_history for member in self.members))

    def _unshifted(self, fixtures: Matches) -> Distribution:
        forecasts = [member.distribution(fixtures) for member in self.members]
        return _mixed(forecasts, np.tile(self.weights, (len(fixtures), 1)))

    def distribution(self, fixtures: Matches) -> Distribution:
        return self.model.shifted(self.matches, fixtures, self._unshifted(fixtures))

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        sampler, *others = (sampler_with_doubt(member, fixtures, cold) for member in self.members)
        for other, share in zip(others, _shares(self.weights), strict=True):
            sampler = SharedRuns(share, sampler, other)
        if not self.model.shifts:
            return sampler
        return Recast(sampler, self._unshifted(fixtures), self.distribution(fixtures).results())

    @cached_property
    def _edges(self) -> Floats:
        """`[member, team]`: a team's margin against an average side, on neutral ground."""
        matches, rated = self.matches, np.flatnonzero(self.rated_teams)
        pairs = [(one, other) for other in rated[:_OPPONENTS] for one in rated if one != other]
        (team, opponent), names = np.transpose(pairs), pl.Series(matches.teams)
        pairings = pl.DataFrame({"home": names.gather(team), "away": names.gather(opponent)})
        season = pl.lit(matches.seasons[matches.coming_season])
        rows = pairings.with_columns(date=forecast_date(matches), season=season, neutral=True)
        margins = [member.distribution(matches.with_rows(rows)).margin() for member in self.members]
        edges = np.array([np.bincount(team, margin, len(names)) for margin in margins])
        centred = edges - edges[:, rated].mean(axis=1, keepdims=True)
        return np.asarray(centred / min(len(rated), _OPPONENTS))

    def ratings(self) -> pl.DataFrame:
        columns = zip([member.model.name for member in self.members], self._edges, strict=True)
        return self.rating_frame(self.weights @ self._edges, **dict(columns))

    def history(self) -> pl.DataFrame:
        """Each member's history, on the straight line from its ratings today to their margins."""
        rating = 0.0
        for member, edges, weight in zip(self.members, self._edges, self.weights, strict=True):
            history, now = member.history(), member.ratings().drop_nulls("rating")
            own = now["rating"].to_numpy()
            margin = edges[[self.matches.teams.index(team) for team in now["team"]]]
            slope = margin.std() / own.std() if own.std() else 0
            rating += weight * slope * (history["rating"].to_numpy() - own.mean())
        return history.select("date", "season", "team", "opponent").with_columns(rating=rating)

    def summary(self) -> dict[str, float | str]:
        pairs = zip(self.members, self.weights.tolist(), strict=True)
        return {f"{member.model.name} weight": weight for member, weight in pairs}

    @property
    def _selector(self) -> tuple[Fitted, float]:
        """The first member that knows who plays, or else any; and its weight."""
        index = int(np.argmax([member.model.knows_players for member in self.members]))
        return self.members[index], float(self.weights[index])

    def players(self) -> pl.DataFrame:
        member, weight = self._selector
        return member.players().with_columns(pl.col("value") * weight)

    def team_news(self, fixtures: Matches) -> pl.DataFrame:
        member, weight = self._selector
        return member.team_news(fixtures).with_columns(pl.col("change") * weight)


def _shares(weights: Floats) -> Floats:
    """For each member after the first, along the first axis: its share of the weight so far."""
    return np.asarray((weights / weights.cumsum(axis=0))[1:])


def _mixed(forecasts: Sequence[Distribution], weights: Floats) -> Distribution:
    mixed, *others = forecasts
    for other, share in zip(others, _shares(weights.T), strict=True):
        mixed = Mixture(share, mixed, other)
    return mixed


@dataclass(frozen=True, eq=False)
class Mixture(Distribution):
    """Each match follows `second` with the chance `share`, and otherwise `first`."""

    share: Floats
    first: Distribution
    second: Distribution

    def _mean(self, first: Floats, second: Floats) -> Floats:
        """Of two arrays whose first axis is the match."""
        return np.asarray((first.T + self.share * (second - first).T).T)

    def results(self) -> Floats:
        return self._mean(self.first.results(), self.second.results())

    def margin(self) -> Floats:
        return self._mean(self.first.margin(), self.second.margin())

    def margin_cdf(self, margin: Floats) -> Floats:
        return self._mean(self.first.margin_cdf(margin), self.second.margin_cdf(margin))

    def chance_of(self, home: int, away: int) -> Floats:
        return self._mean(self.first.chance_of(home, away), self.second.chance_of(home, away))

    def margins(self) -> Counts:
        both = self.first.margins(), self.second.margins()
        low, high = min(values[0] for values, _ in both), max(values[-1] for values, _ in both)
        padded = (np.pad(p, ((0, 0), (values[0] - low, high - values[-1]))) for values, p in both)
        return Counts(np.arange(low, high + 1), self._mean(*padded))

    def scores(self) -> Floats | None:
        if self.expected_scores() is None:
            return None
        return self._mean(*np.split(stacked([self.first.scores(), self.second.scores()]), 2))

    def expected_scores(self) -> tuple[Floats, Floats] | None:
        first, second = self.first.expected_scores(), self.second.expected_scores()
        if first is None or second is None:
            return None
        return self._mean(first[0], second[0]), self._mean(first[1], second[1])

    def draw(self, results: Floats, runs: int, rng: np.random.Generator) -> tuple[Scores, Floats]:
        first, first_chance = self.first.draw(results, runs, rng)
        second, second_chance = self.second.draw(results, runs, rng)
        chance = self._mean(first_chance, second_chance)
        home, away = np.where(rng.random(runs) * chance < self.share * second_chance, second, first)
        return (home, away), chance


class SharedRuns(Sampler):
    """Both samplers play every run, and `second`'s scores are kept in the `share` that are its."""

    def __init__(self, share: float, first: Sampler, second: Sampler) -> None:
        self.share, self.first, self.second = share, first, second
        self.mode = first.mode if first.mode == second.mode else "mixed"

    def reset(self) -> None:
        self.first = self.first.start(self.runs, self.rng)
        self.second = self.second.start(self.runs, self.rng)
        self.taken = self.rng.random(self.runs) < self.share

    def play(self, rows: Ints, home: Ints, away: Ints) -> None:
        self._play_both("play", rows, home, away)

    def play_pairings(self, rows: Ints, home: Ints, away: Ints) -> None:
        self._play_both("play_pairings", rows, home, away)

    def _play_both(self, method: str, rows: Ints, home: Ints, away: Ints) -> None:
        others = np.empty((2, *home.shape), np.int16)
        getattr(self.first, method)(rows, home, away)
        getattr(self.second, method)(rows, *others)
        home += self.taken * (others[0] - home)
        away += self.taken * (others[1] - away)

    def outlook(self, rows: Ints) -> Mixture:
        return Mixture(1.0 * self.taken, self.first.outlook(rows), self.second.outlook(rows))

    def observe(self, rows: Ints, home: Ints, away: Ints) -> None:
        self.first.observe(rows, home, away)
        self.second.observe(rows, home, away)

    def decider(self, rows: Ints, extra_time: bool) -> Floats:
        chances = (each.decider(rows, extra_time) for each in (self.second, self.first))
        second, first = (np.full(rows.shape, 0.5) if each is None else each for each in chances)
        return np.where(self.taken, second, first)
