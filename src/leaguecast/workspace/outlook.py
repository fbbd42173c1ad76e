"""One competition's part of an update: rate its teams, play out its season, and record both."""

import datetime as dt
import logging
from collections.abc import Callable
from copy import copy
from sqlite3 import Connection
from typing import Literal

import numpy as np

from leaguecast.base.text import counted
from leaguecast.competition.implied import with_implied_fixtures
from leaguecast.errors import LeaguecastError, warn
from leaguecast.matches.matches import Matches, day_number
from leaguecast.matches.rounds import next_round, upcoming
from leaguecast.models.features import takes_place
from leaguecast.models.forecast import Forecast
from leaguecast.models.protocol import Model
from leaguecast.numeric.arrays import Bools, Ints
from leaguecast.simulation.season import Season
from leaguecast.simulation.simulate import simulate
from leaguecast.simulation.workers import Progress
from leaguecast.site.edition import season_to_play
from leaguecast.workspace.history.known_matches import starts
from leaguecast.workspace.history.odds import add_odds, missing_rounds
from leaguecast.workspace.history.tips import TipBook

Clock = Callable[[], dt.datetime]
_LOOK_AHEAD = 8  # days, so that a weekly update also tips a midweek round
_BACKFILL_RUNS = 5_000  # a chance's standard error is then under 0.7 points, too small to chart


class Outlook:
    """A forecast for one `day`. That is today, and so `live`, unless the cut-off has gone by.

    `listed` has every match, with nothing hidden, and the finals that the bracket implies.
    """

    def __init__(
        self, listed: Matches, model: Model, today: dt.date, cut_off: dt.date | None
    ) -> None:
        self.day, self.cut_off = min(today, cut_off or today), cut_off
        self.live = self.day == today
        if cut_off is None or not upcoming(listed.before(cut_off)).any():
            listed = with_implied_fixtures(listed)
        self.listed, self.matches = listed, listed.before(cut_off)
        self.fitted = model.fit(self.matches)
        _warn_of_overdue_results(self.matches, self.day)
        self._fixtures = self.matches.has_status("scheduled") & takes_place(self.matches)
        self._from_today = self._fixtures & (self.matches.day >= day_number(self.day))
        # Today's matches stay on the site while they are on.
        self.shown = _first_round(self.matches, self._from_today)
        self.season: Season | None = None
        self.why_no_season = ""

    def play_out(self, runs: int, progress: Progress | None) -> None:
        """Simulate the `season`, or else say `why_no_season`."""
        # While a result is overdue, a simulation takes that match for the next round.
        behind = not np.isin(self.shown, next_round(self.matches)).all()
        watch: Literal["all", "round"] = "all" if behind else "round"
        try:
            competition = season_to_play(self.matches)
            focus = list(competition.outcomes.names)
            self.season = simulate(
                self.fitted, runs, season=competition, focus=focus, watch=watch, progress=progress
            )
        except LeaguecastError as error:
            warn(f"There are no season odds. {error}")
            self.why_no_season = str(error)

    def record(
        self, history: Connection, clock: Clock, backfill: bool, progress: Progress | None
    ) -> tuple[int, int]:
        """Add the tips and the season's odds, and count how many of each were new."""
        tips, day, live = self._tips(clock()), self.day, self.live
        now = clock()  # a match may have started while they were made
        seasons = {self.matches.seasons[self.matches.coming_season]}
        if tips:
            seasons.update(tips.fixtures.frame["season"])
        book = TipBook(history, self.listed, seasons)
        new_tips = book.add(tips, self.fitted.record_label, now, day, live=live) if tips else 0
        new_odds = int(add_odds(history, self.season, day, now, live=live)) if self.season else 0
        if backfill:
            new_tips += _backfill_tips(book, self.fitted.model, self.matches, now)
        if backfill and self.season:
            new_odds += _backfill_odds(history, self.season, day, now, progress)
        return new_tips, new_odds

    def _tips(self, now: dt.datetime) -> Forecast | None:
        """Of the next round, and of any match that could start before next week's update."""
        matches, waiting = self.matches, self._from_today
        if self.live:
            waiting = self._fixtures.copy()
            waiting[waiting] = (starts(matches.take(waiting)) > now.astimezone(dt.UTC)).to_numpy()
        soon = np.flatnonzero(waiting & (matches.day < day_number(self.day) + _LOOK_AHEAD))
        if len(rows := np.union1d(_first_round(matches, waiting), soon)):
            return self.fitted.forecast_of(matches.take(rows))
        if not (self.season and self.season.mode == "finished"):
            logging.getLogger("leaguecast").info(
                "No match to come is listed, so none is tipped. Add fixtures with blank scores."
            )
        return None


def _first_round(matches: Matches, waiting: Bools) -> Ints:
    """The next round, were these the only fixtures."""
    if not waiting.any():
        return np.flatnonzero(waiting)
    kept = np.flatnonzero(waiting | matches.played)
    return kept[next_round(matches.take(kept))]


def _warn_of_overdue_results(matches: Matches, day: dt.date) -> None:
    waiting = matches.has_status("scheduled") & (matches.season == matches.coming_season)
    overdue = matches.frame.filter(waiting & (matches.frame["date"] < day).to_numpy())
    if overdue.is_empty():
        return
    first = "{home} v {away} on {date}".format(**overdue.row(0, named=True))
    others = f", nor for {overdue.height - 1} more" if overdue.height > 1 else ""
    warn(
        f"{counted(overdue.height, 'results')} overdue: there is no result for {first}{others}. "
        "Such a match is simulated, but no longer tipped. Add its score, or its new date."
    )


def _without_hindsight(model: Model) -> Model:
    """A shift with no start is about today's injuries, which nobody knew of then."""
    earlier = copy(model)
    earlier.shifts = tuple(shift for shift in model.shifts if shift.start)
    return earlier


def _backfill_tips(book: TipBook, model: Model, matches: Matches, now: dt.datetime) -> int:
    """Tip each of the season's results that has no tip, from the days before it."""
    this_season = matches.in_competition & (matches.season == matches.coming_season)
    rows = np.flatnonzero(matches.played & this_season)
    rows = rows[np.array(book.untipped(matches.take(rows)), bool)]
    if not len(rows):
        return 0
    try:
        walked = _without_hindsight(model).walk(matches, rows)
    except LeaguecastError as error:
        warn(f"The earlier tips could not be filled in. {error}")
        return 0
    forecast = Forecast(matches.take(rows), walked, matches)
    return book.add(forecast, model.name, now, None, live=False)


def _backfill_odds(
    history: Connection, season: Season, day: dt.date, now: dt.datetime, progress: Progress | None
) -> int:
    """Simulate the season as it stood before each round that has no odds."""
    matches, model = season.fitted.matches, _without_hindsight(season.fitted.model)
    record, runs = season.competition.record, min(season.runs, _BACKFILL_RUNS)
    dates = [date for date in missing_rounds(history, matches, record.season) if date < day]
    added, failures = 0, []
    for done, date in enumerate(dates, 1):
        try:
            fitted = model.fit(matches.before(date))
            then = simulate(fitted, runs, season=record.label, proofs=False)
        except LeaguecastError as error:
            failures.append(f"On {date}: {error}")
        else:
            added += add_odds(history, then, date, now, live=False)
        if progress:
            progress(done, len(dates))
    if failures:
        warn(f"The odds before {len(failures)} of the rounds could not be filled in. {failures[0]}")
    return added
