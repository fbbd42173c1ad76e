"""Every command and its library call, on 12 seasons and on ten times as many.

Those that take a model are timed under each. The part `presets` times the others in every league.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inputs import history, with_odds
from timing import process, seconds

import leaguecast as lc

LEAGUES = {"kalman": "afl", "arc-elo": "afl", "vsrs": "afl", "sogr": "afl", "glicko2": "afl"}
LEAGUES |= {"poseidon": "nrl", "nested-poisson": "epl", "dixon-coles": "epl", "pi": "epl"}
LEAGUES |= {"kalman+arc-elo": "afl"}
SIZES = (12, 120)  # seasons
Call = Callable[[lc.Matches, str], object]
RECENT = range(2023, 2025)
FOR_EVERY_MODEL: dict[str, Call] = {
    "ratings": lambda matches, model: lc.fit(matches, model).ratings(),
    "ratings --history": lambda matches, model: lc.fit(matches, model).history(),
    "predict": lambda matches, model: lc.fit(matches, model).predict(),
    "simulate": lambda matches, model: lc.simulate(lc.fit(matches, model)).outcomes,
    "backtest": lambda matches, model: lc.backtest(matches, [model]).summary,
    "tune --from 2023 --to 2024 --trials 20": lambda matches, model: lc.tune(
        matches, model, RECENT, trials=20
    ),
}
FOR_EVERY_PRESET: dict[str, Call] = {
    "check": lambda matches, _: matches,
    "table --clinched": lambda matches, _: (lc.table(matches), lc.clinched(matches)),
    "clinch": lambda matches, _: (lc.ways_to_clinch(matches), lc.magic_numbers(matches)),
    "matters": lambda matches, _: lc.simulate(lc.fit(matches), focus=True).importance(),
    "needed": lambda matches, _: lc.simulate(lc.fit(matches), focus=True).needed(),
    "schedule": lambda matches, _: lc.schedule_strength(lc.fit(matches)),
    "prices --format csv": lambda matches, _: lc.prices(lc.fit(matches).forecast()),
    "site --out site": lambda matches, _: lc.render_site(
        lc.simulate(lc.fit(matches), focus=True), lc.Edition()
    ),
}
FOR_THE_AFL: dict[str, Call] = {
    "simulate --what-if Carlton_win_out": lambda matches, _: lc.simulate(
        lc.fit(matches), what_if="Carlton win out"
    ),
    "ratings --detail best": lambda matches, _: lc.fit(matches).details()["best"],
    "sogr": lambda matches, _: lc.sogr(matches, 2025),
    "poisson --count goals": lambda matches, _: lc.poisson_check(matches, "goals"),
    "backtest-seasons --from 2023 --to 2024": lambda matches, _: lc.backtest_seasons(
        matches, ["kalman"], RECENT
    ),
    "chart history --out history.svg": lambda matches, _: lc.charts.history(lc.fit(matches)),
}
WITH_ODDS: dict[str, Call] = {
    "prices --all --format csv": lambda matches, _: lc.prices(lc.fit(matches).forecast(all=True)),
    "predict --blend": lambda matches, _: lc.blend(lc.fit(matches)),
    "simulate --blend": lambda matches, _: lc.simulate(lc.fit(matches), blend=True).outcomes,
    "backtest --blend": lambda matches, _: lc.backtest(matches, blend=True).summary,
    "backtest --without odds": lambda matches, _: lc.backtest(matches, without="odds").summary,
    "backtest-bets": lambda matches, _: lc.backtest_bets(matches).summary,
}


class Case(NamedTuple):
    command: str
    call: Call
    league: str
    model: str = "kalman"


def cases() -> Iterator[Case]:
    for command, call in FOR_EVERY_MODEL.items():
        for model, league in LEAGUES.items():
            if not ("+" in model and command.startswith("tune")):
                yield Case(command, call, league, model)
    yield from (Case(command, call, "afl") for command, call in FOR_THE_AFL.items())
    yield from (Case(command, call, "epl") for command, call in WITH_ODDS.items())


def input_file(folder: Path, league: str, seasons: int) -> Path:
    """A fifth of the last season is left, when proofs have the most to do."""
    path = folder / f"{league}-{seasons}.csv"
    if not path.exists():
        results = history(league, seasons, unplayed=0.2)
        (with_odds(results) if league == "epl" else results).write_csv(path)
    return path


def read_and_call(case: Case, path: Path) -> object:
    return case.call(lc.read_matches(path, league=case.league), case.model)


def measure(case: Case, folder: Path) -> None:
    paths = [input_file(folder, case.league, seasons) for seasons in SIZES]
    library = seconds(*(partial(read_and_call, case, path) for path in paths), repeats=1)
    words = [each.replace("_", " ") for each in case.command.split()]
    options = ["--league", case.league, *["--model", case.model] * (case.model != "kalman")]
    walls, peaks = zip(*(process([*words, path, *options], folder) for path in paths), strict=True)
    figures = [
        f"{small:7.{digits}f}{large:7.{digits}f}{large / small:5.1f}x"
        for (small, large), digits in ((library, 3), (walls, 2), (peaks, 0))
    ]
    title = " ".join([*case.command.split(" --from")[0].split()[:2], case.league, case.model])
    print(f"{title:<46}{' '.join(figures)}", flush=True)


def measure_all(listed: Iterable[Case]) -> None:
    warnings.simplefilter("ignore", lc.LeaguecastWarning)
    print(f"{'':<46}{'library s':>16}{'command s':>20}{'peak MB':>17}")
    with tempfile.TemporaryDirectory() as folder:
        for case in listed:
            measure(case, Path(folder))


def main() -> None:
    measure_all(cases())
