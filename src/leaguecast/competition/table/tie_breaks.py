"""How each criterion of leagues/criteria.py is measured, for one team in one run.

A higher value is always better. The common criteria need only a `BlockTotals`. The others also need
`Structure`, which is None in a league that has none of them, so that it never compiles them.
"""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.competition.table.ordering import AT_HOME, AWAY_FROM_HOME, NEITHER
from leaguecast.competition.table.pairs import NO_PAIR, Pairs
from leaguecast.competition.table.totals import (
    AGAINST,
    FOR,
    GAMES,
    POINTS,
    UNPLAYED,
    WINS,
    Ledger,
    Scorelines,
    bonus_points,
    overtime_points,
    plain_points,
)
from leaguecast.leagues.criteria import Scope, Statistic
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.jit import inline
from leaguecast.numeric.simd import f32

u64 = np.uint64  # an unsigned index needs no check for counting from the end
DIVISION, GROUP, CONFERENCE = range(3)  # the indices of `criteria.LEVELS`


class BlockTotals(NamedTuple):
    """A block's matches and totals."""

    ledger: Ledger
    scores: Scorelines
    totals: Ints  # [row, team, run]
    counted: Ints  # [place, first or end]: the places against which home and away records count


class Structure(NamedTuple):
    """What the rarer criteria need to know of a league."""

    member_of: Ints  # [level, team]: its division, group and conference
    neighbours: Ints  # [level, team]: a list of the opponents that share it
    neighbour_counts: Ints
    division_places: Ints  # [team, run]
    balanced: Ledger  # without the odd matches of a pair that one side hosts more often
    pairs: Pairs
    pair_totals: Ints  # [POINTS or WINS, pair, run]; no rows where they would seldom be read
    lateness: Floats  # [home or away, match]: what a win adds to "last half wins"
    late_wins: Floats  # [team]: the same, summed over the results so far
    common_games_needed: int
    listed: Ints  # room for a list of opponents


class Level(NamedTuple):
    """The teams `order[first:end]`, which are level in one run."""

    order: Ints  # unsigned
    first: int
    end: int
    run: Any  # unsigned


class Tally(NamedTuple):
    """A team's record in some of its matches. Its fields are in the order of `Statistic`."""

    points: int
    wins: int
    scored: int
    conceded: int
    games: int


@inline
def value_of(statistic: int, own: Any, scored: Any, conceded: Any) -> Any:
    """From floats, of which `own` is the statistic's row of the totals, if it has one.

    Equal fractions give equal quotients, and in doubles unequal ones never do.
    """
    if statistic == Statistic.PERCENTAGE:
        return scored / conceded if scored + conceded else f32(1)
    return total_of(statistic, own, scored, conceded)


@inline
def total_of(statistic: int, own: Any, scored: Any, conceded: Any) -> Any:
    """Any statistic but a percentage, from whole numbers or floats."""
    fewer_is_better = (statistic == Statistic.AGAINST) | (statistic == Statistic.GAMES)
    total = -own if fewer_is_better | (statistic == Statistic.EARLIER_PLACE) else own
    return scored - conceded if statistic == Statistic.DIFFERENCE else total


@inline
def measure(
    criterion: Any, level: Level, block: BlockTotals, structure: Any, values: Floats
) -> None:
    """Fill `values[place]` with one criterion for some level teams."""
    if structure is not None:
        is_added_up = (criterion.scope == Scope.HEAD_TO_HEAD) & (len(structure.pair_totals) > 0)
        if criterion.needs_structure or is_added_up:
            _measure_rare(criterion, level, block, structure, values)
            return
    opponents = level
    if not criterion.is_head_to_head:
        counted = block.counted[u64(level.first)]
        opponents = Level(level.order, counted[0], counted[1], level.run)
    for place in places_of(level):
        team = level.order[place]
        if criterion.scope == Scope.ALL:
            values[place] = _from_totals(criterion, block.totals, team, level.run)
        else:
            tally = _against(block.ledger, block.scores, team, opponents, criterion.skipped_ground)
            values[place] = _from_tally(criterion, tally)


