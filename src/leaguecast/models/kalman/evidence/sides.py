"""How strong each team's side is in each of `squads`' traits.

A match with a team sheet has that side. Any other has the expected side: the team's usual one,
with its last changes fading.
"""

from functools import cached_property

import numpy as np
import polars as pl

from leaguecast.matches.lineups import CURRENT_DAYS, Lineups
from leaguecast.matches.matches import DAY_SPAN, Matches, day_number
from leaguecast.models.features import by_day, count_below, remembered, sides_of
from leaguecast.models.kalman.evidence import squads
from leaguecast.models.kalman.evidence.odds import market_margins
from leaguecast.models.kalman.evidence.squads import EXPERIENCE, RECORD, REGULARITY, STATISTICS
from leaguecast.models.kalman.filter.dynamics import Guess
from leaguecast.models.kalman.scale import scaled_results
from leaguecast.numeric.arrays import Bools, Floats, Ints

# The traits that every side has, in the order of `squads`, and their worth before any match.
TRAITS = {
    "players' experience": Guess(0.35, 0.15),
    "players' regularity": Guess(0.6, 0.6),
    "players' record": Guess(0.7, 0.9),
    "players' statistics": Guess(0.6, 0.4),
}
_MAX_POSITIONS = 16
# A sheet under this share of the usual length is incomplete. Those with minutes vary more.
_WHOLE_SHEET, _WHOLE_TIMED_SHEET = 0.75, 0.45
_LENGTH_SHEETS = 51  # the recent sheets that show the usual length
_LARGE_SIDE = 10  # players, from which a side is counted one short, to hide any substitute
# A difference between sides of twenty counts for more than the same between sides of one.
_FULL_SIDE, _SIZE_POWER = 20, 0.65
_MINUTES_KEEP = 0.85  # a match's weight in a player's expected time, for each that follows it
_STALE = 0.85  # the share of a change that counts, for each match before it that had no sheet
_COVERAGE_POWER = 3  # careers compare between teams only where their sheets are about complete
_BY_RESULT, _BY_MARKET = 0.2, 1.6  # what makes a player's record in a match that has odds
_CHANGE_HALF_LIFE = 10  # days in which half of a side's changes are undone
_USUAL_HALF_LIFE = 900  # days without a sheet in which half of the usual side's edge is lost
_SETTLING_IN = 42  # days into a season for which last season's players are still current


