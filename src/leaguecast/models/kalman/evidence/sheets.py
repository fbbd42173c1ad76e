"""Team sheets and team news as evidence, and the tables of what players are worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from leaguecast.errors import warn
from leaguecast.matches.lineups import NewsItem
from leaguecast.matches.matches import DAY_SPAN, Matches, day_number
from leaguecast.models.features import by_day, takes_place
from leaguecast.models.kalman.evidence.odds import Odds
from leaguecast.models.kalman.evidence.part import Evidence, Features, MarginReading
from leaguecast.models.kalman.evidence.sides import TRAITS, TeamSheets, results_by_team
from leaguecast.models.kalman.evidence.squads import RESERVE, USUAL_KEEP
from leaguecast.models.kalman.filter.dynamics import Effect, Guess, Process
from leaguecast.models.parameters import Values
from leaguecast.models.team_news import TEAM_NEWS_COLUMNS
from leaguecast.numeric.arrays import Bools, Floats, Ints

# What a side's traits are worth before any match. Each league then learns its own.
_STATISTIC, _POSITION = Guess(0.1, 0.45), Guess(0, 0.2)
_LONG_RUN = 100  # days
_NAMED = 3  # the most players to name as missing from a sheet, or as brought in
_REGULAR = 0.5  # the share of recent sides that makes a player one of the usual side
_SEASON = 300  # the most days that news for the season holds
_NOTICE = 4  # days before a team's next match, from which undated news is counted
_WORTH_TELLING = 0.05  # the least change in a chance of playing for which a move is still news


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


class Prospect(NamedTuple):
    """One player's chance of being in each of some sides."""

    player: int
    without_news: Floats
    chance: Floats
    in_news: Bools

    @property
    def is_in(self) -> Bools:
        """Whether the news puts them in each side, rather than out of it."""
        return (self.chance > 0) & (self.chance >= self.without_news)


