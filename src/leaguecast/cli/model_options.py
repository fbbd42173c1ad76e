"""The options that choose a model, set its parameters and play a season with it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import leaguecast as lc
from leaguecast.cli.source import Source
from leaguecast.cli.status import progress
from leaguecast.errors import LeaguecastError

MODEL_HELP = (
    "kalman (the default), arc-elo, vsrs, sogr, nested-poisson, poseidon, dixon-coles, pi or "
    "glicko2; or your own model's .py file, or a file of forecasts. Join several with +."
)
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Set a model's parameter.")
]
ParamsOption = Annotated[Path | None, "Parameters from a file that tune wrote."]
OutcomeOption = Annotated[
    str | None, "An outcome, such as top_four. By default the finals, or else the title."
]
RunsOption = Annotated[int | None, "Seasons to play; 100,000 by default."]
ColdOption = Annotated[bool, "Fix strengths at their estimates."]
SeedOption = Annotated[int, "The same seed gives the same output."]
WorkersOption = Annotated[int | None, "Threads; by default, one a core."]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


def assignments(settings: list[str] | None) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for setting in settings or ():
        key, _, value = setting.rpartition("=")
        if not key:
            raise LeaguecastError(f"--set {value}: write KEY=VALUE, as in --set k=50.")
        if values.setdefault(key.strip(), value) != value:
            raise LeaguecastError(f"--set gives {key.strip()} two values. Keep one.")
    return values


def comma_separated(given: list[str] | None) -> list[str]:
    """The names that an option was given, one at a time or several together."""
    return [name.strip() for names in given or () for name in names.split(",") if name.strip()]


@dataclass
class ModelOptions:
    source: Source
    model: Annotated[str | None, MODEL_HELP] = None
    settings: SetOption = None
    params: ParamsOption = None
    shift: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEAM=AMOUNT[,START,END]", help="Shift a rating, for injuries or suspensions."
        ),
    ] = None

    def make(self, *, shifted: bool = True) -> "lc.Model":
        """The model named, or else that of the workspace, with its shifts if `shifted`."""
        from leaguecast.models.registry import DEFAULT, make_model

        source = self.source
        shifts = [lc.Shift.parse(text) for text in self.shift or ()]
        if source.workspace:
            model = source.workspace.model(self.model, self.params, shifts, shifted=shifted)
        else:
            model = make_model(self.model or DEFAULT, self.params, shifts)
        if source.futures and not model.knows_futures:
            raise LeaguecastError(f"{model.name} takes no account of futures. Use {DEFAULT}.")
        if source.news and not model.knows_players:
            raise LeaguecastError(
                f"{model.name} takes no account of who plays. Use {DEFAULT} with --news, or say "
                "what the news is worth with --shift."
            )
        return model.changed(assignments(self.settings))

    def fit(self) -> "lc.Fitted":
        return self.make().fit(self.source.load())


@dataclass
class SimulationOptions:
    model_options: ModelOptions
    runs: RunsOption = None
    seed: SeedOption = 0
    cold: ColdOption = False
    season: Annotated[str | None, "A season other than the coming one."] = None
    what_if: Annotated[
        list[str] | None, "'A beat B', 'A draw with B', 'A 2-1 B', 'A win out', 'A lose 4 points'."
    ] = None
    blend: Annotated[bool, "Blend the file's odds for coming matches into the model."] = False
    workers: WorkersOption = None
    cluster: ClusterOption = None

    def simulate(self, **options: Any) -> "lc.Season":
        from leaguecast.simulation.workers import connect

        with connect(self.cluster) as executor:
            return lc.simulate(
                self.model_options.fit(),
                self.model_options.source.runs(self.runs),
                self.seed,
                cold=self.cold,
                blend=self.blend,
                season=self.season,
                what_if=self.what_if or (),
                workers=self.workers,
                executor=executor,
                progress=progress("Simulating"),
                **options,
            )