class TeamSheets:
    """Every sheet's side, and the players as they stand after the last.

    `priced` says whether odds may inform the players' records.
    """

    def __init__(self, matches: Matches, priced: bool) -> None:
        assert matches.lineups
        self.matches, self.lineups = matches, (lineups := matches.lineups)
        positions = lineups.frame["position"].drop_nulls().unique(maintain_order=True)
        positions = positions.head(_MAX_POSITIONS)
        self.names = [*TRAITS, *(f"statistic {name}" for name in lineups.statistics)]
        self.first_position = len(self.names)
        self.names += [f"experience at {name}" for name in positions]
        sheets, self.squads = _sheets(matches, lineups, positions.to_list(), priced)
        self.sheets = sheets

        statistics, shape = len(lineups.statistics), (len(sheets.day), len(self.names))
        self.players = squads.Players.blank(int(sheets.player.max()) + 1, statistics)
        self.norms = squads.Norms.blank(len(self.names), statistics)
        sides = squads.Sides(np.zeros(shape), np.zeros(shape), np.zeros(len(sheets.day)))
        squads.follow(sheets, self.players, self.squads, self.norms, sides)

        self.coverage = sides.coverage**_COVERAGE_POWER
        self.size_scale = (sheets.counted / _FULL_SIDE) ** _SIZE_POWER
        self.change = sides.change * (self.size_scale * _STALE**sheets.missed)[:, None]
        self.usual = sides.usual * (self.size_scale * self.coverage)[:, None]
        # The team's rating holds these already. Statistics that come with minutes add to it.
        self.usual[:, RECORD] = self.usual[~sheets.timed, STATISTICS : self.first_position] = 0

        # Each player as of their last sheet. One who is on none has no team.
        last_row = np.full(len(self.players.matches), -1)
        last_row[sheets.player] = np.arange(len(sheets.player))
        last_sheet = np.searchsorted(sheets.start, last_row, "right") - 1
        self.team = np.where(last_row < 0, -1, sheets.team[last_sheet])
        self.last_day, self.place = sheets.day[last_sheet], sheets.place[last_row]
        self.share = self.squads.share[self.place]  # of their team's recent sides
        self.in_last = self.squads.in_last[self.place]
        self._by_team = np.argsort(by_day(sheets.team, sheets.day), kind="stable")

    def latest(self, team: Ints, day: Ints) -> tuple[Ints, Floats]:
        """Each team's latest sheet on or before each day, and its age, infinite if it has none."""
        keys = by_day(self.sheets.team, self.sheets.day)[self._by_team]
        sheet = self._by_team[count_below(keys, by_day(team, day + 1)) - 1]
        found = (self.sheets.team[sheet] == team) & (self.sheets.day[sheet] <= day)
        return sheet, np.where(found, day - self.sheets.day[sheet], np.inf)

    def selection(self, team: Ints, day: Ints) -> tuple[Floats, Floats]:
        """`[side, trait]` of each team's usual side on each day, and of the change from it.

        That change is by the day's own sheet, or by what lingers of the last.
        """
        sheet, age = self.latest(team, day)
        usual = self.usual[sheet] * 0.5 ** (age / _USUAL_HALF_LIFE)[:, None]
        return usual, self.change[sheet] * self._lingering(age)[:, None]

    def _lingering(self, age: Floats) -> Floats:
        """The share of a sheet's changes that is expected to stand after so many days."""
        return np.where(self._rotates, age == 0, 0.5 ** (age / _CHANGE_HALF_LIFE))

    @cached_property
    def _rotates(self) -> bool:
        """Whether sides are of one player, who is mostly not the last match's, as with pitchers."""
        firsts = self.sheets.player[self.sheets.start[self._by_team]]
        repeats = np.count_nonzero(np.diff(firsts) == 0)
        chances = len(firsts) - len(self.matches.teams)
        return bool(self.sheets.counted[-1] == 1 and 2 * repeats < chances)

    def chance_of(self, player: int, team: Ints, day: Ints | None) -> Floats:
        """A player's chance of being in each team's side on each day or, with none, usually."""
        squads, (share, in_last) = self.squads, np.zeros((2, len(self.matches.teams)))
        places = np.flatnonzero(squads.player == player)
        clubs = np.searchsorted(squads.start, places, "right") - 1
        share[clubs], in_last[clubs] = squads.share[places], squads.in_last[places]
        lingering = 0 if day is None else self._lingering(self.latest(team, day)[1])
        return lingering * in_last[team] + (1 - lingering) * share[team]

    def expected_edge(self, team: Ints, day: Ints) -> Floats:
        """`[side, trait]`: the sum of the `edge` of each team's expected side."""
        members = self.team == np.arange(len(self.matches.teams))[:, None]
        last, usual = ((members * each) @ self.edge for each in (self.in_last, self.share))
        lingering = self._lingering(self.latest(team, day)[1])[:, None]
        return np.asarray(lingering * last[team] + (1 - lingering) * usual[team])

    @cached_property
    def known(self) -> Floats:
        """How much of each match's sides its sheets tell, from 0 to 1."""
        matches = self.matches
        sheet, age = self.latest(sides_of(matches), matches.day)
        told = self.size_scale.clip(max=1) * self.coverage
        return np.asarray(np.where(age == 0, told[sheet], 0).mean(axis=0))

    @cached_property
    def edge(self) -> Floats:
        """`[player, trait]`: what each adds to their side, in place of a usual stand-in."""
        stand_in = self.norms.stand_in
        edge = squads.describe_players(self.place, self.players, self.squads, self.norms)
        # A recruit is as much a regular as they lately were anywhere.
        shares = np.bincount(self.squads.player, self.squads.share, len(edge))
        edge[:, REGULARITY] = shares.clip(max=1)
        edge[:, : self.first_position] -= stand_in[: self.first_position]
        placed = np.flatnonzero(self.players.position >= 0)
        edge[placed, self.first_position + self.players.position[placed]] -= stand_in[EXPERIENCE]
        edge *= (self.size_scale[-1] * self.players.time / self.norms.time[0])[:, None]
        return edge

    @cached_property
    def current(self) -> Bools:
        """Whether each player has played this season or, while it is young, last season."""
        openings = self.matches.day[np.unique(self.matches.season, return_index=True)[1]]
        last_sheet = self.latest(self.team, self.sheets.day[-1:])[0]
        settled = self.sheets.day[last_sheet] - _SETTLING_IN
        opening = np.append(-DAY_SPAN, openings)[np.searchsorted(openings, settled, "right")]
        since = np.maximum(opening, self.sheets.day[-1] - CURRENT_DAYS)
        return np.asarray((self.team >= 0) & (self.last_day >= since))

    @cached_property
    def player_names(self) -> pl.Series:
        """Each player's name, as it was last written."""
        names = dict(self.lineups.frame.group_by("player_number").agg(pl.last("player")).rows())
        return pl.Series([names.get(each) for each in range(len(self.share))], dtype=pl.String)


