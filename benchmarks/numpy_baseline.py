"""The yardstick for the simulator: a tuned, hot season simulation in plain NumPy, on one thread.

Runs are float32 lanes in blocks that fit the cache. It plays no finals and knows one
tie-breaker, so it does less than leaguecast does.
"""

import numpy as np
from numpy.typing import NDArray

Lanes = NDArray[np.float32]
LANES = 8192
LOGIT = np.float32(np.log(10) / 400)
SHAPES = {"afl": (18, 23), "soccer": (30, 34)}  # teams, rounds


def _expit(logit: Lanes) -> Lanes:
    return 1 / (1 + np.exp(-logit))


def _margin_season(elo: Lanes, draw: list[list[int]], rng: np.random.Generator) -> Lanes:
    wins, won_by, lost_by = np.zeros((3, *elo.shape), np.float32)
    for host, guest in draw:
        edge = LOGIT * (elo[host] - elo[guest] + 30)
        margin = np.rint(37.1 * rng.standard_normal(LANES, np.float32) + edge / 0.0464)
        gain = 62 * (_expit(0.0464 * margin) - _expit(edge))
        result, ahead = np.sign(margin), np.maximum(margin, 0)
        behind = ahead - margin
        elo[host] += gain
        elo[guest] -= gain
        wins[host] += result
        wins[guest] -= result
        won_by[host] += ahead
        lost_by[host] += behind
        won_by[guest] += behind
        lost_by[guest] += ahead
    floor = 75 * 2 * len(draw) / len(elo)
    return 10 * wins + (floor + won_by) / (floor + lost_by)


def _goals_season(elo: Lanes, draw: list[list[int]], rng: np.random.Generator) -> Lanes:
    points, difference = np.zeros((2, *elo.shape), np.float32)
    for host, guest in draw:
        edge = LOGIT * (elo[host] - elo[guest] + 100)
        ratio = np.exp(0.3 * edge)
        margin = (rng.poisson(1.35 * ratio) - rng.poisson(1.35 / ratio)).astype(np.float32)
        result = np.sign(margin)
        gain = 10 * (result + 1) - 20 * _expit(edge)
        elo[host] += gain
        elo[guest] -= gain
        points[host] += result + (margin > 0)
        points[guest] += (margin < 0) - result
        difference[host] += margin
        difference[guest] -= margin
    return 1000 * points + difference


def play(shape: str, blocks: int) -> int:
    """Simulate and tally finishing places. Gives the number of matches played."""
    teams, rounds = SHAPES[shape]
    rng = np.random.Generator(np.random.SFC64(0))
    draw = rng.permuted(np.tile(np.arange(teams), (rounds, 1)), axis=1).reshape(-1, 2).tolist()
    opening = rng.normal(1500, 100, teams).astype(np.float32)
    season = _margin_season if shape == "afl" else _goals_season
    finishes = np.zeros((teams, teams), int)
    for _ in range(blocks):
        table = season(np.tile(opening[:, None], LANES), draw, rng)
        for place, teams_there in enumerate(np.argsort(-table, axis=0)):
            finishes[place] += np.bincount(teams_there, minlength=teams)
    return blocks * LANES * len(draw)
