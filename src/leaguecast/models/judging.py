"""What a forecast is judged against, and the log loss by which weights are chosen."""

import numpy as np
import polars as pl

from leaguecast.matches.matches import Matches
from leaguecast.models.overtime import settled_by_rule, settled_share
from leaguecast.numeric.arrays import Bools, Floats

LEAST_CHANCE = 1e-15  # keeps a score finite when the impossible happens
_COMMON_DRAWS = 0.1


def is_three_way(matches: Matches) -> bool:
    """Whether a draw is a result to forecast, as in soccer, or a rarity."""
    if not matches.league.scoring:
        return bool((matches.margin == 0).sum() > _COMMON_DRAWS * matches.played.sum())
    return matches.league.scoring == "goals" and bool(settled_share(matches, matches)[-1] < 0.5)


def actual_scores(matches: Matches, full_time: bool = False) -> Floats:
    """`[side, row]`: the scores after any overtime that the rules play, or else at `full_time`.

    A cup tie's extra time is no such overtime, so its normal time is used where the file has it.
    """
    scores = np.array([matches.home_score, matches.away_score])
    normal_time = np.array([matches.column("home_score_90"), matches.column("away_score_90")])
    by_rule = settled_by_rule(matches) > 0
    if full_time:
        # A second leg goes on when the tie is level, whatever its own score.
        is_level = matches.overtime & (by_rule | ~_is_return_match(matches))
        scores = np.where(is_level, scores.min(axis=0), scores)
    is_known = ~np.isnan(normal_time.sum(axis=0))
    return np.where(is_known & (full_time | ~by_rule), normal_time, scores)


def _is_return_match(matches: Matches) -> Bools:
    pair = pl.concat_list("home", "away").list.sort().list.join("|")
    is_first = matches.frame.select(pl.struct("season", "stage", pair).is_first_distinct())
    return np.asarray(matches.finals & ~is_first.to_series().to_numpy())


def actual_margin(matches: Matches, full_time: bool = False) -> Floats:
    """Each row's margin. Chances are judged by the final one, and margins at `full_time`."""
    return np.asarray(np.subtract(*actual_scores(matches, full_time)))


def win_expectancy(p: Floats) -> Floats:
    """The home side's chance, with a draw as half a win."""
    return p[:, 0] + p[:, 1] / 2


def minus_log(chance: Floats) -> Floats:
    """The log loss of a chance that came about."""
    return -np.log(np.maximum(chance, LEAST_CHANCE))


def log_loss(p: Floats, margin: Floats, three_way: bool) -> Floats:
    """Minus the natural log of the chance given to what happened. Two-way, a draw is half a win."""
    if three_way:
        return minus_log(np.select([margin > 0, margin == 0], [p[:, 0], p[:, 1]], default=p[:, 2]))
    win = win_expectancy(p)
    return minus_log(np.select([margin < 0, margin == 0], [1 - win, np.sqrt(win * (1 - win))], win))
