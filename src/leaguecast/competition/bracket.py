"""A knockout stage, played in every run of a block.

Teams move through rows of one `[slot, run]` array: first the tables' orders, then a row for each
side, winner and loser of a tie. Ties that do not depend on one another are played together.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leaguecast.arrays import Floats, Ints
from leaguecast.competition import knockout
from leaguecast.competition.knockout import GAME_FIELDS, LISTED, OPEN, TIE_FIELDS
from leaguecast.competition.record import Record
from leaguecast.competition.standings import Ranked, Standings
from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.brackets import Slot, Tie


@dataclass(frozen=True)
class Step:
    """Games that are played at once, and the re-seeding that must come first."""

    games: Ints
    reseeds: Ints  # [re-seeding, (its slot, nth, then the slots that it picks from, or -1)]
    extra_time: bool


# Both scores, the host's chance if they are level, and random keys for the runs and the games.
Played = tuple[Ints, Ints, Floats, Ints, Ints]
# Takes a step, its fixtures `[game, run]` (-1 where none is needed) and the slots.
Player = Callable[[Step, Ints, Ints], Played]


class Bracket:
    def __init__(self, record: Record, standings: Standings) -> None:
        self.key = f"brackets.{record.rules.finals}"
        self.ties = _ties(record)
        self.group, self.teams = record.group, len(record.teams)
        self.first_slot = len(standings.tables) * self.teams  # of the ties, four slots each
        self.slots = self.first_slot + 4 * len(self.ties)
        self.sources: dict[int, tuple[int, ...]] = {}  # what each re-seeded slot picks from
        self._record_groups, self._sizes = [*record.groups], standings.sizes
        self.tie_table = np.zeros(len(self.ties), TIE_FIELDS)
        depths: list[int] = []
        reseeds: list[tuple[int, list[int]]] = []
        for number, tie in enumerate(self.ties):
            found: list[list[int]] = []
            home, away = (self._slot(side, number, found) for side in (tie.home, tie.away))
            feeders = [*(slot for row in found for slot in row[2:]), home, away]
            depths.append(max((depths[t] + 1 for t in self.feeding(feeders)), default=0))
            reseeds += [(depths[-1], row) for row in found]
            rules = (tie.legs, tie.wins, tie.host == "better", tie.level == "better")
            self.tie_table[number] = (home, away, self.first_slot + 4 * number, *rules, -1)
        listing = [(n, game) for n, tie in enumerate(self.ties) for game in range(tie.games)]
        self.games = np.zeros(len(listing), GAME_FIELDS)
        self.games["tie"], self.games["number"] = np.array(listing, int).reshape(-1, 2).T
        # Hosts alternate, from the first side in a series and from the second over two legs.
        legs = self.tie_table["legs"][self.games["tie"]]
        self.games["second_hosts"] = (self.games["number"] + legs - 1) % 2
        self.games["state"], self.depths = OPEN, depths
        self.steps = self._steps(reseeds)

    def feeding(self, slots: list[int]) -> list[int]:
        """The ties whose winner or loser is among these slots."""
        ties = [(slot - self.first_slot) // 4 for slot in slots]
        return [tie for tie in ties if 0 <= tie < len(self.ties)]

    def _slot(self, slot: Slot, tie: int, reseeds: list[list[int]]) -> int:
        where = f"{self.key}: {self.ties[tie].name}"
        if slot.nth:
            among = [self._slot(each, tie, reseeds) for each in slot.of]
            reseeds.append([self.slots, slot.nth, *among])
            self.sources[self.slots] = tuple(among)
            self.slots += 1
            return self.slots - 1
        if slot.place:
            groups = self._record_groups
            if slot.group and slot.group not in groups:
                hint = suggest(slot.group, filter(None, groups)) or " Define it in rules.groups."
                raise LeaguecastError(f"{where}: there is no group '{slot.group}'.{hint}")
            index = groups.index(slot.group) if slot.group else 0
            size = self._sizes[index] if slot.group else self.teams
            if slot.place > size:
                raise LeaguecastError(f"{where}: a table of {size} has no place {slot.place}.")
            offset = self.teams + self._sizes[:index].sum() if slot.group else 0
            return int(offset) + slot.place - 1
        name, earlier = slot.winner or slot.loser or "", [each.name for each in self.ties[:tie]]
        if name not in earlier:
            raise LeaguecastError(f"{where}: no earlier tie is '{name}'.{suggest(name, earlier)}")
        return self.first_slot + 4 * earlier.index(name) + (2 if slot.winner else 3)

    def _steps(self, reseeds: list[tuple[int, list[int]]]) -> list[Step]:
        width = max((len(row) for _, row in reseeds), default=2)
        batches: dict[tuple[int, int, bool], list[int]] = {}
        for game, (tie, number) in enumerate(self.games[["tie", "number"]].tolist()):
            extra_time = self.ties[tie].level == "extra-time"
            batches.setdefault((self.depths[tie], number, extra_time), []).append(game)
        steps = []
        for (depth, number, extra_time), games in sorted(batches.items()):
            rows = [row for at, row in reseeds if at == depth and not number]
            padded = np.array([row + [-1] * (width - len(row)) for row in rows], np.int32)
            steps.append(Step(np.array(games, np.int32), padded.reshape(-1, width), extra_time))
        return steps

    def listed(self, step: Step) -> list[tuple[int, int, Tie]]:
        """Each game of a step that is a known fixture: its index there, its row and its tie."""
        games = self.games[step.games]
        found = np.flatnonzero(games["state"] == LISTED).tolist()
        return [(at, int(games[at]["row"]), self.ties[games[at]["tie"]]) for at in found]

    def play(self, ranked: Ranked, player: Player) -> Ints:
        """Play every tie in every run, and give the slots."""
        runs, seeding = ranked.orders.shape[2], (ranked.places, self.group)
        slots = np.empty((self.slots, runs), np.int16)
        slots[: self.first_slot] = ranked.orders.reshape(-1, runs)
        tally = np.zeros((len(self.ties), 2, runs), np.int16)  # wins by side, or the aggregate lead
        for step in self.steps:
            tables = (self.tie_table, self.games, step.games)
            rows = np.empty((len(step.games), runs), np.int32)
            knockout.pair(*tables, step.reseeds, *seeding, slots, tally, rows)
            home, away, chance, run_keys, keys = player(step, rows, slots)
            knockout.settle(*tables, *seeding, slots, tally, home, away, chance, run_keys, keys)
        return slots


def _ties(record: Record) -> list[Tie]:
    """The season's ties, with a copy for each group where asked, and the final at its venue."""
    rules, ties = record.rules, []
    for tie in record.matches.league.brackets[rules.finals] if rules.finals else ():
        if tie.each_group and not rules.groups:
            raise LeaguecastError(f"brackets.{rules.finals}: each_group needs rules.groups.")
        ties += [tie.within(group) for group in rules.groups] if tie.each_group else [tie]
    # A play-off for third may be written after the final, which is to come last.
    final = max(
        (n for n, tie in enumerate(ties) if not (tie.home.loser and tie.away.loser)), default=0
    )
    ties = [*ties[:final], *ties[final + 1 :], *ties[final : final + 1]]
    names = [tie.name for tie in ties]
    if twice := [name for name in names if names.count(name) > 1]:
        raise LeaguecastError(f"brackets.{rules.finals}: two ties are named '{twice[0]}'.")
    sides = [side for tie in ties for side in (tie.home, tie.away)]
    if reused := [side for side in sides if sides.count(side) > 1]:
        slot = reused[0].model_dump(exclude_defaults=True)
        raise LeaguecastError(f"brackets.{rules.finals}: the slot {slot} is used twice.")
    seeds = [seed for side in sides for seed in (side, *side.of) if seed.place]
    if len({seed.group is None for seed in seeds}) > 1:
        raise LeaguecastError(
            f"brackets.{rules.finals}: places in groups and overall places could be the same team. "
            "Use one kind; { nth = 1, of = [...] } picks the best of several."
        )
    for side in sides:
        if len({*side.of}) < len(side.of) or any(each.of for each in side.of):
            raise LeaguecastError(f"brackets.{rules.finals}: 'of' needs plain slots, each once.")
    if ties and rules.final_venue:
        ties[-1] = ties[-1].model_copy(update={"venue": rules.final_venue})
    return ties