def _sheets(
    matches: Matches, lineups: Lineups, positions: list[str], priced: bool
) -> tuple[squads.SheetArrays, squads.Squads]:
    """The whole sheets of the table's teams as arrays, and a place for each team's every player."""
    frame = lineups.frame
    team = frame["team"].cast(pl.Enum(matches.teams), strict=False).to_physical()
    team_of_row = team.cast(pl.Int64).fill_null(-1).to_numpy()
    day_of_row = frame["date"].to_physical().to_numpy().astype(np.int64)
    starts = np.flatnonzero(np.diff(by_day(team_of_row, day_of_row), prepend=-(2**62)))
    lengths = np.diff(starts, append=frame.height)
    usual_length = _usual_length(day_of_row[starts], lengths)
    time, first_timed = _expected_time(frame)
    least = np.where(day_of_row[starts] > first_timed, _WHOLE_TIMED_SHEET, _WHOLE_SHEET)
    whole = (lengths >= least * usual_length) & (team_of_row[starts] >= 0)
    if not whole.all():
        frame = frame.filter(whole.repeat(lengths))
    teams, days = team_of_row[starts[whole]], day_of_row[starts[whole]]
    position = frame["position"].cast(pl.Enum(positions), strict=False).to_physical()
    statistics = np.empty((len(lineups.statistics), frame.height), np.float32)
    for values, name in zip(statistics, lineups.statistics, strict=True):
        values[:] = frame[name].to_numpy()
    counted = np.where(usual_length >= _LARGE_SIDE, usual_length - 1, usual_length)
    player = frame["player_number"].to_numpy().astype(np.int64)
    everyone = player.max() + 1
    pairs, place = np.unique(teams.repeat(lengths[whole]) * everyone + player, return_inverse=True)
    first_places = np.searchsorted(pairs, np.arange(len(matches.teams) + 1) * everyone)
    sheets = squads.SheetArrays(
        day=days,
        team=teams,
        start=np.append(0, lengths[whole].cumsum()),
        counted=counted[whole].astype(np.int64),
        missed=_missed(matches, teams, days),
        outcome=_outcomes(matches, teams, days, priced),
        player=player,
        place=place,
        timed=days > first_timed,
        time=time[whole.repeat(lengths)],
        position=position.cast(pl.Int64).fill_null(-1).to_numpy(writable=True),
        statistics=statistics,
    )
    return sheets, squads.Squads.blank(first_places, pairs % everyone)


def _expected_time(frame: pl.DataFrame) -> tuple[Floats, int]:
    """The time that is expected of each row's player afterwards; and the first day with any."""
    minutes = pl.when(pl.col("minutes") > 0).then(pl.col("minutes").cast(pl.Float64))
    if "minutes" not in frame.columns or not frame.select(minutes.count()).item():
        return np.ones(frame.height), DAY_SPAN
    recent = minutes.ewm_mean(alpha=1 - _MINUTES_KEEP, ignore_nulls=True).forward_fill()
    usual = (minutes.cum_sum() / minutes.cum_count()).forward_fill()
    time = frame.select(recent.over("player_number") / usual).to_series().fill_null(1)
    return time.to_numpy(writable=True), day_number(frame.filter(minutes.is_not_null())["date"][0])


def _usual_length(days: Ints, lengths: Ints) -> Floats:
    """For each sheet, the median length of earlier days' sheets. The first day's have their own."""
    medians = pl.Series(lengths).rolling_median(_LENGTH_SHEETS, min_samples=1).floor().to_numpy()
    earlier = np.searchsorted(days, days) - 1
    return np.where(earlier >= 0, medians[earlier], lengths)


@remembered
def results_by_team(matches: Matches) -> tuple[Ints, Ints]:
    """The keys of both sides of every result, in order; and each one's place in `[side, row]`."""
    keys = by_day(sides_of(matches), matches.day).ravel()
    places = np.flatnonzero(np.tile(matches.played, 2))
    places = places[np.argsort(keys[places], kind="stable")]
    return keys[places], places


def _outcomes(matches: Matches, teams: Ints, days: Ints, priced: bool) -> Floats:
    """How well each sheet's team did, mostly by the market's estimate where there is one."""
    home, (keys, places) = scaled_results(matches).margin, results_by_team(matches)
    if priced:
        market = market_margins(matches)
        home = np.where(np.isnan(market), home, _BY_RESULT * home + _BY_MARKET * market)
    outcomes = np.append(np.concatenate([home, -home])[places], np.nan)
    found = count_below(keys, by_day(teams, days))
    listed = np.append(keys, -1)[found] == by_day(teams, days)
    return np.where(listed, outcomes[found], np.nan)


def _missed(matches: Matches, teams: Ints, days: Ints) -> Ints:
    """For each sheet, how many matches its team has played since the last that had one."""
    keys, own = results_by_team(matches)[0], by_day(teams, days)
    earlier = np.sort(np.append(own, -DAY_SPAN))
    previous = np.maximum(earlier[count_below(earlier, own) - 1], by_day(teams, -DAY_SPAN // 2))
    return count_below(keys, own) - count_below(keys, previous + 1)
