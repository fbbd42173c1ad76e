"""A season's outcomes as the site shows them: their names, and each team's chances."""

from dataclasses import dataclass

import polars as pl

from leaguecast.charts.wording import chance, heading
from leaguecast.competition.table.tables import OVERALL
from leaguecast.simulation.season import Season
from leaguecast.site.edition import Edition

_REAL_CHANCE = 0.02
_IN_DOUBT = 0.002  # the least chance, either way, of an outcome that is worth a sentence
_REAL_RACE = 0.03  # a weight: a 3% doubt about an ordinary outcome, or 1% about the finals


@dataclass(frozen=True)
class ShownOutcome:
    """One outcome, such as the finals or the wooden spoon."""

    name: str
    label: str  # for the head of a column
    noun: str  # for a sentence, such as "a place in the finals"
    unwanted: bool
    importance: float  # how much followers care, beside the league's other outcomes
    by_table: bool  # whether the regular season decides it
    in_focus: bool  # whether it was tallied by final total and by match

    @property
    def phrase(self) -> str:
        return f"chance of {self.noun}"


@dataclass(frozen=True)
class TeamChance:
    """One team's chance of one outcome."""

    outcome: ShownOutcome
    p: float
    proved: bool
    change: int  # in percentage points, since the round before
    is_in_between: bool  # whether missing it could be better or worse, as with a play-off place

    @property
    def text(self) -> str:
        return chance(self.p, self.proved)

    @property
    def doubt(self) -> float:
        """How far the chance is from being settled either way."""
        return min(self.p, 1 - self.p)

    @property
    def weight(self) -> float:
        """How much is at stake: the outcome's importance, by how far it is in doubt."""
        return self.outcome.importance * self.p * (1 - self.p)

    @property
    def gain(self) -> int:
        """The change, counted as positive where it is good news."""
        return -self.change if self.outcome.unwanted else self.change


def shown_outcomes(season: Season) -> dict[str, ShownOutcome]:
    """Every outcome by name: the table's, then the finals', and then those that nobody wants."""
    outcomes = season.competition.outcomes
    # A play-off that only level teams play is no more than the table's last tie-break.
    play_offs = [tie.round for tie in season.competition.bracket.ties if tie.if_level]
    shown = {}
    for name in outcomes.names:
        rule = outcomes.definitions[name]
        label, noun = season.labels[name], outcomes.phrase(name)
        if name == "champion" and has_finals_without_rules(season):
            label, noun = f"top of {season.fitted.matches.league.words.table}", "first place"
        shown[name] = ShownOutcome(
            name=name,
            label=heading(label),
            noun=noun,
            unwanted=outcomes.is_unwanted(name),
            importance=outcomes.importance(name),
            by_table=name == "finals" or bool(rule.places) or rule.wins in play_offs,
            in_focus=name in season.focus,
        )
    return dict(sorted(shown.items(), key=lambda item: (item[1].unwanted, not item[1].by_table)))


def has_finals_without_rules(season: Season) -> bool:
    """Whether the file has finals that the league's rules know nothing of."""
    return len(season.competition.record.finals) > 0 and not season.competition.bracket.ties


def team_chances(
    season: Season, outcomes: dict[str, ShownOutcome], edition: Edition
) -> dict[str, dict[str, TeamChance]]:
    """By team, in the order of the forecast table, and then by outcome."""
    earlier = {}
    if edition.odds is not None and edition.since:
        kept = edition.odds.filter(date=edition.since).select("team", "outcome", "probability")
        earlier = {(team, name): p for team, name, p in kept.rows()}
    in_between = {name: _in_between_for(season, each) for name, each in outcomes.items()}
    chances: dict[str, dict[str, TeamChance]] = {}
    for row in season.outcomes.to_dicts():
        team = row["team"]
        chances[team] = {}
        for name, outcome in outcomes.items():
            proved = (team, name) in season.settled
            moved = 100 * (row[name] - earlier.get((team, name), row[name]))
            change = round(moved) if abs(moved) >= 1 else 0  # any less is no news
            is_in_between = team in in_between[name]
            chances[team][name] = TeamChance(outcome, row[name], proved, change, is_in_between)
    return chances


def most_at_stake(own: dict[str, TeamChance], regular_over: bool) -> TeamChance | None:
    """The outcome that a team's followers have most riding on. A race on the table comes first."""
    chances = [each for each in own.values() if each.doubt >= _IN_DOUBT]
    chances = [each for each in chances if each.weight and not each.is_in_between]
    if regular_over:
        first = [each for each in chances if each.outcome.name == "champion"]
    else:
        races = [each for each in chances if each.outcome.by_table and each.outcome.in_focus]
        first = races if any(each.weight >= _REAL_RACE for each in races) else []
    return max(first or chances, key=lambda each: each.weight, default=None)


def _in_between_for(season: Season, outcome: ShownOutcome) -> set[str]:
    """The teams that could miss a wanted outcome by doing better, or an unwanted one by worse."""
    competition = season.competition
    tables, outcomes = competition.standings.tables, competition.outcomes
    slots = outcomes.slots[outcomes.names.index(outcome.name)].tolist()
    places = [tables.locate(slot) for slot in slots if slot < len(tables) * tables.teams]
    if not places:
        return set()
    if outcome.unwanted:
        at_the_foot = any(place + 1 == tables[t].sizes[group] for t, group, place in places)
        return set() if at_the_foot or competition.record.withdrawals else set(season.teams)
    table, _, top = min(places, key=lambda each: each[2])
    positions = season.positions if table == OVERALL else season.group_positions
    above = positions.filter(pl.col("position") <= top).group_by("team").agg(pl.sum("probability"))
    return set(above.filter(pl.col("probability") > _REAL_CHANCE)["team"])
