"""What team news does to the sides that are expected for the matches to come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leaguecast.errors import warn
from leaguecast.matches.lineups import NewsItem
from leaguecast.matches.matches import day_number
from leaguecast.models.features import takes_place
from leaguecast.models.kalman.evidence.sides import TeamSheets
from leaguecast.models.kalman.evidence.squads import USUAL_KEEP
from leaguecast.numeric.arrays import Bools, Floats, Ints

_SEASON = 300  # the most days that news for the season holds
_NOTICE = 4  # days before a team's next match, from which undated news is counted
_WORTH_TELLING = 0.05  # the least change in a chance of playing for which a move is still news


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
        return USUAL_KEEP ** self.sides.results_since(team, since)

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
