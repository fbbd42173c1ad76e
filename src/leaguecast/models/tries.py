"""How many tries lie behind a score, so that any model's scores can earn try bonuses."""

from typing import NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import cut, deck, sixteen_bits
from leaguecast.numeric.jit import kernel
from leaguecast.numeric.simd import i16

_HIGHEST = 199  # a higher score has the tries of this one
_SCORES, _TRIES = np.arange(_HIGHEST + 1), np.arange(41)
_RECENT = 1500  # matches to learn from
_LEAST_TRY = 4  # points, in either code
# Until a league shows its own: the tries behind a score are about this straight line, with a
# variance that grows in step with the score.
_USUAL_LINE, _USUAL_VARIANCE = (-0.6, 0.14), 0.03
_USUAL_WEIGHT = 5  # sides' scores that those figures, and the line at any one score, count for
_STEPS = 256  # equally likely outcomes that a draw picks from


class Tries(NamedTuple):
    """`chances[score, tries]`: how likely each count of tries is, given a side's own score."""

    chances: Floats
    outcomes: Ints  # [score, step]: the same chances, as equally likely counts

    @classmethod
    def of(cls, matches: Matches) -> "Tries":
        """Learn from the results that give their tries. There may be none."""
        home, away = matches.column("home_tries"), matches.column("away_tries")
        rows = np.flatnonzero(~np.isnan(home + away))[-_RECENT:]
        scores = np.append(matches.home_score[rows], matches.away_score[rows])
        tries = np.append(home[rows], away[rows])
        counts = _USUAL_WEIGHT * _about_a_line(scores, tries)
        seen = scores.clip(0, _HIGHEST).astype(int), tries.clip(0, _TRIES[-1]).astype(int)
        np.add.at(counts, seen, 1)
        chances = counts / counts.sum(axis=1, keepdims=True)
        middles = (np.arange(_STEPS) + 0.5) / _STEPS
        outcomes = [np.searchsorted(below, middles) for below in chances.cumsum(axis=1)]
        return cls(chances, np.array(outcomes, np.int8))

    def draw(self, scores: Ints, tries: Ints, rng: np.random.Generator) -> None:
        """Fill in the tries behind one side's simulated scores, `[match, run]`."""
        matches, runs = scores.shape
        cards, cuts = deck(sixteen_bits, runs), cut(rng, (matches,), runs)
        _draw(self.outcomes.ravel(), scores, cards, cuts, tries)


def _about_a_line(scores: Floats, tries: Floats) -> Floats:
    """`[score, tries]`: a bell curve about the straight line that best gives tries from scores."""
    usual_scores = np.linspace(8, 40, _USUAL_WEIGHT)
    usual_tries = _USUAL_LINE[0] + _USUAL_LINE[1] * usual_scores
    slope, start = np.polyfit(np.append(scores, usual_scores), np.append(tries, usual_tries), 1)
    squared_errors = ((tries - start - slope * scores) ** 2).sum()
    usual_errors = _USUAL_VARIANCE * usual_scores.sum()
    variance = (squared_errors + usual_errors) / (scores.sum() + usual_scores.sum())
    score = _SCORES[:, np.newaxis]
    log_weights = -((_TRIES - start - slope * score) ** 2) / (2 * variance * score.clip(1))
    log_weights[score < _TRIES * _LEAST_TRY] = -np.inf
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@kernel
def _draw(outcomes: Ints, scores: Ints, cards: Ints, cuts: Ints, tries: Ints) -> None:
    """The look-up has a loop to itself, so that the one before it can vectorise."""
    cells = np.empty(scores.shape[1], np.uint16)
    for match in range(len(scores)):
        own, luck, drawn = scores[match], cards[cuts[match] :], tries[match]
        for run in range(len(cells)):
            cells[run] = min(own[run], i16(_HIGHEST)) * _STEPS + (luck[run] & (_STEPS - 1))
        for run in range(len(cells)):
            drawn[run] = outcomes[cells[run]]
