"""One season's rules: its teams, phases, points, order and outcomes."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from leaguecast.leagues.brackets import Selection, Slot
from leaguecast.leagues.criteria import Criterion, Statistic
from leaguecast.leagues.points import TablePoints
from leaguecast.leagues.seasons import Label
from leaguecast.leagues.section import Count, Score, Section

Order = Annotated[tuple[Criterion, ...], Field(min_length=1, max_length=30)]
Level = Literal["overall", "conferences", "groups", "divisions"]
Groups = dict[str, tuple[str, ...]]
PhaseMeetings = Annotated[int, Field(ge=1, le=10)]
Share = Literal["all", "half", "half-up", "half-down"]  # of a team's points, carried into a phase


class Outcome(Section):
    """Finishing in a range of places, or playing in, winning or losing a round: any that is given.

    Negative places count from the bottom. They are places in the whole league, or `within` each
    of a level's or a phase's groups, or within one named group.
    """

    places: tuple[int, int] | None = None
    in_group: bool = False  # short for within = "groups"
    within: str | None = None
    reaches: str | None = None
    wins: str | None = None
    loses: str | None = None
    sweep: bool = False  # winning every match of the first phase
    label: str | None = None  # for the head of a column
    phrase: str | None = None  # for a sentence, after "chance of"
    importance: Annotated[float, Field(ge=0, le=100)] | None = None  # to the league's followers
    wanted: bool | None = None  # by default, judged from its places

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.places or self.reaches or self.wins or self.loses or self.sweep):
            raise ValueError("give places, reaches, wins, loses or sweep")
        if self.places and 0 in self.places:
            raise ValueError("places count from 1 at the top, or from -1 at the bottom")
        return self


class Phase(Section):
    """A further round robin, in groups that are filled from the tables before it.

    `meetings` and `carry` may be given for each group by name.
    """

    name: str
    groups: Annotated[dict[str, tuple[Slot, ...]], Field(min_length=1)]
    meetings: PhaseMeetings | dict[str, PhaseMeetings] = 1
    carry: Literal[Share, "mutual", "none"] | dict[str, Share] = "all"
    order: Order | None = None

    @property
    def meetings_by_group(self) -> list[int]:
        return self._by_group(self.meetings)

    @property
    def carry_by_group(self) -> list[str]:
        return self._by_group(self.carry)

    @property
    def match_count(self) -> int:
        groups = zip(self.groups.values(), self.meetings_by_group, strict=True)
        return sum(meetings * math.comb(len(slots), 2) for slots, meetings in groups)

    @property
    def most_matches_each(self) -> int:
        groups = zip(self.groups.values(), self.meetings_by_group, strict=True)
        return max(meetings * (len(slots) - 1) for slots, meetings in groups)

    def _by_group(self, given: Any) -> list[Any]:
        return [given[group] if isinstance(given, dict) else given for group in self.groups]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for key, given in (("meetings", self.meetings), ("carry", self.carry)):
            if isinstance(given, dict) and given.keys() != self.groups.keys():
                raise ValueError(f"'{key}' must name each group: {', '.join(self.groups)}")
        slots = [slot for group in self.groups.values() for slot in group]
        if not all(each.place for slot in slots for each in (slot.of if slot.nth else [slot])):
            raise ValueError("fill a phase's groups with places, such as 3 or 'A 1', or with nth")
        if len(set(slots)) < len(slots) or not all(self.groups.values()):
            raise ValueError("each of a phase's groups needs places of its own")
        return self


class Rules(Section):
    """`[rules]` in a league file. docs/your-own-league.md explains each key."""

    teams: Count | tuple[str, ...] | None = None
    qualifying: bool = False  # the teams qualify afresh for each season
    groups: Groups = Field(default_factory=dict)
    divisions: Groups = Field(default_factory=dict)  # within groups
    conferences: Groups = Field(default_factory=dict)  # each a list of groups
    outsiders: dict[str, Annotated[float, Field(ge=-1000, le=1000)]] = Field(default_factory=dict)
    matches: Count | None = None  # that each team plays
    undrawn: Annotated[int, Field(ge=0, le=100)] = 0  # of them, those that are fixed mid-season
    meetings: Count | None = None  # of each pair: 2 is a double round robin
    meetings_in_group: bool = False  # only teams of one group meet
    neutral: bool = False  # no side is at home, unless the match file says so
    hosts: tuple[str, ...] = ()  # teams that are at home even so
    byes: Annotated[int, Field(ge=0, le=100)] | None = None
    points: TablePoints = TablePoints.model_construct()
    walkover: tuple[Score, Score] = (0, 0)  # credited when a match is awarded with no score
    withdrawal: Literal["struck-out", "forfeits"] = "struck-out"  # a withdrawn team's matches
    golden_point: Annotated[float, Field(ge=0, le=1)] = 0  # share of level scores that it settles
    order: Order = (Criterion.model_construct(statistic=Statistic.POINTS),)
    orders: dict[Level, Order] = Field(default_factory=dict)  # where a level has its own
    restart: bool | Literal["head-to-head", "each place"] = False
    head_to_head_needs_all_meetings: bool = False
    common_games_needed: Annotated[int, Field(ge=0, le=1000)] = 0
    lot_stands_for: str | None = None  # the real rules' next step, which match files cannot give
    phases: Annotated[tuple[Phase, ...], Field(max_length=5)] = ()
    selections: dict[str, Selection] = Field(default_factory=dict)
    finals: str | None = None  # a bracket's name; "" for none
    final_venue: str | None = None
    final_host: Literal["better", "record", "neutral"] | None = None  # of the bracket's last tie
    outcomes: dict[str, Outcome | Literal[False]] = Field(default_factory=dict)
    unconfirmed: tuple[str, ...] = ()

    @property
    def members(self) -> tuple[str, ...]:
        """The teams, where the rules name them."""
        grouped = tuple(team for group in self.groups.values() for team in group)
        return grouped or (self.teams if isinstance(self.teams, tuple) else ())

    @property
    def team_count(self) -> int | None:
        return len(self.members) or (self.teams if isinstance(self.teams, int) else None)

    @property
    def criteria(self) -> list[Criterion]:
        """Every criterion that any of the season's tables uses."""
        orders = [self.order, *self.orders.values(), *(phase.order or () for phase in self.phases)]
        return [step for order in orders for step in order]

    @property
    def changes_teams(self) -> bool:
        """Whether one season's teams say little of the next one's."""
        moves = [name for name in self.outcomes if name.startswith(("relegat", "promot"))]
        return self.qualifying or any(self.outcomes[name] for name in moves)

    @property
    def most_meetings(self) -> int | None:
        """How often two teams can meet before any knockout, if the rules say."""
        later = sum(max(phase.meetings_by_group) for phase in self.phases)
        return self.meetings and self.meetings + later

    def matches_each(self, team: str, teams: int) -> int | None:
        """The most matches that a team plays before any knockout, if the rules say."""
        first = self.first_phase_matches(team, teams)
        return first and first + sum(phase.most_matches_each for phase in self.phases)

    def first_phase_matches(self, team: str, teams: int) -> int | None:
        """How many matches a team plays before any split, in a season of this many teams."""
        if self.matches or not self.meetings:
            return self.matches
        if self.meetings_in_group:
            teams = next((len(group) for group in self.groups.values() if team in group), teams)
        return self.meetings * (teams - 1)

    def order_of(self, level: Level) -> tuple[Criterion, ...]:
        """The criteria that rank one level's tables.

        Head-to-head cannot compare teams of groups that never meet, so it is left out there.
        """
        if level in self.orders:
            return self.orders[level]
        if self.meetings_in_group and level in ("overall", "conferences"):
            on_records = tuple(step for step in self.order if not step.is_head_to_head)
            return on_records or self.order
        return self.order

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, given: Any) -> Any:
        """A group may be written as a table of divisions, and `draws = false` is golden point."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        if isinstance(given.get("draws"), bool):
            given.setdefault("golden_point", 0 if given.pop("draws") else 1)
        if isinstance(given.get("groups"), dict):
            given["groups"], divisions = _without_nesting(given["groups"])
            given.setdefault("divisions", divisions)
        return given

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.walkover[0] < self.walkover[1]:
            raise ValueError("walkover gives the winner's score first, as in [3, 0]")
        if twice := {team for team in self.members if self.members.count(team) > 1}:
            raise ValueError(f"{', '.join(sorted(twice))} listed more than once")
        return self


def _without_nesting(written: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each group's teams, and each division's."""
    groups, divisions = dict(written), {}
    nested = {group: inside for group, inside in written.items() if isinstance(inside, dict)}
    for group, inside in nested.items():
        groups[group] = []
        for division, teams in inside.items():
            if not isinstance(teams, list):
                raise ValueError(f"groups.{group}.{division} must be a list of teams")
            shared = sum(division in other for other in nested.values())
            divisions[f"{group} {division}" if shared > 1 else division] = teams
            groups[group] += teams
    return groups, divisions


class Era(Rules):
    """Rules for some seasons, laid over those that came before in the file."""

    first: int | None = Field(None, alias="from")
    last: int | None = Field(None, alias="to")
    seasons: tuple[Label, ...] = ()
    like: Label | None = None  # a season whose rules it starts from

    def covers(self, names: set[str], year: int) -> bool:
        if self.seasons:
            return not names.isdisjoint(self.seasons)
        return (self.first or year) <= year <= (self.last or year)
