"""Whole seasons with finals, as multiples of the NumPy baseline's matches a second.

Only regular matches are counted, and each time is that of a whole `simulate` call.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy_baseline
from inputs import SPORTS
from timing import process, seconds, target

import leaguecast as lc

# A league, the baseline that it is measured against, and the default model's target.
TARGETS = [
    ("afl", "afl", 10),
    ("nrl", "afl", 9),
    ("mls", "soccer", 20),
    ("epl", "soccer", 20),
    ("nfl", "afl", 3),
    ("nba", "afl", 4),
    ("nhl", "afl", 4),
    *((league, "soccer", 4) for league in ("bundesliga", "serie-a", "ligue-1", "a-league")),
    *((league, "soccer", 4) for league in ("wsl", "nwsl", "laliga", "championship")),
    *((league, "afl", 4) for league in ("aflw", "nrlw", "qcup", "wnba", "mlb")),
    *((league, "afl", 4) for league in ("six-nations", "super-rugby", "premiership-rugby")),
    *((league, "soccer", 4) for league in ("scotland", "champions-league", "world-cup")),
]
OTHERS = [
    *(("afl", "afl", model) for model in ("arc-elo", "vsrs", "sogr")),
    ("nrl", "afl", "poseidon"),
    *(("mls", "soccer", model) for model in ("nested-poisson", "dixon-coles")),
]
RUNS = 2_000_000  # of an AFL season
SLOWER = {"mls": 4, "epl": 2, "nfl": 8, "nba": 10, "nhl": 10, "scotland": 4}  # so, fewer runs
SLOWER |= {"champions-league": 8, "world-cup": 8, "mlb": 25}
SLOWER |= dict.fromkeys(("bundesliga", "serie-a", "ligue-1", "laliga", "championship", "wnba"), 4)


def pre_season(league: str, model: str) -> lc.Fitted:
    years = {"world-cup": [2022, 2026], "champions-league": [2024, 2025]}.get(league)
    sport = SPORTS.get(league)
    invented = lc.invent(league, years or range(2021, 2026), unplayed=1, sport=sport, seed=5)
    return lc.fit(invented.matches, model)


def outcomes(fitted: lc.Fitted, runs: int, workers: int = 1, focus: bool = False) -> object:
    return lc.simulate(fitted, runs, workers=workers, focus=focus).outcomes


def speed(league: str, shape: str, model: str, repeats: int) -> tuple[float, float]:
    """Matches a second on one worker, and that as a multiple of the baseline's."""
    fitted, runs = pre_season(league, model), RUNS // SLOWER.get(league, 1)
    plain = partial(numpy_baseline.play, shape, 2)
    baseline, own = seconds(plain, partial(outcomes, fitted, runs), repeats=repeats)
    rate = runs * (~fitted.matches.played).sum() / own
    return rate, rate / (plain() / baseline)


def main() -> None:
    for league, shape, at_least in TARGETS:
        rate, ratio = speed(league, shape, "kalman", repeats=3)
        work = f"{league}, one worker, {rate / 1e6:.0f}M matches/s: times the {shape} baseline"
        target(work, ratio, at_least=at_least)
    fitted = pre_season("afl", "kalman")
    one, two = seconds(*(partial(outcomes, fitted, 2 * RUNS, each) for each in (1, 2)), repeats=3)
    target("afl on two workers: times as fast as on one", one / two, at_least=1.85)
    for league, shape, model in OTHERS:
        rate, ratio = speed(league, shape, model, repeats=1)
        print(f"{league}, {model}: {rate / 1e6:.0f}M matches/s, {ratio:.1f}x the {shape} baseline")

    for model in ("kalman", "dixon-coles"):
        jobs = (partial(outcomes, pre_season(name, model), RUNS // 4) for name in ("epl", "laliga"))
        english, spanish = seconds(*jobs)
        print(
            f"La Liga's tie-breakers against the EPL's, {model}: {spanish / english:.2f}x the time"
        )

    fitted = pre_season("afl", "arc-elo")
    plain_time, focused = seconds(*(partial(outcomes, fitted, RUNS, 1, on) for on in (False, True)))
    print(f"A round's match importance and wins needed: {focused / plain_time:.2f}x the time")

    with tempfile.TemporaryDirectory() as folder:
        fitted.matches.frame.write_csv(path := Path(folder) / "afl.csv")
        command = ["simulate", path, "--league", "afl", "--model", "arc-elo", "--runs"]
        few, many = (process([*command, runs])[1] for runs in (100_000, 10_000_000))
    print(f"Peak memory: {few:.0f} MB at 100,000 runs, {many:.0f} MB at 10 million")
