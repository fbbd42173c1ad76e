"""A fitted filter as tables, in points or goals."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.matches.matches import day_number
from leaguecast.models.features import competing, known_through, sides_of
from leaguecast.models.kalman import scale
from leaguecast.models.kalman.evidence.part import Features, Filters
from leaguecast.models.kalman.filter.block import Estimate, FilterBlock
from leaguecast.models.kalman.filter.dynamics import PARTS
from leaguecast.models.protocol import Fitted
from leaguecast.numeric.arrays import Floats, Ints

_EIGHTY_PERCENT = 1.2815515655446004  # SDs either side
_FULL_SEASON = 0.5  # of the most matches that a team played in it
_RECENT_HOSTS = 500  # matches that show what a usual host enjoys


class Now(NamedTuple):
    """The day of the last result, or the opening day of a season that is about to start."""

    season: int
    teams: Ints
    day: int
    unit: float
    gain: float
    weights: list[tuple[FilterBlock, float]]  # points or goals of margin, for a unit of each block

    @classmethod
    def of(cls, filters: Filters) -> "Now":
        matches, season = filters.matches, filters.matches.coming_season
        opening = int(matches.day[matches.season == season].min())
        day = max(filters.strength.likeliest.last.day, opening)
        progress = scale.progress_at(matches, np.array([season]), np.array([day]))
        unit = scale.scale_at(matches, np.array([len(matches)])).unit
        teams = np.flatnonzero(competing(matches, season))
        gain = filters.gain_at(progress)
        layers = filters.layers(gain, np.array([len(matches)]))
        weights = [(layer.block, unit[0] * layer.weight[0]) for layer in layers]
        return cls(season, teams, day, unit[0], gain[0], weights)


class Details(Mapping[str, pl.DataFrame]):
    """The further tables by name. Each is worked out only when it is asked for."""

    def __init__(self, fitted: Fitted, filters: Filters) -> None:
        smoothed = cache(lambda: history(fitted, filters, hindsight=True))
        self._makers: dict[str, Callable[[], pl.DataFrame]] = {
            "effects": lambda: effects(filters),
            "smoothed": smoothed,
            "best": lambda: best_seasons(smoothed()),
        }
        if "sheets" in filters.evidence:
            self._makers["players"] = fitted.players

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self._makers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def _with_interval(frame: pl.DataFrame, column: str = "rating") -> pl.DataFrame:
    """With `low` and `high`, which hold the truth four times in five, after `sd`."""
    estimate, reach = pl.col(column), _EIGHTY_PERCENT * pl.col("sd")
    leading = frame.columns[: frame.columns.index("sd") + 1]
    bounds = (estimate - reach).alias("low"), (estimate + reach).alias("high")
    return frame.select(*leading, *bounds, pl.exclude(leading))


def _standing(block: FilterBlock, now: Now) -> Estimate:
    """Every current team against their average, in the block's units. Others are NaN."""
    estimates = []
    for run in block.survivors:
        belief = block.belief(run, now.season, now.teams).on(now.day)
        states = belief.classes(now.teams) + np.arange(PARTS)[:, None]
        strength = belief.mean[states].sum(axis=0)
        cov = belief.cov[states].sum(axis=0)[:, states].sum(axis=1)
        mean, variance = np.full((2, len(block.matches.teams)), np.nan)
        mean[now.teams] = strength - strength.mean()
        variance[now.teams] = run.scale[-1] * (cov.diagonal() - 2 * cov.mean(axis=1) + cov.mean())
        estimates.append(Estimate(mean, variance))
    return block.average(estimates)


def ratings(fitted: Fitted, filters: Filters, tempo: FilterBlock) -> pl.DataFrame:
    now = Now.of(filters)
    standings = [_standing(block, now) for block, _ in now.weights]
    rating = np.array([weight for _, weight in now.weights]) @ [each.mean for each in standings]
    today = np.full(len(now.teams), max(now.day, day_number(filters.matches.today)))
    lasting = _lasting(filters, now.teams, today)
    lasting += filters.adjustment(now.teams, today, np.full(len(now.teams), now.season))
    rating[now.teams] += lasting - lasting.mean()
    sd = now.unit * now.gain * np.sqrt(standings[0].variance)
    scoring = now.unit * _standing(tempo, now).mean
    attack, defence = (rating + scoring) / 2, (rating - scoring) / 2
    return _with_interval(fitted.rating_frame(rating, sd=sd, attack=attack, defence=defence))


