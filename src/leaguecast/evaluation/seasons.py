"""Season backtests: past seasons simulated again from partway, and their odds scored."""

import datetime as dt
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.competition.proofs.clinching import Clinching
from leaguecast.competition.record.record import Record
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import ladder
from leaguecast.errors import LeaguecastError
from leaguecast.evaluation import selection
from leaguecast.evaluation.scores import binned, paired_differences, share_inside, stack_by_model
from leaguecast.evaluation.selection import ModelsLike, SeasonsLike
from leaguecast.matches.matches import Matches
from leaguecast.models.parameters import ParamsLike
from leaguecast.models.registry import DEFAULT
from leaguecast.numeric.arrays import Floats
from leaguecast.simulation.season import Season
from leaguecast.simulation.simulate import simulate

QUARTERS = (0.0, 0.25, 0.5, 0.75)
_RANGE = 0.8  # of `points_low` to `points_high`
_FORECAST = ("model", "season", "played")


@dataclass(frozen=True, eq=False, repr=False)
class SeasonBacktest:
    """How good past seasons' simulated odds were. `backtest_seasons` gives one.

    A forecast is one model's simulation of one season from one day. In every table, `played` is
    the share of the regular season that the forecast had seen. The measures are `brier,
    finals_brier, title_log_loss, position_rps, points_error, points_coverage`.

    Attributes:
        teams: A row for each team in each forecast: its real `points` and `position`, its
            `mean_points, points_low, points_high`, and their scores.
        odds: A row for each of a team's outcomes in each forecast: `outcome, probability,
            happened, brier, log_loss`.
        notes: Which seasons could not be scored, and why.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("epl", range(2022, 2025)).matches
        >>> result = lc.backtest_seasons(matches, "vsrs", played=[0.5], runs=500)
        >>> result.by_season["season"].to_list()
        ['2023-24', '2024-25']
    """

    teams: pl.DataFrame
    odds: pl.DataFrame
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([str(self.summary), *self.notes])

    def _repr_html_(self) -> str:
        return as_html("Season backtest", self.summary, notes=self.notes)

    @cached_property
    def by_season(self) -> pl.DataFrame:
        """`model, season, played` and the measures: one row a forecast."""
        outcome = pl.col("outcome")
        odds = self.odds.group_by(_FORECAST).agg(
            pl.col("brier").mean(),
            finals_brier=pl.col("brier").filter(outcome == "finals").mean(),
            title_log_loss=pl.col("log_loss").filter(outcome == "champion", "happened").mean(),
        )
        table = self.teams.group_by(_FORECAST, maintain_order=True).agg(
            pl.col("position_rps", "points_error", "points_coverage").mean()
        )
        frame = odds.join(table, _FORECAST, "right", maintain_order="right")
        return frame.select(*_FORECAST, pl.exclude(_FORECAST))

    @cached_property
    def summary(self) -> pl.DataFrame:
        """`played, model, seasons`, and each measure's mean over the seasons."""
        groups = self.by_season.group_by("played", "model", maintain_order=True)
        return groups.agg(pl.len().alias("seasons"), pl.exclude("season").mean())

    @cached_property
    def by_outcome(self) -> pl.DataFrame:
        """Each outcome's scores, and its `skill` over giving every team the same chance."""
        rate = pl.col("happened").mean()
        return self.odds.group_by("outcome", "played", "model", maintain_order=True).agg(
            pl.col("season").n_unique().alias("seasons"),
            pl.col("brier", "log_loss").mean(),
            skill=(1 - pl.col("brier").mean() / (rate * (1 - rate))).fill_nan(None),
        )

    @cached_property
    def differences(self) -> pl.DataFrame:
        """`model` less `versus` over all starting points. Each season is one paired observation."""
        seasons = self.by_season.drop("played").group_by("model", "season", maintain_order=True)
        each = seasons.mean().drop("season").partition_by("model", as_dict=True, include_key=False)
        measures = {str(label): frame for (label,), frame in each.items()}
        return paired_differences(measures, counted="seasons")

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """All outcomes in 5% bins. They are not independent, so the intervals are too narrow."""
        frames = {}
        for (label,), own in self.odds.partition_by("model", as_dict=True).items():
            frames[str(label)] = binned(own["probability"].to_numpy(), own["happened"].to_numpy())
        return stack_by_model(frames)


