"""`kalman`: attack and defence as drifting states, learnt from margins, totals and earlier odds.

Attack and defence are held as their sum (strength) and difference (tempo). Margins observe only
the one and totals the other, so the covariance is block-diagonal and each block is filtered alone.
What the margins' blocks learn from is a list of parts, in `evidence`.
"""

from collections import UserDict
from collections.abc import Callable, Mapping
from copy import copy
from functools import cache, cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.matches import Matches, day_number
from leaguecast.models.features import competing, known_before, known_through, running, sides_of
from leaguecast.models.kalman import priors, scale
from leaguecast.models.kalman.evidence.futures import Futures
from leaguecast.models.kalman.evidence.odds import Odds
from leaguecast.models.kalman.evidence.part import Evidence, Filters, RecentBlocks, Results
from leaguecast.models.kalman.evidence.sheets import Sheets
from leaguecast.models.kalman.evidence.shots import Shots
from leaguecast.models.kalman.evidence.venue import Grounds
from leaguecast.models.kalman.filter.belief import Rows
from leaguecast.models.kalman.filter.block import WILD, Candidate, Estimate, FilterBlock
from leaguecast.models.kalman.filter.dynamics import PARTS
from leaguecast.models.kalman.scores.goals import Goals
from leaguecast.models.kalman.scores.points import Points
from leaguecast.models.kalman.scores.usual_margins import usual_margins
from leaguecast.models.parameters import Parameter, Values
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import Sampler
from leaguecast.numeric.arrays import Floats, Ints

_MOST_BLOCKS = 4  # in one fit: results, shots, odds and tempo
_GOAL_NOISE = 0.85  # a margin's variance in `Goals`, over that of Poisson goals
_GOAL_SLACK = 0.1  # how much more a league must show before its forecasts widen
_TOTAL_NOISE = 0.8  # a total's variance over a margin's, until the totals show it
# How many matches the first guess at a variance counts for, and the least that it may become.
_GOAL_TRUST, _POINT_TRUST, _TOTAL_TRUST = 200, 30, 10
_LEAST_NOISE, _LEAST_LEARNT_NOISE, _LEAST_TOTAL_NOISE = 0.05, 0.02, 1e-4
_EIGHTY_PERCENT = 1.2815515655446004  # SDs either side
_FULL_SEASON = 0.5  # of the most matches that a team played in it
_RECENT_HOSTS = 500  # matches that show what a usual host enjoys


class Kalman(Model):
    """The default model, which follows each team's attack and defence with a Kalman filter.

    Examples:
        >>> import leaguecast as lc
        >>> lc.fit(lc.invent("afl").matches, Kalman(form_sd=0.1)).ratings().columns
        ['team', 'rating', 'sd', 'low', 'high', 'attack', 'defence']
    """

    name = "kalman"
    parameters: ClassVar[dict[str, Parameter]] = priors.PARAMETERS
    shiftable = True
    knows_players = True
    knows_futures = True
    evidence: tuple[type[Evidence], ...] = (Results, Shots, Odds, Grounds, Sheets, Futures)

    def __init__(self, **values: float) -> None:
        super().__init__(**values)
        # Copies share these. A fit takes over from them any seasons whose numbers are all the same.
        self.recent_blocks = RecentBlocks(maxlen=_MOST_BLOCKS)

    def without(self, name: str) -> Self:
        """A copy that lacks one kind of evidence, such as `sheets`, `shots` or `odds`."""
        other = copy(self)
        other.evidence = tuple(kind for kind in self.evidence if kind.name != name)
        return other

    def values(self, league: League) -> Values:
        of_the_sport = priors.SOCCER if league.scoring == "goals" else {}
        return super().values(league) | of_the_sport | self.chosen_values(league)

    def fit(self, matches: Matches) -> "FittedKalman":
        scale.check_goals(matches)
        end = int(np.flatnonzero(matches.played).max(initial=-1)) + 1
        return FittedKalman(self, matches, end, rates=True)

    def walk(self, matches: Matches, rows: Ints) -> Points | Goals:
        last_day = matches.day[rows].max(initial=matches.day[0])
        end = int(np.searchsorted(matches.day, last_day, "right"))
        fitted = FittedKalman(self, matches, end, rates=False)
        lead, doubt = fitted.lead - fitted.filters.shift, fitted.strength.doubt
        return fitted.scores(matches, rows, lead[rows], doubt[rows], fitted.tempo.expected[rows])