@inline
def places_of(level: Level) -> range:
    return range(u64(level.first), u64(level.end))


@inline
def _from_totals(criterion: Any, totals: Ints, team: int, run: int) -> float:
    own = float(totals[u64(criterion.row), u64(team), u64(run)])
    scored, conceded = totals[FOR, u64(team), u64(run)], totals[AGAINST, u64(team), u64(run)]
    value: float = value_of(criterion.statistic, own, float(scored), float(conceded))
    return value / max(totals[GAMES, u64(team), u64(run)], 1) if criterion.per_game else value


@inline
def _from_tally(criterion: Any, tally: Tally) -> float:
    own = float(tally[criterion.row])
    value: float = value_of(criterion.statistic, own, float(tally.scored), float(tally.conceded))
    return value / max(tally.games, 1) if criterion.per_game else value


@inline
def _against(
    ledger: Ledger, scores: Scorelines, team: Any, opponents: Level, skipped_ground: int
) -> Tally:
    """A team's record against some teams, without its matches on one ground or on NEITHER."""
    points = wins = scored = conceded = games = 0
    for place in places_of(opponents):
        opponent = opponents.order[place]
        if not ledger.meetings[team, opponent]:
            continue
        for ground in (AT_HOME, AWAY_FROM_HOME):
            if ground != skipped_ground:
                earlier = ledger.pairs[team, opponent, ground]
                points += earlier[POINTS]
                wins += earlier[WINS]
                scored += earlier[FOR]
                conceded += earlier[AGAINST]
                games += earlier[GAMES]
        first, end = ledger.pair_entries[team, opponent]
        for entry in range(u64(first), u64(end)):
            match = u64(ledger.team_matches[entry])
            ground, cell = int(ledger.sides[1, match] == team), (match, opponents.run)
            ours, theirs = _own_first(scores.home[cell], scores.away[cell], ground)
            if ours != UNPLAYED and ground != skipped_ground:
                points += _match_points(ledger, scores, cell, ours - theirs, ground)
                wins += ours > theirs
                scored += ours
                conceded += theirs
                games += 1
    return Tally(points, wins, scored, conceded, games)


@inline
def _own_first(home: Any, away: Any, ground: int) -> tuple[Any, Any]:
    return (home, away) if ground == AT_HOME else (away, home)


@inline
def _match_points(ledger: Ledger, scores: Scorelines, cell: Any, lead: int, ground: int) -> Any:
    points = plain_points(ledger.awards, lead, 0)
    if len(scores.kinds):
        points += overtime_points(ledger.awards, lead, 0, scores.kinds[cell])
    if len(scores.home_tries):
        ours, theirs = _own_first(scores.home_tries[cell], scores.away_tries[cell], ground)
        points += bonus_points(ledger.awards, lead, 0, ours, theirs)
    return points


@inline
def _measure_rare(
    criterion: Any, level: Level, block: BlockTotals, structure: Structure, values: Floats
) -> None:
    statistic, scope = criterion.statistic, criterion.scope
    if statistic == Statistic.DIVISION_PLACE:
        _best_of_divisions(level, structure, values)
    elif statistic == Statistic.SWEEP:
        for place in places_of(level):
            values[place] = _sweep(place, level, block, structure)
    elif statistic == Statistic.SCORING_RANK:
        for place in places_of(level):
            values[place] = _scoring_rank(scope, level.order[place], level.run, block, structure)
    elif statistic == Statistic.LAST_HALF_WINS:
        for place in places_of(level):
            values[place] = _late_wins(level.order[place], level.run, block, structure)
    elif (scope == Scope.OPPONENTS) | (scope == Scope.BEATEN_OPPONENTS):
        for place in places_of(level):
            team = level.order[place]
            values[place] = _of_opponents(criterion, team, level.run, block, structure)
    elif scope == Scope.BALANCED_HEAD_TO_HEAD:
        for place in places_of(level):
            tally = _against(structure.balanced, block.scores, level.order[place], level, NEITHER)
            values[place] = _from_tally(criterion, tally)
    elif criterion.within >= 0 and not (criterion.own or _share(criterion, level, structure)):
        for place in places_of(level):
            values[place] = 0
    else:
        _against_some(criterion, level, block, structure, values)


