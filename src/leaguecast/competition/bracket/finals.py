"""Following the real finals through a bracket, and giving each that is left its fixture."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from leaguecast.competition.bracket import knockout
from leaguecast.competition.bracket.bracket import Bracket, Pins, final_rows
from leaguecast.competition.bracket.knockout import LISTED, OPEN, OVER, GameScores, KnockoutPlan
from leaguecast.competition.record.record import Record
from leaguecast.competition.table.selection import Placing, Selector, look_up
from leaguecast.competition.table.slots import FIRST, LOSER, SECOND, WINNER
from leaguecast.competition.table.standings import Ranked
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.brackets import Tie
from leaguecast.leagues.names import find_venue
from leaguecast.limits import MAX_SCORE
from leaguecast.matches.columns import FIXTURE_COLUMNS
from leaguecast.matches.fixtures import make_fixtures
from leaguecast.matches.matches import Matches, day_number
from leaguecast.numeric.arrays import Bools, Ints

_STRANGER = -1  # the number of a team from outside the league
WEEK = 7  # days from one round of finals to the next


@dataclass(frozen=True)
class RealGame:
    """One game of a tie. Scores are the first side's and the second's, or None if it is to come."""

    date: dt.date
    scores: tuple[int, int] | None
    winner: int | None  # FIRST or SECOND


@dataclass(frozen=True)
class RealFinals:
    """What is settled. Entrants are by number, and ties and games by index in the bracket."""

    plan: KnockoutPlan
    known: dict[int, int] = field(default_factory=dict)  # each settled slot's entrant
    pins: Pins = field(default_factory=dict)
    chosen: dict[int, set[int]] = field(default_factory=dict)  # by a draw's first slot: its teams
    games: dict[int, list[RealGame]] = field(default_factory=dict)  # by tie
    listed: dict[int, pl.DataFrame] = field(default_factory=dict)  # by game: the file's fixture
    implied: list[int] = field(default_factory=list)  # games that come next and are not listed
    level: list[str] = field(default_factory=list)  # ties that are over, and have no winner
    strays: list[str] = field(default_factory=list)  # listed finals that fit no tie


class FinalsFollower:
    """Follows a file's finals from a table of one run, whose `settled[slot]` places are sure.

    It walks the bracket in a block of two runs. Whatever is yet to happen goes the first side's way
    in one run and the second side's in the other, so a tie is decided when the two runs agree.
    """

    def __init__(self, record: Record, bracket: Bracket, ranked: Ranked, settled: Bools) -> None:
        self.record, self.bracket = record, bracket
        self.real = RealFinals(bracket.blank_plan())
        ranked = ranked.repeated(2)
        self.slots, self.seeding = bracket.opening_slots(ranked), bracket.seeding(ranked)
        self.places, self.known = ranked.places, self.real.known
        self.known |= {slot: int(self.slots[slot, 0]) for slot in np.flatnonzero(settled).tolist()}
        self.known |= bracket.fixed
        self.rows = _knockout_rows(record) if bracket.is_declared else final_rows(record)
        self.home, self.away = record.sides(self.rows)
        self.unused = (self.home != _STRANGER) | (self.away != _STRANGER)
        self.expelled = self._expulsions()

    def follow(self) -> RealFinals:
        bracket = self.bracket
        for depth in sorted(set(bracket.depths)):
            ties = [tie for tie, own in enumerate(bracket.depths) if own == depth]
            self._select(depth)
            for tie in ties:
                self._read_draw(tie)
            self._select(depth)
            for tie in ties:
                self._follow_tie(tie)
        self.real.plan.forfeits[:] |= self.expelled
        for row in np.flatnonzero(self.unused).tolist():
            match = self.rows.frame.select("home", "away", "date").row(row)
            self.real.strays.append("{} v {} on {}".format(*match))
        return self.real

    def _expulsions(self) -> Bools:
        """`[tie, entrant]`: the rounds that rulings take from teams."""
        expelled = self.real.plan.forfeits.copy()
        self.real.plan.forfeits[:] = False
        rounds = [tie.round for tie in self.bracket.ties]
        for ruling in (each for each in self.record.rulings if each.loses):
            if ruling.loses not in rounds:
                hint = suggest(ruling.loses or "", dict.fromkeys(rounds))
                raise LeaguecastError(f"adjustments: there is no round '{ruling.loses}'.{hint}")
            expelled[np.array(rounds) == ruling.loses, self.record.find(ruling.team)] = True
        return expelled

    def _settle(self, slot: int, entrant: Any) -> None:
        self.slots[slot] = self.known[slot] = int(entrant)

    def _select(self, depth: int) -> None:
        """Make every selection whose teams are known."""
        for selector in self.bracket.selectors:
            needed = [*selector.sources.tolist(), *selector.against.tolist()]
            if selector.depth > depth or not all(slot in self.known for slot in needed):
                continue
            if selector.placing == Placing.DRAWN:
                self._open_hat(selector)
                continue
            selector.fill(self.places, self.slots, self.seeding.places)
            for slot in selector.outputs:
                self._settle(slot, self.slots[slot, 0])

    def _open_hat(self, selector: Selector) -> None:
        """Note who is in a draw. A look-up table may place them, and a last team places itself."""
        sources, teams = selector.best(self.places, self.slots)
        chosen = self.real.chosen[selector.outputs.start] = set(teams[:, 0].tolist())
        if look_up(selector.lookup, sources, teams, 0, placed := np.empty_like(teams)):
            for slot, team in zip(selector.outputs, placed[:, 0], strict=True):
                self._settle(slot, team)
        empty = [slot for slot in selector.outputs if slot not in self.known]
        if len(empty) == 1:
            (last,) = chosen - {self.known.get(slot) for slot in selector.outputs}
            self._settle(empty[0], last)

    def _candidates(self, slot: int) -> set[int]:
        if slot in self.known:
            return {self.known[slot]}
        for selector in self.bracket.selectors:
            if slot in selector.outputs:
                placed = {self.known.get(each) for each in selector.outputs}
                return self.real.chosen.get(selector.outputs.start, set()) - placed
        return set()

    def _read_draw(self, tie: int) -> None:
        """Learn from the listed matches how a draw filled a tie."""
        slots = self.bracket.tie_table[["home", "away"]][tie].tolist()
        if all(slot in self.known for slot in slots):
            return
        firsts, seconds = map(self._candidates, slots)
        for row in np.flatnonzero(self.unused).tolist():
            sides = [int(self.home[row]), int(self.away[row])]
            if self.bracket.ties[tie].guest_hosts[0]:
                sides.reverse()
            for first, second in (sides, sides[::-1]):
                if first in firsts and second in seconds and self._next_row(first, second) == row:
                    for slot, entrant in zip(slots, (first, second), strict=True):
                        self._settle(slot, entrant)
                        self.real.pins[slot] = entrant
                    return

    def _next_row(self, first: int, second: int) -> int | None:
        """The next final of both sides, if they meet in it. Any stranger can be an outsider."""
        teams = [side for side in (first, second) if side < self.bracket.teams]
        rows = np.flatnonzero(self.unused & (np.isin(self.home, teams) | np.isin(self.away, teams)))
        wanted = {*teams} if len(teams) == 2 else {*teams, _STRANGER}
        if len(rows) and {self.home[rows[0]], self.away[rows[0]]} == wanted:
            return int(rows[0])
        return None

    def _follow_tie(self, index: int) -> None:
        plan, tie = self.real.plan, self.bracket.tie_table[index]
        if not (tie["home"] in self.known and tie["away"] in self.known):
            return
        games = np.flatnonzero(plan.games["tie"] == index).astype(np.int32)
        no_rows = np.empty((1, 2), np.int32)
        knockout.pair(plan, games[:1], self.seeding, self.slots, self._no_tally(), no_rows)
        first, second = plan.sides[index] = self.slots[tie["slot"] + np.array([FIRST, SECOND]), 0]
        self._settle(int(tie["slot"]) + FIRST, first)
        self._settle(int(tie["slot"]) + SECOND, second)
        if not tie["if_level"] or self.seeding.points[first, 0] == self.seeding.points[second, 0]:
            self._read_games(index, games)
        plan.forfeits[index] |= self.expelled[index]
        if not self._is_decided(index, games):
            self._infer_winner(index)
        if self._is_decided(index, games):
            self._close(index, games)
        elif (plan.games["state"][games] == OVER).all():
            names = self.record.entrants
            self.real.level.append(f"{names[first]} v {names[second]}")
        elif max(first, second) < self.bracket.teams:
            following = games[plan.games["state"][games] != OVER][0]
            if plan.games[following]["state"] == OPEN:
                self.real.implied.append(int(following))

    def _no_tally(self) -> Ints:
        return np.zeros((len(self.bracket.ties), 2, 2), np.int16)

    def _is_decided(self, index: int, games: Ints) -> bool:
        plan = self.real.plan
        first_hosts = plan.games["second_hosts"][games] == 0
        host_wins = np.stack([first_hosts, ~first_hosts], axis=1)
        home, away = (np.array([host_wins, ~host_wins]) * (MAX_SCORE + 1)).astype(np.int16)
        no_keys = np.zeros(2, np.uint32), np.zeros(len(games), np.uint32)
        scores = GameScores(home, away, host_wins.astype(np.float32), *no_keys)
        knockout.decide(plan, games, self.seeding, self.slots, self._no_tally(), scores)
        winners = self.slots[plan.ties[index]["slot"] + WINNER]
        return bool(winners[0] == winners[1])

    def _read_games(self, index: int, games: Ints) -> None:
        """Give a tie's games their real results or fixtures, for as long as there are any."""
        tie, sides = self.bracket.ties[index], self.real.plan.sides[index].tolist()
        number = 0
        while number < len(games) and (row := self._next_row(*sides)) is not None:
            is_spare = tie.legs == 1 and number >= tie.wins and self._is_decided(index, games)
            if is_spare and self.rows.frame["status"][row] != "scheduled":
                return
            self.unused[row] = False
            if not is_spare:  # a series can end before its last listed game
                game = self._real_game(row, sides[FIRST])
                is_level = game.scores and game.winner is None
                if tie.games == 1 and is_level and self._next_row(*sides) is not None:
                    continue  # a drawn final was replayed
                self.real.games.setdefault(index, []).append(game)
                self._enter(games, number, row, game)
            number += 1

    def _real_game(self, row: int, first: int) -> RealGame:
        real = self.rows.frame.row(row, named=True)
        if real["status"] == "scheduled":
            return RealGame(real["date"], None, None)
        ours, theirs = ("home", "away") if self._hosts(row, first) else ("away", "home")
        scores = real[f"{ours}_score"] or 0, real[f"{theirs}_score"] or 0
        named = real["shootout_winner"] or real["awarded_to"]
        winner = None
        if named:
            winner = FIRST if named == real[ours] else SECOND
        elif scores[FIRST] != scores[SECOND]:
            winner = FIRST if scores[FIRST] > scores[SECOND] else SECOND
        return RealGame(real["date"], scores, winner)

    def _hosts(self, row: int, entrant: int) -> bool:
        return bool(self.home[row] == (entrant if entrant < self.bracket.teams else _STRANGER))

    def _enter(self, games: Ints, number: int, row: int, real: RealGame) -> None:
        plan = self.real.plan
        game, frame = plan.games[games[number]], self.rows.frame
        tie, sides = plan.ties[game["tie"]], plan.sides[game["tie"]]
        game["second_hosts"] = self._hosts(row, sides[SECOND])
        if tie["legs"] == 2 and number == 0:
            plan.games[games[1]]["second_hosts"] = not game["second_hosts"]
        if real.scores is None:
            if sides.max() < self.bracket.teams:
                game["state"] = LISTED
                self.real.listed[int(games[number])] = frame[row].select(*FIXTURE_COLUMNS)
            return
        scores = list(real.scores)
        if real.winner is not None and frame["awarded_to"][row] and scores[0] == scores[1]:
            scores[real.winner] += 1
        if frame["shootout_winner"][row] or frame["awarded_to"][row]:
            game["first_advanced"] = 1 if real.winner == FIRST else -1
        game["state"], game["first_score"], game["second_score"] = OVER, *scores
        if "withdrawn" in frame.columns and frame["withdrawn"][row] and real.winner is not None:
            plan.forfeits[game["tie"], sides[SECOND if real.winner == FIRST else FIRST]] = True

    def _infer_winner(self, index: int) -> None:
        """A file may lack its shoot-outs. If only one side plays again, it went through."""
        name, sides = self.bracket.ties[index].name, self.real.plan.sides[index].tolist()
        played = [game for game in self.real.games.get(index, []) if game.scores]
        second_chance = any(name in (tie.home.loser, tie.away.loser) for tie in self.bracket.ties)
        later = {*self.home[self.unused].tolist(), *self.away[self.unused].tolist()}
        gone = [side for side in sides if side not in later]
        if played and not second_chance and len(gone) == 1:
            self.real.plan.forfeits[index, gone[0]] = True

    def _close(self, index: int, games: Ints) -> None:
        for role in (WINNER, LOSER):
            slot = int(self.bracket.tie_table[index]["slot"]) + role
            self._settle(slot, self.slots[slot, 0])
        self.real.plan.games["state"][games] = OVER
        for game in games.tolist():
            self.real.listed.pop(game, None)


