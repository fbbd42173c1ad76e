"""`kalman`: attack and defence as drifting states, learnt from margins, totals and earlier odds.

Attack and defence are held as their sum (strength) and difference (tempo). Margins observe only
the one and totals the other, so the covariance is block-diagonal and each block is filtered alone.
A third block follows the gap between the market's prices and the forecast from results.
"""

from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from leaguecast.arrays import Floats, Ints
from leaguecast.leagues.league import League
from leaguecast.matches.table import Matches, day_number
from leaguecast.models.kalman import evidence, parameters
from leaguecast.models.kalman.filter import PARTS, Belief, Dynamics, Rows, Step, steps
from leaguecast.models.kalman.scores import Goals, Points
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import Sampler

_PAIRED = 0.85  # the share of rugby league matches whose scores are rounded to even numbers
_EIGHTY_PERCENT = 1.2815515655446004  # SDs either side


class Kalman(Model):
    name = "kalman"
    parameters: ClassVar[dict[str, Parameter]] = parameters.PARAMETERS
    shiftable = True

    def values(self, league: League) -> Values:
        given = league.models.get(self.name, {}) | self.overrides
        sport = parameters.SPORT_DEFAULTS.get(league.scoring, {})
        return super().values(league) | {name: sport[name] for name in sport.keys() - given.keys()}

    def fit(self, matches: Matches) -> "FittedKalman":
        return FittedKalman(self, matches, int(np.flatnonzero(matches.played).max(initial=-1)) + 1)

    def walk(self, matches: Matches, rows: Ints) -> Points | Goals:
        last_day = matches.day[rows].max(initial=matches.day[0])
        fitted = FittedKalman(self, matches, int(np.searchsorted(matches.day, last_day, "right")))
        return fitted.scores(matches, [block.forecasts for block in fitted.blocks]).take(rows)


class Block(NamedTuple):
    """One block of the state, filtered through the history."""

    rows: Rows
    first: Belief
    last: Belief
    forecasts: Floats  # [row, 2], as from `Belief.after`; zero beyond the rows filtered


