"""The kernels that follow every player and every team's usual side through the team sheets.

A player is described by a few traits, and a side by the mean of its players' traits, each
weighed by their expected time. What each trait is worth is left to the filter. Each day's sheets
are described before any is learnt from, so a match's own minutes and result never describe it.
"""

from typing import NamedTuple

import numpy as np

from leaguecast.models.kalman.filter.covariance import add
from leaguecast.numeric.arrays import Bools, Floats, Ints
from leaguecast.numeric.jit import inline, kernel

# The traits. `STATISTICS` blends them all. After it come one trait for each statistic, and then one
# for each position: the player's experience, if they play there.
EXPERIENCE, REGULARITY, RECORD, STATISTICS, FIRST_STATISTIC = range(5)

_FORGOTTEN = 0.001  # a share of the usual side that is too small to count
USUAL_KEEP = 0.92  # a sheet's weight in the usual side, for each sheet that follows it
_RECORD_KEEP, _RECORD_DOUBT = 0.98, 15.0  # the same for a result; and matches of being average
_STATISTICS_KEEP, _STATISTICS_DOUBT = 0.95, 4.0  # and for statistics; matches of being a newcomer
_TEAMMATES_DOUBT = 1.0  # added to their number, so that a sheet of one still says something
_NEWCOMER = 3  # matches
RESERVE = 0.5  # of the usual time. With less, a player comes on or not as the match goes
_FRINGE = 0.3  # a player with less than this share of the usual side is standing in
_ESTABLISHED = 2  # sheets, after which a team has a usual side to stand in for
_COVERAGE_KEEP = 0.985
# How many values each running mean in `Norms` remembers.
_USUAL_MEMORY, _CHANGE_MEMORY, _STAND_IN_MEMORY = 50, 200, 300
_NEWCOMER_MEMORY, _LEVEL_MEMORY, _OUTCOME_MEMORY = 1000, 200, 3000
_ENOUGH = 100  # values, before which such a mean is not trusted


class SheetArrays(NamedTuple):
    """Team sheets in date order. Sheet `n` lists the rows from `start[n]` to `start[n + 1]`."""

    day: Ints
    team: Ints
    start: Ints
    counted: Ints  # how many of its players make up its side, the most experienced first
    missed: Ints  # the team's matches without a sheet since its last
    timed: Bools  # whether earlier days' sheets have minutes
    outcome: Floats  # how well the team did, in units of one match's noise; NaN if unknown
    player: Ints  # [row]
    place: Ints  # [row]: in `Squads`
    time: Floats  # [row]: what is expected of the player afterwards, over the usual minutes
    position: Ints  # [row]; negative if unknown
    statistics: Floats  # [statistic, row]; NaN if unknown


class Players(NamedTuple):
    """What each player has done so far."""

    matches: Floats
    experience: Floats
    time: Floats
    position: Ints
    record: Floats  # [player, 2]: the fading sum and count of their team's outcomes
    statistics: Floats  # [player, statistic]: the fading sum of how far above a newcomer's
    statistics_count: Floats

    @classmethod
    def blank(cls, players: int, statistics: int) -> "Players":
        return cls(
            matches=np.zeros(players),
            experience=np.zeros(players),
            time=np.ones(players),
            position=np.full(players, -1),
            record=np.zeros((players, 2)),
            statistics=np.zeros((players, statistics)),
            statistics_count=np.zeros(players),
        )


class Squads(NamedTuple):
    """Everyone whom each team ever picks. Team `n` has the places from `start[n]` to the next's."""

    start: Ints
    player: Ints  # [place]
    share: Floats  # [place]: the fading share of the team's sides that the player has been in
    in_last: Bools  # [place]: whether they were in its latest
    sheets: Floats  # the fading count of its sheets
    coverage: Floats  # [team, 2]: fading counts of its matches with a sheet, and of all of them

    @classmethod
    def blank(cls, start: Ints, player: Ints) -> "Squads":
        share, in_last = np.zeros(len(player)), np.zeros(len(player), bool)
        return cls(start, player, share, in_last, np.zeros(len(start)), np.zeros((len(start), 2)))


