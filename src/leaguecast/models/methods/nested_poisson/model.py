"""`nested-poisson` through the model protocol."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.names import find_team
from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import win_expectancy
from leaguecast.models.features import result_arrays
from leaguecast.models.methods.nested_poisson.elo import AVERAGE, rate
from leaguecast.models.methods.nested_poisson.goals import NestedGoals, NestedSampler
from leaguecast.models.methods.nested_poisson.regressions import Regressions
from leaguecast.models.parameters import Parameter
from leaguecast.models.parts.goal_counts import require_goals
from leaguecast.models.protocol import Fitted, Model
from leaguecast.numeric.arrays import Bools, Floats, Ints

_COEFFICIENTS = ("alpha_1", "alpha_2", "beta_1", "beta_2", "gamma_1", "gamma_2", "gamma_3")


class NestedPoisson(Model):
    """Soccer scores, from Elo ratings and three goal regressions for each club.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("mls").matches, "nested-poisson").details().keys()
        dict_keys(['regressions'])
    """

    name = "nested-poisson"
    shiftable = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "k": Parameter(20, 0, 100, "a regular-season match's weight"),
        "k_finals": Parameter(40, 0, 200, "that of a stage with no weight of its own", tuned=False),
        "k.*": Parameter(40, 0, 200, "one stage's weight, as in k.final", tuned=False),
        "home_advantage": Parameter(100, 0, 300, "rating points for any host"),
        "carry_over": Parameter(0.75, 0, 1, "share of a rating's excess kept between seasons"),
        "scale": Parameter(400, 50, 2000, "rating gap for odds of ten to one", tuned=False),
        "seasons": Parameter(3, 1, 50, "seasons in the regressions, with this one", tuned=False),
        "blend_matches": Parameter(25, 1, 200, "matches until a new club's fits are its own"),
        "pool_from": Parameter(2005, 0, 9999, "the pool's first year", local=True, tuned=False),
        "pool.*": Parameter(1, 0, 1, "0 leaves a club out of the expansion pool", tuned=False),
    }

    def fit(self, matches: Matches) -> "FittedNested":
        return FittedNested(self, matches)

    def walk(self, matches: Matches, rows: Ints) -> NestedGoals:
        fitted, fixtures = self.fit(matches), matches.take(rows)
        known = np.searchsorted(fitted.regressions.day, fixtures.day)
        sides = np.concatenate([fixtures.home, fixtures.away])
        fits, _, _ = fitted.regressions.at(sides, np.tile(fixtures.season, 2), np.tile(known, 2))
        return fitted.forecasts(fixtures, fitted.elo[rows, :2].T, *np.split(fits, 2))


class FittedNested(Fitted):
    """`elo` is the table that `elo.rate` gives, and `closing[season, team]` its last rating."""

    def __init__(self, model: NestedPoisson, matches: Matches) -> None:
        require_goals(model.name, matches)
        super().__init__(model, matches)
        self.values = values = model.values(matches.league)
        self.slope = math.log(10) / values["scale"]
        self._check_stages()
        self.closing = np.full((len(matches.seasons), len(matches.teams)), AVERAGE)
        home, away = self._bonuses(matches)
        k, carry_over = self._k(matches), float(values["carry_over"])
        results = result_arrays(matches)
        self.elo = rate(results, home - away, k, self.slope, carry_over, self.closing)

    def _check_stages(self) -> None:
        """Refuse a weight for a stage that neither the matches nor the league's brackets have."""
        matches = self.matches
        for stage in [key[2:] for key in self.model.overrides if key.startswith("k.")]:
            rounds = {tie.round for ties in matches.league.brackets.values() for tie in ties}
            known = sorted({*matches.frame["stage"].unique(), *filter(None, rounds)})
            if stage not in known:
                raise LeaguecastError(f"k.{stage}: there is no such stage.{suggest(stage, known)}")

    def _k(self, fixtures: Matches) -> Floats:
        values, finals = self.values, fixtures.finals
        by_stage = {key[2:]: k for key, k in values.items() if key.startswith("k.")}
        k = np.full(len(fixtures), by_stage.get("regular", values["k"]), float)
        stages = fixtures.frame["stage"].filter(finals)
        k[finals] = [by_stage.get(stage, values["k_finals"]) for stage in stages]
        return k

    def _bonuses(self, fixtures: Matches) -> Floats:
        """`[side, match]`: what is added to a rating, by home advantage and the user's shifts."""
        home, away = self.model.shift(self.matches, fixtures)
        return np.stack([home + self.values["home_advantage"] * ~fixtures.neutral, away])

    def _pooled(self) -> Bools:
        matches = self.matches
        known = (*matches.teams, *matches.league.teams)
        left_out = [
            find_team(key.removeprefix("pool."), matches.league, known)
            for key, value in self.values.items()
            if key.startswith("pool.") and not value
        ]
        return np.array([team not in left_out for team in matches.teams])

    @cached_property
    def regressions(self) -> Regressions:
        ratings = self.elo[:, 2:4].T + self._bonuses(self.matches) - AVERAGE
        return Regressions(self.matches, ratings, self._pooled(), self.values)

    def _fits(self, teams: Ints, seasons: Ints) -> tuple[Floats, Ints, Floats]:
        return self.regressions.at(teams, seasons, np.full(len(teams), len(self.regressions.day)))

    def forecasts(
        self, fixtures: Matches, ratings: Floats, hosts: Floats, guests: Floats
    ) -> NestedGoals:
        home, away = ratings + self._bonuses(fixtures) - AVERAGE
        terms = np.column_stack([home, away, fixtures.neutral, self._k(fixtures), hosts, guests])
        extra = {"win_expectancy": win_expectancy(home - away, self.slope)}
        return NestedGoals(np.ascontiguousarray(terms, np.float32), extra=extra)

    def distribution(self, fixtures: Matches) -> NestedGoals:
        sides, teams = np.stack([fixtures.home, fixtures.away]), len(self.matches.teams)
        needed, which = np.unique(fixtures.season * np.int64(teams) + sides, return_inverse=True)
        fits, _, _ = self._fits(needed % teams, needed // teams)
        return self.forecasts(fixtures, self.closing[fixtures.season, sides], *fits[which])

    def sampler(self, fixtures: Matches, cold: bool) -> NestedSampler:
        return NestedSampler(fixtures, self.distribution(fixtures).terms, self.slope, cold)

    def ratings(self) -> pl.DataFrame:
        return self.rating_frame(self.closing[self.matches.coming_season])

    def history(self) -> pl.DataFrame:
        home, away, gain = self.elo[self.matches.played, 2:].T.astype(float)
        return self.history_frame(rating_before=(home, away), rating=(home + gain, away - gain))

    def details(self) -> dict[str, pl.DataFrame]:
        season = self.matches.coming_season
        teams = np.flatnonzero(self.rated_teams)
        fits, count, weight = self._fits(teams, np.full(len(teams), season))
        fits[:, :6:2] -= AVERAGE * fits[:, 1:6:2]  # on the rating itself, as published
        names = pl.Series(self.matches.teams).gather(teams)
        columns = {"team": names, "matches": count, "own_weight": weight}
        columns |= zip(_COEFFICIENTS, fits.T, strict=True)
        return {"regressions": pl.DataFrame(columns)}
