"""Any other tool's forecasts, as a model.

A match that the file lists gets the file's chances and margin. Pairings that no file could list,
such as finals, come from ratings fitted to its forecasts by least squares.
"""

import logging
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl
import scipy

from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.columns import FIXTURE_COLUMNS
from leaguecast.matches.matches import Matches, day_number
from leaguecast.models.distributions import Distribution, NormalMargin, Reweighted
from leaguecast.models.features import error_sd, levels
from leaguecast.models.forecast_file import ForecastFile, ForecastSource, has_forecast
from leaguecast.models.overtime import after_overtime, before_overtime, settled_by_rule
from leaguecast.models.parameters import Parameter
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import FixedSampler, Sampler
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.odds.offers import same_matches

_HALF_LIFE = 60  # days, for forecasts of matches that have been played
_RIDGE = 1e-4
_FEWEST_RESULTS = 20  # from which to learn how widely margins spread


class External(Model):
    """Another tool's forecasts, as a model.

    Args:
        source: A file's path or a frame, with `date, home, away` and either `p_home, p_draw,
            p_away` or `margin`, or both.
        **values: `margin_sd`, if it is not to be learnt from earlier results.

    Examples:
        >>> import leaguecast as lc
        >>> theirs = lc.fit(matches, "vsrs").predict(all=True)
        >>> theirs = theirs.select("date", "home", "away", "margin")
        >>> lc.fit(matches, lc.External(theirs)).predict()["margin"][0] == theirs["margin"][0]
        True
    """

    from_file = True
    parameters: ClassVar[dict[str, Parameter]] = {
        "margin_sd": Parameter(37, 0.1, 500, "SD of a margin about its forecast", local=True),
    }

    def __init__(self, source: ForecastSource, **values: float) -> None:
        self.file = ForecastFile(source)
        self.name = self.file.name  # type: ignore[misc]
        super().__init__(**values)

    def fit(self, matches: Matches) -> "FittedExternal":
        return FittedExternal(self, matches)

    def covers(self, matches: Matches) -> Bools:
        return has_forecast(self.file.figures(matches))

    def walk(self, matches: Matches, rows: Ints) -> Distribution:
        fitted, figures = self.fit(matches), self.file.figures(matches)[rows]
        fitted.require(matches.take(rows), ~has_forecast(figures))
        return fitted.spread(matches.take(rows), figures)