class News:
    """The items that can still change a match, the oldest first."""

    def __init__(self, sides: TeamSheets) -> None:
        self.sides, self.matches = sides, sides.matches
        self.today = day_number(self.matches.today)
        self.items: list[NewsItem] = []
        for item in filter(self._stands, sides.lineups.news):
            if item.playing:  # which ends a retirement
                own = [each for each in self.items if each.player_number == item.player_number]
                self.items = [each for each in self.items if not (each in own and each.retired)]
            self.items.append(item)

    def _said(self, item: NewsItem) -> int:
        return day_number(item.given) if item.given else self.today

    def _club(self, item: NewsItem) -> int:
        """The team that a player has joined; negative if it is none of these."""
        teams = self.matches.teams
        return teams.index(item.joins) if item.joins in teams else -1

    def _stands(self, item: NewsItem) -> bool:
        """A move is void once the player turns out for any team but the one that it names."""
        item.require_in_force(self.matches.today)
        player, sides = item.player_number, self.sides
        if player not in sides.sheets.player:
            if not item.given:
                warn(
                    f"Team news '{item.text}' changes nothing, as no whole team sheet up to "
                    f"{self.matches.today} has that player."
                )
            return False
        since = sides.last_day[player] > self._said(item)
        return not (item.is_move and since and sides.team[player] != self._club(item))

    @property
    def moves(self) -> list[NewsItem]:
        return [item for item in self.items if item.is_move]

    def teams(self) -> Ints:
        """Each player's team after any moves; negative if they have none."""
        teams = self.sides.team.copy()
        for item in self.moves:
            teams[item.player_number] = self._club(item)
        return teams

    def change(self, items: Sequence[NewsItem], team: Ints, day: Ints) -> Floats:
        """`[side, trait]`: what some items add to the sides that would be expected without them."""
        sides, added = self.sides, np.zeros((len(team), len(self.sides.names)))
        prospects = self.prospects(items, team, day)
        for player, before, chance, _ in prospects:
            added += np.outer(np.minimum(chance - before, 0), sides.edge[player])
        for player, before, chance, _ in prospects:
            gain, displaced = np.maximum(chance - before, 0), 0 * added
            if sides.sheets.counted[-1] == 1:  # then they take the others' place, not a stand-in's
                everyone = sides.expected_edge(team, day) + added
                others = everyone - np.outer(before, sides.edge[player])
                displaced = others / np.where(gain > 0, 1 - before, 1)[:, None]
            added += gain[:, None] * (sides.edge[player] - displaced)
        return added

    def prospects(self, items: Sequence[NewsItem], team: Ints, day: Ints) -> list[Prospect]:
        """Those of each player in the news, which only a sheet that is no guess overrules."""
        if not items:
            return []
        unnamed = self.sides.lineups.projected | (self.sides.latest(team, day)[1] > 0)
        found = []
        for player in dict.fromkeys(item.player_number for item in items):
            theirs = [item for item in items if item.player_number == player]
            found.append(self._prospect(theirs, team, day, unnamed & (day >= self.today)))
        return found

    def _prospect(self, items: list[NewsItem], team: Ints, day: Ints, is_open: Bools) -> Prospect:
        """Each item ends any earlier absence. A move lasts beneath later news."""
        player = items[0].player_number
        club, before = int(self.sides.team[player]), self.sides.chance_of(player, team, day)
        usually, chance, in_news = before, before.copy(), np.zeros(len(team), bool)
        for item in items:
            covered = np.zeros(len(team), bool)
            if item.is_move:
                club, usually = self._club(item), self._after_move(item, team, before)
            else:
                covered = (team == club) & (day <= self._last_day(item, club, day[team == club]))
            later = is_open & (day >= self._said(item))
            chance[later] = np.where(covered, item.playing, usually)[later]
            in_news[later] = (covered | (np.abs(usually - before) > _WORTH_TELLING))[later]
        return Prospect(player, before, chance, in_news)

    def _after_move(self, item: NewsItem, team: Ints, before: Floats) -> Floats:
        """A player's chance of being in each side. In time, results and sheets show the move."""
        sides, player, said = self.sides, item.player_number, self._said(item)
        share = sides.chance_of(player, team, None)
        regularly = min(sides.squads.share[sides.squads.player == player].sum(), 1)
        arriving = np.minimum(share + regularly * self._untaught(team, said), regularly)
        last_sheet = self.today - sides.latest(team, np.full(len(team), self.today))[1]
        leaving = before * (1 - self._untaught(team, np.maximum(last_sheet + 1, said).astype(int)))
        return np.where(team == self._club(item), np.maximum(arriving, before), leaving)

    def _untaught(self, team: Ints, since: Ints | int) -> Floats:
        """The share of a change that each team's results, from a day on, have yet to show."""
        keys, _ = results_by_team(self.matches)
        first, end = np.searchsorted(keys, [by_day(team, since), by_day(team, DAY_SPAN // 2)])
        return np.asarray(USUAL_KEEP ** (end - first))

    def _last_day(self, item: NewsItem, team: int, asked: Ints) -> int:
        """The days `asked` about stand in for the team's fixtures, if the table lists none."""
        matches, said = self.matches, self._said(item)
        theirs = ((matches.home == team) | (matches.away == team)) & takes_place(matches)
        listed = matches.day[theirs & (matches.day >= said)]
        coming = listed if len(listed) else asked[asked >= said]
        next_match = int(coming.min()) if len(coming) else said
        if item.until:
            return day_number(item.until)
        if item.for_season:
            row = min(int(np.searchsorted(matches.day, next_match)), len(matches) - 1)
            later = matches.day[matches.season > matches.season[row]]
            return int(later.min(initial=next_match + _SEASON)) - 1
        if item.days is None:
            return next_match
        return said + item.days if item.given else max(next_match + item.days - _NOTICE, next_match)