def _lasting(filters: Filters, team: Ints, day: Ints) -> Floats:
    """What lasting features, such as a team's usual side, add to ratings at today's worth."""
    total = np.zeros(len(team))
    for part in filters.evidence.values():
        if features := part.standing(team, day):
            total += worth(filters, list(features)) @ list(features.values())
    return total


def history(fitted: Fitted, filters: Filters, hindsight: bool) -> pl.DataFrame:
    matches, unit, strength = filters.matches, filters.seen.unit, filters.strength
    rating = np.array([_lasting(filters, side, matches.day) for side in sides_of(matches)])
    if not hindsight:
        after = matches.day + 1, matches.season
        rating += [filters.adjustment(side, *after) for side in sides_of(matches)]
    for block, weight, in_hindsight in filters.layers(filters.gain, known_through(matches)):
        if hindsight and not in_hindsight:
            continue
        estimate = block.ratings(hindsight)
        rating += unit * weight * estimate.mean
        if block is strength:
            sd = unit * filters.gain * np.sqrt(estimate.variance)
    played = matches.played
    return _with_interval(fitted.history_frame(rating=rating[:, played], sd=sd[:, played]))


def best_seasons(smoothed: pl.DataFrame) -> pl.DataFrame:
    """Each team's mean smoothed rating over a season's matches, and its mean SD in them."""
    seasons = smoothed.group_by("season", "team").agg(pl.mean("rating", "sd"), played=pl.len())
    full = pl.col("played") >= _FULL_SEASON * pl.col("played").max().over("season")
    ranked = seasons.filter(full).sort("rating", "season", "team", descending=[True, False, False])
    return _with_interval(ranked)


def _effect_sums(block: FilterBlock, amounts: Features) -> Estimate:
    coefficients = block.dynamics.coefficients(amounts)
    count, estimates = coefficients.shape[1], []
    for run in block.survivors:
        variance = (coefficients @ run.last.cov[:count, :count] * coefficients).sum(axis=1)
        estimates.append(Estimate(coefficients @ run.last.mean[:count], run.scale[-1] * variance))
    return block.average(estimates)


def _sums_today(filters: Filters, cases: list[dict[str, float]]) -> Estimate:
    """What each case, which is an amount of some features, adds to a margin in points or goals."""
    amounts = {
        name: np.array([case.get(name, 0) for case in cases]) for name in filters.row_features
    }
    now = Now.of(filters)
    sums = [_effect_sums(block, amounts) for block, _ in now.weights]
    mean = np.array([weight for _, weight in now.weights]) @ [each.mean for each in sums]
    return Estimate(mean, (now.unit * now.gain) ** 2 * sums[0].variance)


def worth(filters: Filters, features: list[str]) -> Floats:
    """What a unit of each of these features is worth today, in points or goals."""
    return _sums_today(filters, [{name: 1} for name in features]).mean


def effects(filters: Filters) -> pl.DataFrame:
    """The effects that the matches say something about, and their sum for a usual host."""
    matches, features = filters.matches, filters.row_features
    units = {effect.name: effect.per for effect in filters.strength.dynamics.effects if effect.per}
    felt = [name for name in units if features[name].any()]
    hosted = np.flatnonzero(~matches.neutral & ~matches.finals & matches.in_competition)
    usual_host = {"hosting": float(matches.has_hosts)}
    if len(hosted):
        usual_host = {name: features[name][hosted[-_RECENT_HOSTS:]].mean() for name in units}
    estimate = _sums_today(filters, [usual_host, *({name: 1.0} for name in felt)])
    columns = {
        "effect": ["home advantage", *felt],
        "estimate": estimate.mean,
        "sd": np.sqrt(estimate.variance),
        "per": ["a usual host, with all that follows", *(units[name] for name in felt)],
    }
    return _with_interval(pl.DataFrame(columns), "estimate")
