"""Fitting a model's parameters to past seasons, and checking them on later ones."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import tomli_w
from pydantic import BaseModel, ValidationError

from leaguecast.base.files import write_atomically
from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError, warn
from leaguecast.evaluation import selection
from leaguecast.evaluation.backtest import Backtest, backtest
from leaguecast.evaluation.baselines import without
from leaguecast.evaluation.scores import draw_credit, margin_log_loss
from leaguecast.evaluation.search import Trials, find_best, free_parameters, objective_named
from leaguecast.evaluation.selection import Between, SeasonsLike, choose_rows, name_seasons
from leaguecast.leagues.load import read_toml
from leaguecast.matches.matches import Matches
from leaguecast.models.judging import actual_margin
from leaguecast.models.parameters import Parameter, ParamsLike, Values
from leaguecast.models.protocol import Model
from leaguecast.models.registry import DEFAULT, ModelLike, make_model

_TRIALS = 4000
_HELD_BACK = 0.2  # of the seasons, when no last one is named


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """What `tune` found.

    Attributes:
        model: The model with its fitted values, for `fit` and `backtest`.
        parameters: `parameter, before, after, low, high`. A value is null where the model learns
            it from the results.
        scores: `sample, seasons, parameters`, then the columns of `Backtest.summary`. It scores
            the values from before and after, on the fitted seasons and on later ones.
        objective: What was made best.
        trials: How many sets of values were tried.
        converged: Whether the search settled before it ran out of trials.
        notes: What to bear in mind, such as a value that ended at its bound.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("afl").matches
        >>> tuning = lc.tune(matches, "vsrs", only=["k"])
        >>> tuning.parameters.columns
        ['parameter', 'before', 'after', 'low', 'high']
        >>> tuning.write("vsrs.toml")
        >>> ratings = lc.fit(matches, "vsrs", params="vsrs.toml").ratings()
    """

    model: Model
    parameters: pl.DataFrame
    scores: pl.DataFrame
    objective: str
    trials: int
    converged: bool
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([str(self.parameters), str(self.scores), *self.notes])

    def _repr_html_(self) -> str:
        title = f"{self.model.name} by {self.objective}, {self.trials:,} trials"
        return as_html(title, self.parameters, self.scores, notes=self.notes)

    @property
    def values(self) -> Values:
        """What was fitted, and what was set beforehand."""
        return self.model.overrides

    def write(self, path: str | PathLike[str]) -> None:
        """Save the values for `--params`. No other kind of file is ever replaced."""
        model, tables = self.model, existing_tables(Path(path))
        own = {"tuned_to": model.tuned_to or 0, "tuned_on": model.tuned_on, "models": self.values}
        for key, entry in own.items():
            tables.setdefault(key, {})[model.name] = entry
        write_atomically(Path(path).resolve(), tomli_w.dumps(tables).encode())


def tune(
    matches: Matches,
    model: ModelLike = DEFAULT,
    seasons: SeasonsLike = None,
    *,
    objective: str = "log-loss",
    max_error: float | None = None,
    params: ParamsLike | None = None,
    only: Sequence[str] = (),
    hold: Sequence[str] = (),
    trials: int | None = None,
    stage: str | None = None,
    draws: str | None = None,
    withhold_odds: bool = False,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Tuning:
    """Fit a model's parameters to some seasons, and check them on later ones.

    Args:
        matches: What `read_matches` gives.
        model: A model's name, or the model itself.
        seasons: The seasons to fit, by label or first year. By default the first is left for
            learning, and the latest fifth are held back as the check.
        objective: `log-loss`, `rps`, `brier`, `margin-error`, `margin-log-loss` or `tips`.
        max_error: For `tips`, the margin error to stay under. By default, the present one.
        params: Values to start from, or a file of them, in place of the league's.
        only: Fit just these parameters.
        hold: Leave these parameters as they are.
        trials: The most sets of values to try: 4,000 by default.
        stage: Score only this stage, as in `backtest`.
        draws: What a draw does to a tip in the scores, as in `backtest`.
        withhold_odds: Hide the bookmakers' odds from the model.
        seed: Varies the random search that `tips` uses.
        progress: Called with the trials run and the most allowed.

    Returns:
        The fitted model, its values and its scores.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("afl", range(2015, 2025), home_advantage=20).matches
        >>> tuning = lc.tune(matches, "vsrs", objective="margin-error", only=["home_advantage"])
        >>> round(tuning.values["home_advantage"], -1)
        20.0
    """
    objective, chosen = objective_named(objective), _seasons_to_fit(matches, seasons)
    if max_error is not None and objective != "tips":
        raise LeaguecastError("A bound on the margin error goes with the objective 'tips'.")
    draw_credit(draws, three_way=False)  # refuse a mistake before the long search, not after it
    before = make_model(model, params)
    matches = without(matches, "odds") if withhold_odds else matches
    seen = matches.take(matches.season <= max(chosen))
    rows = np.flatnonzero(choose_rows(seen, chosen, stage))
    runner = Trials(before, seen, rows, objective, _TRIALS if trials is None else trials, progress)
    free, present = free_parameters(before, seen, chosen, only, hold)

    _try_present_values(runner, max_error)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        converged = find_best(runner, free, present, bool(only), seed)
    _check_search(runner, converged)

    moved = {name: value for name, value in runner.best.items() if value != present[name]}
    after = _fitted_model(runner, moved, last_year=matches.years[max(chosen)])
    scorable = choose_rows(matches, range(len(matches.seasons)), stage)
    later = np.unique(matches.season[scorable & (matches.season > max(chosen))]).tolist()
    notes = _search_notes(runner, free, moved)
    notes += selection.hindsight_notes({f"Before, {before.name}": before}, matches, later)
    if not later:
        notes.append("No later season is left to check the fit on.")
    scores = []
    for sample, indices in {"fitted": chosen, "later": later}.items():
        if indices:
            labels = [matches.seasons[season] for season in indices]
            models = {"before": before, "after": after}
            tested = backtest(matches, models, labels, stage=stage, draws=draws)
            scores.append(_score_rows(tested, sample, name_seasons(matches, indices), objective))
    table = _parameter_table(free, present, runner.best)
    return Tuning(after, table, pl.concat(scores), objective, runner.count, converged, tuple(notes))


def _seasons_to_fit(matches: Matches, seasons: SeasonsLike) -> list[int]:
    chosen = selection.choose_seasons(matches, seasons)
    if seasons is None or (isinstance(seasons, Between) and seasons.last is None):
        return chosen[: -math.ceil(_HELD_BACK * len(chosen))] or chosen
    return chosen


def _try_present_values(runner: Trials, max_error: float | None) -> None:
    """Refuse values that give no forecasts, and set the bound that `tips` must stay under."""
    losses, _ = runner.judge(runner.model)
    if not np.isfinite(losses).all():
        raise LeaguecastError(
            f"The fit failed: {runner.model.name} gives no usable forecasts with its present "
            "values. Set others to start from."
        )
    if runner.objective == "tips":
        runner.max_error = losses.sum() / len(losses) if max_error is None else max_error


def _check_search(runner: Trials, converged: bool) -> None:
    if runner.objective == "tips" and runner.lowest > 0:
        raise LeaguecastError(
            f"The fit failed: no trial had a margin error of {runner.max_error:g} or less. "
            f"The least was {runner.lowest:.4g}, so set a bound above that."
        )
    if not converged:
        warn(
            f"The search had not settled after {runner.count:,} trials. These values are its best."
        )


def _fitted_model(runner: Trials, moved: Values, last_year: int) -> Model:
    """The model with the best values, marked with what they were fitted on."""
    before = runner.model
    # A team's own value that did not move had no bearing on these seasons.
    best = {name: value for name, value in runner.best.items() if name in moved or "." not in name}
    after = before.changed(best)
    after.tuned_to, after.tuned_on = last_year, runner.matches.league.name
    if before.overrides.keys() - moved.keys():  # some values remain from an earlier fit
        after.tuned_to = max(last_year, before.tuned_to or 0)
    return after


def _search_notes(runner: Trials, free: dict[str, Parameter], moved: Values) -> list[str]:
    notes = [] if moved else ["No trial did better than the present values."]
    if runner.diverged:
        notes.append(f"{runner.diverged:,} trials diverged, and were passed over.")
    at_a_bound = []
    for name, value in moved.items():
        low, high = free[name].low, free[name].high
        if min(value - low, high - value) <= 1e-6 * (high - low):
            at_a_bound.append(name)
    return [*notes, f"At a bound: {', '.join(at_a_bound)}."] if at_a_bound else notes


def _parameter_table(free: dict[str, Parameter], present: Values, best: Values) -> pl.DataFrame:
    rows = [
        (name, present[name], best.get(name, present[name]), parameter.low, parameter.high)
        for name, parameter in free.items()
    ]
    numbers = dict.fromkeys(("before", "after", "low", "high"), pl.Float64)
    return pl.DataFrame(rows, {"parameter": pl.String, **numbers}, orient="row").fill_nan(None)


def _score_rows(tested: Backtest, sample: str, seasons: str, objective: str) -> pl.DataFrame:
    """The scores of the values from before and after, without the baselines'."""
    summary = tested.summary.head(2).rename({"model": "parameters"})
    if objective == "margin-log-loss":
        margin, forecasts = actual_margin(tested.matches, full_time=True), tested.forecasts.values()
        losses = [margin_log_loss(each.distribution, margin).mean() for each in forecasts]
        summary = summary.with_columns(margin_log_loss=pl.Series(losses))
    return summary.select(pl.lit(sample).alias("sample"), pl.lit(seasons).alias("seasons"), "*")


class _ParametersFile(BaseModel, extra="forbid", strict=True):
    tuned_to: dict[str, float] = {}
    tuned_on: dict[str, str] = {}
    models: dict[str, dict[str, float]] = {}


def existing_tables(path: Path) -> dict[str, Any]:
    """What a parameters file holds already. Any other file, or a missing folder, is refused."""
    if not path.parent.is_dir():
        raise LeaguecastError(f"{path}: there is no folder {path.parent}. Make it first.")
    if not path.exists() or not path.stat().st_size:
        return {}
    with suppress(LeaguecastError, ValidationError):
        if tables := read_toml(path):
            _ParametersFile.model_validate(tables)
            return tables
    raise LeaguecastError(
        f"{path}: this is not a parameters file, so it has been left alone. Choose a new name."
    )
