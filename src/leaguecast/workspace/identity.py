"""Recognising a match that the history knows, after its date, host, round or score has changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from leaguecast.matches.table import REGULAR

Row = Mapping[str, Any]
CALLED_OFF = ("postponed", "cancelled", "abandoned")
_SLIP = 3  # days by which sources disagree about one match
_ESTIMATE = 10  # days by which a final's estimated date may be out


def pair_up(known: Sequence[Row], listed: Sequence[Row]) -> dict[int, Row]:
    """For each listed row, by its position, the known match that it is. Best fits pair first."""
    by_teams = defaultdict(list)
    for match in known:
        by_teams[_meeting(match)].append(match)
    fits = sorted(
        (misfit, position, match["id"])
        for position, row in enumerate(listed)
        for match in by_teams[_meeting(row)]
        if (misfit := _misfit(match, row)) is not None
    )
    free, paired = {match["id"]: match for match in known}, {}
    for _, position, number in fits:
        if number in free and position not in paired:
            paired[position] = free.pop(number)
    return paired


def renamed(known: Sequence[Row], listed: Sequence[Row]) -> dict[str, str]:
    """Clubs whose name has been respelt: another name holds most of a vanished one's fixtures."""
    before, now = _fixtures(known), _fixtures(listed)
    return {
        old: new
        for old in before.keys() - now.keys()
        for new in sorted(now)
        if 2 * len(before[old] & now[new]) > len(before[old])
    }


def _fixtures(rows: Sequence[Row]) -> dict[str, set[tuple[Any, ...]]]:
    by_team = defaultdict(set)
    for row in rows:
        by_team[row["home"]].add((row["date"], "hosts", row["away"]))
        by_team[row["away"]].add((row["date"], "visits", row["home"]))
    return dict(by_team)


def _meeting(row: Row) -> tuple[str, ...]:
    return row["season"], *sorted((row["home"], row["away"]))


def _misfit(match: Row, row: Row) -> tuple[int, ...] | None:
    """How unlike two meetings of the same teams are, or None if they cannot be one match."""
    gap, reversed_ = abs((match["date"] - row["date"]).days), match["home"] != row["home"]
    same_round = match["round"] is not None and match["round"] == row["round"]
    same_score = all(match[side] == row[side] for side in ("home_score", "away_score"))
    final = row["stage"] != REGULAR
    if gap > _SLIP:
        if final != (match["stage"] != REGULAR):
            return None
        if reversed_ and not (same_round or (final and gap <= _ESTIMATE)):
            return None
        if match["status"] == "played" and not (same_score or (same_round and not final)):
            return None
    # Where a file keeps the row of a postponed match, its new date's row takes the identity.
    return row["status"] in CALLED_OFF, gap > 0, reversed_, not same_round, gap, not same_score