class FittedKalman(Fitted):
    """The filter after the first `end` rows."""

    def __init__(self, model: Model, matches: Matches, end: int) -> None:
        super().__init__(model, matches)
        self.values = values = model.values(matches.league)
        self.stints, self.seen = evidence.stints(matches, end), evidence.results(matches)
        self.goals = matches.league.scoring == "goals"
        seen, features = self.seen, evidence.advantages(matches, matches)
        self.offset = parameters.HOME_ADVANTAGE * features[:, 0] + self._shift(matches) / seen.unit
        self.curve = self.goals * (seen.unit / seen.score / 4) ** 2
        counted = ~np.isnan(seen.earned)
        blend = seen.margin + values["shots_weight"] * (seen.earned - seen.margin)
        self.strength = self._filtered(
            parameters.strength(values),
            features,
            np.where(counted, blend, seen.margin),
            self.offset,
            np.where(counted, values["shots_noise"] ** 2, 1.0),
            self.curve,
        )
        self.lead = self.strength.forecasts[:, 0] + self.offset
        self.market = None
        if not np.isnan(seen.market[:end]).all():
            gap = values["market_scale"] * seen.market - self.lead
            gap -= values["market_discount"] * (seen.margin - self.lead).clip(-4, 4)
            noise = values["market_noise"] ** 2
            self.market = self._filtered(parameters.market(values), features, gap, 0.0, noise)
            self.lead = self.lead + self.market.forecasts[:, 0]

    def _filtered(self, dynamics: Dynamics, features: Floats, value: Floats, *terms: Any) -> Block:
        """`terms` are the offset, noise and curve of `Rows`, each an array or a number."""
        matches = self.matches
        terms = tuple(np.zeros(len(matches)) + term for term in (*terms, 0.0)[:3])
        rows = Rows(matches.home, matches.away, matches.day, features, value, *terms)
        first = last = Belief.prior(dynamics, len(matches.teams), *self._opening)
        forecasts = np.zeros((len(matches), 2))
        for step in steps(first, rows, self.stints):
            last, forecasts[step.stint.rows] = step.closing, step.forecasts
        return Block(rows, first, last, forecasts)

    @property
    def _opening(self) -> tuple[int, int]:
        return int(self.matches.day[0]), int(self.matches.season[0])

    @cached_property
    def tempo(self) -> Block:
        features = evidence.conditions(self.matches, self.matches)
        mismatch = np.sqrt(self.curve) * self.lead**2  # lopsided matches have more goals
        return self._filtered(parameters.tempo(self.values), features, self.seen.total, mismatch, 1)

    @property
    def blocks(self) -> list[Block]:
        return [self.strength, self.tempo, *([self.market] if self.market else [])]

    def replay(self, block: Block) -> list[Step]:
        return list(steps(block.first, block.rows, self.stints))

    def _shift(self, fixtures: Matches) -> Floats:
        home, away = self.model.shift(self.matches, fixtures)
        return home - away

    def _forecasts(self, block: Block, fixtures: Matches) -> Floats:
        describe = evidence.conditions if block is self.tempo else evidence.advantages
        blank = np.full(len(fixtures), np.nan)
        columns = (fixtures.home, fixtures.away, fixtures.day, describe(self.matches, fixtures))
        rows, forecasts = Rows(*columns, blank, blank, blank, blank), np.zeros((len(fixtures), 2))
        order = np.argsort(fixtures.day, kind="stable")
        for season in np.unique(fixtures.season).tolist():
            chosen = order[fixtures.season[order] == season]
            part = rows.part(chosen)
            belief = self.belief(block, season, np.union1d(part.home, part.away))
            forecasts[chosen] = belief.after(part)[1]
        return forecasts

    def belief(self, block: Block, season: int, teams: Ints) -> Belief:
        evidence.check_size(len(teams), self.matches.seasons[season])
        return block.last.opened(season, teams)[0]

    def distribution(self, fixtures: Matches) -> Points | Goals:
        return self.scores(fixtures, [self._forecasts(block, fixtures) for block in self.blocks])

    def scores(self, fixtures: Matches, forecasts: list[Floats]) -> Points | Goals:
        """The distribution that goes with each of `blocks`' forecasts."""
        matches, values, seen = self.matches, self.values, self.seen
        unit, score = evidence.scale(matches, fixtures)
        strength, tempo, *market = forecasts
        lead = strength[:, 0] + sum(gap[:, 0] for gap in market)
        lead += parameters.HOME_ADVANTAGE * ~fixtures.neutral
        lead = values["sharpness"] * unit * lead + self._shift(fixtures)
        total = np.maximum(2 * score + unit * tempo[:, 0], score / 2)
        if self.goals:
            return Goals(lead, unit * np.sqrt(strength[:, 1]), total / 2, values["draw_lift"])
        before = evidence.known_before(matches, fixtures)
        errors = (seen.margin - self.lead) ** 2 - self.strength.forecasts[:, 1]
        noise = evidence.running(errors, before, 1, 30).clip(0.05)
        noise *= (total / (2 * score)) ** (2 * values["noise_power"])
        total_errors = (seen.total - self.tempo.forecasts[:, 0]) ** 2
        total_sd = unit * np.sqrt(evidence.running(total_errors, before, 0.8, 10))
        paired = _PAIRED * (matches.league.scoring == "tries")
        sd, band = unit * np.sqrt(noise + strength[:, 1]), evidence.draw_band(matches, fixtures)
        return Points(lead, sd, total, total_sd, band, paired)

    @cached_property
    def unit(self) -> float:
        """The points or goals in one unit of the state, today."""
        return float(evidence.scale_at(self.matches, np.array([len(self.matches)])).unit[0])

    def _standing(self, block: Block) -> Floats:
        """`[2, team]`: today's mean and SD against the average current side."""
        matches, season = self.matches, self.matches.current_season
        teams = np.flatnonzero(matches.active[season])
        # Once a season is over, its ratings stand as they were at its end.
        waiting = (matches.has_status("scheduled") & (matches.season == season)).any()
        belief = self.belief(block, season, teams)
        belief = belief.on(day_number(matches.today)) if waiting else belief
        weights = np.zeros((len(teams), len(belief.mean)))
        for part in range(PARTS):
            weights[np.arange(len(teams)), belief.classes(teams) + part] = self.unit
        weights -= weights.mean(axis=0)
        standing = np.full((2, len(matches.teams)), np.nan)
        variance = (weights @ belief.cov * weights).sum(axis=1)
        standing[:, teams] = weights @ belief.mean, np.sqrt(variance)
        return standing

    def ratings(self) -> pl.DataFrame:
        (rating, sd), (tempo, _) = self._standing(self.strength), self._standing(self.tempo)
        if self.market:
            rating = rating + self._standing(self.market)[0]
        attack, defence = (rating + tempo) / 2, (rating - tempo) / 2
        return with_interval(self.rating_frame(rating, sd=sd, attack=attack, defence=defence))

    def history(self) -> pl.DataFrame:
        from leaguecast.models.kalman.smoother import filtered

        ratings = filtered(self.replay(self.strength), self.strength.rows)
        if self.market:
            ratings[..., 0] += filtered(self.replay(self.market), self.market.rows)[..., 0]
        return self.rating_history(ratings)

    def rating_history(self, ratings: Floats) -> pl.DataFrame:
        """From `[row, side, 2]` means and variances."""
        played = self.matches.played
        mean, variance = ratings[played].T
        mean, sd = mean * self.seen.unit[played], np.sqrt(variance) * self.seen.unit[played]
        return with_interval(self.history_frame(rating=(mean[0], mean[1]), sd=(sd[0], sd[1])))

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        from leaguecast.models.kalman.sampler import sampler

        teams = np.union1d(fixtures.home, fixtures.away)
        belief = self.belief(self.strength, int(fixtures.season[0]), teams)
        return sampler(self.distribution(fixtures), fixtures, belief, 0.0 if cold else self.unit)


def with_interval(frame: pl.DataFrame) -> pl.DataFrame:
    """With `low` and `high`, which hold the true rating four times in five, after `sd`."""
    rating, reach = pl.col("rating"), _EIGHTY_PERCENT * pl.col("sd")
    leading = frame.columns[: frame.columns.index("sd") + 1]
    bounds = (rating - reach).alias("low"), (rating + reach).alias("high")
    return frame.select(*leading, *bounds, pl.exclude(leading))
