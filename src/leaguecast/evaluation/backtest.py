"""Walk-forward backtests: every match is forecast from earlier days alone, then scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.evaluation import baselines, scores, selection
from leaguecast.evaluation.baselines import BASE_RATES, MARKET
from leaguecast.evaluation.scores import CHANCES, MEASURES, stack_by_model
from leaguecast.evaluation.selection import ModelsLike, SeasonsLike
from leaguecast.matches.matches import Matches
from leaguecast.models import judging
from leaguecast.models.external import ForecastFile, ForecastSource, has_forecast
from leaguecast.models.forecast import Forecast
from leaguecast.models.market import market_of, model_weights, pooled
from leaguecast.models.parameters import ParamsLike
from leaguecast.models.protocol import Model
from leaguecast.models.registry import DEFAULT
from leaguecast.numeric.arrays import Bools, Floats
from leaguecast.odds.chances import DEFAULT_METHOD

BLEND = "blend"
_EVIDENCE = ("sheets", "shots", "odds", "futures")
Others = ForecastSource | Sequence[ForecastSource] | Mapping[str, ForecastSource]


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """How models, other people's forecasts, the market and base rates did. `backtest` gives one.

    Each table is a polars frame, worked out when it is first asked for. In all of them `model`
    names the forecaster. The measures are `tips, margin_error, log_loss, brier, rps, bits`.

    Attributes:
        matches: The matches that were scored.
        forecasts: Each model's `Forecast` of them, by label.
        three_way: Whether the draw was scored as a result of its own.
        notes: What to bear in mind, such as matches left out.

    Examples:
        >>> import leaguecast as lc
        >>> result = lc.backtest(lc.invent("afl").matches, "vsrs", [2024, 2025])
        >>> result.by_season.select("season", "model").rows()
        [('2024', 'vsrs'), ('2024', 'base rates'), ('2025', 'vsrs'), ('2025', 'base rates')]
    """

    matches: Matches
    forecasts: dict[str, Forecast]
    figures: dict[str, Floats]  # everyone's `[match, 4]`: three chances and a margin, or NaN
    three_way: bool
    draws: str | None
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([str(self.summary), *self.notes])

    def _repr_html_(self) -> str:
        return as_html(self.title, self.summary, notes=self.notes)

    @property
    def title(self) -> str:
        """The league, the seasons and the kind of scoring, in words."""
        seasons = selection.name_seasons(self.matches, self.matches.season.tolist())
        ways = "three" if self.three_way else "two"
        return f"{self.matches.league.name} {seasons}: {ways}-way scores"

    @cached_property
    def _margin(self) -> Floats:
        return judging.actual_margin(self.matches)

    @cached_property
    def _scored(self) -> dict[str, pl.DataFrame]:
        played = self.matches.frame.select(
            "date", "season", "round", "stage", "home", "away", "venue", "home_score", "away_score"
        ).with_columns(actual_margin=pl.Series(self._margin))
        frames = {}
        for label, figures in self.figures.items():
            forecasts = pl.DataFrame(figures, [*CHANCES, "margin"], orient="row").fill_nan(None)
            frames[label] = scores.score(played.hstack(forecasts), self.three_way, self.draws)
        return frames

    @cached_property
    def scored(self) -> pl.DataFrame:
        """Every forecast with its scores, those of the market and base rates included."""
        made = pl.col("p_home").is_not_null() | pl.col("margin").is_not_null()
        return stack_by_model(self._scored).filter(made)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """`model, matches, correct`, each measure's mean, and `total_bits`.

        The market's row is of the matches that have odds.
        """
        return scores.summarise(self.scored)

    @cached_property
    def by_season(self) -> pl.DataFrame:
        """`season`, then the columns of `summary`."""
        frame = scores.summarise(self.scored, ["season", "model"])
        return frame.sort(pl.col("season").cast(pl.Enum(self.matches.seasons)), maintain_order=True)

    @cached_property
    def beside_market(self) -> pl.DataFrame:
        """The summary of only those matches that have odds."""
        if MARKET not in self.figures:
            raise LeaguecastError("None of these matches has odds. Add home_odds and away_odds.")
        priced = has_forecast(self.figures[MARKET])
        frames = {label: frame.filter(priced) for label, frame in self._scored.items()}
        return scores.summarise(stack_by_model(frames))

    @cached_property
    def per_match(self) -> pl.DataFrame:
        """`model`, the columns of `predict`, the result and its scores.

        The likeliest score is given only where scores are low, as it is slow to find otherwise.
        Where there are odds, it adds them and `market_p_home, market_p_draw, market_p_away,
        market_margin, market_log_loss`.
        """
        labels = [label for label in self._scored if label not in (MARKET, BASE_RATES)]
        frames = {label: self._scored[label] for label in labels}
        for label, forecast in self.forecasts.items():
            table = forecast.table(scorelines=self.three_way)
            frames[label] = table.hstack(frames[label].drop(table.columns, strict=False))
        if MARKET in self._scored:
            market = self._scored[MARKET].select(*CHANCES, "margin", "log_loss")
            market = market.select(pl.all().name.prefix("market_"))
            odds = self.matches.frame.select("^(home|draw|away)_odds$")
            frames = {label: frame.hstack([*odds, *market]) for label, frame in frames.items()}
        return stack_by_model(frames)

    @cached_property
    def differences(self) -> pl.DataFrame:
        """`model, versus, measure, matches, difference, standard_error`, for every pair.

        The difference is `model` less `versus`, on the matches that both forecast.
        """
        measures = {label: frame.select(MEASURES) for label, frame in self._scored.items()}
        return scores.paired_differences(measures, counted="matches")

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """`model, bin, count, forecast, observed, low, high`, in 5% bins of forecast chance.

        `observed` is how often those results came about, and `low` to `high` is its 95% interval.
        """
        results = [0, 1, 2] if self.three_way else [0, 2]
        came = scores.happened(self._margin)[:, results].ravel()
        chances = {label: figures[:, results].ravel() for label, figures in self.figures.items()}
        return stack_by_model({label: scores.binned(p, came) for label, p in chances.items()})

    @cached_property
    def decided_calibration(self) -> pl.DataFrame:
        """The same bins of each side's win expectancy, in matches that had a winner."""
        frames, decided = {}, self._margin != 0
        won = 1.0 * (self._margin[decided] > 0)
        for label, figures in self.figures.items():
            own = self.forecasts[label].distribution.extra if label in self.forecasts else {}
            home = own.get("win_expectancy", judging.win_expectancy(figures))[decided]
            frames[label] = scores.binned(np.append(home, 1 - home), np.append(won, 1 - won))
        return stack_by_model(frames)

    @cached_property
    def coverage(self) -> pl.DataFrame:
        """`model, level, matches, coverage, low, high`: how often margins fell in each interval."""
        if not self.forecasts:
            raise LeaguecastError("Only a model gives margin intervals. Name one.")
        margin = judging.actual_margin(self.matches, full_time=True)
        forecasts = self.forecasts.items()
        frames = {label: scores.coverage(each.distribution, margin) for label, each in forecasts}
        return stack_by_model(frames)


