"""Every command and its library call, for every model, on 12 seasons and on ten times as many."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from timing import process, seconds

import leaguecast as lc

LEAGUES = {"kalman": "afl", "arc-elo": "afl", "vsrs": "afl", "sogr": "afl", "poseidon": "nrl"}
LEAGUES |= {"nested-poisson": "epl", "dixon-coles": "epl"}
SIZES = {"small": 12, "large": 120}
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
FOR_THE_DEFAULT: dict[str, Call] = {
    "check": lambda matches, _: matches,
    "table --clinched": lambda matches, _: (lc.table(matches), lc.clinched(matches)),
    "matters": lambda matches, _: lc.simulate(lc.fit(matches), focus=True).importance(),
    "needed": lambda matches, _: lc.simulate(lc.fit(matches), focus=True).needed(),
    "simulate --what-if Carlton_win_out": lambda matches, _: lc.simulate(
        lc.fit(matches), what_if="Carlton win out"
    ),
    "schedule": lambda matches, _: lc.schedule_strength(lc.fit(matches)),
    "sogr": lambda matches, _: lc.sogr(matches, 2025),
    "poisson --count goals": lambda matches, _: lc.poisson_check(matches, "goals"),
    "backtest-seasons --from 2023 --to 2024": lambda matches, _: lc.backtest_seasons(
        matches, ["kalman"], RECENT
    ),
    "site --out site": lambda matches, _: lc.render_site(
        lc.simulate(lc.fit(matches), focus=True), lc.Edition()
    ),
}


def write_inputs(folder: Path) -> None:
    """Both sizes end in the same seasons; the earlier ones are the last one's, played again."""
    import polars as pl

    for league in {*LEAGUES.values()}:
        for size, count in SIZES.items():
            frames = []
            for year in range(2026 - count, 2026):
                invented = lc.invent(league, [2025], unplayed=0.5 * (year == 2025), seed=year)
                label = f"{year}-{(year + 1) % 100:02}" if league == "epl" else str(year)
                moved = pl.col("date").dt.offset_by(f"{year - 2025}y")
                frames.append(invented.matches.frame.with_columns(moved, season=pl.lit(label)))
            pl.concat(frames).write_csv(folder / f"{league}-{size}.csv")


def cases() -> Iterator[tuple[str, str | None, Call]]:
    for command, call in FOR_EVERY_MODEL.items():
        for model in LEAGUES:
            yield command, model, call
    for command, call in FOR_THE_DEFAULT.items():
        yield command, None, call


def read_and_call(call: Call, path: Path, league: str, model: str) -> object:
    return call(lc.read_matches(path, league=league), model)


def start_up(folder: Path) -> None:
    imports = partial(process, ["-c", "import numba, polars, scipy.optimize"])
    source = [folder / "afl-large.csv", "--league", "afl", "--as-of", "2025-03-01"]
    jobs = {
        name: partial(process, [name, *source])
        for name in ("ratings", "predict", "table", "simulate")
    }

    def update() -> None:
        shutil.rmtree(workspace := folder / "workspace", ignore_errors=True)
        lc.init(workspace, source[0], league="afl")
        process(["update", "--offline", "--as-of", "2025-03-01"], workspace)

    base, *times = seconds(imports, *jobs.values(), update, repeats=3)
    print(f"As multiples of importing numba, polars and scipy.optimize ({base:.2f} s):")
    print(", ".join(f"{n} {t / base:.2f}" for n, t in zip([*jobs, "update"], times, strict=True)))


def main() -> None:
    warnings.simplefilter("ignore", lc.LeaguecastWarning)
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        start_up(folder)
        print(f"\n{'':<40}{'library s':>16}{'command s':>20}{'peak MB':>17}")
        for command, model, call in cases():
            league = LEAGUES[model or "kalman"]
            paths = [folder / f"{league}-{size}.csv" for size in SIZES]
            calls = (partial(read_and_call, call, path, league, model or "") for path in paths)
            library = seconds(*calls, repeats=1)
            word, *options = (each.replace("_", " ") for each in command.split())
            options += ["--league", league, *(["--model", model] if model else [])]
            walls, peaks = zip(*(process([word, p, *options], folder) for p in paths), strict=True)
            figures = [
                f"{small:7.{digits}f}{large:7.{digits}f}{large / small:5.1f}x"
                for (small, large), digits in ((library, 3), (walls, 2), (peaks, 0))
            ]
            title = " ".join([*command.split(" --from")[0].split()[:2], model or ""])
            print(f"{title:<40}{' '.join(figures)}", flush=True)
