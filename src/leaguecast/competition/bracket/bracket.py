"""A knockout stage: its ties in order of play, and playing them in every run of a block."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leaguecast.competition.bracket import knockout
from leaguecast.competition.bracket.knockout import (
    GAME_FIELDS,
    HOSTS,
    TIE_FIELDS,
    GameScores,
    KnockoutPlan,
    Seeding,
)
from leaguecast.competition.record.record import Record
from leaguecast.competition.table.selection import Placing, Selector
from leaguecast.competition.table.slots import Slots
from leaguecast.competition.table.standings import Ranked, Standings
from leaguecast.competition.table.tables import OVERALL
from leaguecast.competition.table.totals import POINTS
from leaguecast.errors import LeaguecastError
from leaguecast.leagues.brackets import Slot, Tie
from leaguecast.leagues.names import words
from leaguecast.matches.matches import Matches
from leaguecast.numeric.arrays import Ints

_FINAL = re.compile(r"(the )?(grand |cup |championship |league )?final( .*)?|gf|f|super bowl.*|sb")
_NOT_THE_FINAL = re.compile(
    r"\b(semi|quarter|prelim|elim|qualif|third|3rd|bronze|plate|consolation|relegat|promot|conf)"
    r"|\b(sf|qf|pf|ef)\d?\b"
)
_MOST_GAMES = 9


@dataclass(frozen=True)
class Batch:
    """Games that depend on none of the others, and the selections that must come first."""

    games: Ints
    selectors: tuple[Selector, ...]
    extra_time: bool


# Plays a batch, given its fixtures `[game, run]`.
Player = Callable[[Batch, Ints], GameScores]
Pins = dict[int, int]  # the entrant that a real draw put in a slot


class Bracket:
    """A season's ties. It never changes: what really happened is in `RealFinals`.

    `depths[tie]` counts the rounds before a tie, and `title` is the tie that decides the
    champion, if any does. Where the rules have no bracket, the only tie is the file's final.
    Each of the `sweep_slots` holds its own team if that won every match, and otherwise `nobody`.
    """

    def __init__(self, record: Record, standings: Standings) -> None:
        self.key = f"brackets.{record.rules.finals}"
        self.is_declared, self.teams = bool(record.rules.finals), len(record.teams)
        ties = _declared_ties(record, self.key) if self.is_declared else _listed_final(record)
        tables = self.tables = standings.tables
        slots = Slots(record, tables, len(tables.phases))
        self.tie_table = np.array([self._tie_row(tie, slots) for tie in ties], TIE_FIELDS)
        self._swept, self.nobody = standings.swept, len(record.entrants)
        sweeps = any(outcome and outcome.sweep for outcome in record.rules.outcomes.values())
        self.sweep_slots = range(slots.count, slots.count + self.teams * sweeps)
        self.first_slot, self.slots = slots.places, self.sweep_slots.stop
        self.selectors, self.fixed = slots.selectors, slots.fixed
        origins = [slots.origin(slot) for slot in self.tie_table["slot"].tolist()]
        self.depths = [origin.depth for origin in origins]
        self._check_slots(ties, {place for origin in origins for place in origin.places})
        heights = [[_height(standings, place) for place in origin.places] for origin in origins]
        # From 0 for a tie that the leader can play in, to 1 for one of the last-placed team's.
        self.heights = [min(each, default=float(self.is_declared)) for each in heights]
        self.title = self._title_tie(ties)
        if ties and record.rules.final_venue and self.is_declared:
            final = -1 if self.title is None else self.title
            ties[final] = ties[final].model_copy(update={"venue": record.rules.final_venue})
        self.ties = tuple(ties)
        self.batches = self._batches()
        outsiders = np.zeros(len(record.entrants) - self.teams, np.int32)
        self._group = np.append(record.group, outsiders).astype(np.int32)
        self._offsets = np.append(standings.offsets[record.group], outsiders).astype(np.int32)
        self._at_home, self._withdrawn = record.at_home, np.append(record.withdrawn, outsiders > 0)

    def _tie_row(self, tie: Tie, slots: Slots) -> tuple[int, ...]:
        where = f"{self.key}: {tie.name}"
        home, away = slots.number(tie.home, where), slots.number(tie.away, where)
        table = OVERALL if tie.host == "record" else slots.narrowest_table(home, away)
        own = slots.add_tie(tie.name, home, away)
        rules = (tie.legs, tie.wins, HOSTS.index(tie.host), table)
        return home, away, own, *rules, tie.level == "better", tie.away_goals, tie.if_level

    def _check_slots(self, ties: list[Tie], places: set[int]) -> None:
        sides = [side for tie in ties for side in (tie.home, tie.away)]
        numbers = [number for pair in self.tie_table[["home", "away"]].tolist() for number in pair]
        seen: set[Slot | int] = set()
        for at, (side, number) in enumerate(zip(sides, numbers, strict=True)):
            if side in seen or number in seen:
                tie, which = ties[at // 2], "away" if at % 2 else "home"
                raise LeaguecastError(f"{self.key}: {tie.name}: its {which} slot is used twice.")
            seen |= {side, number}
        used = {self.tables.locate(place)[0] for place in places}
        if len({self.tables[table].phase for table in used}) < len(used):
            raise LeaguecastError(
                f"{self.key}: places in groups and overall places could be the same team. "
                "Use one kind; { nth = 1, of = [...] } picks the best of several."
            )

    def _title_tie(self, ties: list[Tie]) -> int | None:
        """The last that the leader could play in, other than a play-off for third."""
        contenders = [at for at, height in enumerate(self.heights) if height == 0]
        return max((at for at in contenders if not _is_between_losers(ties[at])), default=None)

    def _batches(self) -> list[Batch]:
        batches: dict[tuple[int, int, bool], list[int]] = {}
        for game, (tie, number) in enumerate(self.blank_plan_games()[["tie", "number"]].tolist()):
            extra_time = self.ties[tie].level == "extra-time" and number + 1 >= self.ties[tie].legs
            batches.setdefault((self.depths[tie], number, extra_time), []).append(game)
        waiting, ordered = list(self.selectors), []
        for (depth, _, extra_time), games in sorted(batches.items()):
            due = tuple(selector for selector in waiting if selector.depth <= depth)
            waiting = [selector for selector in waiting if selector.depth > depth]
            ordered.append(Batch(np.array(games, np.int32), due, extra_time))
        return ordered

    def blank_plan_games(self) -> np.ndarray:
        """Every game, tie by tie, with none of them played."""
        listing = [
            (index, number, second_hosts)
            for index, tie in enumerate(self.ties)
            for number, second_hosts in enumerate(tie.guest_hosts)
        ]
        games = np.zeros(len(listing), GAME_FIELDS)
        games["tie"], games["number"], games["second_hosts"] = np.reshape(listing, (-1, 3)).T
        return games

    def blank_plan(self) -> KnockoutPlan:
        """A new plan in which nothing has happened, except that withdrawn teams forfeit."""
        sides = np.full((len(self.ties), 2), -1, np.int16)
        forfeits = np.tile(self._withdrawn, (len(self.ties), 1))
        return KnockoutPlan(self.tie_table, self.blank_plan_games(), sides, forfeits)

    def seeding(self, ranked: Ranked) -> Seeding:
        is_reseeded = any(selector.drop_last for selector in self.selectors)
        places = ranked.places.copy() if is_reseeded else ranked.places
        points = ranked.totals[POINTS]
        return Seeding(places, points, self.tables.shown, self._group, self._offsets, self._at_home)

    def opening_slots(self, ranked: Ranked) -> Ints:
        """`[slot, run]`, with the tables' places and the named entrants filled in."""
        slots = np.empty((self.slots, ranked.orders.shape[2]), np.int16)
        slots[: self.first_slot] = ranked.orders.reshape(self.first_slot, -1)
        for slot, entrant in self.fixed.items():
            slots[slot] = entrant
        if self.sweep_slots:
            steps = np.arange(self.teams, dtype=np.int16)[:, np.newaxis] - self.nobody
            slots[self.sweep_slots.start :] = self.nobody + steps * self._swept(ranked.first_totals)
        return slots

    def play(
        self,
        ranked: Ranked,
        plan: KnockoutPlan,
        pins: Pins,
        player: Player,
        rng: np.random.Generator,
    ) -> Ints:
        """Play every tie in every run, and give the slots."""
        slots, seeding = self.opening_slots(ranked), self.seeding(ranked)
        runs = slots.shape[1]
        tally = np.zeros((len(self.ties), 2, runs), np.int16)
        for batch in self.batches:
            for selector in batch.selectors:
                if selector.placing == Placing.DRAWN:
                    pinned = np.array([pins.get(slot, -1) for slot in selector.outputs])
                    selector.draw(ranked.places, slots, pinned, self._group, rng)
                else:
                    selector.fill(ranked.places, slots, seeding.places)
            rows = np.empty((len(batch.games), runs), np.int32)
            knockout.pair(plan, batch.games, seeding, slots, tally, rows)
            knockout.decide(plan, batch.games, seeding, slots, tally, player(batch, rows))
        return slots


