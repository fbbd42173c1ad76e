"""The season's knockout ties: their names in words, who is in them, and how they stand."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from leaguecast.charts.wording import group_name, heading, listing, ordinal, stage_words
from leaguecast.competition.table.slots import FIRST, SECOND, WINNER
from leaguecast.leagues.brackets import Selection, Slot, Tie
from leaguecast.simulation.season import Season
from leaguecast.site.page import Values


class Entrant(NamedTuple):
    """A team that may play in a tie."""

    team: str
    plays: float  # its chance of being there
    wins: float  # its chance of being there and winning
    certain: bool  # whether it is already there


@dataclass(frozen=True)
class ShownTie:
    """One tie of the bracket."""

    number: int  # its place in the bracket
    rules: Tie
    name: str  # such as "Qualifying final 1"
    stage: str  # such as "qualifying final"
    sources: str  # where its sides come from
    loser_plays: str  # the tie that gives its loser a second chance, if any does
    entrants: list[Entrant]  # the two sides if they are known, and otherwise likeliest first
    paired: bool
    winner: str | None
    games: list[Values]  # its rows of the match table

    @cached_property
    def teams(self) -> list[str]:
        return [entrant.team for entrant in self.entrants]

    @property
    def date(self) -> dt.date | None:
        return self.games[0]["date"] if self.games else None

    @property
    def format(self) -> str:
        if self.rules.legs > 1:
            return "Two legs"
        return f"Best of {self.rules.games}" if self.rules.wins > 1 else ""

    @property
    def score(self) -> dict[str, int]:
        """By team: games won in a series, the aggregate of two legs, or else the match's score."""
        played = [game for game in self.games if game["home_score"] is not None]
        if self.rules.wins > 1 and played:
            won = Counter(map(match_winner, played))
            return {team: won[team] for team in self.teams}
        totals: Counter[str] = Counter()
        for game in played[-self.rules.legs :]:
            totals.update({game["home"]: game["home_score"], game["away"]: game["away_score"]})
        return dict(totals)

    @property
    def standing(self) -> str:
        """Such as "Carlton lead 2–1", once a series or two legs have begun."""
        if not (self.format and self.score):
            return ""
        (leader, most), (_, fewest) = Counter(self.score).most_common()
        state = "Level at" if most == fewest else f"{leader} lead"
        return f"{state} {most}–{fewest}{' on aggregate' if self.rules.legs > 1 else ''}"

    def game_name(self, date: dt.date) -> str:
        """Which of a tie's games is played on a day, such as "Game 4". Blank if it has only one."""
        if not self.format:
            return ""
        number = 1 + sum(game["date"] < date for game in self.games)
        if self.rules.legs > 1:
            return "First leg" if number == 1 else "Second leg"
        last_certain = self.rules.wins + min(self.score.values(), default=0)
        return f"Game {number}{', if needed' if number > last_certain else ''}"

    def chance(self, team: str) -> float:
        """A team's chance of winning the tie."""
        return self.entrants[self.teams.index(team)].wins


def shown_ties(season: Season) -> list[ShownTie]:
    """The ties in the bracket's order. One that only level teams play waits until they are."""
    bracket = season.competition.bracket
    ties = list(bracket.ties)
    if not (bracket.is_declared and ties):
        return []
    prize = season.fitted.matches.league.words.title
    # A final that shares the title's name goes by it.
    stages = {tie.name: prize if tie.name == prize else stage_words(tie.round) for tie in ties}
    names = _names_in_words(stages, list(season.competition.record.groups))
    chances = _entrant_chances(season)
    known = [_known_teams(season, number) for number in range(len(ties))]
    games = _games_by_tie(season, [sides for sides, _ in known])
    title = ties[-1 if bracket.title is None else bracket.title]
    selections = season.competition.record.rules.selections
    feeders = {name for tie in ties for name in fed_by(tie, "winner", "loser")}
    shown = []
    for number, (tie, (sides, winner)) in enumerate(zip(ties, known, strict=True)):
        is_on = games[number] or (len(sides) == 2 and not winner)
        if tie.if_level and not is_on and tie.name not in feeders:
            continue
        rows = chances.get(tie.name, [])
        entrants = [Entrant(team, plays, wins, team in sides) for team, plays, wins in rows]
        paired = len(sides) == 2
        if paired:
            entrants.sort(key=lambda entrant: sides.index(entrant.team))
        sides_from = [_source(side, names, selections) for side in (tie.home, tie.away)]
        sources = heading(" v ".join(sides_from))
        loser_plays = _second_chance(tie, ties, title, names)
        words = (heading(names[tie.name]), stages[tie.name], sources, loser_plays)
        shown.append(ShownTie(number, tie, *words, entrants, paired, winner, games[number]))
    return shown


def round_name(ties: list[ShownTie]) -> str:
    """What some ties are called together, such as "Qualifying finals and elimination finals"."""
    stages = Counter(tie.stage for tie in ties)
    names = [f"{s}s" if count > 1 and s.endswith("final") else s for s, count in stages.items()]
    return heading(listing(names))


