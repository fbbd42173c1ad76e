"""What becomes of a level score: golden point, overtime or a shoot-out.

A model forecasts the score at full time. Overtime is added afterwards, in the same way to a
forecast and to a simulated match, so that the two agree under every model.
"""

from typing import Any, NamedTuple

import numpy as np

from leaguecast.matches.matches import Matches
from leaguecast.models.features import known_before, remembered
from leaguecast.numeric.arrays import Floats, Ints
from leaguecast.numeric.deck import cut, deck, sixteen_bits
from leaguecast.numeric.jit import kernel
from leaguecast.numeric.simd import i16

_STEPS = 2**14  # a chance is a whole number below this, so that it fits the scores' narrow lanes
_RECENT = 500  # overtime results to learn from
_WIDEST = 20  # the most that overtime is won by
_PEAK = 0.4  # of the normal density: about `_PEAK / sd` of margins round to zero
_MOST_LEVEL = 0.25  # the share of level scores, in the sports that have the most
_TELLING = 4  # missing draws, under which their absence says nothing
# The odds that a sport has draws: if its scoring is that of a football code, and if not.
_FOOTBALL_ODDS, _OTHER_ODDS = 300, 2


class Overtime(NamedTuple):
    """How a season's level scores are settled. Either side is as likely to win."""

    settled: float  # the share of level scores that get a winner
    shootout: float  # the share of those that go to a shoot-out
    margins: Floats  # the chances that overtime is won by 1, 2 and so on; a shoot-out is won by 1

    @classmethod
    def of(cls, matches: Matches, season: int) -> "Overtime":
        """From the season's rules and the results so far."""
        settled = _share_by_rule(matches, season)
        if not settled:
            settled = float(_share_by_results(matches, np.array([len(matches)]))[0])
        return cls(settled, shootout_share(matches), winning_margins(matches))

    def settle(self, home: Ints, away: Ints, kinds: Ints | None, rng: np.random.Generator) -> None:
        """Turn full-time scores `[match, run]` into final ones, and fill in `kinds` if given."""
        matches, runs = home.shape
        sizes = np.ones(matches + runs, np.int16)
        if self.settled and len(self.margins) > 1:
            sizes += np.searchsorted(self.margins.cumsum()[:-1], rng.random(len(sizes)))
        shares = self.settled, self.settled * self.shootout
        bars = tuple(i16(round(share * _STEPS)) for share in shares)
        cards, cuts = deck(sixteen_bits, runs), cut(rng, (matches,), runs)
        _settle(bars, cards, cuts, sizes, (home, away), kinds)


@kernel
def _settle(bars: Any, cards: Ints, cuts: Ints, margins: Ints, scores: Any, kinds: Any) -> None:
    """A card's sign picks the winner, and its low bits are a chance, which must be under a bar.

    Each match reads the winning margins one place further along. Each loop reads all that it needs
    before it chooses, or it would not vectorise.
    """
    (settled, shootouts), (home, away) = bars, scores
    runs = home.shape[1]
    for match in range(len(home)):
        hosts, guests = home[match], away[match]
        luck, sizes = cards[cuts[match] :], margins[match:]
        if kinds is not None:
            kind = kinds[match]
            for run in range(runs):
                chance, is_level = i16(luck[run] & (_STEPS - 1)), hosts[run] == guests[run]
                kind[run] = (is_level & (chance < settled)) + (is_level & (chance < shootouts))
        for run in range(runs):
            ours, theirs, card, size = hosts[run], guests[run], luck[run], sizes[run]
            chance = i16(card & (_STEPS - 1))
            size = i16(size if chance >= shootouts else 1)
            is_won = (ours == theirs) & (chance < settled)
            hosts[run] = ours + i16(size if is_won & (card < 0) else 0)
            guests[run] = theirs + i16(size if is_won & (card >= 0) else 0)


