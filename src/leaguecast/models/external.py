"""Another tool's forecasts, lined up with a league's matches, as a model.

A match that the file lists gets the file's chances and margin. Pairings that no file could list,
such as finals, come from ratings fitted to its forecasts by least squares.
"""

import logging
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl
import scipy

from leaguecast.errors import LeaguecastError, warn
from leaguecast.leagues.names import names_among
from leaguecast.limits import MAX_SCORE
from leaguecast.matches.columns import FIXTURE_COLUMNS
from leaguecast.matches.matches import Matches, day_number
from leaguecast.models.distributions import Distribution, NormalMargin, Reweighted
from leaguecast.models.features import by_day, error_sd, levels, remembered
from leaguecast.models.overtime import after_overtime, before_overtime, settled_by_rule
from leaguecast.models.parameters import Parameter
from leaguecast.models.protocol import Fitted, Model
from leaguecast.models.sampler import FixedSampler, Sampler
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.odds.offers import same_matches
from leaguecast.reading import cells
from leaguecast.reading.findings import shown
from leaguecast.reading.grammar.headings import HEADINGS, key, places_of
from leaguecast.reading.grid import Sheet
from leaguecast.reading.options import Options
from leaguecast.reading.publishers.adapter import AT_THE_GROUND
from leaguecast.reading.read import PandasFrame
from leaguecast.reading.rows.dates import read_dates
from leaguecast.reading.sheets import from_frame, from_path

_HALF_LIFE = 60  # days, for forecasts of matches that have been played
_RIDGE = 1e-4
_FEWEST_RESULTS = 20  # from which to learn how widely margins spread
ForecastSource = str | PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
_HEADINGS = {  # as `headings.key` spells them, the surest first
    "p_home": "phome phomewin homewinprob homeprob probhome homewin prob1 hconfidence",
    "p_draw": "pdraw drawprob probdraw draw probtie",
    "p_away": "paway pawaywin awaywinprob awayprob probaway awaywin prob2",
    "margin": "hmargin predictedmargin expectedmargin homemargin margin",
}
_FIGURES = tuple(_HEADINGS)
_ROUNDING = 0.021  # three chances, each to the nearest per cent
# How a row may differ from its match, nearest first: days late, and whether the hosts are swapped.
_NEAR = [(late, swapped) for swapped in (False, True) for late in (0, 1, -1)]
_NEAR += [(2, False), (-2, False)]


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
        fitted = self.fit(matches)
        return fitted.spread(matches.take(rows), fitted.figures[rows], np.ones(len(rows), bool))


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

    def _require(self, fixtures: Matches, missing: Bools) -> None:
        if missing.any():
            first = fixtures.frame.filter(missing).row(0, named=True)
            more = f", or for {missing.sum() - 1:,} more" if missing.sum() > 1 else ""
            raise LeaguecastError(
                f"{self.model.file.place}: there is no forecast for {first['home']} v "
                f"{first['away']} on {first['date']}{more}. Add a row for each fixture."
            )

    def distribution(self, fixtures: Matches) -> Distribution:
        figures, in_table = self._listed(fixtures)
        return self.spread(fixtures, figures, in_table & ~fixtures.finals)

    def sampler(self, fixtures: Matches, cold: bool) -> Sampler:
        return FixedSampler(self.spread(fixtures, self._listed(fixtures)[0], ~fixtures.finals))

    def spread(self, fixtures: Matches, figures: Floats, required: Bools) -> Reweighted:
        """Margin distributions that keep the chances and margins given, which some must have."""
        missing = ~has_forecast(figures)
        self._require(fixtures, missing & required)
        if missing.any():
            rating, hosting = self._rated
            gap = rating[fixtures.home] - rating[fixtures.away] + hosting * ~fixtures.neutral
            self._require(fixtures, missing & np.isnan(gap))
            figures[missing, 3] = gap[missing]
            logging.getLogger("leaguecast").info(
                "Pairings that %s lacks, such as finals, come from ratings fitted to it.",
                self.model.file.place,
            )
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
        return Reweighted(np.where(np.isnan(given), usual, given), normal, mean=mean)


def _means(figures: Floats, sd: Floats) -> Floats:
    """The margins given, or else those at which a normal has the chances given."""
    win = (figures[:, 0] + figures[:, 1] / 2).clip(1e-4, 1 - 1e-4)
    return np.where(np.isnan(figures[:, 3]), sd * scipy.special.ndtri(win), figures[:, 3])


def has_forecast(figures: Floats) -> Bools:
    """Which rows of three chances and a margin hold either."""
    return ~np.isnan(figures[:, 0]) | ~np.isnan(figures[:, 3])