class FittedExternal(Fitted):
    """`figures[row]` holds the file's three chances and margin for each row of the matches."""

    model: External

    def __init__(self, model: External, matches: Matches) -> None:
        super().__init__(model, matches)
        self.figures = model.file.figures(matches)
        self.fixed_sd = model.values(matches.league)["margin_sd"]

    def _sd(self, fixtures: Matches) -> Floats:
        if not np.isnan(self.fixed_sd):
            return np.full(len(fixtures), self.fixed_sd)
        matches = self.matches
        if matches.played.sum() < _FEWEST_RESULTS and not np.isnan(self.figures[:, 3]).all():
            raise LeaguecastError(
                f"{self.model.file.place}: too few results show how far margins stray from a "
                "forecast. Add earlier results, or give their SD with --set margin_sd=POINTS."
            )
        return error_sd(matches, fixtures, _means(self.figures, levels(matches, matches).margin_sd))

    @cached_property
    def _rated(self) -> tuple[Floats, float]:
        """Each team's rating and the home advantage, in points, that best give the forecasts."""
        matches = self.matches
        means = _means(self.figures, self._sd(matches))
        rows = np.flatnonzero(~np.isnan(means))
        if not len(rows):
            raise LeaguecastError(
                f"{self.model.file.place}: none of its forecasts is for one of these matches. "
                "Check the league, the dates and the teams' names."
            )
        age = (day_number(matches.today) - matches.day[rows]).clip(0)
        weight, teams = 0.5 ** ((age - age.min()) / _HALF_LIFE), len(matches.teams)
        columns = np.stack([matches.home[rows], matches.away[rows], np.full(len(rows), teams)])
        signs = np.stack([np.ones(len(rows)), -np.ones(len(rows)), ~matches.neutral[rows]])
        normal, pull = _RIDGE * np.eye(teams + 1), np.zeros(teams + 1)
        np.add.at(normal, (columns[:, None], columns), signs[:, None] * signs * weight)
        np.add.at(pull, columns, signs * weight * means[rows])
        solution = np.linalg.solve(normal, pull)
        rating = np.where(normal.diagonal()[:-1] > _RIDGE, solution[:-1], np.nan)
        return rating - np.nanmean(rating[columns[:2, weight > 0.25]]), float(solution[-1])

    def ratings(self) -> pl.DataFrame:
        return self.rating_frame(self._rated[0])

    def summary(self) -> dict[str, float | str]:
        return {"home_advantage": self._rated[1]}

    def _listed(self, fixtures: Matches) -> tuple[Floats, Bools]:
        """The file's figures for these fixtures, and which of them the match table holds."""
        table, asked = (each.frame.select(*FIXTURE_COLUMNS) for each in (self.matches, fixtures))
        keys = ["date", "home", "away", "stage"]
        absent = asked.join(table, keys, "anti").unique(keys, maintain_order=True)
        whole = pl.concat([table, absent])
        rows = same_matches(asked, whole.with_row_index(), keys)["index"].to_numpy()
        return self.model.file.figures(self.matches.with_rows(whole))[rows], rows < len(table)

    def require(self, fixtures: Matches, missing: Bools) -> None:
        if missing.any():
            first = fixtures.frame.filter(missing).row(0, named=True)
            more = f", or for {missing.sum() - 1:,} more" if missing.sum() > 1 else ""
            raise LeaguecastError(
                f"{self.model.file.place}: there is no forecast for {first['home']} v "
                f"{first['away']} on {first['date']}{more}. Add a row for each fixture."
            )

    def distribution(self, fixtures: Matches) -> Distribution:
        figures, in_table = self._listed(fixtures)
        return self._completed(fixtures, figures, in_table & ~fixtures.finals)

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        return FixedSampler(self._completed(fixtures, self._listed(fixtures)[0], ~fixtures.finals))

    def _completed(self, fixtures: Matches, figures: Floats, required: Bools) -> Distribution:
        missing = ~has_forecast(figures)
        self.require(fixtures, missing & required)
        if missing.any():
            rating, hosting = self._rated
            gap = rating[fixtures.home] - rating[fixtures.away] + hosting * ~fixtures.neutral
            self.require(fixtures, missing & np.isnan(gap))
            figures[missing, 3] = gap[missing]
            logging.getLogger("leaguecast").info(
                "Pairings that %s lacks, such as finals, come from ratings fitted to it.",
                self.model.file.place,
            )
        return self.spread(fixtures, figures)

    def spread(self, fixtures: Matches, figures: Floats) -> Reweighted:
        """Margin distributions that keep the chances and margins given."""
        sd = self._sd(fixtures)
        mean = _means(figures, sd)
        # Further out, the underdog's side of the normal would have too little weight to scale up.
        sd = np.maximum(sd, np.abs(mean) / 4)
        normal = NormalMargin(mean, sd, levels(self.matches, fixtures).loser_score)
        usual = normal.results()
        settled = settled_by_rule(fixtures)
        given = before_overtime(figures[:, :3], settled, usual_level=usual[:, 1])
        if (after_overtime(given, settled)[:, 1] < figures[:, 1] - 1e-9).any():
            warn(
                "Some forecasts give a draw more chance than golden point leaves it. "
                "The excess is shared between the two sides."
            )
        chances = np.where(np.isnan(given), usual, given)
        return Reweighted(chances, normal, mean=mean)


def _means(figures: Floats, sd: Floats) -> Floats:
    """The margins given, or else those at which a normal has the chances given."""
    win = (figures[:, 0] + figures[:, 1] / 2).clip(1e-4, 1 - 1e-4)
    return np.where(np.isnan(figures[:, 3]), sd * scipy.special.ndtri(win), figures[:, 3])
