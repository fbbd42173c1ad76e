"""Team sheets and team news as evidence, and the tables of what players are worth."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.kalman.evidence.news import News
from leaguecast.models.kalman.evidence.odds import Odds
from leaguecast.models.kalman.evidence.part import Evidence, Features, MarginReading
from leaguecast.models.kalman.evidence.sides import TRAITS, TeamSheets
from leaguecast.models.kalman.evidence.squads import RESERVE
from leaguecast.models.kalman.filter.dynamics import Effect, Guess, Process
from leaguecast.models.parameters import Values
from leaguecast.models.team_news import TEAM_NEWS_COLUMNS
from leaguecast.numeric.arrays import Bools, Floats, Ints

# What a side's traits are worth before any match. Each league then learns its own.
_STATISTIC, _POSITION = Guess(0.1, 0.45), Guess(0, 0.2)
_LONG_RUN = 100  # days
_NAMED = 3  # the most players to name as missing from a sheet, or as brought in
_REGULAR = 0.5  # the share of recent sides that makes a player one of the usual side


class Sheets(Evidence):
    """Each trait of a side is a feature."""

    name = "sheets"

    def __init__(self, matches: Matches, values: Values, kinds: Sequence[str]) -> None:
        super().__init__(matches, values, kinds)
        priced = Odds.name in kinds
        self.sides = matches.memo(("kalman sheets", priced), lambda: TeamSheets(matches, priced))
        self.news = News(self.sides)

    @classmethod
    def is_in(cls, matches: Matches) -> bool:
        return bool(matches.lineups and matches.lineups.frame["team"].is_in(matches.teams).any())

    def features(self, fixtures: Matches) -> Features:
        home, away = (
            np.add(*self.sides.selection(team, fixtures.day))
            + self.news.change(self.news.items, team, fixtures.day)
            for team in (fixtures.home, fixtures.away)
        )
        return dict(zip(self.sides.names, (home - away).T, strict=True))

    def effects(self) -> list[Effect]:
        effects = []
        for name in self.sides.names:
            mean, sd = TRAITS.get(name, _STATISTIC if name.startswith("statistic") else _POSITION)
            effects.append(Effect(name, Process(sd), mean))
        return effects

    def standing(self, team: Ints, day: Ints) -> Features:
        """The usual side, with any moves as they will tell in the long run."""
        in_time = np.where(day >= self.news.today, day + _LONG_RUN, day)
        usual, _ = self.sides.selection(team, day)
        usual += self.news.change(self.news.moves, team, in_time)
        return dict(zip(self.sides.names, usual.T, strict=True))

    def revise(self, reading: MarginReading) -> MarginReading:
        """Known sides explain some of what would be taken for a change of form."""
        caution = self.values["sheets_caution"] ** self.sides.known
        return reading._replace(noise_sd=reading.noise_sd * caution)

    def counts(self) -> dict[str, int]:
        return {
            "team sheets": len(self.sides.sheets.day),
            "trades or retirements": len(self.news.moves),
        }

    def players(self, worth: Floats, rated_teams: Bools) -> pl.DataFrame:
        """See `Fitted.players`. `worth` is that of a unit of each trait."""
        sides, teams = self.sides, self.news.teams()
        is_current = sides.current | (teams != sides.team)
        listed = np.flatnonzero(is_current & (teams >= 0) & rated_teams[teams])
        columns = {
            "player": sides.player_names.gather(listed),
            "team": pl.Series(self.matches.teams).gather(teams[listed]),
            "value": sides.edge[listed] @ worth,
            "matches": sides.players.matches[listed].astype(int),
            "share": sides.share[listed],
        }
        return pl.DataFrame(columns).sort("value", "player", descending=[True, False])

    def team_news(self, worth: Floats, fixtures: Matches) -> pl.DataFrame:
        """See `Fitted.team_news`. Each figure is that of the change whose players are named."""
        team, day = np.column_stack([fixtures.home, fixtures.away]).ravel(), fixtures.day.repeat(2)
        prospects = self.news.prospects(self.news.items, team, day)
        by_news = self.news.change(self.news.items, team, day)
        _, by_sheet = self.sides.selection(team, day)
        (sheet, age), rows = self.sides.latest(team, day), []
        for side in range(len(team)):
            if told := [each for each in prospects if each.in_news[side]]:
                source, change = "team news", by_news[side]
                included = [each.player for each in told if each.is_in[side]]
                missing = [each.player for each in told if not each.is_in[side]]
            elif age[side] == 0:
                source, change = "team sheet", by_sheet[side]
                missing, included = self._against_the_usual_side(sheet[side])
            else:
                continue
            match = fixtures.frame.select("date", "home", "away").row(side // 2)
            named = self._named(missing, worth), self._named(included, worth)
            rows.append((*match, fixtures.teams[team[side]], change @ worth, source, *named))
        return pl.DataFrame(rows, TEAM_NEWS_COLUMNS, orient="row")

    def _against_the_usual_side(self, sheet: int) -> tuple[list[int], list[int]]:
        """The regulars who are not on a sheet, and those on it who are not regulars."""
        sides, sheets = self.sides, self.sides.sheets
        listed = sheets.player[sheets.start[sheet] : sheets.start[sheet + 1]]
        listed = listed[sides.players.time[listed] > RESERVE]
        theirs = sides.team == sheets.team[sheet]
        regulars = np.flatnonzero(theirs & (sides.share > _REGULAR))
        return np.setdiff1d(regulars, listed).tolist(), np.setdiff1d(listed, regulars).tolist()

    def _named(self, players: list[int], worth: Floats) -> str:
        """The most valuable of some players, and how many others there are."""
        chief = sorted(players, key=lambda player: -self.sides.edge[player] @ worth)[:_NAMED]
        others = f" and {len(players) - _NAMED} more" if len(players) > _NAMED else ""
        return ", ".join(self.sides.player_names[player] for player in chief) + others