class Norms(NamedTuple):
    """Running means over the whole league. The last entry of each counts what it has seen."""

    usual: Floats  # [trait + 1]: of usual sides
    change: Floats  # of sides, less their usual ones
    stand_in: Floats  # of players who stand in
    newcomer: Floats  # [statistic + 1]: of a newcomer's statistics
    level: Floats  # of a player's statistics
    square: Floats  # of their squares
    with_outcome: Floats  # of how far a side's were above the level, times its outcome
    per_sd: Floats  # [statistic]: one over its SD between players; zero if it never varies
    weights: Floats  # [statistic]: what turns them into one trait
    time: Floats  # [2]: of the sum of a side's expected times

    @classmethod
    def blank(cls, traits: int, statistics: int) -> "Norms":
        of_traits, of_statistics = np.zeros((3, traits + 1)), np.zeros((4, statistics + 1))
        return cls._make([*of_traits, *of_statistics, *np.zeros((2, statistics)), np.zeros(2)])


class Sides(NamedTuple):
    """Each sheet's side."""

    usual: Floats  # [sheet, trait]: its team's usual side as of that day, less the league's
    change: Floats  # [sheet, trait]: the side less the usual one, beyond the league's usual change
    coverage: Floats  # the share of its team's recent matches that have a sheet


@inline
def _average_in(mean: Floats, values: Floats, memory: int) -> None:
    """Add to a running mean, whose last entry is its count. NaN values are passed over."""
    mean[-1] = min(mean[-1] + 1, memory)
    rate = 1 / mean[-1]
    for place in range(len(values)):
        if not np.isnan(values[place]):
            mean[place] += rate * (values[place] - mean[place])


@inline
def _add_traits(
    total: Floats, share: float, players: Players, squads: Squads, place: int, norms: Norms
) -> float:
    """Add a share of a player's time to some traits, which `_standardise` must then finish."""
    player = squads.player[place]
    weight: float = share * players.time[player]
    shrunk = weight / (players.statistics_count[player] + _STATISTICS_DOUBT)
    add(total[FIRST_STATISTIC:][: len(norms.weights)], shrunk, players.statistics[player])
    record = players.record[player, 0] / (players.record[player, 1] + _RECORD_DOUBT)
    total[RECORD] += weight * record
    total[REGULARITY] += weight * squads.share[place]
    total[EXPERIENCE] += weight * players.experience[player]
    if players.position[player] >= 0:
        position = FIRST_STATISTIC + len(norms.weights) + players.position[player]
        total[position] += weight * players.experience[player]
    return weight


@inline
def _standardise(traits: Floats, norms: Norms) -> None:
    """Blend the statistics, and put each in SDs between players."""
    for statistic in range(len(norms.weights)):
        traits[STATISTICS] += norms.weights[statistic] * traits[FIRST_STATISTIC + statistic]
        traits[FIRST_STATISTIC + statistic] *= norms.per_sd[statistic]


@kernel
def _side(sheets: SheetArrays, sheet: int, players: Players) -> Ints:
    """The places of those who count, which must not show who came on late.

    With minutes, that leaves out debutants and reserves. Without, it leaves out the newest.
    """
    rows = np.arange(sheets.start[sheet], sheets.start[sheet + 1])
    size = 0
    for row in rows:
        player = sheets.player[row]
        if sheets.timed[sheet] and players.matches[player] and players.time[player] > RESERVE:
            rows[size] = row
            size += 1
    if size:
        return sheets.place[rows[:size]]
    size = len(rows)
    while size > sheets.counted[sheet]:
        newest = 0
        for at in range(size):
            player, other = sheets.player[rows[at]], sheets.player[rows[newest]]
            fewer = players.matches[other] - players.matches[player]
            if fewer > 0 or (fewer == 0 and player > other):
                newest = at
        size -= 1
        rows[newest] = rows[size]
    return sheets.place[rows[:size]]