def after_overtime(results: Floats, settled: Floats) -> Floats:
    """`[match, 3]` chances at full time, once the share `settled` of draws has gone either way."""
    return np.asarray(results + np.outer(results[:, 1] * settled, [0.5, -1, 0.5]))


def before_overtime(final: Floats, settles: Floats, usual_level: Floats) -> Floats:
    """The chances at full time that `after_overtime` would turn into these, or the nearest.

    Where overtime settles every level score, they say nothing of how many there are, so the usual
    share is taken.
    """
    settled = final[:, 1] * settles / np.where(settles < 1, 1 - settles, np.inf)
    settled = np.where(settles == 1, (usual_level - final[:, 1]).clip(0), settled)
    most = 2 * final[:, [0, 2]].min(axis=1)
    return np.asarray(final + np.outer(np.minimum(settled, most), [-0.5, 1, -0.5]))


def shootout_share(matches: Matches) -> float:
    """The share of recent regular matches with overtime that went on to a shoot-out."""
    rows = _recent_overtime(matches)
    if not matches.shootout[rows].any():
        return 0.0
    return float((matches.shootout[rows].sum() + 1) / (len(rows) + 2))


def winning_margins(matches: Matches) -> Floats:
    """The chances that overtime is won by 1, 2 and so on. With no evidence, it is by 1."""
    rows = _recent_overtime(matches)
    sizes = np.abs(matches.margin[rows[~matches.shootout[rows]]]).astype(int)
    counts = np.bincount(sizes.clip(max=_WIDEST), minlength=2)[1:]
    counts[0] += 1
    return np.asarray(counts / counts.sum())


def _recent_overtime(matches: Matches) -> Ints:
    """The last regular matches that were won after full time."""
    won = matches.shootout | (matches.overtime & (matches.margin != 0))
    regular = matches.played & matches.in_competition & ~matches.finals
    return np.flatnonzero(won & regular)[-_RECENT:]


@remembered
def settled_share(history: Matches, fixtures: Matches) -> Floats:
    """For each fixture, the share of level scores that go on to get a winner."""
    by_rule = settled_by_rule(fixtures)
    if by_rule.all():
        return by_rule
    by_results = _share_by_results(history, known_before(history, fixtures))
    return np.where(by_rule > 0, by_rule, by_results)


@remembered
def settled_by_rule(fixtures: Matches) -> Floats:
    """The same share, as far as the league's rules give it."""
    shares = np.zeros(len(fixtures.seasons))
    for season in np.unique(fixtures.season).tolist():
        shares[season] = _share_by_rule(fixtures, season)
    return shares.take(fixtures.season)


def _share_by_rule(matches: Matches, season: int) -> float:
    if not any(era.golden_point or era.points.depend_on_overtime for era in matches.league.eras):
        return 0.0
    return matches.league.usual_rules(matches.seasons[season], matches.years[season]).golden_point


def _share_by_results(history: Matches, known: Ints) -> Floats:
    """How sure the first `known` rows make it that the sport has no draws. One draw makes it 0."""
    first_draw = np.append(history.margin == 0, True).argmax()
    margins = history.margin[:first_draw]
    results = np.append(0, np.cumsum(~np.isnan(margins)))
    spread = np.sqrt(np.append(0, np.nancumsum(margins**2)) / results.clip(1))
    missing_draws = results * np.minimum(_PEAK / spread.clip(1), _MOST_LEVEL)
    odds = _FOOTBALL_ODDS if history.league.scoring else _OTHER_ODDS
    sureness = 1 / (1 + odds * np.exp(-missing_draws))
    sureness[missing_draws < _TELLING] = 0
    return np.asarray(np.append(sureness, 0)[known.clip(max=first_draw + 1)])


@remembered
def full_time_scores(matches: Matches) -> tuple[Floats, Floats]:
    """Home and away scores before any overtime that the rules add to a forecast."""
    level = matches.overtime & (settled_by_rule(matches) > 0)
    scores = matches.home_score, matches.away_score
    home, away = np.where(level, np.minimum(*scores), scores)
    return home, away