def _is_between_losers(tie: Tie) -> bool:
    return bool(tie.home.loser and tie.away.loser)


def _height(standings: Standings, place: int) -> float:
    """How far down its table a place is, from 0 at the top to nearly 1."""
    tables = standings.tables
    table, group, position = tables.locate(place)
    phase = next((each for each in standings.later if each.table == table), None)
    if phase is None or not phase.is_split:
        return position / int(tables[table].sizes[group])
    return (phase.members[group][position] % tables.teams) / tables.teams


def _declared_ties(record: Record, key: str) -> list[Tie]:
    """The season's ties, with a copy for each group where asked."""
    rules, ties = record.rules, []
    for tie in record.matches.league.ties(rules):
        if tie.each_group and not rules.groups:
            raise LeaguecastError(f"{key}: each_group needs rules.groups.")
        ties += [tie.within(group) for group in rules.groups] if tie.each_group else [tie]
    # A play-off for third may be written after the final, which is to come last.
    final = max((at for at, tie in enumerate(ties) if not _is_between_losers(tie)), default=0)
    ties = [*ties[:final], *ties[final + 1 :], *ties[final : final + 1]]
    names = [tie.name for tie in ties]
    if twice := [name for name in names if names.count(name) > 1]:
        raise LeaguecastError(f"{key}: two ties are named '{twice[0]}'.")
    return ties