def backtest(
    matches: Matches,
    models: ModelsLike = DEFAULT,
    seasons: SeasonsLike = None,
    *,
    params: ParamsLike | None = None,
    against: Others | None = None,
    stage: str | None = None,
    draws: str | None = None,
    margin: str = DEFAULT_METHOD,
    only_with_odds: bool = False,
    blend: bool = False,
    withhold_odds: bool = False,
    without: str | Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Backtest:
    """Forecast past matches, each from earlier days alone, and score the forecasts.

    Args:
        matches: What `read_matches` gives. Models learn from every row, and only the chosen
            competition is scored.
        models: A model or its name, a list of them, or a mapping of them by label.
        seasons: The seasons to score, by label or first year. By default, all but the first.
        params: Parameter values, or a file of them. Each model takes those that it has.
        against: A file or frame of other people's forecasts, a list of them, or a mapping by
            label. Every score is then of the matches in common.
        stage: Score only `regular`, `finals` or one round of the finals.
        draws: Whether a tip in a drawn match is `right`, `wrong` or `half`, or is to `skip`.
        margin: How to take the margin out of odds: `power`, `shin` or `proportional`.
        only_with_odds: Score only the matches that have odds.
        blend: Also score a blend of the first model and the market, with its weight fitted on
            earlier seasons. Every score is then of the matches that have odds.
        withhold_odds: Hide earlier matches' odds from the models. The market is still scored.
        without: Kinds of evidence, such as `sheets`, `shots` or `odds`. Each adds a row for each
            model without it.
        progress: Called with the number of models done, and of all models.

    Returns:
        The scores, beside those of the league's base rates and of any odds.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("afl").matches
        >>> result = lc.backtest(matches, ["vsrs", "arc-elo"], seasons=range(2023, 2026))
        >>> result.summary["model"].to_list()
        ['vsrs', 'arc-elo', 'base rates']
        >>> result.summary["log_loss"].arg_max()  # the base rates do worst
        2
    """
    chosen, three_way = selection.choose_seasons(matches, seasons), judging.is_three_way(matches)
    scores.draw_credit(draws, three_way)  # refuse a mistake before the models run
    made, kinds = selection.make_models(models, params), _kinds_of_evidence(without)
    if max(chosen) < matches.season.max():  # a new table would lose what this one has worked out
        matches = matches.take(matches.season <= max(chosen))
    rows = selection.choose_rows(matches, chosen, stage)

    others = _read_others(against, matches, [*made, BLEND, MARKET, BASE_RATES])
    prices = _market_figures(matches, rows, margin)
    covered = {label: has_forecast(figures) for label, figures in others.items()}
    covered |= {label: model.covers(matches) for label, model in made.items()}
    if only_with_odds or blend:
        covered[MARKET] = ~np.isnan(prices[:, 0]) if blend else has_forecast(prices)
    rows, notes = _rows_in_common(rows, covered)

    played = matches.take(rows)
    known = baselines.without(matches, "odds") if withhold_odds else matches
    entries = _entries(made, kinds, known)
    forecasts, figures = {}, {}
    for done, (label, (model, seen)) in enumerate(entries.items(), 1):
        forecast = forecasts[label] = Forecast(played, model.walk(seen, np.flatnonzero(rows)), seen)
        figures[label] = np.column_stack([forecast.results(), forecast.distribution.margin()])
        _check_finite(label, figures[label], played)
        if progress:
            progress(done, len(entries))
    notes += selection.hindsight_notes(made, matches, played.season)
    for label, kind in product(made, kinds):
        if np.allclose(figures[label], figures[f"{label} without {kind}"], rtol=0, atol=1e-9):
            notes.append(f"{label} made no use of {kind} in these matches.")
    if blend:
        label, model = next(iter(made.items()))
        weights = model_weights(model, known, prices, played.season)[played.season]
        chances = pooled(figures[label][:, :3], prices[rows, :3], weights)
        margins = weights * figures[label][:, 3] + (1 - weights) * prices[rows, 3]
        figures[BLEND] = np.column_stack([chances, margins])
        rivals = {label: figures[label], "the market": prices[rows]}
        notes.append(_blend_note(figures[BLEND], rivals, weights, played, three_way))
    figures |= {label: values[rows] for label, values in others.items()}
    if priced := has_forecast(prices[rows]).sum():
        figures[MARKET] = prices[rows]
        if priced < len(played):
            notes.append(f"The market's scores are of the {priced:,} matches that have odds.")
    figures[BASE_RATES] = baselines.base_rates(matches, three_way)[rows]
    return Backtest(played, forecasts, figures, three_way, draws, tuple(notes))


def _entries(
    models: dict[str, Model], kinds: list[str], known: Matches
) -> dict[str, tuple[Model, Matches]]:
    """By label, each model and what it may see: first everything, then all but one kind."""
    entries = {label: (model, known) for label, model in models.items()}
    for label, kind in product(models, kinds):
        lacking = baselines.without(known, kind)
        entries[f"{label} without {kind}"] = models[label].without(kind), lacking
    return entries


def _blend_note(
    blended: Floats, rivals: dict[str, Floats], weights: Floats, played: Matches, three_way: bool
) -> str:
    """The model's weight, and whether the blend beat both the model and the market."""
    margin = judging.actual_margin(played)
    own = judging.log_loss(blended, margin, three_way)
    verdicts = []
    for label, figures in rivals.items():
        _, gap, error = scores.paired_difference(own, judging.log_loss(figures, margin, three_way))
        if gap is None or error is None or abs(gap) <= 2 * error + 1e-12:
            verdicts.append(f"cannot be told from {label}")
        else:
            verdicts.append(f"beats {label}" if gap < 0 else f"loses to {label}")
    span = " to ".join(dict.fromkeys([f"{weights.min():.0%}", f"{weights.max():.0%}"]))
    return (
        f"The blend gives the model a weight of {span}, fitted on earlier seasons' odds. "
        f"By log loss, it {' and '.join(verdicts)}."
    )


def _kinds_of_evidence(names: str | Sequence[str]) -> list[str]:
    kinds = [name.strip().lower() for name in ([names] if isinstance(names, str) else names)]
    for kind in kinds:
        if kind not in _EVIDENCE:
            raise LeaguecastError(f"A model cannot go without '{kind}'.{suggest(kind, _EVIDENCE)}")
    return list(dict.fromkeys(kinds))


def _market_figures(matches: Matches, rows: Bools, method: str) -> Floats:
    """Where any of the rows has odds, a line without odds is not scored."""
    figures = market_of(matches, method)
    unpriced = np.isnan(figures[:, 0])
    if not unpriced[rows].all():
        figures[unpriced] = np.nan
    return figures


def _rows_in_common(rows: Bools, covered: Mapping[str, Bools]) -> tuple[Bools, list[str]]:
    """Those rows that every one of these forecasters covers, and notes on the rest."""
    notes = []
    for label, given in covered.items():
        if not (rows & given).any():
            raise LeaguecastError(
                f"{label} has no forecast for any of these {rows.sum():,} matches. "
                "Check the league and the seasons."
            )
        if missed := (rows & ~given).sum():
            notes.append(f"Left out, with no forecast from {label}: {missed:,} matches.")
        rows = rows & given
    return rows, notes


def _read_others(against: Others | None, matches: Matches, taken: list[str]) -> dict[str, Floats]:
    if isinstance(against, Mapping):
        files = [ForecastFile(source, label) for label, source in against.items()]
    elif isinstance(against, Sequence) and not isinstance(against, str):
        files = [ForecastFile(source) for source in against]
    else:
        files = [] if against is None else [ForecastFile(against)]
    others: dict[str, Floats] = {}
    for file in files:
        others[selection.unused_label(file.name, [*taken, *others])] = file.figures(matches)
    return others


def _check_finite(label: str, figures: Floats, played: Matches) -> None:
    failed = np.flatnonzero(~np.isfinite(figures).all(axis=1))
    if len(failed):
        date, home, away = played.frame.select("date", "home", "away").row(int(failed[0]))
        raise LeaguecastError(
            f"{label} gave no usable forecast for {len(failed):,} matches, first for {home} v "
            f"{away} on {date}. Check its parameters, or begin with a later season."
        )