class FittedKalman(Fitted):
    """The filters after the first `end` rows."""

    def __init__(self, model: Kalman, matches: Matches, end: int, rates: bool) -> None:
        super().__init__(model, matches)
        filters = Filters(model, matches, end, model.evidence, model.recent_blocks, rates)
        self.values, self.seen, self.strength = filters.values, filters.seen, filters.strength
        self.filters, self.lead = filters, filters.lead()

    def _adjustment(self, fixtures: Matches, rows: Ints | slice) -> Floats:
        """What the user's shifts, and evidence outside the filters, add to some margins."""
        when = fixtures.day[rows], fixtures.season[rows]
        home, away = (self.filters.adjustment(side, *when) for side in sides_of(fixtures)[:, rows])
        return home - away + np.subtract(*self.model.shift(self.matches, fixtures))[rows]

    @cached_property
    def tempo(self) -> FilterBlock:
        only, conditions = [Candidate(priors.tempo(self.values))], _conditions(self.matches)
        mismatch = np.sqrt(self.seen.curve) * self.lead**2  # lopsided matches have more goals
        return self.filters.block(only, conditions, value=self.seen.total, offset=mismatch)

    def _gain(self, fixtures: Matches) -> Floats:
        return self.filters.gain_at(scale.progress(self.matches, fixtures))

    def distribution(self, fixtures: Matches) -> Points | Goals:
        def ahead(block: FilterBlock, features: dict[str, Floats]) -> Estimate:
            return block.ahead(Rows.of(fixtures, block.dynamics, features), fixtures.season)

        features, everything = self.filters.features(fixtures), np.array([len(self.matches)])
        layers = self.filters.layers(self._gain(fixtures), everything)
        estimates = [ahead(layer.block, features) for layer in layers]
        terms = [layer.weight * each.mean for layer, each in zip(layers, estimates, strict=True)]
        tempo = ahead(self.tempo, _conditions(fixtures)).mean
        lead, doubt = np.sum(terms, axis=0), estimates[0].variance
        return self.scores(fixtures, slice(None), lead, doubt, tempo)

    def scores(
        self, fixtures: Matches, rows: Ints | slice, lead: Floats, doubt: Floats, tempo: Floats
    ) -> Points | Goals:
        """The distribution of some rows, from what the blocks expect in units of a match's noise.

        `doubt` is the variance of the teams' part of the strength block's forecast.
        """
        matches, seen = self.matches, self.seen
        unit, score = (each[rows] for each in scale.scale(matches, fixtures))
        lead = unit * lead + self._adjustment(fixtures, rows)
        total = np.maximum(2 * score + unit * tempo, score / 2)
        doubt = self._gain(fixtures)[rows] ** 2 * doubt
        before = known_before(matches, fixtures)[rows]

        if scale.sport(matches) == "goals":
            noise = running(self._unexplained(), before, _GOAL_NOISE, _GOAL_TRUST)
            doubt += (noise - _GOAL_NOISE - _GOAL_SLACK).clip(0)
            return Goals(lead, unit * np.sqrt(doubt), total / 2, self.values["shared_goal"])
        noise = self._point_noise(before) * total / (2 * score)
        errors = seen.total - self.tempo.expected
        total_noise = running(errors**2, before, _TOTAL_NOISE, _TOTAL_TRUST)
        total_sd = unit * np.sqrt(total_noise.clip(_LEAST_TOTAL_NOISE))
        sd = unit * np.sqrt(noise + doubt)
        usual = usual_margins(matches, fixtures).take(rows)
        return Points.averaging(lead, sd, total, total_sd, usual)

    def _unexplained(self) -> Floats:
        """Each row's squared error, less what doubt about the teams accounts for."""
        errors = self.seen.margin / np.sqrt(1 + self.seen.curve * self.lead**2) - self.lead
        return np.minimum(errors**2, WILD) - self.filters.gain**2 * self.strength.doubt

    def _point_noise(self, rows: Ints) -> Floats:
        """The variance of one match's noise, from the errors before each row.

        Where the teams' spread is known, the errors show the noise directly. Where it is not, the
        first errors are mostly the teams' own, so they only correct the filter's estimate.
        """
        if not self.filters.learns_spread:
            return running(self._unexplained(), rows, 1, _POINT_TRUST).clip(_LEAST_NOISE)
        noise = self.strength.scale[known_before(self.matches, self.matches)]
        expected = noise + self.filters.gain**2 * self.strength.doubt
        sizes = np.minimum((self.seen.margin - self.lead) ** 2 / expected, WILD)
        corrected: Floats = self.strength.scale[rows] * running(sizes, rows, 1, _POINT_TRUST)
        return corrected.clip(_LEAST_LEARNT_NOISE)

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        from leaguecast.models.kalman.scores.sampler import KalmanSampler

        run, teams = self.strength.likeliest, np.union1d(fixtures.home, fixtures.away)
        belief = self.strength.belief(run, int(fixtures.season[0]), teams)
        unit = scale.scale(self.matches, fixtures).unit
        units = self._gain(fixtures) * np.sqrt(run.scale[-1]) * unit
        return KalmanSampler(self.distribution(fixtures), fixtures, belief, units, cold)

    def ratings(self) -> pl.DataFrame:
        now = Now(self.filters)
        rating, sd = now.margin(now.standing)
        today = np.full(len(now.teams), max(now.day, day_number(self.matches.today)))
        lasting = self._lasting(now.teams, today)
        lasting += self.filters.adjustment(now.teams, today, np.full(len(now.teams), now.season))
        rating[now.teams] += lasting - lasting.mean()
        scoring = now.unit * now.standing(self.tempo).mean
        attack, defence = (rating + scoring) / 2, (rating - scoring) / 2
        return _with_interval(self.rating_frame(rating, sd=sd, attack=attack, defence=defence))

    def _lasting(self, team: Ints, day: Ints) -> Floats:
        """What lasting features, such as a team's usual side, add to ratings at today's worth."""
        total = np.zeros(len(team))
        for part in self.filters.evidence.values():
            if features := part.standing(team, day):
                total += self._worth(list(features)) @ list(features.values())
        return total

    def _worth(self, features: list[str]) -> Floats:
        """What a unit of each of these features is worth today, in points or goals."""
        cases = [{name: 1.0} for name in features]
        return Now(self.filters).margin(partial(_effect_sums, cases=cases))[0]

    def history(self, hindsight: bool = False) -> pl.DataFrame:
        matches, filters, unit = self.matches, self.filters, self.seen.unit
        rating = np.array([self._lasting(side, matches.day) for side in sides_of(matches)])
        if not hindsight:
            after = matches.day + 1, matches.season
            rating += [filters.adjustment(side, *after) for side in sides_of(matches)]
        for block, weight, in_hindsight in filters.layers(filters.gain, known_through(matches)):
            if hindsight and not in_hindsight:
                continue
            estimate = block.ratings(hindsight)
            rating += unit * weight * estimate.mean
            if block is self.strength:
                sd = unit * filters.gain * np.sqrt(estimate.variance)
        played = matches.played
        return _with_interval(self.history_frame(rating=rating[:, played], sd=sd[:, played]))

    def _effects(self) -> pl.DataFrame:
        """The effects that the matches say something about, and their sum for a usual host."""
        matches, features = self.matches, self.filters.row_features
        units = {effect.name: effect.per for effect in self.strength.dynamics.effects if effect.per}
        felt = [name for name in units if features[name].any()]
        hosted = np.flatnonzero(~matches.neutral & ~matches.finals & matches.in_competition)
        usual_host = {"hosting": float(matches.has_hosts)}
        if len(hosted):
            usual_host = {name: features[name][hosted[-_RECENT_HOSTS:]].mean() for name in units}
        cases = [usual_host, *({name: 1.0} for name in felt)]
        estimate, sd = Now(self.filters).margin(partial(_effect_sums, cases=cases))
        per = ["a usual host, with all that follows", *(units[name] for name in felt)]
        columns = {"effect": ["home advantage", *felt], "estimate": estimate, "sd": sd, "per": per}
        return _with_interval(pl.DataFrame(columns), "estimate")

    def summary(self) -> dict[str, float | str]:
        counts = [each for part in self.filters.evidence.values() for each in part.counts().items()]
        learnt = [f"{count:,} {what}" for what, count in counts if count or what == Results.name]
        return {"home_advantage": self._effects()["estimate"][0], "learnt_from": ", ".join(learnt)}

    def details(self) -> Mapping[str, pl.DataFrame]:
        smoothed = cache(lambda: self.history(hindsight=True))
        tables = Details(effects=self._effects, smoothed=smoothed)
        tables["best"] = lambda: _best_seasons(smoothed())
        if Sheets.name in self.filters.evidence:
            tables["players"] = self.players
        return tables

    def players(self) -> pl.DataFrame:
        if not isinstance(sheets := self.filters.evidence.get(Sheets.name), Sheets):
            return super().players()
        return sheets.players(self._worth(sheets.sides.names), self.rated_teams)

    def team_news(self, fixtures: Matches) -> pl.DataFrame:
        if not isinstance(sheets := self.filters.evidence.get(Sheets.name), Sheets):
            return super().team_news(fixtures)
        return sheets.team_news(self._worth(sheets.sides.names), fixtures)


