"""Futures as evidence: what someone expected of a team's whole season, on some day.

The model is fitted as of that day, and the gap between the two views becomes a change of rating.
Each later result then wears it away, by as much as that result teaches the filter.
"""

import datetime as dt
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from leaguecast.competition.record.record import Record
from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.matches import Matches, day_number
from leaguecast.models.kalman.evidence.odds import Odds, market_margins
from leaguecast.models.kalman.evidence.part import Evidence, Filters
from leaguecast.numeric.arrays import Floats, Ints

_PRICE_TEACHES = 0.35  # the share that is lost to a match with odds, which repeat the market's view


class Futures(Evidence):
    name = "futures"

    @classmethod
    def is_in(cls, matches: Matches) -> bool:
        return matches.futures is not None and matches.futures.height > 0

    def learn(self, filters: Filters) -> None:
        assert self.matches.futures is not None
        years = self.matches.futures["season"]
        for year in years.filter(years > max(self.matches.years)).unique().sort():
            warn(
                f"The futures of {year} are not in these ratings, as no match of that season is "
                "listed. They count in forecasts of it, or once you add its fixtures."
            )

    def counts(self) -> dict[str, int]:
        return {"futures": sum(rows.height for _, _, rows in self._dated())}

    def _dated(self) -> list[tuple[dt.date, int, pl.DataFrame]]:
        """The rows of each day and season, in order. Pre-season ones get the opening day."""
        matches, found = self.matches, []
        assert matches.futures is not None
        own = matches.take(matches.in_competition)
        for (year, date), rows in matches.futures.group_by("season", "date", maintain_order=True):
            if year:
                season = matches.years.index(year) if year in matches.years else -1
            elif date:
                season = own.season[np.searchsorted(own.day[:-1], day_number(date))]
            else:
                season = matches.coming_season
            if season in own.season:
                opening = own.frame["date"].filter(own.season == season)[0]
                found.append((date or opening, opening, int(season), rows))
        found.sort(key=lambda each: each[0])
        return [(max(date, opening), season, rows) for date, opening, season, rows in found]

    def adjustment(self, filters: Filters, team: Ints, day: Ints, season: Ints) -> Floats:
        """A team's later futures replace its earlier."""
        total, today = np.zeros(len(team)), day_number(self.matches.today)
        for date, theirs, rows in self._dated():
            is_undated = rows["date"][0] is None and rows["season"][0] is None
            first = today if is_undated else min(day_number(date), today)
            asked = (season == theirs) & (day >= first)
            if not asked.any():
                continue
            if is_undated and date < self.matches.today:
                warn(f"The futures have no date or season, and are taken as those of {date}.")
            key = ("kalman futures", date, str(rows.rows()), *self.values.values(), *self.kinds)
            change = self.matches.memo(key, partial(self._changes, filters, date, theirs, rows))
            asked &= ~np.isnan(change[team])
            left = self._left(filters, date, team[asked], day[asked])
            total[asked] = self.values["futures_weight"] * change[team[asked]] * left
        return total

    def _left(self, filters: Filters, date: dt.date, team: Ints, day: Ints) -> Floats:
        """The share that is left on each day, after each team's results since the date."""
        matches, doubt = self.matches, filters.strength.doubt
        taught = doubt / (1 + doubt) / 2
        if Odds.name in self.kinds:
            taught = np.where(np.isnan(market_margins(matches)), taught, _PRICE_TEACHES)
        since, left = matches.played & (matches.day >= day_number(date)), np.ones(len(team))
        for each in np.unique(team):
            rows = since & ((matches.home == each) | (matches.away == each))
            shares = np.append(1, np.cumprod(1 - taught[rows]))
            left[team == each] = shares[np.searchsorted(matches.day[rows], day[team == each])]
        return left

    def _changes(self, filters: Filters, date: dt.date, season: int, rows: pl.DataFrame) -> Floats:
        """For every team, the change of rating that would bear out its rows; NaN if it has none."""
        from leaguecast.models.kalman.evidence.outlook import SeasonView  # slow to load

        known = replace(self.matches.before(date), futures=None)
        if known.lineups:  # undated news is newer than any futures
            news = tuple(item for item in known.lineups.news if item.given)
            known = replace(known, lineups=replace(known.lineups, news=news))
        model, changes = copy(filters.model), np.full(len(known.teams), np.nan)
        model.shifts = ()
        try:
            outlook = SeasonView(model.fit(known), Record(known, season))
        except LeaguecastError as error:
            warn(f"The futures of {date} are left out. {error}")
            return changes
        changes[outlook.record.indices] = outlook.changes(rows)
        return changes