@inline
def _describe(
    team: int,
    side: Ints,
    least_time: float,
    players: Players,
    squads: Squads,
    norms: Norms,
    usual: Floats,
    change: Floats,
) -> float:
    """Fill in the traits of a team's usual side, and how far this side's are from them.

    Newcomers make up a side's time to `least_time`. Its own is returned.
    """
    time = size = 0.0
    for place in side:
        time += _add_traits(change, 1.0, players, squads, place, norms)
    for place in range(squads.start[team], squads.start[team + 1]):
        if squads.share[place] > _FORGOTTEN:
            size += _add_traits(usual, squads.share[place], players, squads, place, norms)
    for trait in range(len(change)):
        change[trait] /= max(time, least_time)
        usual[trait] /= max(size, least_time, _FORGOTTEN)
    _standardise(change, norms)
    _standardise(usual, norms)
    if size == 0:  # the team's first sheet is its usual side
        change[REGULARITY] = 1
    for trait in range(len(change)):
        if size == 0:
            usual[trait] = change[trait]
        change[trait] -= usual[trait]
    return time


@kernel
def _select(team: int, side: Ints, players: Players, squads: Squads, norms: Norms) -> None:
    """Count a side towards its team's usual one."""
    established = squads.sheets[team] > _ESTABLISHED
    squads.sheets[team] = squads.sheets[team] * USUAL_KEEP + 1
    rate = 1 / squads.sheets[team]
    for place in range(squads.start[team], squads.start[team + 1]):
        squads.share[place] *= 1 - rate
        squads.in_last[place] = False
    for at, place in enumerate(side):
        if established and squads.share[place] < _FRINGE:
            traits = describe_players(side[at : at + 1], players, squads, norms)
            _average_in(norms.stand_in, traits[0], _STAND_IN_MEMORY)
        squads.share[place] += rate
        squads.in_last[place] = True


@inline
def _credit(sheets: SheetArrays, sheet: int, players: Players) -> None:
    """Add a match to the careers of those who played in it."""
    outcome = sheets.outcome[sheet]
    for row in range(sheets.start[sheet], sheets.start[sheet + 1]):
        player = sheets.player[row]
        players.time[player] = sheets.time[row]
        if not np.isnan(outcome):
            players.record[player, 0] = players.record[player, 0] * _RECORD_KEEP + outcome
            players.record[player, 1] = players.record[player, 1] * _RECORD_KEEP + 1
        players.matches[player] += 1
        players.experience[player] = np.log1p(players.matches[player])


@kernel
def _credit_statistics(sheets: SheetArrays, sheet: int, players: Players, norms: Norms) -> None:
    """Each player is measured against their own side, which shared the opponent and the weather."""
    first, end, size = sheets.start[sheet], sheets.start[sheet + 1], len(norms.weights)
    level, square, count = np.zeros(size), np.zeros(size), np.zeros(size)
    own_side, beyond = np.zeros(size), np.zeros(size)
    for statistic in range(size):
        for value in sheets.statistics[statistic, first:end]:
            if not np.isnan(value):
                count[statistic] += 1
                level[statistic] += value
                square[statistic] += value * value
        own_side[statistic] = level[statistic] / (count[statistic] + _TEAMMATES_DOUBT)
    for row in range(first, end):
        for statistic in range(size):
            beyond[statistic] = sheets.statistics[statistic, row] - own_side[statistic]
        _credit_player(sheets.player[row], beyond, players, norms)
    counted = False
    for statistic in range(size):
        counted |= count[statistic] > 0
        level[statistic] /= count[statistic]
        square[statistic] /= count[statistic]
    if counted and not np.isnan(sheets.outcome[sheet]):
        _average_in(norms.level, level, _LEVEL_MEMORY)
        _average_in(norms.square, square, _LEVEL_MEMORY)
        for statistic in range(size):
            level[statistic] = (level[statistic] - norms.level[statistic]) * sheets.outcome[sheet]
        _average_in(norms.with_outcome, level, _OUTCOME_MEMORY)


