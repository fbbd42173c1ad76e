"""Tuning's search: which parameters may move, and how to find their best values in few trials."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import optimize

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.evaluation import scores
from leaguecast.matches.matches import Matches
from leaguecast.models import judging
from leaguecast.models.distributions import Distribution
from leaguecast.models.forecast import Forecast
from leaguecast.models.parameters import Parameter, Values, declaration
from leaguecast.models.protocol import Model
from leaguecast.numeric.arrays import Floats, Ints

OBJECTIVES = ("log-loss", "margin-error", "margin-log-loss", "rps", "brier", "tips")
_ALIASES = {"logloss": "log-loss", "mae": "margin-error", "margin": "margin-error", "arc": "tips"}
_MOST_ENTRANTS = 12  # more than this come by promotion, and a rating each would only fit noise
_NEARLY = 1.002  # a fixed value this close to a learnt one's loss is worth searching from
_STEP = 0.001  # of the box: above rounding noise, below the curvature
_FIRST_MOVE = 0.25  # of the box
_FLOOR = 0.05  # log-likelihood, added to each loss so that its root has a slope at zero
_SETTLED = 0.1  # log-likelihood
_WORTHWHILE = 0.5  # log-likelihood: a round that gains less is the last
_LEAPS = (-0.2, -0.05, 0.05, 0.2)  # of the box
_ROUNDS = 12


def free_parameters(
    model: Model, matches: Matches, seasons: list[int], only: Sequence[str], hold: Sequence[str]
) -> tuple[dict[str, Parameter], Values]:
    """The parameters to search, and every parameter's present value."""
    present = model.values(matches.league)
    if "start.*" in model.parameters:
        for team in _entrants(matches, seasons):
            present.setdefault(f"start.{team}", model.parameters["start.*"].default)
    wanted, held = _names_meant(only, model, present), _names_meant(hold, model, present)
    for name in (*wanted, *held):
        present.setdefault(name, declaration(model.name, model.parameters, name).default)

    free = {}
    for name in present:
        parameter = declaration(model.name, model.parameters, name)
        is_wanted = name in wanted if only else parameter.tuned
        if is_wanted and name not in held and parameter.low < parameter.high:
            if not math.isfinite(parameter.high - parameter.low):
                raise LeaguecastError(
                    f"{model.name}: give {name} finite bounds, so that it can be fitted."
                )
            free[name] = parameter
    if not free:
        raise LeaguecastError(f"{model.name} has no parameter left to fit.")
    return free, present


def _entrants(matches: Matches, seasons: list[int]) -> list[str]:
    """The teams that first play in these seasons, if they are few enough to rate one by one."""
    debut = matches.active.argmax(axis=0)
    entrants = np.flatnonzero(np.isin(debut, seasons) & (debut > matches.season[0]))
    return [matches.teams[team] for team in entrants] if len(entrants) <= _MOST_ENTRANTS else []


def _names_meant(names: Sequence[str], model: Model, present: Values) -> list[str]:
    """A family's name stands for all its members, as `start` does for every `start.TEAM`."""
    found = []
    for name in [names] if isinstance(names, str) else names:
        family = name.removesuffix(".*")
        if f"{family}.*" in model.parameters:
            found += [key for key in present if key.startswith(f"{family}.")]
        else:
            found.append(name)
    return found


def objective_named(name: str) -> str:
    """The one of `OBJECTIVES` that a user means by this name."""
    key = name.strip().lower().replace("_", "-").replace(" ", "-")
    objective = _ALIASES.get(key, key)
    if objective not in OBJECTIVES:
        raise LeaguecastError(f"Unknown objective '{name}'.{suggest(name, OBJECTIVES)}")
    return objective


class OutOfTrials(Exception):
    """Every trial that was allowed has been run."""


