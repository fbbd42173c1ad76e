"""A simulated season, as frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from polars.selectors import by_name

from leaguecast.base.notebook import as_html
from leaguecast.competition.proofs.clinching import Clinching, verdicts
from leaguecast.competition.season import Competition
from leaguecast.competition.table.ladder import ladder
from leaguecast.competition.table.totals import HALVES, POINTS, WINS
from leaguecast.errors import LeaguecastError
from leaguecast.models.protocol import Fitted
from leaguecast.numeric.arrays import Floats
from leaguecast.simulation import importance
from leaguecast.simulation.blocks import Job
from leaguecast.simulation.forced import given_results
from leaguecast.simulation.tallies import Tallies, TallyPlan

_STATISTICS = {"points": POINTS, "wins": WINS}
_RECORD = ("team", "played", "wins", "draws", "losses", "overtime_losses", "points", "withdrawn")


@dataclass(frozen=True, repr=False)
class Season:
    """A season played many times, as `simulate` gives it. Each view of it is a polars frame.

    Every `error` column is a Monte Carlo standard error: how much that chance would vary from one
    seed to another.

    Attributes:
        fitted: The ratings that it was played from.
        proofs: Whether to prove what is clinched or out of reach.
        before: Under a what-if, the same season without it.

    Examples:
        >>> import leaguecast as lc
        >>> fitted = lc.fit(lc.invent("afl", [2024, 2025], unplayed=0.5).matches)
        >>> season = lc.simulate(fitted, runs=10_000, focus="finals")
        >>> season.outcomes.select("team", "finals", "champion").shape
        (18, 3)
        >>> season.needed("finals", team="Carlton").columns
        ['team', 'wins', 'share', 'probability', 'error']
    """

    fitted: Fitted
    competition: Competition
    job: Job
    tallies: Tallies
    proofs: bool
    before: "Season | None"

    def __getstate__(self) -> dict[str, object]:
        """The working of the proofs cannot be pickled, and is made again if it is needed."""
        return {name: value for name, value in vars(self).items() if name != "clinching"}

    def __repr__(self) -> str:
        return f"{self.title}\n{self.outcomes}"

    def _repr_html_(self) -> str:
        return as_html(self.title, self.outcomes, notes=self.competition.assumptions())

    @property
    def runs(self) -> int:
        """How many seasons were played."""
        return self.job.runs

    @property
    def mode(self) -> str:
        """How a run carries uncertainty: "hot", "drawn" or "cold"; or else "finished"."""
        return self.job.sampler.mode if self.job.sampler else "finished"

    @property
    def focus(self) -> list[str]:
        """The outcomes for which `needed`, `cut_off`, `importance` and `guide` can answer."""
        return [self.competition.outcomes.names[index] for index in self._plan.focus]

    @property
    def watched(self) -> tuple[int, ...]:
        """The rows of `competition.fixtures` whose importance is known."""
        return self._plan.watched

    @property
    def _plan(self) -> TallyPlan:
        return self.job.tally_plan

    @property
    def title(self) -> str:
        """The league, season, runs and model, in one line."""
        record = self.competition.record
        if self.mode == "finished":
            return f"{record.title}: no match is left to play"
        how = {"drawn": "strengths drawn"}.get(self.mode, self.mode)
        since = f", from results to {last}" if (last := record.matches.last_played) else ""
        return f"{record.title}: {self.runs:,} runs of {self.fitted.record_label} ({how}){since}"

    @property
    def teams(self) -> tuple[str, ...]:
        """The season's teams, in alphabetical order."""
        return self.competition.record.teams

    @property
    def labels(self) -> dict[str, str]:
        """Each outcome's column, and a short heading for it."""
        outcomes = self.competition.outcomes
        return {name: outcomes.label(name) for name in outcomes.names}

    @property
    def effective_runs(self) -> float:
        """How many unweighted runs would be as precise. Fewer than `runs` under a what-if."""
        return float(self.tallies.weight[0] ** 2 / self.tallies.weight[1])

    @property
    def scenario_chance(self) -> float:
        """The chance that a what-if's results all happen."""
        return float(self.tallies.weight[0] / self.runs)

    @cached_property
    def clinching(self) -> Clinching:
        """The proofs, under any what-if, with the ways to clinch and the magic numbers."""
        chances = self._share(self.tallies.outcomes[0])
        return Clinching(self.competition, given_results(self.job.forced), chances)

    @cached_property
    def proved(self) -> pl.DataFrame | None:
        """`team`, and a column for each outcome, as `clinched` gives. None without `proofs`."""
        return self.clinching.proved() if self.proofs else None

    @cached_property
    def settled(self) -> frozenset[tuple[str, str]]:
        """Each team and outcome that is `proved`, either way."""
        rows = [] if self.proved is None else self.proved.unpivot(index="team").drop_nulls().rows()
        return frozenset((team, outcome) for team, outcome, _ in rows)

    def _share(self, tally: Floats) -> Floats:
        share: Floats = (tally / self.tallies.weight[0]).clip(0, 1)
        return share

    def _values(self, name: str) -> Floats:
        statistic = _STATISTICS[name]
        values: Floats = np.arange(self._plan.values) + self._plan.lowest[statistic]
        return values / (HALVES if name == "points" else 1)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """The columns of `outcomes` that come from the runs alone."""
        standings = self.competition.standings
        columns: dict[str, object] = {"team": self.teams}
        columns["group"] = pl.Series(self._groups).gather(standings.group)
        for name, statistic in _STATISTICS.items():
            p, values = self._share(self.tallies.totals[statistic]), self._values(name)
            columns[f"mean_{name}"] = p @ values
            for edge, level in (("low", 0.1), ("high", 0.9)):
                columns[f"{name}_{edge}"] = values[(p.cumsum(axis=1) < level).sum(axis=1)]
        places = self._share(self.tallies.places[-1]) @ np.arange(1, len(self.teams) + 1)
        columns["mean_position"] = places - standings.offsets[standings.group]
        columns |= dict(zip(self.labels, self._share(self.tallies.outcomes[0]), strict=True))
        frame = pl.DataFrame(columns).sort("group", "mean_position", "team")
        return frame if self._plan.tables > 1 else frame.drop("group")

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """One row a team, with the best first.

        It has the team's record so far; `mean_points`, and an 80% range from `points_low` to
        `points_high`; the same for wins; `mean_position`; its chance of each outcome; and the
        outcomes that it has `clinched` or is `eliminated` from. Under a what-if, the columns that
        end in `_before` are from the season without it.
        """
        record = ladder(self.competition.record).select(by_name(_RECORD, require_all=False))
        frame = self._in_order(record).hstack(self.forecasts.drop("team"))
        frame = frame.select(by_name("group", require_all=False), pl.exclude("group"))
        if self.before:
            earlier = self._in_order(self.before.forecasts).select("mean_points", *self.labels)
            frame = frame.hstack(earlier.select(pl.all().name.suffix("_before")))
        if self.proved is not None:
            frame = frame.hstack(self._in_order(verdicts(self.proved)).drop("team"))
        return frame

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The Monte Carlo standard error of each chance in `outcomes`."""
        p, (total, squares) = self._share(self.tallies.outcomes[0]), self.tallies.weight
        variance = (self.tallies.outcomes[1] * (1 - 2 * p) + squares * p**2).clip(0) / total**2
        errors = dict(zip(self.labels, np.sqrt(variance), strict=True))
        return self._in_order(pl.DataFrame({"team": self.teams} | errors))

    def _in_order(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self.forecasts.select("team").join(frame, on="team", maintain_order="left_right")

    def _with_error(self, frame: pl.DataFrame, share: pl.Expr | float = 1.0) -> pl.DataFrame:
        """Add the error of `probability`, which was measured on a `share` of the runs."""
        p = pl.col("probability")
        return frame.with_columns(error=(p * (1 - p) / (share * self.effective_runs)).sqrt())

    def _positions(self, table: int) -> pl.DataFrame:
        standings, count = self.competition.standings, len(self.teams)
        team, place = np.divmod(np.arange(count**2), count)
        p = self._share(self.tallies.places[table]).ravel()
        own = standings.group[team]
        position = place + 1 - (standings.offsets[own] if table else 0)
        columns = {"team": pl.Series(self.teams).gather(team), "position": position}
        frame = pl.DataFrame(columns | {"probability": p})
        if table:
            frame = frame.insert_column(1, pl.Series("group", self._groups).gather(own))
            frame = frame.filter((position > 0) & (position <= standings.sizes[own]))
        return self._with_error(self._in_order(frame))

    @property
    def _groups(self) -> list[str]:
        return [*self.competition.record.groups]

    @cached_property
    def positions(self) -> pl.DataFrame:
        """`team, position, probability`, in one table of the whole league."""
        return self._positions(0)

    @cached_property
    def group_positions(self) -> pl.DataFrame:
        """As `positions`, within each team's group where there are groups."""
        return self._positions(self._plan.tables - 1)

    def _by_total(self, name: str, focus: int | None) -> pl.DataFrame:
        statistic, by_total = _STATISTICS[name], self.tallies.by_total
        tally = self.tallies.totals[statistic]
        if focus is not None:
            tally = by_total[focus, statistic].sum(axis=2)
        team, value = np.nonzero(tally)
        columns = {"team": pl.Series(self.teams).gather(team), name: self._values(name)[value]}
        share = self._share(tally[team, value])
        if focus is None:
            return self._with_error(self._in_order(pl.DataFrame(columns | {"probability": share})))
        had = by_total[focus, statistic, team, value, 1] / tally[team, value]
        frame = pl.DataFrame(columns | {"share": share, "probability": had.clip(0, 1)})
        return self._with_error(self._in_order(frame), pl.col("share"))

    @cached_property
    def points(self) -> pl.DataFrame:
        """`team, points, probability` for every final total that a run reached."""
        return self._by_total("points", None)

    @cached_property
    def wins(self) -> pl.DataFrame:
        """`team, wins, probability` for every final count that a run reached."""
        return self._by_total("wins", None)

    @cached_property
    def pairings(self) -> pl.DataFrame:
        """`tie, round, team, opponent, probability`: each tie's pairings, likeliest first.

        `p_win` is the chance that `team` wins if they meet.
        """
        ties, won = self.competition.bracket.ties, self._share(self.tallies.pairings)
        met = won + won.transpose(0, 2, 1)
        tie, one, other = np.nonzero(np.triu(met))
        favourite = won[tie, one, other] >= won[tie, other, one]
        one, other = np.where(favourite, one, other), np.where(favourite, other, one)
        columns = {
            "tie": pl.Series([each.name for each in ties], dtype=pl.String).gather(tie),
            "round": pl.Series([each.round for each in ties], dtype=pl.String).gather(tie),
            "team": pl.Series(self.competition.record.entrants).gather(one),
            "opponent": pl.Series(self.competition.record.entrants).gather(other),
            "probability": met[tie, one, other].clip(0, 1),
            "p_win": won[tie, one, other] / met[tie, one, other],
        }
        return self._with_error(pl.DataFrame(columns)[np.lexsort((-met[tie, one, other], tie))])

    def _focus(self, outcome: str | None) -> int:
        if outcome is None and self.focus:
            return 0
        name = self.competition.outcomes.find(outcome)
        if name not in self.focus:
            raise LeaguecastError(f"This needs simulate(..., focus={name!r}).")
        return self.focus.index(name)

    def _tally_name(self, by: str | None) -> str:
        name = by or self.fitted.matches.league.words.tally
        if name not in _STATISTICS:
            raise LeaguecastError(f"by is '{by}'. Give 'wins' or 'points'.")
        return name

    def needed(
        self, outcome: str | None = None, by: str | None = None, team: str | None = None
    ) -> pl.DataFrame:
        """For each team and final total of wins or points, the chance of a focus outcome.

        An outcome that an earlier phase decides takes the total at the end of that phase.

        Args:
            outcome: One of `focus`; by default, the first.
            by: `"wins"` or `"points"`; by default, whichever the sport's followers count.
            team: Keep only this team.

        Returns:
            `team`, the total, `share` (the chance of finishing on it) and `probability`.
        """
        key = self._tally_name(by), self._focus(outcome)
        if key not in self._needed_so_far:
            self._needed_so_far[key] = self._by_total(*key)
        frame = self._needed_so_far[key]
        return frame.filter(team=self._named(team)) if team else frame

    @cached_property
    def _needed_so_far(self) -> dict[tuple[str, int], pl.DataFrame]:
        return {}

    def tally_phase(self, outcome: str | None = None) -> str | None:
        """The name of the phase after which `needed` takes its totals; None if it is the last."""
        phases = self.competition.record.rules.phases
        names = ["first phase", *(phase.name for phase in phases)]
        number = int(self._plan.focus_phases[self._focus(outcome)])
        return names[number] if number < len(phases) else None

    def needed_overall(self, outcome: str | None = None, by: str | None = None) -> pl.DataFrame:
        """As `needed`, for any team that finishes on each total."""
        share = pl.col("share")
        pooled = (share * pl.col("probability")).sum() / share.sum()
        totals = self.needed(outcome, by).group_by(self._tally_name(by))
        frame = totals.agg(share=share.sum() / len(self.teams), probability=pooled)
        return frame.sort(self._tally_name(by))

    def _named(self, team: str) -> str:
        return self.teams[self.competition.record.find(team)]

    def cut_off(self, outcome: str | None = None, by: str | None = None) -> pl.DataFrame:
        """The distribution of the lowest total to get a focus outcome; for relegation, highest."""
        name = self._tally_name(by)
        tally = self.tallies.cut_offs[self._focus(outcome), _STATISTICS[name]]
        group, value = np.nonzero(tally)
        columns = {"group": pl.Series(self._groups).gather(group), name: self._values(name)[value]}
        frame = pl.DataFrame(columns | {"probability": self._share(tally[group, value])})
        return self._with_error(frame if self._plan.tables > 1 else frame.drop("group"))

    def swings(self, outcome: str | None = None) -> pl.DataFrame:
        """Each team's chance of a focus outcome after each result of each watched match.

        Returns:
            `date, home, away, team`; its `chance` now, and `if_home`, `if_draw` and `if_away`;
            `swing`, from an away win to a home win; `expected_change`; and whom to `cheer_for`.
        """
        focus, tallies = self._focus(outcome), self.tallies
        fixtures = self.competition.fixtures.frame[[*self._plan.watched]]
        runs = self._share(tallies.results) * self.effective_runs
        given = (
            tallies.by_result[:, :, focus] / np.where(runs > 0, tallies.results, np.nan)[..., None]
        )
        now = self._share(tallies.outcomes[0, self._plan.focus[focus]])
        unwanted = bool(self._plan.unwanted[focus])
        return importance.swings(fixtures, self.teams, now, given, runs, unwanted)

    def importance(self, outcome: str | None = None) -> pl.DataFrame:
        """The watched matches, by how much of a focus outcome is expected to change hands.

        Returns:
            `date, home, away, importance`, the team `most_affected`, and its `swing`.
        """
        return importance.ranked(self.swings(outcome))

    def guide(self, team: str, outcome: str | None = None) -> pl.DataFrame:
        """One team's `swings`: whom its fans should cheer for in each watched match."""
        own = self.swings(outcome).filter(team=self._named(team))
        return own.sort(pl.col("cheer_for").is_null(), -pl.col("swing").abs(), nulls_last=True)