def _conditions(fixtures: Matches) -> dict[str, Floats]:
    """What moves both sides' scores."""
    return {"scoring level": np.ones(len(fixtures)), "a final": fixtures.finals.astype(float)}


class Now:
    """The day of the last result, or the opening day of a season that is about to start."""

    def __init__(self, filters: Filters) -> None:
        matches, everything = filters.matches, np.array([len(filters.matches)])
        self.season = season = matches.coming_season
        self.teams = np.flatnonzero(competing(matches, season))
        opening = int(matches.day[matches.season == season].min())
        self.day = max(filters.strength.likeliest.last.day, opening)
        self.gain = filters.gain_at(scale.progress_at(matches, np.array([season]), self.day))
        self.unit = scale.scale_at(matches, everything).unit
        self.layers = filters.layers(self.gain, everything)

    def margin(self, in_block: Callable[[FilterBlock], Estimate]) -> tuple[Floats, Floats]:
        """The mean and SD, in points or goals, of something that each layer has a part of."""
        parts = [in_block(layer.block) for layer in self.layers]
        weights = np.concatenate([layer.weight for layer in self.layers])
        mean = weights @ [part.mean for part in parts]
        return self.unit * mean, self.unit * self.gain * np.sqrt(parts[0].variance)

    def standing(self, block: FilterBlock) -> Estimate:
        """Every current team against their average, in the block's units. Others are NaN."""
        estimates = []
        for run in block.survivors:
            belief = block.belief(run, self.season, self.teams).on(self.day)
            states = belief.classes(self.teams) + np.arange(PARTS)[:, None]
            strength = belief.mean[states].sum(axis=0)
            cov = belief.cov[states].sum(axis=0)[:, states].sum(axis=1)
            mean, variance = np.full((2, len(block.matches.teams)), np.nan)
            mean[self.teams] = strength - strength.mean()
            variance[self.teams] = cov.diagonal() - 2 * cov.mean(axis=1) + cov.mean()
            estimates.append(Estimate(mean, run.scale[-1] * variance))
        return block.average(estimates)


