"""The margins that a sport favours, learnt from its earlier results.

A margin is a normal lead, rounded to a whole number. To learn a sport's habits is to move the
edges between those numbers: in the NFL the edges either side of 3 and of 7 move apart, until each
margin is as common as it has been. A stronger side still leads by more, so the order is kept.
"""

from typing import NamedTuple

import numpy as np
import scipy

from leaguecast.matches.matches import Matches
from leaguecast.models.features import fading_sums, known_before, levels, remembered
from leaguecast.models.overtime import full_time_scores, settled_by_rule
from leaguecast.numeric.arrays import Floats, Ints

SIZES = 48  # margins from this size up are rounded as usual
STEPS = 32  # edges lie on this many steps to a point, so that a table can hold them exactly
PAIRED = 7 / 8  # the share of rugby league matches whose scores are even; a number of eighths

_BATCH, _BATCHES = 25, 80  # habits are learnt again after each batch of results, from this many
_NORMAL_WEIGHT = 60  # results that plain rounding counts for
_REACH = 3.5  # SDs, by which the edges are back in their usual places
# Misfits to the normal, in standard errors: one that chance could give, and one that it could not.
_CHANCE_MISFIT, _SURE_MISFIT = 3, 15
_PLAIN_EDGES = np.arange(SIZES) + 0.5
_ODD_IN_LEAGUE, _ODD_IN_UNION = 0.1, 0.5  # the share of totals that are odd
_ODD_WEIGHT, _ODD_WINDOW = 6, 200  # results that rugby league's share counts for; those looked at


class UsualMargins(NamedTuple):
    """For each fixture, how its lead is rounded. See `Points` for the first three."""

    band: Floats
    paired: Floats
    nudges: Floats
    overtime_score: Floats  # what overtime adds to the usual total

    def take(self, rows: Ints | slice) -> "UsualMargins":
        """Those of some fixtures. Where none of them has a nudge, there is no column for any."""
        band, paired, nudges, overtime_score = (each[rows] for each in self)
        return UsualMargins(band, paired, nudges if nudges.any() else nudges[:, :0], overtime_score)


