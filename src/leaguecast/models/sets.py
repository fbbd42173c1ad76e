"""Matches of sets, legs or frames, in which only some scores can happen.

Any model forecasts such a match as it would another. Its chance of a win is kept, and is shared
among the possible scores as the league's earlier results suggest.
"""

import numpy as np
import scipy

from leaguecast.matches.matches import Matches
from leaguecast.models.distributions import Distribution, ScoreGrid
from leaguecast.models.features import fading_sums, known_before, levels, remembered
from leaguecast.numeric.arrays import Floats, Ints

_FEWEST_RESULTS = 6  # that could show a format
_SEASONS_OWN = 20  # results, from which a season shows its own format
_USUAL_SHARE = 0.9  # of results that must fit, which leaves room for retirements and slips
_MOST_SETS = 50
_PRIOR_MATCHES = 10  # what it counts for that each set is a toss of a coin


class SetScores(ScoreGrid):
    """A grid that holds only the scores that can happen."""


@remembered
def possible_scores(matches: Matches) -> Ints | None:
    """`[score, winner or loser]`, from the closest to the widest. None unless scores are sets."""
    if sets := matches.league.sets_to_win:
        return _first_to(sets)
    return None if matches.league.scoring else _shown_by_results(matches)


def _first_to(sets: int) -> Ints:
    return np.array([(sets, lost) for lost in reversed(range(sets))])


def _all_played(sets: int) -> Ints:
    return np.array([(sets - lost, lost) for lost in reversed(range(sets // 2 + 1))])


def _shown_by_results(matches: Matches) -> Ints | None:
    """The format in which winners all have one score, or matches all have one total."""
    rows = np.flatnonzero(matches.played & matches.in_competition & ~matches.finals)
    if len(rows) < _FEWEST_RESULTS or matches.overtime.any():
        return None
    for season in np.flatnonzero(np.bincount(matches.season[rows]) >= _SEASONS_OWN)[-1:]:
        rows = rows[matches.season[rows] == season]
    lost, won = np.sort([matches.home_score[rows], matches.away_score[rows]], axis=0).astype(int)
    for counts, scores_of in ((won * (won > lost), _first_to), (won + lost, _all_played)):
        sets = int(np.median(counts))
        fits = counts == sets
        if fits.mean() >= _USUAL_SHARE and 0 < sets <= _MOST_SETS and np.ptp(lost[fits]):
            return scores_of(sets)
    return None


def in_sets(distribution: Distribution, history: Matches, fixtures: Matches) -> Distribution:
    """A model's forecast as scores that can happen. In any other sport it is left as it is.

    A match has a normal lead that gives the model's chance of a win, and each score takes a band
    of leads. So a clear favourite also wins by more.
    """
    scores = possible_scores(history)
    if scores is None or isinstance(distribution, SetScores):
        return distribution
    home, draw, _ = distribution.results().T
    lead = scipy.special.ndtri((home + draw / 2).clip(1e-9, 1 - 1e-9))[:, np.newaxis]
    # Leads across the league spread more widely than one match's, as the teams differ.
    spread = (levels(history, fixtures).margin_sd / distribution.margin_sd().clip(0.1)).clip(1, 2)
    as_close = _shares(scores, history, fixtures).cumsum(axis=1)[:, :-1]
    inner = spread[:, np.newaxis] * scipy.special.ndtri((1 + as_close) / 2)
    edges = np.pad(inner, ((0, 0), (1, 1)), constant_values=((0, 0), (0, np.inf)))
    won, lost = scores.T
    grid = np.zeros((len(fixtures), won.max() + 1, won.max() + 1))
    grid[:, won, lost] += np.diff(scipy.special.ndtr(edges - lead))
    grid[:, lost, won] += np.diff(scipy.special.ndtr(edges + lead))
    return SetScores(grid, extra=distribution.extra)


def _shares(scores: Ints, history: Matches, fixtures: Matches) -> Floats:
    """`[fixture, score]`: how common each score had been, whoever won."""
    won, lost = scores.T
    if np.ptp(won):  # every set is played, and a draw has no mirror image
        by_coin = scipy.special.comb(won + lost, lost) * np.where(won == lost, 1, 2)
    else:  # the winner takes the last set
        by_coin = scipy.special.comb(won + lost - 1, lost) / 2.0**lost
    pairs = np.sort([history.home_score, history.away_score], axis=0).T[:, ::-1]
    came = [np.where(history.played, (pairs == score).all(axis=1), np.nan) for score in scores]
    before = known_before(history, fixtures)
    counts = np.column_stack([fading_sums(each)[0][before] for each in came])
    counts += _PRIOR_MATCHES * by_coin / by_coin.sum()
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
