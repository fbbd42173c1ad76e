"""Playing the rest of a season many times."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Literal

import numpy as np

from leaguecast.competition.new_season import require_known_format, with_season
from leaguecast.competition.proofs.clinching import coming_round, rows_among
from leaguecast.competition.record.record import Record
from leaguecast.competition.season import Competition
from leaguecast.errors import LeaguecastError, warn
from leaguecast.limits import MAX_RUNS
from leaguecast.matches.matches import Matches
from leaguecast.models.league_sampler import for_simulation, league_sampler
from leaguecast.models.overtime import Overtime
from leaguecast.models.protocol import Fitted
from leaguecast.models.tries import Tries
from leaguecast.simulation.blocks import Job
from leaguecast.simulation.forced import Forced, find_tilt
from leaguecast.simulation.outsiders import with_stand_ins
from leaguecast.simulation.season import Season
from leaguecast.simulation.tallies import TallyPlan
from leaguecast.simulation.what_if import deductions, forced_results
from leaguecast.simulation.workers import Progress, run

DEFAULT_RUNS = 100_000
_FEW_RUNS = 1000  # effective runs under which a what-if's odds are too rough to pass in silence
_MOST_WORKERS = 1024

Watch = Literal["round", "all"] | Matches


def simulate(
    fitted: Fitted,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    *,
    cold: bool = False,
    blend: bool = False,
    season: str | int | Competition | None = None,
    what_if: str | Sequence[str] = (),
    focus: str | Sequence[str] | bool = (),
    watch: Watch = "round",
    proofs: bool = True,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Season:
    """Play out a season many times under its league's rules, finals and all.

    Args:
        fitted: A model's ratings, from `fit`.
        runs: How many seasons to play.
        seed: One seed gives the same result with any `workers` or `executor`.
        cold: Fix each team's strength at its estimate, which makes the odds too sure.
        blend: Play fixtures that have odds at a blend of the model and the market, and let those
            odds inform the other matches.
        season: A season's label or first year; by default, the coming season. One that no file
            lists is played from the rules alone. It may also be the `competition` of an earlier
            result, to save working that out again.
        what_if: Suppositions in words, such as `"Carlton win next 3"`.
        focus: The outcomes for which to learn how many wins are needed and which matches matter.
            True is the league's main one.
        watch: The matches whose importance to learn: the next `"round"`, `"all"` that are left,
            or these fixtures.
        proofs: Whether to prove what is clinched or out of reach.
        workers: How many threads to use; by default, one for each core.
        executor: Where to run instead, such as on a cluster.
        progress: Called now and then with the runs done and the runs in all.

    Returns:
        A `Season`, whose `outcomes` has each team's chances.

    Examples:
        >>> import leaguecast as lc
        >>> fitted = lc.fit(lc.invent("afl", [2024, 2025], unplayed=0.5).matches)
        >>> season = lc.simulate(fitted, runs=10_000)
        >>> round(season.outcomes["finals"].sum())
        8
    """
    _check(fitted, runs, seed, workers)
    fitted = for_simulation(fitted, blend)
    if isinstance(season, Competition):
        actual = season
    else:
        fitted, actual = _competition(fitted, season)
    actual.announce()
    texts = [what_if] if isinstance(what_if, str) else list(what_if)
    docked = deductions(actual.record, texts)
    supposed = Competition(actual.record, docked) if docked else actual
    forced = forced_results(supposed, texts)
    outcomes = _focus(actual, focus)

    def job_for(competition: Competition) -> Job:
        plan = TallyPlan.of(competition, outcomes, _watched(competition, watch) if outcomes else ())
        return _job(fitted, competition, plan, cold, seed, runs)

    def play(competition: Competition, job: Job, before: Season | None) -> Season:
        tallies = run(job, workers, executor, progress)
        if not tallies.weight[1] > 0:
            raise LeaguecastError("The model gives that what-if no chance. Try a likelier score.")
        return Season(fitted, competition, job, tallies, proofs, before)

    plain = play(actual, job_for(actual), None)
    if not texts:
        return plain
    after = play(supposed, _given(job_for(supposed) if docked else plain.job, forced), plain)
    if after.effective_runs < min(_FEW_RUNS, runs / 10):
        warn(
            f"So unlikely a what-if leaves the weight of only {after.effective_runs:.0f} runs. "
            "Use more runs, or run it cold."
        )
    return after


def simulate_given(season: Season, forced: dict[int, Forced], runs: int) -> Season:
    """A simulated season again, given some results by fixture row, with no focus and no proofs.

    It reuses the season's sampler, so it is cheap. `forced_results` makes `forced` from words.
    """
    plan = TallyPlan.of(season.competition, [], ())
    job = _given(replace(season.job, tally_plan=plan, runs=runs), forced)
    return Season(season.fitted, season.competition, job, run(job, 1, None, None), False, season)


def _competition(fitted: Fitted, season: str | int | None) -> tuple[Fitted, Competition]:
    """The season to play. One that no file lists is added, and the model fitted to its teams."""
    matches = fitted.matches if season is None else with_season(fitted.matches, season)
    if matches is not fitted.matches:
        fitted = fitted.model.fit(matches)
    record = Record(
        matches, matches.coming_season if season is None else matches.find_season(season)
    )
    require_known_format(record)
    return fitted, Competition(record)


def _job(
    fitted: Fitted, competition: Competition, plan: TallyPlan, cold: bool, seed: int, runs: int
) -> Job:
    fixtures, margin_shifts = with_stand_ins(fitted, competition)
    standings = competition.standings
    return Job(
        sampler=league_sampler(fitted, fixtures, cold) if len(fixtures) else None,
        overtime=Overtime.of(fitted.matches, competition.record.season),
        tries=Tries.of(fitted.matches) if standings.needs_tries else None,
        margin_shifts=margin_shifts,
        standings=standings,
        regular=len(competition.regular),
        final_table=competition.final_table,
        bracket=competition.bracket,
        knockout=competition.knockout.plan,
        pins=competition.finals.pins,
        tally_plan=plan,
        forced={},
        tilt=None,
        seed=seed,
        runs=runs,
    )


def _given(job: Job, forced: dict[int, Forced]) -> Job:
    sure = {row: each for row, each in forced.items() if not job.regular <= row < job.matches}
    tilt = find_tilt(job.sampler, sure, job.seed, job.runs) if job.sampler and sure else None
    return replace(job, forced=forced, tilt=tilt)


def _check(fitted: Fitted, runs: int, seed: int, workers: int | None) -> None:
    if not isinstance(fitted, Fitted):
        raise LeaguecastError("Pass a fitted model, as in simulate(fit(matches)).")
    if not (isinstance(runs, int | np.integer) and 1 <= runs <= MAX_RUNS):
        raise LeaguecastError(f"runs is {runs}. Give a whole number from 1 to {MAX_RUNS:,}.")
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise LeaguecastError(f"seed is {seed}. Give a whole number, 0 or more.")
    if workers is not None and not 1 <= workers <= _MOST_WORKERS:
        raise LeaguecastError(f"workers is {workers}. Give a number from 1 to {_MOST_WORKERS}.")


def _focus(competition: Competition, focus: str | Sequence[str] | bool) -> list[str]:
    """The outcomes in focus, by their own names, each once."""
    if isinstance(focus, bool):
        return [competition.outcome(None)] if focus else []
    named = [focus] if isinstance(focus, str) else focus
    return list(dict.fromkeys(competition.outcome(name) for name in named))


def _watched(competition: Competition, watch: Watch) -> tuple[int, ...]:
    """The rows of the competition's fixtures whose results are to be tallied."""
    if isinstance(watch, Matches):
        return rows_among(competition, watch)
    if watch not in ("round", "all"):
        raise LeaguecastError(f"watch is '{watch}'. Give 'round' or 'all'.")
    return tuple(competition.known_rows) if watch == "all" else coming_round(competition)
