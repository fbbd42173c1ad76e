"""The validated match table. `before` hides its future, with the help of cut_off.py."""

import datetime as dt
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from leaguecast.base.notebook import as_html
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.league import League
from leaguecast.leagues.rules import Rules
from leaguecast.leagues.seasons import tidy_label
from leaguecast.matches.columns import (
    FIXTURE_COLUMNS,
    REGULAR,
    season_years,
    teams_of,
    with_standard_columns,
)
from leaguecast.matches.cut_off import as_fixtures_from, foreseen
from leaguecast.matches.hosts import with_hosts
from leaguecast.matches.lineups import Lineups
from leaguecast.matches.rulings import with_overturned
from leaguecast.numeric.arrays import Bools, Floats, Ints

T = TypeVar("T")
DateLike = dt.date | str
EPOCH = dt.date(1970, 1, 1)
DAY_SPAN = 1 << 20  # room for any day number in a sort key
PRE_SEASON = dt.timedelta(days=30)


def as_date(value: DateLike) -> dt.date:
    if isinstance(value, dt.date):
        return value.date() if isinstance(value, dt.datetime) else value
    try:
        return dt.date.fromisoformat(str(value).strip())
    except ValueError:
        raise LeaguecastError(f"'{value}' is not a date. Write it as YYYY-MM-DD.") from None


def day_number(date: dt.date) -> int:
    """A date on the scale of `Matches.day`."""
    return (date - EPOCH).days


def require_matches(given: object) -> None:
    if not isinstance(given, Matches):
        raise LeaguecastError("Pass the table that read_matches(files or frames, ...) gives.")


def _indices(column: pl.Series, names: tuple[str, ...]) -> Ints:
    return column.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)


