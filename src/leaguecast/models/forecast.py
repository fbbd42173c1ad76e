"""Fixtures beside their distributions, as frames."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import Matches
from leaguecast.models import overtime
from leaguecast.models.distributions import Counts, Distribution, diagonal_sums
from leaguecast.models.sets import SetScores, in_sets
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.odds.settlement import Settlement, expected_settlement

_NEGLIGIBLE = 1e-9
_WITH_A_DRAW_PRICE = ("full_time_result", "double_chance")  # markets that never count overtime


@dataclass(frozen=True, repr=False)
class Forecast:
    """A model's forecast of some matches, from which every market can be read.

    `Fitted.forecast` makes one.

    Attributes:
        fixtures: The matches that are forecast.
        distribution: Their scores or margins at full time.
        history: The results from which to learn how level scores are settled. By default, those
            among the fixtures.
        counts_overtime: Whether level scores go on to any overtime that the league plays.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("epl", [2024, 2025], unplayed=0.5).matches
        >>> forecast = lc.fit(matches).forecast("Arsenal", "Chelsea")
        >>> forecast.scorelines(top=3).shape
        (3, 7)
    """

    fixtures: Matches
    distribution: Distribution
    history: Matches | None = None
    counts_overtime: bool = True

    def __post_init__(self) -> None:
        given = checked_distribution(self.distribution, self.fixtures)
        object.__setattr__(self, "distribution", in_sets(given, self.known, self.fixtures))

    def __repr__(self) -> str:
        return f"Forecast of {len(self.fixtures)} matches\n{self.table(scorelines=False)}"

    def _repr_html_(self) -> str:
        return as_html("Forecast", self.table(scorelines=False))

    def take(self, rows: Ints) -> "Forecast":
        """The forecast of some of these matches, by their positions."""
        fixtures, distribution = self.fixtures.take(rows), self.distribution.take(rows)
        return replace(self, fixtures=fixtures, distribution=distribution, history=self.known)

    def for_market(self, market: str) -> "Forecast":
        """The forecast of what settles a betting market: the score before overtime, or after."""
        at_full_time = market in (*_WITH_A_DRAW_PRICE, *self.fixtures.league.betting.full_time)
        return replace(self, counts_overtime=False) if at_full_time else self

    @property
    def known(self) -> Matches:
        """The matches that the forecast was made from."""
        return self.fixtures if self.history is None else self.history

    @cached_property
    def settled(self) -> Floats:
        """For each match, the share of level scores that go on to get a winner."""
        if not self.counts_overtime or self._cannot_be_level:
            return np.zeros(len(self.fixtures))
        return overtime.settled_share(self.known, self.fixtures)

    @property
    def _cannot_be_level(self) -> bool:
        distribution = self.distribution
        return isinstance(distribution, SetScores) and not distribution.results()[:, 1].any()

    @property
    def has_draws(self) -> bool:
        """Whether the last of these matches could end level, or any of them did."""
        needs_a_winner = self._cannot_be_level or self.settled[-1] > 0.999
        return not needs_a_winner or bool((self.fixtures.margin == 0).any())

    def results(self) -> Floats:
        """The chances of a home win, a draw and an away win, after any overtime.

        Returns:
            An array with a row for each match, and those three columns.

        Examples:
            >>> lc.fit(matches).forecast("Carlton", "Geelong").results().sum().round(9)
            np.float64(1.0)
        """
        results: Floats = self.distribution.results().clip(0, 1)
        if np.abs(results @ np.ones(3) - 1).max(initial=0) > 0.001:
            raise LeaguecastError("The model's chances for a match must add up to 1.")
        return overtime.after_overtime(results, self.settled)

    def table(
        self, line: float | None = None, total: float | None = None, *, scorelines: bool = True
    ) -> pl.DataFrame:
        """Each match's chances, tip and margin, and its scores where the model has them.

        Args:
            line: Points to add to the home side's score, for `p_cover` and `p_push`.
            total: A total of both scores, for `p_over` and `p_total_push`.
            scorelines: Whether to find each match's likeliest score, which is the slowest part.

        Returns:
            A row for each match, with `date, season, round, home, away, venue, p_home, p_draw,
            p_away, margin, margin_sd` and `tip`. A model of scores adds `home_expected,
            away_expected` and `likeliest`. Where the rules settle level scores, `p_golden_point`
            or `p_overtime` is the chance of being level at full time, `p_shootout` that of a
            shoot-out, and `p_home_two_way` that of a home win with draws split evenly.
            A push returns the stake. On a quarter line, such as -0.25, the chances of covering and
            of a push are shares of the stake, so fair odds are always `(1 - p_push) / p_cover`.

        Examples:
            >>> lc.fit(matches).forecast().table(line=-6.5).select("home", "p_cover").shape
            (9, 2)
        """
        distribution = self.distribution
        home, draw, away = self.results().T
        columns: dict[str, Any] = {"p_home": home, "p_draw": draw, "p_away": away}
        columns |= {"margin": distribution.margin(), "margin_sd": distribution.margin_sd()}
        if self.settled.any() and overtime.settled_by_rule(self.fixtures).any():
            columns |= self._overtime_columns() | {"p_home_two_way": home + draw / 2}
        if expected := distribution.expected_scores():
            columns |= {"home_expected": expected[0], "away_expected": expected[1]}
            if scorelines:
                columns["likeliest"] = self._likeliest()
        if line is not None:
            cover, push, _ = _settled_at(self.for_market("handicap").margin_counts(), -line)
            columns |= {"p_cover": cover, "p_push": push}
        if total is not None:
            over, push, _ = _settled_at(self.for_market("total").total_counts(), total)
            columns |= {"p_over": over, "p_total_push": push}
        frame = self.fixtures.frame
        named = {name: frame[name] for name in ("date", "season", "round", "home", "away", "venue")}
        tip = frame["home"].zip_with(pl.Series(home >= away), frame["away"])
        return pl.DataFrame(named | columns | distribution.extra | {"tip": tip})

    def _likeliest(self) -> list[str]:
        """At full time, unless that could be a level score in a sport with no draws."""
        home, away = self.distribution.likeliest()
        for row in np.flatnonzero((home == away) & (not self.has_draws)):
            grid = self.take(np.array([row])).score_grid()[0]
            home[row], away[row] = np.divmod(grid.argmax(), grid.shape[1])
        return list(map("{}-{}".format, home.tolist(), away.tolist()))

    def _overtime_columns(self) -> dict[str, Floats]:
        level = self.distribution.results()[:, 1] * (self.settled > 0)
        columns = {"p_golden_point": level}
        if self.fixtures.league.scoring != "tries":  # only rugby league calls it golden point
            columns["p_overtime"] = level
        if shootouts := overtime.shootout_share(self.known):
            columns["p_shootout"] = level * self.settled * shootouts * ~self.fixtures.finals
        return columns

    def scorelines(self, top: int | None = None) -> pl.DataFrame:
        """Each match's likeliest scores at full time, likeliest first.

        Args:
            top: How many to give for each match. By default, all of them.

        Returns:
            `date, home, away, home_score, away_score, probability, score`.

        Examples:
            >>> lc.fit(matches).forecast("Carlton", "Geelong").scorelines(5).height
            5
        """
        frames = []
        for rows, batch in self.distribution.batches():
            grid = batch.required_scores()
            flat = grid.reshape(len(grid), -1)
            best = np.argsort(-flat, kind="stable")
            home, away = np.divmod(best[:, :top], grid.shape[2])
            p = np.take_along_axis(flat, best[:, :top], axis=1)
            frames.append(self._long(p, rows.start, home_score=home, away_score=away))
        score = pl.format("{}-{}", "home_score", "away_score")
        return pl.concat(frames).with_columns(score=score)

    def margins(self) -> pl.DataFrame:
        """The chance of every margin, home score less away score, after any overtime.

        Returns:
            `date, home, away, margin, probability`.

        Examples:
            >>> margins = lc.fit(matches).forecast("Carlton", "Geelong").margins()
            >>> round(margins["probability"].sum(), 4)
            1.0
        """
        values, p = self.margin_counts()
        return self._long(p, 0, margin=values)

    def totals(self) -> pl.DataFrame:
        """The chance of every total of the two scores, after any overtime.

        Returns:
            `date, home, away, total, probability`.

        Examples:
            >>> lc.fit(matches).forecast("Carlton", "Geelong").totals().columns
            ['date', 'home', 'away', 'total', 'probability']
        """
        values, p = self.total_counts()
        return self._long(p, 0, total=values)

    def margin_counts(self) -> Counts:
        """The chances of `margins` as arrays. They agree with `results`."""
        values, p = self.distribution.margins()
        # A model may give chances of winning that are not quite those of its margins.
        result = 1 - np.sign(values)
        own, summed = self.distribution.results(), p @ (result[:, np.newaxis] == np.arange(3))
        if np.abs(own - summed).max(initial=0) > 1e-12:
            p = p * np.divide(own, summed, out=np.ones_like(own), where=summed > 0)[:, result]
        if not self.settled.any():
            return Counts(values, p)
        by_size, sizes = self._winning_margins(), np.abs(values)
        spread = np.where(sizes < len(by_size), by_size[sizes.clip(max=len(by_size) - 1)], 0)
        settled = p[:, values == 0] * self.settled[:, np.newaxis]
        return Counts(values, p + settled * (spread / spread.sum() - (values == 0)))

    def total_counts(self) -> Counts:
        """The chances of `totals` as arrays. Overtime adds its winning margin to a level score."""
        return diagonal_sums(self.score_grid(), 0)

    def score_grid(self) -> Floats:
        """`[match, home score, away score]`, after any overtime."""
        grid = self.distribution.required_scores()
        if not self.settled.any():
            return grid
        by_size, level = self._winning_margins(), np.arange(min(grid.shape[1:]))
        grid = np.pad(grid, ((0, 0), (0, len(by_size)), (0, len(by_size))))
        settled = grid[:, level, level] * self.settled[:, np.newaxis]
        grid[:, level, level] -= settled
        for size, chance in enumerate(by_size):
            grid[:, level + size, level] += settled * chance / 2
            grid[:, level, level + size] += settled * chance / 2
        return grid

    def _winning_margins(self) -> Floats:
        """The chances that a level score is settled by 0, 1, 2 and so on. A shoot-out counts 1."""
        shootouts = overtime.shootout_share(self.known)
        by_size = np.append(0, (1 - shootouts) * overtime.winning_margins(self.known))
        by_size[1] += shootouts
        return by_size

    def _long(self, p: Floats, first: int, **labels: Any) -> pl.DataFrame:
        """A row for each chance in `p[match, outcome]`, whose matches start at `first`."""
        kept = p > _NEGLIGIBLE
        columns = {name: np.broadcast_to(value, p.shape)[kept] for name, value in labels.items()}
        fixtures = self.fixtures.frame.select("date", "home", "away")[first + kept.nonzero()[0]]
        return fixtures.hstack(pl.DataFrame(columns | {"probability": p[kept]}))


def checked_distribution(given: Distribution, fixtures: Matches) -> Distribution:
    """What a model gave, unless it is not one forecast for each fixture."""
    if not isinstance(given, Distribution):
        raise LeaguecastError(
            f"The model's forecast is a {type(given).__name__}. It must be a "
            "distribution, such as leaguecast.NormalMargin or leaguecast.ScoreGrid."
        )
    if len(given) != len(fixtures):
        raise LeaguecastError(
            f"The model gave {len(given):,} forecasts for {len(fixtures):,} "
            "matches. It must give one for each, in their order."
        )
    return given


def _settled_at(counts: Counts, mark: float) -> Settlement:
    """Each match's chances of ending over one mark, on it and under it."""
    if not np.isfinite(mark):
        raise LeaguecastError(f"A line or total must be a number, not {abs(mark)}.")
    marks = np.full((len(counts.p), 1), float(mark))
    return Settlement(*(share[:, 0] for share in expected_settlement(*counts, marks)))