@inline
def _credit_player(player: int, statistics: Floats, players: Players, norms: Norms) -> None:
    known, sums, newcomer = 0, players.statistics[player], norms.newcomer
    for statistic in range(len(statistics)):
        updated = sums[statistic] * _STATISTICS_KEEP + statistics[statistic] - newcomer[statistic]
        known += not np.isnan(updated)
        sums[statistic] = sums[statistic] if np.isnan(updated) else updated
    if known:
        players.statistics_count[player] = players.statistics_count[player] * _STATISTICS_KEEP + 1
        if players.matches[player] < _NEWCOMER or norms.newcomer[-1] < _ENOUGH:
            _average_in(norms.newcomer, statistics, _NEWCOMER_MEMORY)


@inline
def _weigh_statistics(norms: Norms) -> None:
    """Weigh each statistic, in SDs between players, by how it has gone with winning."""
    length = 0.0
    for statistic in range(len(norms.weights)):
        variance = norms.square[statistic] - norms.level[statistic] ** 2
        varies = variance > 1e-6 * norms.square[statistic]
        norms.per_sd[statistic] = 1 / np.sqrt(variance) if varies else 0.0
        norms.weights[statistic] = norms.with_outcome[statistic] * norms.per_sd[statistic] ** 2
        length += norms.weights[statistic] * norms.with_outcome[statistic]
    # A few sheets always show some link with winning, so the weights start small.
    trust = norms.with_outcome[-1] / (norms.with_outcome[-1] + _ENOUGH)
    for statistic in range(len(norms.weights)):
        norms.weights[statistic] *= trust / np.sqrt(length) if length > 0 else 0.0


@inline
def _cover(squads: Squads, team: int, missed: int) -> float:
    """Count a sheet, and the matches missed before it; and give the share that have one."""
    keep = _COVERAGE_KEEP ** (missed + 1.0)
    squads.coverage[team, 0] = squads.coverage[team, 0] * keep + 1
    squads.coverage[team, 1] = squads.coverage[team, 1] * keep + (1 - keep) / (1 - _COVERAGE_KEEP)
    return float(squads.coverage[team, 0] / squads.coverage[team, 1])


@kernel
def follow(
    sheets: SheetArrays, players: Players, squads: Squads, norms: Norms, sides: Sides
) -> None:
    """Describe every sheet's side from earlier days, and bring the rest up to the last sheet."""
    first = 0
    while first < len(sheets.day):
        end = first
        while end < len(sheets.day) and sheets.day[end] == sheets.day[first]:
            end += 1
        usual, change = np.zeros_like(sides.usual[first:end]), np.zeros_like(sides.usual[first:end])
        times = np.zeros((end - first, 1))
        for sheet in range(first, end):
            for row in range(sheets.start[sheet], sheets.start[sheet + 1]):
                if sheets.position[row] >= 0:
                    players.position[sheets.player[row]] = sheets.position[row]
            team, side, today = sheets.team[sheet], _side(sheets, sheet, players), sheet - first
            least = norms.time[0] * sheets.timed[sheet]
            times[today, 0] = _describe(
                team, side, least, players, squads, norms, usual[today], change[today]
            )
            _select(team, side, players, squads, norms)
            sides.coverage[sheet] = _cover(squads, team, sheets.missed[sheet])
            for trait in range(usual.shape[1] if first else 0):
                sides.usual[sheet, trait] = usual[today, trait] - norms.usual[trait]
                sides.change[sheet, trait] = change[today, trait] - norms.change[trait]
        for sheet in range(first, end):
            _average_in(norms.usual, usual[sheet - first], _USUAL_MEMORY)
            _average_in(norms.change, change[sheet - first], _CHANGE_MEMORY)
            _average_in(norms.time, times[sheet - first], _CHANGE_MEMORY)
            _credit_statistics(sheets, sheet, players, norms)
            _credit(sheets, sheet, players)
        _weigh_statistics(norms)
        first = end


@kernel
def describe_players(places: Ints, players: Players, squads: Squads, norms: Norms) -> Floats:
    """`[player, trait]` of those who have these places."""
    traits = np.zeros((len(places), len(norms.stand_in) - 1))
    for at in range(len(places)):
        whole = 1 / players.time[squads.player[places[at]]]
        _add_traits(traits[at], whole, players, squads, places[at], norms)
        _standardise(traits[at], norms)
    return traits