def _require_one_competition(labels: pl.Series) -> None:
    counts = labels.drop_nulls().value_counts()
    names = counts.sort("count", "competition", descending=[True, False])["competition"]
    if len(names) > 1:
        listed = ", ".join(f"'{name}'" for name in names[:12]) + " and more" * (len(names) > 12)
        raise LeaguecastError(
            f"The season's matches are of {len(names)} competitions, each with its own table: "
            f'{listed}. Choose one, as in --competition "{names[0]}", or put them on one table '
            "with --competition all."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """A league's matches in date order: `frame` for people, and array views for models.

    `teams` and `seasons` stay the same in every table derived from this one, so that indices
    carry over. They may therefore list a team that has no row here.

    Attributes:
        frame: A row for each match, with `date, kickoff, season, round, stage, status, home, away,
            venue, neutral, home_score, away_score` and any other columns that were read.
        league: The rules and names that they were read under.

    Examples:
        >>> import leaguecast as lc
        >>> matches = lc.invent("epl", [2024, 2025], unplayed=0.5).matches
        >>> matches.seasons, len(matches), int(matches.played.sum())
        (('2024-25', '2025-26'), 760, 570)
    """

    frame: pl.DataFrame
    league: League
    teams: tuple[str, ...]
    seasons: tuple[str, ...]
    years: tuple[int, ...]  # each season's first year
    as_of: dt.date | None = None
    competition: str | None = None  # the one chosen, where the rows are of several
    lineups: Lineups | None = None  # any team sheets and team news
    futures: pl.DataFrame | None = None  # any rows of futures; `season` is its first year
    has_hosts: bool = True  # if not, matches that no file lists are on neutral ground too
    decisions: pl.DataFrame | None = None  # what the reader decided, as `date` and `what`
    competitions: tuple[str, ...] = ()  # all that its files hold, if several: the largest first
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def build(cls, frame: pl.DataFrame, league: League, competition: str | None = None) -> Self:
        """Index rows that are already valid. `read_matches` is the way in for users' data."""
        order = ["date", "kickoff", "home", "away", "home_score", "away_score"]
        frame = with_hosts(frame, league, competition)
        frame = with_standard_columns(frame).sort(order, nulls_last=True)
        frame = with_overturned(frame, league, competition)
        teams, years = tuple(sorted(teams_of(frame))), season_years(frame)
        built = cls(frame, league, teams, tuple(years), tuple(years.values()), None, competition)
        has_hosts = not frame["neutral"].all() or any(era.hosts for era in league.eras)
        return replace(built, has_hosts=has_hosts)

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"{self.league.name} matches\n{self.frame}"

    def _repr_html_(self) -> str:
        return as_html(f"{self.league.name}: {len(self):,} matches", self.frame)

    @cached_property
    def home(self) -> Ints:
        """Each row's home team, as an index into `teams`."""
        return _indices(self.frame["home"], self.teams)

    @cached_property
    def away(self) -> Ints:
        """Each row's away team, as an index into `teams`."""
        return _indices(self.frame["away"], self.teams)

    @cached_property
    def season(self) -> Ints:
        """Each row's season, as an index into `seasons`."""
        lengths, labels = self.frame["season"].rle().struct.unnest()
        return _indices(labels, self.seasons).repeat(lengths.to_numpy())

    @cached_property
    def year(self) -> Ints:
        """The first year of each row's season."""
        return np.array(self.years, np.int32)[self.season]

    @cached_property
    def day(self) -> Ints:
        """Days since 1970-01-01."""
        return self.frame["date"].to_physical().to_numpy().astype(np.int32)

    @cached_property
    def played(self) -> Bools:
        """Rows that ratings may learn from. An awarded or overturned result is not one."""
        played = self.has_status("played")
        if "overturned" in self.frame.columns:
            announced = self.frame["overturned"] < (self.as_of or dt.date.max)
            played &= ~announced.fill_null(False).to_numpy()
        return played

    @cached_property
    def neutral(self) -> Bools:
        """Rows in which neither side hosts."""
        return self.frame["neutral"].to_numpy(writable=True)

    @cached_property
    def finals(self) -> Bools:
        """Rows of a knockout stage."""
        return (self.frame["stage"] != REGULAR).to_numpy(writable=True)

    @cached_property
    def in_competition(self) -> Bools:
        """Rows of the chosen competition. The others are results that only the ratings use."""
        if self.competition is None or "competition" not in self.frame.columns:
            return np.ones(len(self), bool)
        chosen = self.frame["competition"] == self.competition
        return chosen.fill_null(True).to_numpy(writable=True)

    @cached_property
    def _own_or_all(self) -> Bools:
        """The chosen competition's rows or, in a selection that has none, every row."""
        return self.in_competition if self.in_competition.any() else ~self.in_competition

    @cached_property
    def shootout(self) -> Bools:
        """Rows that a shoot-out decided. Their scores may or may not include its one goal."""
        return self.frame["shootout_winner"].is_not_null().to_numpy(writable=True)

    @cached_property
    def overtime(self) -> Bools:
        """Rows that went past regulation time, whether or not they reached a shoot-out."""
        return self.shootout | (self.column("overtime") > 0)

    def withdrawals(self, season: int) -> dict[str, dt.date]:
        """Each team that withdrew from a season, and the date of the first match that it missed."""
        if "withdrawn" not in self.frame.columns:
            return {}
        rows = self.frame.filter((self.season == season) & self.in_competition)
        missed = rows.drop_nulls("withdrawn").unique("withdrawn", keep="first", maintain_order=True)
        return dict(missed.select("withdrawn", "date").rows())

    @cached_property
    def home_score(self) -> Floats:
        """NaN unless the match was played."""
        return self.column("home_score")

    @cached_property
    def away_score(self) -> Floats:
        """NaN unless the match was played."""
        return self.column("away_score")

    @cached_property
    def margin(self) -> Floats:
        """The home score less the away score; NaN unless the match was played."""
        return self.home_score - self.away_score

    def has_status(self, *statuses: str) -> Bools:
        """Rows with any of these statuses, such as `scheduled`."""
        return np.asarray(np.any([self.frame["status"] == each for each in statuses], axis=0))

    def column(self, name: str) -> Floats:
        """A numeric column of played matches: NaN where it is blank, absent or unplayed."""
        if name not in self.frame.columns:
            return np.full(len(self), np.nan)
        return np.where(self.played, self.frame[name].cast(pl.Float64).to_numpy(), np.nan)

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for this table, such as a feature that no parameter changes."""
        if key not in self._memo:
            self._memo[key] = compute()
        found: T = self._memo[key]
        return found

    def take(self, rows: Ints | Bools) -> "Matches":
        """Some of the rows, by their numbers or by a mask, among the same teams and seasons."""
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        taken = replace(self, frame=self.frame[chosen])
        known = {"home", "away", "season", "day"} & vars(self).keys()
        vars(taken).update({name: getattr(self, name)[chosen] for name in known})
        return taken

    def with_rows(self, frame: pl.DataFrame) -> "Matches":
        """Other rows, in the order given, among the same teams and seasons."""
        frame = frame if self.has_hosts else frame.with_columns(neutral=True)
        return replace(self, frame=with_standard_columns(frame))

    def unplayed(self) -> "Matches":
        """The same rows as fixtures, with no scores or odds."""
        return self.with_rows(self.frame.select(*FIXTURE_COLUMNS).drop("status"))

    def find_season(self, label: str | int) -> int:
        """A season's index, from its label or its first year."""
        text = tidy_label(str(label).strip())
        present = np.unique(self.season[self._own_or_all]).tolist()
        for names in (self.seasons, [str(year) for year in self.years]):
            for index in present:
                if names[index] in (text, str(label)):
                    return int(index)
        first, last = self.seasons[present[0]], self.seasons[present[-1]]
        span = f" They run from {first} to {last}."
        hint = span if text[:1].isdigit() else suggest(text, self.seasons)
        raise LeaguecastError(f"The matches have no season '{label}'.{hint}")

    def rules(self, season: int) -> Rules:
        """A season's rules, or a refusal if they are not known or it has several competitions."""
        if self.competition is None and "competition" in self.frame.columns:
            _require_one_competition(self.frame["competition"].filter(self.season == season))
        return self.league.rules(self.seasons[season], self.years[season])

    def since(self, season: str | int) -> "Matches":
        """Without the seasons before this one."""
        first = int(season) if str(season).isdecimal() else None
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(season)):
            raise LeaguecastError(f"--start takes a season, such as {str(season)[:4]}, not a date.")
        kept = self.year >= first if first else self.season >= self.find_season(season)
        if not kept.any():
            raise LeaguecastError(f"No match is from {season} or later. Start earlier.")
        return self.rebuilt(self.take(kept).frame)

    def rebuilt(self, frame: pl.DataFrame) -> "Matches":
        """Other rows, with teams and seasons of their own. All else is kept."""
        new = Matches.build(frame, self.league, self.competition)
        return replace(self, frame=new.frame, teams=new.teams, seasons=new.seasons, years=new.years)

    def through(self, season: str | int) -> "Matches":
        """Without the seasons after this one."""
        earlier = self.take(self.season <= self.find_season(season))
        if len(earlier) == len(self):
            return earlier
        last = earlier.frame["date"][-1]
        lineups = self.lineups and self.lineups.through(last)
        return replace(earlier, lineups=lineups, futures=self._futures_to(last, last.year))

    @cached_property
    def last_played(self) -> dt.date | None:
        """The date of the last result, if there is one."""
        rows = np.flatnonzero(self.played)
        return self.frame["date"][int(rows[-1])] if len(rows) else None

    @cached_property
    def today(self) -> dt.date:
        """The first day about which nothing is known."""
        if self.as_of:
            return self.as_of
        first: dt.date = self.frame["date"][0]
        return self.last_played + dt.timedelta(days=1) if self.last_played else first

    @cached_property
    def coming_season(self) -> int:
        """The season to forecast: that of the next fixture, or else the last."""
        latest = self.season[self.played & self.in_competition].max(initial=0)
        waiting = self.season[self.has_status("scheduled") & (self.season >= latest)]
        return int(waiting.min() if len(waiting) else self.season[self._own_or_all].max())

    @cached_property
    def current_season(self) -> int:
        """The season that ratings and the table show.

        It is that of the last result until the cut-off is within 30 days of the next season.
        """
        opening = self.day[(self.season == self.coming_season) & self._own_or_all].min()
        results = self.played & self.in_competition
        near = self.as_of is not None and opening <= day_number(self.as_of + PRE_SEASON)
        return self.coming_season if near or not results.any() else int(self.season[results].max())

    def regular_season(self, season: int) -> "Matches":
        """A season of the chosen competition, without its finals."""
        return self.take((self.season == season) & self.in_competition & ~self.finals)

    def teams_in(self, season: int) -> Ints:
        """The teams that have a row in a season of the chosen competition."""
        rows = (self.season == season) & self.in_competition
        return np.union1d(self.home[rows], self.away[rows])

    @cached_property
    def active(self) -> Bools:
        """`[season, team]`: who takes part.

        Where the last season has only begun and lists no fixtures, a club that has yet to
        appear is not taken to have left.
        """
        active = np.zeros((len(self.seasons), len(self.teams)), bool)
        row_starts = self.season * np.intp(len(self.teams))
        active.ravel()[row_starts + self.home] = active.ravel()[row_starts + self.away] = True
        last = self.season.max()
        begun = 2 * np.count_nonzero(self.season == last) < 3 * active[last].sum()
        if last and begun and active[last].sum() < active[last - 1].sum():
            active[last] |= active[last - 1]
        return active

    def before(self, as_of: DateLike | None) -> "Matches":
        """What was known on the morning of `as_of`.

        Later results become fixtures and lose their odds. Later seasons, other competitions'
        later matches, and finals whose pairing was not yet settled, disappear. So do the team
        sheets of later results.
        """
        cut = None if as_of is None else as_date(as_of)
        if cut is None or (self.as_of and self.as_of <= cut):
            return self
        kept, year = self.day < day_number(cut), None
        if (hidden := ~kept & self.in_competition).any():
            kept |= hidden & (self.season <= self._season_in_play(int(hidden.argmax()), cut))
            for season in np.unique(self.season[hidden & kept & self.finals]).tolist():
                rows = np.flatnonzero((self.season == season) & self.in_competition)
                ties = self.league.ties(self._usual_rules(season))
                kept[rows] = list(foreseen(self.frame[rows], cut, ties))
            year = int(self.year[kept].max(initial=1))
        frame = self.frame.filter(kept)
        lineups = self.lineups and self.lineups.before(cut, frame)
        frame = as_fixtures_from(frame, cut) if hidden.any() else frame
        futures = self._futures_to(cut, year)
        return replace(self, frame=frame, as_of=cut, lineups=lineups, futures=futures)

    def _season_in_play(self, first_hidden: int, cut: dt.date) -> int:
        """That of the next match, unless one has just ended whose finals the table never lists."""
        earlier = np.flatnonzero(self.in_competition[:first_hidden])
        previous = int(earlier[-1]) if len(earlier) else first_hidden
        dates, last = self.frame["date"], self.season[previous]
        just_ended = cut - dates[previous] < min(PRE_SEASON, dates[first_hidden] - cut)
        listed = self.finals[(self.season == last) & self.in_competition].any()
        pending = just_ended and not listed and self._usual_rules(last).finals
        return int(last if pending else self.season[first_hidden])

    def _usual_rules(self, season: int) -> Rules:
        return self.league.usual_rules(self.seasons[season], self.years[season])

    def _futures_to(self, day: dt.date, year: int | None) -> pl.DataFrame | None:
        """Without those dated after a day, or undated ones of seasons after a year."""
        if self.futures is None:
            return None
        is_later = pl.coalesce(pl.col("date") > day, pl.col("season") > (year or dt.MAXYEAR))
        return self.futures.remove(is_later)