@inline
def _best_of_divisions(level: Level, structure: Structure, values: Floats) -> None:
    """1 for the best placed of each division's level teams, and 0 for the others."""
    division, places = structure.member_of[DIVISION], structure.division_places
    for place in places_of(level):
        team, is_best = level.order[place], True
        for other in places_of(level):
            rival = level.order[other]
            is_above = places[rival, level.run] < places[team, level.run]
            is_best &= not (is_above & (division[rival] == division[team]))
        values[place] = is_best


@inline
def _sweep(place: Any, level: Level, block: BlockTotals, structure: Structure) -> float:
    """1 for having got the better of each of the others, and -1 for the worse."""
    awards, beat_all, lost_to_all = block.ledger.awards, True, True
    for other in places_of(level):
        if other != place:
            team, rival = level.order[place], level.order[other]
            points, games = _pair_total(POINTS, team, rival, level.run, block, structure)
            lead = 2 * points - games * (awards.win + awards.loss)
            beat_all &= lead > 0
            lost_to_all &= lead < 0
    return float(beat_all - lost_to_all)


@inline
def _pair_total(
    row: int, team: Any, rival: Any, run: Any, block: BlockTotals, structure: Structure
) -> tuple[int, int]:
    """A team's POINTS or WINS against one rival, and their games."""
    if len(structure.pair_totals):
        pair = structure.pairs.numbers[team, rival]
        return structure.pair_totals[u64(row), pair, run], structure.pairs.meetings[pair]
    end = rival + 1
    alone = Level(structure.pairs.teams, end - 1, end, run)
    tally = _against(block.ledger, block.scores, team, alone, NEITHER)
    return tally.wins if row == WINS else tally.points, tally.games


@inline
def _scoring_rank(
    scope: int, team: Any, run: Any, block: BlockTotals, structure: Structure
) -> float:
    conference, totals, better = structure.member_of[CONFERENCE], block.totals, 0
    for rival in range(len(conference)):
        if scope == Scope.ALL or conference[rival] == conference[team]:
            better += totals[FOR, rival, run] > totals[FOR, team, run]
            better += totals[AGAINST, rival, run] < totals[AGAINST, team, run]
    return -float(better)


@inline
def _late_wins(team: Any, run: Any, block: BlockTotals, structure: Structure) -> float:
    ledger, scores = block.ledger, block.scores
    total: float = structure.late_wins[team]
    for entry in range(ledger.team_starts[team], ledger.team_starts[u64(team + 1)]):
        match = ledger.team_matches[entry]
        ground = AT_HOME if ledger.sides[0, match] == team else AWAY_FROM_HOME
        ours, theirs = _own_first(scores.home[match, run], scores.away[match, run], ground)
        total += structure.lateness[ground, match] * (ours > theirs)
    return total


@inline
def _share(criterion: Any, level: Level, structure: Structure) -> bool:
    """Whether the teams are all of one division, group or conference, as the criterion asks."""
    member_of = structure.member_of[u64(criterion.within)]
    first, is_shared = member_of[level.order[u64(level.first)]], True
    for place in places_of(level):
        is_shared &= member_of[level.order[place]] == first
    return is_shared


@inline
def _of_opponents(
    criterion: Any, team: Any, run: Any, block: BlockTotals, structure: Structure
) -> float:
    """A criterion for a team's opponents together, each once for every meeting, or every win."""
    totals, pairs, row = block.totals, structure.pairs, u64(criterion.row)
    own = scored = conceded = games = 0
    for pair in range(pairs.starts[team], pairs.starts[u64(team + 1)]):
        rival = pairs.rivals[pair]
        wins, meetings = _pair_total(WINS, team, rival, run, block, structure)
        times = meetings if criterion.scope == Scope.OPPONENTS else wins
        own += times * totals[row, rival, run]
        games += times * totals[GAMES, rival, run]
        if criterion.is_from_scores:
            scored += times * totals[FOR, rival, run]
            conceded += times * totals[AGAINST, rival, run]
    value: float = value_of(criterion.statistic, float(own), float(scored), float(conceded))
    return value / max(games, 1) if criterion.per_game else value