class Details(UserDict[str, Any]):
    """Tables by name. Each is held as a function, and worked out only when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name]()


def _with_interval(frame: pl.DataFrame, column: str = "rating") -> pl.DataFrame:
    """With `low` and `high`, which hold the truth four times in five, after `sd`."""
    estimate, reach = pl.col(column), _EIGHTY_PERCENT * pl.col("sd")
    leading = frame.columns[: frame.columns.index("sd") + 1]
    bounds = (estimate - reach).alias("low"), (estimate + reach).alias("high")
    return frame.select(*leading, *bounds, pl.exclude(leading))


def _best_seasons(smoothed: pl.DataFrame) -> pl.DataFrame:
    """Each team's mean smoothed rating over a season's matches, and its mean SD in them."""
    seasons = smoothed.group_by("season", "team").agg(pl.mean("rating", "sd"), played=pl.len())
    full = pl.col("played") >= _FULL_SEASON * pl.col("played").max().over("season")
    ranked = seasons.filter(full).sort("rating", "season", "team", descending=[True, False, False])
    return _with_interval(ranked)


def _effect_sums(block: FilterBlock, cases: list[dict[str, float]]) -> Estimate:
    """What each case, which is an amount of some features, adds to the block's forecast."""
    names = {effect.name for effect in block.dynamics.effects}
    amounts = {name: np.array([case.get(name, 0) for case in cases]) for name in names}
    coefficients = block.dynamics.coefficients(amounts)
    count, estimates = coefficients.shape[1], []
    for run in block.survivors:
        variance = (coefficients @ run.last.cov[:count, :count] * coefficients).sum(axis=1)
        estimates.append(Estimate(coefficients @ run.last.mean[:count], run.scale[-1] * variance))
    return block.average(estimates)