class ForecastFile:
    """Rows of `date, home, away`, with `p_home, p_draw, p_away`, or `margin`, or both."""

    def __init__(self, source: ForecastSource, name: str | None = None) -> None:
        path = Path(source) if isinstance(source, str | PathLike) else None
        self.name = name or (path.stem if path else "forecasts")
        self.place = str(path or self.name)
        try:
            sheets = from_path(path, Options()) if path else [from_frame(source)]
            frame = pl.concat([_typed(sheet) for sheet in sheets])
        except LeaguecastError as error:
            raise LeaguecastError(f"{self.place}: {error}") from None
        self.rows = self._checked(frame)

    def _refuse(self, faulty: pl.DataFrame, problem: str) -> None:
        if faulty.height:
            raise LeaguecastError(f"{self.place}: row {faulty['line'][0]}: {problem}")

    def _checked(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Rows that forecast something, with three chances that add up to one, or none."""
        if frame.is_empty():
            raise LeaguecastError(f"{self.place}: it has no forecasts. Fill in p_home or margin.")
        home, draw, away = (pl.col(name) for name in _FIGURES[:3])
        total = pl.sum_horizontal(home, draw, away)
        if frame.select(total.filter(home.is_not_null()).median().fill_null(0) > 2).item():
            frame = frame.with_columns(home / 100, draw / 100, away / 100)
        lacking = home.is_null() & (draw.is_not_null() | away.is_not_null())
        self._refuse(frame.filter(lacking), "p_home is blank. Fill it in.")
        frame = frame.with_columns(away.fill_null((1 - home - draw.fill_null(0)).clip(0)))
        rest = 1 - home - away
        frame = frame.with_columns(draw.fill_null(rest * (rest > 1e-9)))
        wrong = ((total - 1).abs() > _ROUNDING) | (pl.min_horizontal(home, draw, away) < 0)
        self._refuse(
            frame.filter(home.is_not_null() & wrong),
            "p_home, p_draw and p_away must each be from 0 to 1, and add up to 1.",
        )
        frame = frame.with_columns(home / total, draw / total, away / total)
        if frame["date"][0] > frame["date"][-1]:  # newest first, so a second game comes first too
            frame = frame.reverse()
        return frame.sort("date", "game", maintain_order=True)

    @remembered
    def figures(self, matches: Matches) -> Floats:
        """`[row, 4]`: each match's three chances and margin, NaN where the file has none.

        Rows about other matches, such as another league's, are passed over.
        """
        home, away = self._teams("home", matches), self._teams("away", matches)
        day = self.rows["date"].to_physical().to_numpy()
        given = self.rows.select(_FIGURES).to_numpy()
        figures = np.full((len(matches), 4), np.nan)
        waiting, spare = np.ones(len(matches), bool), (home >= 0) & (away >= 0)

        def key(first: Ints, second: Ints, when: Ints) -> Ints:
            return by_day(first.astype(np.int64) * len(matches.teams) + second, when)

        def pair_off(theirs: Ints, ours: Ints, swapped: bool = False) -> int:
            rows, lines = np.flatnonzero(waiting), np.flatnonzero(spare)
            _, row, line = np.intersect1d(ours[rows], theirs[lines], return_indices=True)
            found = given[lines[line]]
            figures[rows[row]] = found[:, [2, 1, 0, 3]] * [1, 1, 1, -1] if swapped else found
            waiting[rows[row]] = spare[lines[line]] = False
            return len(row)

        dated = key(matches.home, matches.away, matches.day)
        for late, swapped in _NEAR:
            sides = (away, home) if swapped else (home, away)
            while pair_off(key(*sides, day - late), dated, swapped):  # a double-header takes two
                pass
            spare &= ~self._repeats(paired=(home >= 0) & (away >= 0) & ~spare, spare=spare)
        self._warn_of_names(matches, np.flatnonzero(waiting), home, away, day)

        # A fixture may have moved since the file was made, so any date in its season will do.
        waiting &= ~matches.played & ~matches.finals
        seasons, first = np.unique(matches.season, return_index=True)
        opening = matches.day[first] - 2
        season = np.append(seasons, -1)[np.searchsorted(opening, day, side="right") - 1]
        spare &= day < opening.max() + 365
        while pair_off(key(home, away, season), key(matches.home, matches.away, matches.season)):
            pass
        return figures

    def _repeats(self, paired: Bools, spare: Bools) -> Bools:
        """The spare rows for a match that an earlier row has taken. They must agree with it."""
        rows = self.rows.with_columns(paired=paired, spare=spare)
        match = ["date", "game", "home", "away"]
        is_repeat = pl.col("spare") & pl.col("paired").any().over(match)
        is_new = pl.struct(*match, *_FIGURES).is_first_distinct()
        self._refuse(
            rows.filter(is_repeat & is_new),
            "this match has a different forecast on another row. Keep one forecast a match.",
        )
        return np.asarray(rows.select(is_repeat).to_series().to_numpy())

    def _teams(self, side: str, matches: Matches) -> Ints:
        """A column's teams as indices, or -1."""
        names, written = names_among(matches.league, matches.teams), self.rows[side]
        index = {team: number for number, team in enumerate(matches.teams)}
        found = {text: index.get(names.get(text) or "", -1) for text in written.unique()}
        return written.replace_strict(found, return_dtype=pl.Int64).to_numpy()

    def _warn_of_names(
        self, matches: Matches, unmatched: Ints, home: Ints, away: Ints, day: Ints
    ) -> None:
        """Name any unknown team whose opponent has a match without a forecast on that day."""
        strangers: set[str] = set()
        for column, own, other, ours in (
            ("home", home, away, matches.away),
            ("away", away, home, matches.home),
        ):
            is_opponent = np.isin(by_day(other, day), by_day(ours, matches.day)[unmatched])
            strangers.update(self.rows[column].filter((own < 0) & is_opponent))
        if strangers:
            warn(
                f"{self.place}: forecasts for {', '.join(sorted(strangers)[:10])} were not used, "
                "as no team has that name. Respell it, or add it to the team's aliases."
            )


def _typed(sheet: Sheet) -> pl.DataFrame:
    """The rows that hold a forecast, with their `line` in the file."""
    keys = [key(heading) for heading in sheet.headings]
    wanted = {name: HEADINGS[name] for name in ("date", "home", "away")}
    wanted["game"] = ("time", "kickoff", "game", "gamenumber")
    wanted |= {name: tuple(text.split()) for name, text in _HEADINGS.items()}
    given = places_of(keys, wanted)
    if not ({"date", "home", "away"} <= given.keys() and {"p_home", "margin"} & given.keys()):
        raise LeaguecastError(
            "a file of forecasts needs the columns date, home and away, with p_home, p_draw and "
            f"p_away or with margin. Its headings are {', '.join(map(shown, sheet.headings[:30]))}."
        )
    text = pl.DataFrame([sheet.text(given, name) for name in wanted])
    frame = pl.DataFrame(
        [cells.each_distinct(text[side], cells.tidy) for side in ("home", "away")]
        + [cells.numbers(text[name], _number) for name in _FIGURES]
    ).with_row_index("line", sheet.first_row)
    kept = frame.select(pl.any_horizontal(pl.col(_FIGURES).is_not_null())).to_series()
    kept &= text["date"].ne_missing(sheet.headings[given["date"]])  # no repeat of the header
    text, frame = text.filter(kept), frame.filter(kept)
    frame = frame.with_columns(date=_dates(text["date"]), game=_order_in_the_day(text))
    faults = {name: (frame[name].is_null(), "a team's name") for name in ("home", "away")}
    faults["date"] = (frame["date"].is_null(), "a date such as 2025-03-28")
    faults |= {name: (~frame[name].abs().le(MAX_SCORE), "a number") for name in _FIGURES}
    for name, (wrong, remedy) in faults.items():
        for row in wrong.arg_true().head(1):
            cell = shown(text[name][row]) if text[name][row] else "blank"
            raise LeaguecastError(f"row {frame['line'][row]}: {name} is {cell}. Write {remedy}.")
    return frame


def _order_in_the_day(text: pl.DataFrame) -> pl.Series:
    """A time in minutes, or a game's number: what puts the games of a double-header in order."""
    given = pl.coalesce("game", "date").str.to_lowercase()
    hour, minute = (given.str.extract(r"(\d?\d):(\d\d)", part).cast(int) for part in (1, 2))
    hour = pl.when(given.str.contains(r"\d ?pm")).then(hour % 12 + 12).otherwise(hour)
    return text.select(pl.coalesce(60 * hour + minute, given.cast(int, strict=False))).to_series()


def _dates(text: pl.Series) -> pl.Series:
    zones = {"zone": AT_THE_GROUND, "league_zone": "UTC"}
    dates = read_dates(text, None, order="dmy", **zones)["date"]
    if not dates.equals(read_dates(text, None, order="mdy", **zones)["date"]):
        raise LeaguecastError("its dates could have the day or the month first. Write YYYY-MM-DD.")
    return dates


def _number(text: str) -> float | None:
    """A number with a decimal point or comma, or a percentage; NaN for other text."""
    plain = cells.plain(text).removeprefix("'")
    value = cells.number(plain.removesuffix("%").replace(",", "."))
    return value / 100 if value and plain.endswith("%") else value
