"""Where each tie of a bracket is drawn, as a column and a row."""

from collections import Counter
from collections.abc import Container
from itertools import count, pairwise
from statistics import mean
from typing import NamedTuple

from leaguecast.leagues.brackets import Tie
from leaguecast.site.ties import fed_by

Feeders = list[int]  # the ties whose winner may play in one


class BracketLink(NamedTuple):
    """A line from one tie to another that its winner may play in."""

    source: int
    target: int
    reseeded: bool


class BracketLayout(NamedTuple):
    """Each tie's column and row, by its number. A tie is one row high, and may sit at a half."""

    columns: list[int]
    rows: list[float]
    links: list[BracketLink]


def lay_out(ties: list[Tie], ruled_out: Container[tuple[int, int]] = ()) -> BracketLayout:
    """Place the ties so that a round shares a column, and winners move to the right.

    `ruled_out` holds the links, as source and target, that a draw or re-seeding has not made.
    """
    numbers = {tie.name: number for number, tie in enumerate(ties)}
    feeders = []
    for target, tie in enumerate(ties):
        sources = [numbers[name] for name in fed_by(tie, "winner")]
        feeders.append([source for source in sources if (source, target) not in ruled_out])
    times_fed = Counter(source for own in feeders for source in own)
    columns = _columns(ties)
    links = [
        BracketLink(source, target, reseeded=times_fed[source] > 1)
        for target, own in enumerate(feeders)
        for source in own
    ]
    return BracketLayout(columns, _spread_out(_rows(feeders), columns), links)


def _columns(ties: list[Tie]) -> list[int]:
    """A tie comes after those that feed it, and as late as any other of its round."""
    round_starts: dict[str, int] = {}
    for tie, column in zip(ties, _earliest_columns(ties, {}), strict=True):
        round_starts[tie.round] = max(round_starts.get(tie.round, 0), column)
    for tie in ties:
        feeding = [each for each in ties if each.name in fed_by(tie, "winner", "loser")]
        if any(each.round == tie.round for each in feeding):  # a round in two steps, as a play-in
            round_starts[tie.round] = 0
    return _earliest_columns(ties, round_starts)


def _earliest_columns(ties: list[Tie], round_starts: dict[str, int]) -> list[int]:
    columns: dict[str, int] = {}
    for tie in ties:
        after = [columns[name] + 1 for name in fed_by(tie, "winner", "loser")]
        columns[tie.name] = max([round_starts.get(tie.round, 0), *after])
    return list(columns.values())


def _rows(feeders: list[Feeders]) -> list[float]:
    """Each tie's row: its own if no winner feeds it, and otherwise level with those that do."""
    rows: dict[int, float] = {}
    still_to_feed = Counter(feeder for own in feeders for feeder in own)
    free_rows = count()

    def place(number: int) -> float:
        placed = []
        has_a_shared_feeder = False
        for feeder in feeders[number]:
            still_to_feed[feeder] -= 1
            shared = still_to_feed[feeder] > 0
            if feeder in rows or (shared and has_a_shared_feeder):
                continue  # the rest are left to the other ties that they feed
            has_a_shared_feeder |= shared
            placed.append(place(feeder))
        rows[number] = mean(placed) if placed else next(free_rows)
        return rows[number]

    for number in reversed(range(len(feeders))):
        if number not in rows:
            place(number)
    return [rows[number] for number in range(len(feeders))]


def _spread_out(rows: list[float], columns: list[int]) -> list[float]:
    """The rows to the nearest half, with no two ties of a column less than one apart."""
    rows = [round(2 * row) / 2 for row in rows]
    in_order = sorted(range(len(rows)), key=lambda number: (columns[number], rows[number]))
    for above, below in pairwise(in_order):
        if columns[above] == columns[below]:
            rows[below] = max(rows[below], rows[above] + 1)
    return rows