def match_winner(game: Values) -> str | None:
    """Who won a match, by award, on the day or in a shoot-out."""
    if game["awarded_to"] or game["home_score"] == game["away_score"]:
        winner: str | None = game["awarded_to"] or game["shootout_winner"]
        return winner
    return str(game["home"] if game["home_score"] > game["away_score"] else game["away"])


def fed_by(tie: Tie, *results: str) -> list[str]:
    """The ties whose "winner" or "loser", as asked, may play in this one."""

    def sources(slot: Slot) -> list[str]:
        own = [getattr(slot, result) for result in results if getattr(slot, result)]
        return own + [name for each in slot.of for name in sources(each)]

    return list(dict.fromkeys(sources(tie.home) + sources(tie.away)))


def _names_in_words(stage_of: dict[str, str], groups: list[str]) -> dict[str, str]:
    """By each tie's own name: its group and stage, numbered where the stage has several."""
    stages = {}
    for own_name, stage in stage_of.items():
        group = next((each for each in groups if own_name.startswith(f"{each} ")), "")
        stages[own_name] = f"{group} {stage.removeprefix('conference ')}" if group else stage
    sharing = Counter(stages.values())
    seen: Counter[str] = Counter()
    names = {}
    for own_name, stage in stages.items():
        seen[stage] += 1
        if sharing[stage] == 1:
            names[own_name] = stage
        elif stage.endswith("final"):
            names[own_name] = f"{stage} {seen[stage]}"
        else:
            names[own_name] = f"{stage}, tie {seen[stage]}"
    return names


def _source(slot: Slot, names: dict[str, str], selections: dict[str, Selection]) -> str:
    if slot.winner:
        return f"winner of {names[slot.winner]}"
    if slot.loser:
        return f"loser of {names[slot.loser]}"
    if slot.group in selections:
        return _selected(selections[slot.group])
    if slot.place:
        place = ordinal(slot.place)
        return f"{place} in {group_name(slot.group)}" if slot.group else place
    if slot.outsider or slot.team:
        return slot.outsider or slot.team or ""
    if slot.drawn and len(slot.of) == 2:
        return " or ".join(dict.fromkeys(_source(each, names, selections) for each in slot.of))
    if slot.drawn:
        return "a drawn side"
    if slot.nth == 1:
        return "best seed left"
    if slot.nth == len(slot.of):
        return "lowest seed left"
    return f"{ordinal(slot.nth or 0)} seed left"


def _selected(selection: Selection) -> str:
    """A selection's own name and numbers are the league file's, and mean nothing to a reader."""
    place, *others = {slot.place for slot in selection.of}
    if place and not others:
        return f"a {ordinal(place)}-placed side"
    return "a side from an earlier round" if selection.of[0].follows_a_tie else "a wild card"


def _second_chance(tie: Tie, ties: list[Tie], title: Tie, names: dict[str, str]) -> str:
    """The tie through which this one's loser can still win the title."""
    winners_go_on = {name for each in ties for name in fed_by(each, "winner")}
    for later in ties:
        if tie.name in fed_by(later, "loser") and (later is title or later.name in winners_go_on):
            return names[later.name]
    return ""


def _entrant_chances(season: Season) -> dict[str, list[tuple[str, float, float]]]:
    """By tie, each team with its chances of playing and of winning, likeliest to play first."""
    meet, p_win = pl.col("probability"), pl.col("p_win")
    favourites = season.pairings.select("tie", "team", plays=meet, wins=meet * p_win)
    others = season.pairings.select("tie", team="opponent", plays=meet, wins=meet * (1 - p_win))
    totals = pl.concat([favourites, others]).group_by("tie", "team", maintain_order=True).sum()
    by_tie: dict[str, list[tuple[str, float, float]]] = {}
    for tie, team, plays, wins in totals.sort(-pl.col("plays").round(9), "team").rows():
        by_tie.setdefault(tie, []).append((team, plays, wins))
    return by_tie


def _known_teams(season: Season, number: int) -> tuple[list[str], str | None]:
    """The teams that are known to be in a tie, and its winner if it has one."""
    known = season.competition.finals.known
    row = season.competition.bracket.tie_table[number]
    own = int(row["slot"])
    slots = [own + FIRST, own + SECOND] if own + FIRST in known else [row["home"], row["away"]]
    entrants = season.competition.record.entrants
    sides = [entrants[known[slot]] for slot in slots if slot in known]
    winner = entrants[known[own + WINNER]] if own + WINNER in known else None
    return sides, winner


def _games_by_tie(season: Season, sides: list[list[str]]) -> list[list[Values]]:
    """Each tie's listed matches. Two teams that meet in two ties play the earlier one first."""
    finals = season.competition.record.finals
    by_pair: dict[frozenset[str], list[Values]] = {}
    for game in finals.frame.filter(finals.has_status("played", "awarded", "scheduled")).to_dicts():
        by_pair.setdefault(frozenset((game["home"], game["away"])), []).append(game)
    games: list[list[Values]] = [[] for _ in sides]
    for number, real in sorted(season.competition.finals.games.items()):
        left = by_pair.get(frozenset(sides[number]), [])
        while left and left[0]["date"] <= real[-1].date:
            games[number].append(left.pop(0))
    return games