def _knockout_rows(record: Record) -> Matches:
    """The finals that count. One that a team withdrew from is awarded to the other."""
    rows = record.finals
    if "withdrawn" in rows.frame.columns:
        withdrew = pl.col("withdrawn").is_not_null()
        other = pl.when(pl.col("withdrawn") == pl.col("home")).then("away").otherwise("home")
        frame = rows.frame.with_columns(
            status=pl.when(withdrew).then(pl.lit("awarded")).otherwise("status"),
            awarded_to=pl.when(withdrew).then(other).otherwise("awarded_to"),
        )
        rows = rows.with_rows(frame)
    return rows.take(rows.has_status("played", "awarded", "scheduled"))


class FinalsFixtures:
    """A fixture for every final that a run could need.

    A final whose sides are known has one row. Any other is a row that varies by run, in a grid of
    every possible pairing, so that models need no special case for finals.

    `frames` follow `first_row` other fixtures, and `plan` gives each game its row.
    `implied` holds the fixtures of the games that come next and that the file does not list.
    """

    def __init__(
        self, record: Record, bracket: Bracket, real: RealFinals, first_row: int, last_day: int
    ) -> None:
        self._record, self._rows = record, first_row
        games = real.plan.games.copy()
        self.plan: KnockoutPlan = real.plan._replace(games=games)
        self.frames: list[pl.DataFrame] = []
        self.implied: list[pl.DataFrame] = []
        today = day_number(record.matches.today)
        depths = np.array(bracket.depths, int)[games["tie"]]
        under_way = min(depths[games["state"] != OVER].tolist(), default=0)
        days = np.maximum(max(last_day + WEEK, today) + WEEK * (depths - under_way), today)
        grids: dict[tuple[object, ...], int] = {}
        for number, game in enumerate(games):
            tie, day = bracket.ties[game["tie"]], int(days[number])
            if number in real.implied:
                sides = real.plan.sides[game["tie"], :, np.newaxis]
                host, guest = sides[::-1] if game["second_hosts"] else sides
                self.implied.append(self._made(tie, host, guest, day))
                game["state"], game["row"] = LISTED, self._add(self.implied[-1])
            elif game["state"] == LISTED:
                game["row"] = self._add(real.listed[number])
            elif game["state"] == OPEN:
                kind = (tie.round, tie.venue, tie.host == "neutral")
                if kind not in grids:
                    grids[kind] = self._add(self._every_pairing(tie, day))
                game["row"] = grids[kind]

    def _add(self, frame: pl.DataFrame) -> int:
        self.frames.append(frame)
        self._rows += frame.height
        return self._rows - frame.height

    def _every_pairing(self, tie: Tie, day: int) -> pl.DataFrame:
        """An outsider's rows name a team of the league for now, and give its own strength."""
        record, teams = self._record, len(self._record.teams)
        host, guest = np.divmod(np.arange(len(record.entrants) ** 2), len(record.entrants))
        named_host, named_guest = host % teams, guest % teams
        named_guest = np.where(named_host == named_guest, (named_guest + 1) % teams, named_guest)
        named_host = np.where(host < teams, host, (guest + 1) % teams)
        frame = self._made(tie, named_host, np.where(host < teams, named_guest, guest % teams), day)
        if not record.rules.outsiders:
            return frame
        strengths = [None] * teams + list(record.rules.outsiders.values())
        strength = pl.Series(strengths, dtype=pl.Float64)
        return frame.with_columns(home_outsider=strength[host], away_outsider=strength[guest])

    def _made(self, tie: Tie, host: Ints, guest: Ints, day: int) -> pl.DataFrame:
        record, league = self._record, self._record.matches.league
        neutral = tie.host == "neutral"
        clubs = [league.teams.get(team) for team in record.teams]
        venues = [club.finals_ground if club and not neutral else None for club in clubs]
        if tie.venue:
            fixed = find_venue(tie.venue, league, [] if league.venues else [tie.venue])
            venues = [fixed for _ in clubs]
        home, away = record.indices[host], record.indices[guest]
        frame = make_fixtures(record.matches, record.season, home, away, day, stage=tie.round)
        at_home = record.at_home[host] & ~record.at_home[guest]
        venue = pl.Series(venues, dtype=pl.String)[host]
        return frame.with_columns(venue=venue, neutral=neutral & ~at_home)