def final_rows(record: Record) -> Matches:
    """The games of the season's last tie, if it is the final."""
    rows = record.finals.take(record.finals.has_status("played", "awarded", "scheduled"))
    labels = [
        [" ".join(words(label or "")) for label in row]
        for row in rows.frame.select("stage", "round").rows()
    ]
    is_other = np.array([any(map(_NOT_THE_FINAL.search, each)) for each in labels], bool)
    is_named = np.array([any(map(_FINAL.fullmatch, each)) for each in labels], bool) & ~is_other
    candidates = np.flatnonzero(is_named if is_named.any() else ~is_other)
    if not len(candidates):
        return rows.take(candidates)
    finalists = [rows.home[candidates[-1]], rows.away[candidates[-1]]]
    sides_in_it = np.isin(rows.home, finalists).astype(int) + np.isin(rows.away, finalists)
    last_other_tie = np.flatnonzero(sides_in_it == 1).max(initial=-1)
    games = candidates[(sides_in_it[candidates] == 2) & (candidates > last_other_tie)]
    if not is_named.any() and not _stands_alone(rows, games):
        games = games[:0]
    return rows.take(games[-_MOST_GAMES:])


def _stands_alone(rows: Matches, games: np.ndarray) -> bool:
    """Whether an unnamed tie is all that is left: every other team's last game was a defeat."""
    if not len(games):
        return False
    unbeaten: dict[int, bool] = {}
    for row in np.setdiff1d(np.arange(len(rows)), games).tolist():
        margin = rows.margin[row] if rows.played[row] else np.nan
        unbeaten[rows.home[row]], unbeaten[rows.away[row]] = not margin <= 0, not margin >= 0
    finalists = {rows.home[games[0]], rows.away[games[0]]}
    return {team for team, alive in unbeaten.items() if alive} <= finalists


def _listed_final(record: Record) -> list[Tie]:
    """Where the rules have no bracket: the file's final as a bracket of one tie, or of none."""
    rows = final_rows(record)
    if not len(rows):
        return []
    home, away = (Slot(team=name) for name in rows.frame.select("home", "away").row(0))
    hosts_swap = len(rows) == 2 and rows.home[0] != rows.home[1]
    if hosts_swap:
        return [Tie(name="Final", round="final", home=away, away=home, legs=2)]
    first_lead = np.where(rows.home == rows.home[0], rows.margin, -rows.margin)
    wins = max((first_lead > 0).sum(), (first_lead < 0).sum(), 1)
    if rows.has_status("scheduled").any() and not (first_lead == 0).any():
        wins = max(wins, len(rows) // 2 + 1)
    return [Tie(name="Final", round="final", home=home, away=away, wins=min(int(wins), 5))]