@remembered
def usual_margins(history: Matches, fixtures: Matches) -> UsualMargins:
    """What the results before each fixture say of how its lead should be rounded."""
    zeros, no_nudges = np.zeros(len(fixtures)), np.zeros((len(fixtures), 0))
    if history.league.scoring == "shots":  # behinds fill in every margin
        return UsualMargins(zeros + 0.5, zeros, no_nudges, zeros)
    results = np.searchsorted(np.flatnonzero(history.played), known_before(history, fixtures))
    paired = _paired(history, results)
    band = _draw_band(history, fixtures, usual=np.where(paired > 0, 0.9, 0.5))
    if paired.all():
        return UsualMargins(band, paired, no_nudges, zeros)
    batch = np.where(paired > 0, 0, results // _BATCH)
    nudges, trust, overtime_score = (each[batch] for each in _learnt(history))
    nudges = _shrunk(nudges, trust, band)
    band = np.where(nudges.any(axis=1), 0.5 + nudges[:, 0], band)
    return UsualMargins(band, paired, nudges, overtime_score).take(slice(None))


def _shrunk(nudges: Floats, trust: Floats, band: Floats) -> Floats:
    """Each edge, moved from its plain place towards its learnt one as far as that is trusted."""
    edges = _PLAIN_EDGES + trust * nudges
    edges[:, 0] += (1 - trust[:, 0]) * (band - _PLAIN_EDGES[0])
    edges = np.maximum.accumulate(edges, axis=1).clip(1 / STEPS, SIZES - 0.5)
    shrunk: Floats = np.rint(edges * STEPS) / STEPS - _PLAIN_EDGES
    return shrunk * trust.any(axis=1, keepdims=True)


def _paired(history: Matches, results: Ints) -> Floats:
    """Rugby league's share of even scores, unless the totals are as often odd as union's."""
    if history.league.scoring != "tries":
        return np.zeros(len(results))
    totals = (history.home_score + history.away_score)[history.played]
    odd_so_far, first = np.append(0, np.cumsum(totals % 2)), (results - _ODD_WINDOW).clip(0)
    odd = odd_so_far[results] - odd_so_far[first] + _ODD_WEIGHT * _ODD_IN_LEAGUE
    share = odd / (results - first + _ODD_WEIGHT)
    return np.where(share < (_ODD_IN_LEAGUE + _ODD_IN_UNION) / 2, PAIRED, 0)


def _draw_band(history: Matches, fixtures: Matches, usual: Floats) -> Floats:
    """How near zero a lead must be for the scores to be level, given earlier draws."""
    # Overtime hides how many matches were level at full time.
    hidden = ~history.played | (settled_by_rule(history) > 0)
    draws = np.where(hidden, np.nan, history.margin == 0)
    # A band of one point either side would hold this share of a normal's margins.
    in_wide_band = np.where(hidden, np.nan, 0.8 / levels(history, history).margin_sd)
    before = known_before(history, fixtures)
    seen, expected = (fading_sums(each)[0][before] for each in (draws, in_wide_band))
    widest = usual * (1 + 0.5 / levels(history, fixtures).margin_sd.clip(1))
    return np.asarray(((seen + 2 * usual) / (expected + 2)).clip(0.01, widest))


def _recent_sums(values: Floats, column: Ints | int = 0, columns: int = 1) -> Floats:
    """`[batch, column]`: sums of one value a result, over the batches before each."""
    batches = len(values) // _BATCH + 1
    cell = (np.arange(len(values)) // _BATCH + 1) * columns + column
    by_batch = np.bincount(cell, values, (batches + 1) * columns).reshape(-1, columns)
    so_far = by_batch.cumsum(axis=0, dtype=float)[:batches]
    return np.asarray(so_far - so_far[(np.arange(batches) - _BATCHES).clip(0)])


def _learnt(history: Matches) -> tuple[Floats, Floats, Floats]:
    """As each batch began: `nudges[batch, size]`, the trust in each, and `overtime_score`."""
    played = history.played
    home, away = (side[played] for side in full_time_scores(history))
    sizes, final_sizes = np.abs(home - away), np.abs(history.margin[played])
    counts = _recent_sums(np.ones(len(sizes)), sizes.clip(max=SIZES).astype(int), SIZES + 1)
    results = counts.sum(axis=1, keepdims=True)
    sd = np.sqrt(_recent_sums(final_sizes.clip(max=4 * SIZES) ** 2) / results.clip(1)).clip(0.5)
    plain = -np.diff(2 * scipy.special.ndtr(-_PLAIN_EDGES / sd), prepend=1, append=0)

    settled = settled_by_rule(history)[played] > 0
    marked = _recent_sums(1.0 * history.overtime[played])[:, 0] > 0
    # Where no result is marked, the overtime wins that a forecast will add are among those by one.
    unmarked = (_recent_sums(1.0 * settled) * plain)[:, 0] - counts[:, 0]
    unmarked = np.where(marked, 0, unmarked.clip(0, counts[:, 1] * 2 / 3))
    counts[:, 0] += unmarked
    counts[:, 1] -= unmarked
    overtime_score = (_recent_sums(final_sizes - sizes)[:, 0] + unmarked) / results[:, 0].clip(1)

    shares = (counts + _NORMAL_WEIGHT * plain) / (results + _NORMAL_WEIGHT)
    wider = shares[:, :0:-1].cumsum(axis=1)[:, ::-1]  # the share of margins past each edge
    nudges = -sd * scipy.special.ndtri(wider.clip(1e-12) / 2) - _PLAIN_EDGES
    reach = np.minimum(_REACH * sd, SIZES - 1)
    nudges *= (3 * (1 - _PLAIN_EDGES / reach)).clip(0, 1)  # fading over the last third
    first = 0 if settled.any() else 1  # with no overtime, the band alone can learn the draws
    trust = np.tile(_trust(counts[:, first:], (results * plain)[:, first:]), SIZES)
    trust[marked & settled.any(), 0] = 1  # how often overtime comes is counted, whatever the rest
    return nudges, trust, overtime_score


def _trust(counts: Floats, expected: Floats) -> Floats:
    """`[row, 1]`: from 0 where counts stray no more than chance would, to 1 where far more."""
    telling = expected >= 2
    chi_squared = np.where(telling, (counts - expected) ** 2 / expected.clip(2), 0).sum(axis=1)
    freedom = telling.sum(axis=1)
    misfit = (chi_squared - freedom) / np.sqrt(2 * freedom + 1)
    return np.asarray(np.interp(misfit[:, np.newaxis], [_CHANCE_MISFIT, _SURE_MISFIT], [0, 1]))