@inline
def _against_some(
    criterion: Any, level: Level, block: BlockTotals, structure: Structure, values: Floats
) -> None:
    """The teams' records against one another, or against the opponents that a criterion names."""
    opponents, scope = level, criterion.scope
    if scope == Scope.COMMON:
        opponents = Level(structure.listed, 0, _list_common_opponents(level, structure), level.run)
    elif scope == Scope.AGAINST_WINNING_TEAMS:
        count = _list_winning(level.run, block, structure)
        opponents = Level(structure.listed, 0, count, level.run)
    conference, listed_for = structure.member_of[CONFERENCE], -1
    for place in places_of(level):
        team = level.order[place]
        if criterion.within >= 0:
            own = u64(criterion.within), team
            count = structure.neighbour_counts[own]
            opponents = Level(structure.neighbours[own], 0, count, level.run)
        elif criterion.top and conference[team] != listed_for:
            listed_for = conference[team]
            count = _list_top_teams(criterion, listed_for, level.run, block.totals, structure)
            opponents = Level(structure.listed, 0, count, level.run)
        if len(structure.pair_totals) and criterion.is_on_results:
            values[place] = _from_pairs(criterion, team, opponents, structure)
        else:
            tally = _against(block.ledger, block.scores, team, opponents, NEITHER)
            values[place] = _from_tally(criterion, tally)


@inline
def _from_pairs(criterion: Any, team: Any, opponents: Level, structure: Structure) -> float:
    numbers, totals = structure.pairs.numbers[team], structure.pair_totals[u64(criterion.row)]
    total = games = 0
    for place in places_of(opponents):
        pair = numbers[opponents.order[place]]
        total += totals[pair, opponents.run]
        games += structure.pairs.meetings[pair]
    return total / max(games, 1) if criterion.per_game else float(total)


@inline
def _list_common_opponents(level: Level, structure: Structure) -> int:
    """List those that every level team meets; or none, if any team has too few such games."""
    pairs, listed, first = structure.pairs, structure.listed, level.order[u64(level.first)]
    count = 0
    for pair in range(pairs.starts[first], pairs.starts[u64(first + 1)]):
        listed[u64(count)] = pairs.rivals[pair]
        count += 1
    for place in range(u64(level.first + 1), u64(level.end)):
        numbers, kept = pairs.numbers[level.order[place]], 0
        for index in range(u64(count)):
            listed[u64(kept)] = listed[index]
            kept += numbers[listed[index]] != NO_PAIR
        count = kept
    if count >= structure.common_games_needed:
        return count
    for place in places_of(level):
        numbers, games = pairs.numbers[level.order[place]], 0
        for index in range(u64(count)):
            games += pairs.meetings[numbers[listed[index]]]
        if games < structure.common_games_needed:
            return 0
    return count


@inline
def _list_top_teams(criterion: Any, own: int, run: Any, totals: Ints, structure: Structure) -> int:
    """List the best of one conference, or of the others, by points a game."""
    conference, wants_own = structure.member_of[CONFERENCE], criterion.scope == Scope.CONFERENCE_TOP
    count = 0
    for opponent in range(len(conference)):
        if (conference[opponent] == own) != wants_own:
            continue
        points, games, better = totals[POINTS, opponent, run], totals[GAMES, opponent, run], 0
        for rival in range(len(conference)):
            is_better = totals[POINTS, rival, run] * games > points * totals[GAMES, rival, run]
            better += is_better & (conference[rival] == conference[opponent])
        structure.listed[u64(count)] = opponent
        count += better < criterion.top
    return count


@inline
def _list_winning(run: Any, block: BlockTotals, structure: Structure) -> int:
    """List the teams whose record is at least as good as winning half their games."""
    totals, awards, count = block.totals, block.ledger.awards, 0
    for team in range(totals.shape[1]):
        structure.listed[u64(count)] = team
        on_offer = totals[GAMES, team, run] * (awards.win + awards.loss)
        count += 2 * totals[POINTS, team, run] >= on_offer
    return count