def backtest_seasons(
    matches: Matches,
    models: ModelsLike = DEFAULT,
    seasons: SeasonsLike = None,
    *,
    params: ParamsLike | None = None,
    played: Sequence[float] = QUARTERS,
    cold: bool | Literal["both"] = False,
    runs: int = 10_000,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SeasonBacktest:
    """Simulate finished seasons again from partway, and score their odds against how they ended.

    Args:
        matches: What `read_matches` gives.
        models: A model or its name, a list of them, or a mapping of them by label.
        seasons: The seasons to score, by label or first year. By default, all but the first.
        params: Parameter values, or a file of them.
        played: Start on the day by which each of these shares of the regular season was played.
        cold: Fix strengths at their estimates. `"both"` scores each model as usual and cold.
        runs: How many times each forecast plays its season.
        seed: The same seed gives the same result.
        workers: Threads; by default, one a core.
        executor: Somewhere else to run, as in `simulate`.
        progress: Called with the number of starting points done, and of all of them.

    Returns:
        Every forecast, with its scores.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("epl", range(2022, 2025)).matches
        >>> result = lc.backtest_seasons(matches, "vsrs", played=[0, 0.75], runs=500)
        >>> before_the_season, late_in_it = result.summary["points_error"]
        >>> late_in_it < before_the_season
        True
    """
    chosen, made = selection.choose_seasons(matches, seasons), selection.make_models(models, params)
    if not played or not all(0 <= share < 1 for share in played):
        raise LeaguecastError("Give the shares of a season played from 0 to under 1, such as 0.5.")
    undated = pl.col("season").is_null() & pl.col("date").is_null()
    if len(chosen) > 1 and matches.futures is not None and matches.futures.filter(undated).height:
        raise LeaguecastError("To score several seasons, give the futures a season or a date.")
    if matches.lineups:  # undated news is today's, which nobody knew of then
        dated = tuple(item for item in matches.lineups.news if item.given)
        matches = replace(matches, lineups=replace(matches.lineups, news=dated))
    endings, notes = _endings(matches, chosen)
    modes = (False, True) if cold == "both" else (bool(cold),)
    options: dict[str, Any] = {"workers": workers, "executor": executor, "proofs": False}
    starts = list(product(endings, sorted({float(share) for share in played})))
    teams, odds = [], []
    for done, (season, share) in enumerate(starts, 1):
        day, label = _day_by_which(matches, season, share), matches.seasons[season]
        known = matches.before(day)
        for name, model in made.items():
            fitted = model.fit(known)
            for is_cold in modes:
                run = simulate(fitted, runs, seed, cold=is_cold, season=label, **options)
                heading = _heading(f"{name} (cold)" if is_cold else name, label, share, day)
                teams.append(_score_table(run, endings[season]).select(*heading, "*"))
                odds.append(_score_odds(run, endings[season]).select(*heading, "*"))
        if progress:
            progress(done, len(starts))
    notes += selection.hindsight_notes(made, matches, list(endings))
    return SeasonBacktest(pl.concat(teams), pl.concat(odds), tuple(notes))


def _day_by_which(matches: Matches, season: int, share: float) -> dt.date:
    """The day on which this share of a regular season had been played."""
    regular = selection.choose_rows(matches, [season], None) & ~matches.finals
    day: dt.date = matches.frame["date"].filter(regular)[int(share * regular.sum())]
    return day


def _heading(model: str, season: str, played: float, day: dt.date) -> list[pl.Expr]:
    """The columns that say which forecast a row belongs to."""
    values = {"model": model, "season": season, "played": played, "as_of": day}
    return [pl.lit(value).alias(name) for name, value in values.items()]


@dataclass(frozen=True)
class _Ending:
    """What happened, with teams in alphabetical order."""

    table: pl.DataFrame  # team, points, position
    outcomes: pl.DataFrame  # team, and a column for each outcome that was decided


def _endings(matches: Matches, seasons: list[int]) -> tuple[dict[int, _Ending], list[str]]:
    """How each season ended, and notes on those that cannot be scored."""
    endings: dict[int, _Ending] = {}
    gaps: dict[tuple[str, str], list[str]] = {}
    for season in seasons:
        try:
            endings[season], undecided = _ending(matches, season)
        except LeaguecastError as error:
            gaps.setdefault(("Skipped", str(error)), []).append(matches.seasons[season])
            continue
        if undecided:
            gap = ("Partly scored", f"the results do not decide {', '.join(undecided)}.")
            gaps.setdefault(gap, []).append(matches.seasons[season])
    notes = []
    for (what, why), labels in gaps.items():
        span = f"{len(labels)} seasons, {labels[0]} to {labels[-1]}"
        notes.append(f"{what} {', '.join(labels) if len(labels) < 6 else span}: {why}")
    if not endings:
        raise LeaguecastError("\n".join(["None of those seasons can be scored.", *notes]))
    return endings, notes


def _ending(matches: Matches, season: int) -> tuple[_Ending, list[str]]:
    if not matches.league.knows(matches.seasons[season], matches.years[season]):
        raise LeaguecastError("the rules are not known.")
    record = Record(matches, season)
    listed = len(record.regular) + len(record.rulings)
    short = record.quota is not None and 2 * listed < record.quota.sum()
    competition = None if short or not record.regular.played.any() else Competition(record)
    if competition is None or len(competition.regular):
        raise LeaguecastError("the regular season is unfinished.")
    table, outcomes = ladder(record).sort("team"), Clinching(competition).proved().sort("team")
    position = "overall" if "overall" in table.columns else "position"
    undecided = [column.name for column in outcomes.iter_columns() if column.null_count()]
    final = table.select("team", pl.col("points").cast(pl.Float64), position=position)
    return _Ending(final, outcomes.drop(undecided)), undecided


def _score_odds(run: Season, ending: _Ending) -> pl.DataFrame:
    happened = ending.outcomes.unpivot(index="team", variable_name="outcome", value_name="happened")
    names = ending.outcomes.columns[1:]
    given = run.forecasts.sort("team").select(names).to_numpy().T.ravel()
    p, came = pl.col("probability"), pl.col("happened")
    # Half a run on either side keeps the loss finite for what no run produced.
    chance = (pl.when(came).then(p).otherwise(1 - p) * run.runs + 0.5) / (run.runs + 1)
    frame = happened.insert_column(2, pl.Series("probability", given))
    return frame.with_columns(brier=(p - came) ** 2, log_loss=-chance.log())


def _score_table(run: Season, ending: _Ending) -> pl.DataFrame:
    final, count = ending.table, ending.table.height
    places: Floats = run.positions.sort("team", "position")["probability"].to_numpy()
    reached = np.arange(1, count + 1) >= final["position"].to_numpy()[:, None]
    squares = (places.reshape(count, count).cumsum(axis=1) - reached) ** 2
    p, points, actual = pl.col("probability"), pl.col("points"), pl.col("points_right")
    totals = run.points.join(final, "team").group_by("team")
    shares = totals.agg(
        below=p.filter(points < actual).sum(), up_to=p.filter(points <= actual).sum()
    )
    below, up_to = shares.sort("team").drop("team").to_numpy().T
    forecast = run.forecasts.sort("team").select("mean_points", "points_low", "points_high")
    return final.hstack(forecast).with_columns(
        position_rps=squares.sum(axis=1) / max(count - 1, 1),
        points_error=(pl.col("mean_points") - points).abs(),
        points_coverage=share_inside(below, up_to, _RANGE),
    )