class Trials:
    """Runs, counts and scores trials on `rows`, and keeps the best."""

    def __init__(
        self,
        model: Model,
        matches: Matches,
        rows: Ints,
        objective: str,
        limit: int,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.model, self.matches, self.rows = model, matches, rows
        self.objective, self.limit, self.progress = objective, limit, progress
        self.three_way = judging.is_three_way(matches)
        self.played = matches.take(rows)
        self.margin = judging.actual_margin(self.played)
        self.full_time_margin = judging.actual_margin(self.played, full_time=True)
        self.count = self.diverged = 0
        self.max_error = math.inf  # the margin error that the objective `tips` must stay under
        self.best: Values = {}
        self.lowest = math.inf
        self._last: tuple[Values, tuple[Floats, float]] | None = None  # searches often ask again

    def unit(self, losses: Floats) -> float:
        """The loss that counts as one of log-likelihood, roughly, so that errors can be judged."""
        if self.objective.endswith("log-loss"):
            return 1
        return max(1.5 * float(losses.mean()), 1e-12)

    def run(self, values: Values) -> tuple[Floats, float]:
        """As `judge`, but counted. A trial that diverges has infinite losses."""
        if self._last and self._last[0] == values:
            return self._last[1]
        if self.count >= self.limit:
            raise OutOfTrials
        self.count += 1
        if self.progress:
            self.progress(self.count, self.limit)
        try:
            losses, loss = self.judge(self.model.changed(values))
        except (ArithmeticError, ValueError, RuntimeError):
            loss = math.nan
        if not math.isfinite(loss):
            self.diverged += 1
            losses, loss = np.full(len(self.rows), math.inf), math.inf
        if loss < self.lowest:
            self.best, self.lowest = values, loss
        self._last = values, (losses, loss)
        return losses, loss

    def judge(self, model: Model) -> tuple[Floats, float]:
        """Each match's loss, and the figure to make least.

        Tips move in steps, so for them the losses are the margin errors, which show the way.
        """
        forecasts = model.walk(self.matches, self.rows)
        losses = self._match_losses(forecasts)
        mean = losses.sum() / len(losses)
        if self.objective == "tips" and mean <= self.max_error:
            # Any count of tips is below zero, so it beats every trial that is over the bound.
            home, _, away = forecasts.results().T
            right = scores.tips(home - away, self.margin, credit=0).sum()
            tie_break = 1 / (2 + mean)  # under one tip, and more for the lesser error
            return losses, -right - tie_break
        return losses, mean

    def _match_losses(self, forecasts: Distribution) -> Floats:
        if self.objective in ("margin-error", "tips"):
            return np.abs(forecasts.margin() - self.margin)
        if self.objective == "margin-log-loss":
            return scores.margin_log_loss(forecasts, self.full_time_margin)
        chances = Forecast(self.played, forecasts, self.matches).results()
        if self.objective == "rps":
            return scores.rps(chances, self.margin)
        measure = scores.brier if self.objective == "brier" else judging.log_loss
        return measure(chances, self.margin, self.three_way)


def find_best(
    trials: Trials, free: dict[str, Parameter], present: Values, named: bool, seed: int
) -> bool:
    """Leave the best values in `trials`, and say whether the search settled.

    `named` says that the user asked for these parameters by name.
    """
    try:
        box = _UnitBox(trials, _starting_values(trials, free, present, named), free)
        if not box.start:
            return True
        if trials.objective != "tips":
            return box.descend()
        if trials.lowest > 0:  # no trial is under the bound on the margin error yet
            box.descend()
        box.evolve(seed)
    except OutOfTrials:
        return False
    return True


def _starting_values(
    trials: Trials, free: dict[str, Parameter], present: Values, named: bool
) -> Values:
    """The present values, and one on this league's scale for each that the model now learns.

    One that does clearly better learnt than fixed stays learnt, unless it was asked for by name.
    """
    start = {name: present[name] for name in free if not math.isnan(present[name])}
    loss = trials.run(start)[0].mean()
    for _ in range(2):  # one value may only make sense once another is fixed
        fixed_before = len(start)
        for name in [name for name in free if name not in start]:
            value, found = _scan(trials, start, name, free[name])
            if math.isfinite(found) and (named or found <= loss * _NEARLY):
                start[name], loss = value, found
        if len(start) == fixed_before:
            break
    return start


def _scan(trials: Trials, others: Values, name: str, bounds: Parameter) -> tuple[float, float]:
    """One parameter's best value and its loss, which is infinite if the value has no effect."""
    by_ratio, tried = 0 < 50 * bounds.low < bounds.high, {}

    def loss_at(place: float) -> float:
        value = _tidy(math.exp(place) if by_ratio else place)
        tried[value] = float(trials.run(others | {name: value})[0].mean())
        return min(tried[value], 1e100)

    low, high = np.log([bounds.low, bounds.high]) if by_ratio else (bounds.low, bounds.high)
    optimize.minimize_scalar(
        loss_at, bounds=(low, high), options={"xatol": (high - low) / 1000, "maxiter": 16}
    )
    best = min(tried, key=lambda value: tried[value])
    return best, tried[best] if len({*tried.values()}) > 1 else math.inf


def _tidy(value: float) -> float:
    """Rounded before it is tried, so that the values saved are short and are those scored."""
    return float(f"{value:.7g}")


class _UnitBox:
    """Parameter values as points from 0 at each lower bound to 1 at each upper one."""

    def __init__(self, trials: Trials, start: Values, free: dict[str, Parameter]) -> None:
        self.trials, self.start = trials, start
        self.low = np.array([free[name].low for name in start])
        self.high = np.array([free[name].high for name in start])
        self.origin = self.point(start)

    def point(self, values: Values) -> Floats:
        known = np.array([values.get(name, value) for name, value in self.start.items()])
        return np.asarray((known - self.low) / (self.high - self.low))

    def values(self, point: Floats) -> Values:
        """A parameter that has not moved keeps its starting value exactly."""
        scaled = (self.low + point * (self.high - self.low)).tolist()
        tidy = np.clip([_tidy(value) for value in scaled], self.low, self.high)
        chosen = np.where(point == self.origin, list(self.start.values()), tidy)
        return dict(zip(self.start, chosen.tolist(), strict=True))

    def losses(self, point: Floats) -> Floats:
        return self.trials.run(self.values(point))[0]

    def loss(self, point: Floats) -> float:
        return self.trials.run(self.values(point))[1]

    def descend(self) -> bool:
        """Go downhill from the origin, and say whether the search settled."""
        point, before = self.origin, math.inf
        for _ in range(_ROUNDS):
            here = self.losses(point)
            worthwhile = _WORTHWHILE * self.trials.unit(here)
            if before - here.sum() >= worthwhile:
                before, point = here.sum(), self._downhill(point, here)
                continue
            point, lowest = self._leap(point, float(here.sum()))
            if here.sum() - lowest < worthwhile:
                return True
        return False

    def _leap(self, point: Floats, lowest: float) -> tuple[Floats, float]:
        """Try long moves of each parameter. A slope misleads about one that acts in steps."""
        for axis in range(len(point)):
            for place in {min(max(point[axis] + leap, 0), 1) for leap in _LEAPS} - {point[axis]}:
                moved = point.copy()
                moved[axis] = place
                if (there := float(self.losses(moved).sum())) < lowest:
                    point, lowest = moved, there
        return point, lowest

    def _downhill(self, start: Floats, here: Floats) -> Floats:
        """One run of SciPy's least squares on the losses' roots, whose squares add up to the loss.

        It takes the curvature from each match's slopes, so it needs few trials. It steps back from
        a trial that diverges.
        """
        unit = self.trials.unit(here)

        def roots(point: Floats) -> Any:
            return np.sqrt(self.losses(point) + _FLOOR * unit)

        def slopes(point: Floats) -> Floats:
            steps = np.where(point + _STEP > 1, -_STEP, _STEP)
            return np.nan_to_num(optimize.approx_fprime(point, roots, steps), posinf=0, neginf=0)

        settled = _SETTLED / (here / unit + _FLOOR).sum()
        found = optimize.least_squares(
            roots, start, slopes, (0, 1), "dogbox", ftol=settled, x_scale=_FIRST_MOVE, max_nfev=15
        )
        return np.asarray(found.x)

    def evolve(self, seed: int) -> None:
        """Differential evolution from around the best point, for a loss that moves in steps."""
        rng, trials, start = np.random.default_rng(seed), self.trials, self.point(self.trials.best)
        size = min(max(20, 5 * len(start)), 60)
        spread = np.geomspace(0.002, 0.1, size)[:, None]
        members = (start + spread * rng.normal(size=(size, len(start)))).clip(0, 1)
        members[0] = start
        optimize.differential_evolution(
            self.loss,
            optimize.Bounds(np.zeros(len(start)), np.ones(len(start))),
            init=members,
            maxiter=max((trials.limit - trials.count) // size - 1, 0),
            tol=0,
            polish=False,
            rng=rng,
            updating="deferred",
        )
