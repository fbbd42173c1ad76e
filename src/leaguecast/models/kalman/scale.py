"""A league's scale: what kind of sport it is, how big its scores are, and how long its seasons."""

from typing import NamedTuple

import numpy as np

from leaguecast.errors import LeaguecastError
from leaguecast.matches.matches import DAY_SPAN, Matches
from leaguecast.models.features import NO_TRUST, known_before, known_through, remembered, running
from leaguecast.models.overtime import settled_by_rule
from leaguecast.models.sport import HIGH_TOTAL, is_low_scoring
from leaguecast.numeric.arrays import Floats, Ints

WIDEST = 4  # the most that shots or odds may say of a margin, in units of one match's noise
_USUAL_SCORE = {"shots": 85.0, "tries": 21.0, "goals": 1.35, None: 20.0}
_SAMPLE = 30  # results to judge a sport by
_USUAL_SEASON, _SHORTEST_SEASON = 240, 90  # days
_OUTLANDISH_TIMES, _OUTLANDISH_MORE = 5, 10  # a score counts up to 5 times the usual, plus 10
_LEAST_SCORE = 0.05
_SCORE_TRUST, _SPREAD_TRUST = 3, 5  # how many matches the first guess at each counts for
_NOISE_SHARE = 0.9  # one match's noise, over the root mean square of margins


class Scale(NamedTuple):
    unit: Floats  # the points or goals in one unit of the state
    score: Floats  # a side's mean score


class ScaledResults(NamedTuple):
    """Each row's result, in units that take in its own day; NaN where it is not known."""

    unit: Floats
    margin: Floats
    total: Floats  # less the league's usual total
    curve: Floats  # see `Observed`. In soccer a large lead brings more than its share of goals


def sport(matches: Matches) -> str | None:
    """The league's kind of scoring, unless its goals are not like soccer's.

    They are not if the first results have far too many, or if overtime settles level scores, as in
    hockey. Such a league is forecast as one of points, which learns its usual margins.
    """
    scoring, opening = matches.league.scoring, np.flatnonzero(matches.played)[:_SAMPLE]
    if scoring != "goals":
        return scoring
    like_soccer = is_low_scoring(matches, opening) and not settled_by_rule(matches).all()
    return scoring if like_soccer else None


def check_goals(matches: Matches) -> None:
    latest = np.flatnonzero(matches.played)[-3 * _SAMPLE :]
    if sport(matches) == "goals" and not is_low_scoring(matches, latest):
        raise LeaguecastError(
            f"Recent matches have {HIGH_TOTAL} goals or more, too many for kalman's model of "
            "soccer. Drop the low-scoring seasons with --start, or use --league generic."
        )


@remembered
def scores(matches: Matches) -> tuple[Floats, Floats]:
    """Home and away scores, held to several times the league's usual, in case one is mistyped."""
    sides = matches.home_score, matches.away_score
    logs = np.log1p(sides).mean(axis=0)
    usual = np.expm1(running(logs, known_through(matches), prior=0, trust=NO_TRUST))
    most = _OUTLANDISH_TIMES * usual + _OUTLANDISH_MORE
    return np.minimum(sides[0], most), np.minimum(sides[1], most)


@remembered
def scaled_results(matches: Matches) -> ScaledResults:
    (unit, score), (home, away) = scale_at(matches, known_through(matches)), scores(matches)
    curve = (unit / score / 4) ** 2 * (sport(matches) == "goals")
    return ScaledResults(unit, (home - away) / unit, (home + away - 2 * score) / unit, curve)


def mean_of_known(*columns: Floats) -> Floats:
    """Each row's mean, without its NaNs."""
    known = np.count_nonzero(~np.isnan(columns), axis=0)
    return np.asarray(np.nansum(columns, axis=0) / np.where(known, known, np.nan))


def scale_at(history: Matches, rows: Ints) -> Scale:
    """The league's scale from the matches before each of these rows."""
    scoring, (home, away) = sport(history), scores(history)
    trust = _SCORE_TRUST if scoring else 1e-3  # an unknown sport has no usual score to trust
    score = running((home + away) / 2, rows, _USUAL_SCORE[scoring], trust).clip(_LEAST_SCORE)
    if scoring == "goals":
        return Scale(np.sqrt(2 * score), score)
    # Until margins show their spread, it is guessed from how spread and score go across sports.
    guess = score * np.minimum(2 + 0.6 * score, 18 if scoring else 9)
    spread = np.sqrt(running((home - away) ** 2, rows, guess, _SPREAD_TRUST))
    return Scale(_NOISE_SHARE * spread, score)


@remembered
def scale(history: Matches, fixtures: Matches) -> Scale:
    return scale_at(history, known_before(history, fixtures))


def progress_at(history: Matches, season: Ints, day: Ints | int) -> Floats:
    """How far each day is through its season, judged by the length of the season before."""
    opening, closing = np.full((2, len(history.seasons)), [[DAY_SPAN], [-DAY_SPAN]], np.int32)
    np.minimum.at(opening, history.season, history.day)
    np.maximum.at(closing, history.season, history.day)
    before = np.append(_USUAL_SEASON, np.where(closing < opening, _USUAL_SEASON, closing - opening))
    return np.asarray((day - opening[season]) / before[season].clip(_SHORTEST_SEASON)).clip(0, 1)


@remembered
def progress(history: Matches, fixtures: Matches) -> Floats:
    return progress_at(history, fixtures.season, fixtures.day)
