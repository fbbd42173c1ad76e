"""Save a chart as PNG or SVG."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import leaguecast as lc
from leaguecast.cli.model_options import ModelOptions, OutcomeOption, SimulationOptions
from leaguecast.cli.output import tell
from leaguecast.cli.source import SeasonRange, Source
from leaguecast.errors import LeaguecastError

if TYPE_CHECKING:
    from leaguecast.charts import Chart

Team = Annotated[str, "The team."]


@dataclass
class Picture:
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save it: .png or .svg.")]
    title: Annotated[str | None, "A title of your own."] = None

    def __post_init__(self) -> None:
        from leaguecast.charts.drawing.chart import chart_format

        chart_format(self.out)  # before any work is done

    def save(self, made: "Chart", what_if: list[str] | None = None) -> None:
        if what_if:
            made = replace(made, subtitle=f"What if: {'; '.join(what_if)}. {made.subtitle}")
        replace(made, title=self.title or made.title).save(self.out)
        tell(f"Wrote {self.out}")


@dataclass
class Fixture:
    home: Annotated[str, "The home side."]
    away: Annotated[str, "The away side."]
    venue: Annotated[str | None, "The ground."] = None
    neutral: Annotated[bool, "No home advantage."] = False

    def forecast(self, model: ModelOptions) -> "lc.Forecast":
        return model.fit().forecast(**asdict(self))


def _fit_through(model: ModelOptions, last: str | None) -> "lc.Fitted":
    matches = model.source.load()
    return model.make().fit(matches.through(last) if last else matches)


def _backtest(model: ModelOptions, years: SeasonRange) -> "lc.Backtest":
    return lc.backtest(model.source.load(), model.make(shifted=False), years.seasons())


def chances(runs: SimulationOptions, picture: Picture, outcome: OutcomeOption = None) -> None:
    """Each team's chance of an outcome."""
    picture.save(lc.charts.chances(runs.simulate(), outcome), runs.what_if)


def positions(runs: SimulationOptions, picture: Picture) -> None:
    """Each team's chance of each finishing place."""
    picture.save(lc.charts.positions(runs.simulate(proofs=False)), runs.what_if)


def finish(runs: SimulationOptions, picture: Picture, team: Team) -> None:
    """One team's finishing places."""
    picture.save(lc.charts.finish(runs.simulate(proofs=False), team), runs.what_if)


def needed(
    runs: SimulationOptions, picture: Picture, team: Team, outcome: OutcomeOption = None
) -> None:
    """A team's chance on each final total."""
    season = runs.simulate(focus=outcome or True, proofs=False)
    picture.save(lc.charts.needed(season, team), runs.what_if)


def odds(
    source: Source,
    picture: Picture,
    outcome: OutcomeOption = None,
    team: Annotated[str | None, "Only this team."] = None,
    season: Annotated[str | None, "A season other than the coming one."] = None,
) -> None:
    """Chances by date, from a workspace's history."""
    from leaguecast.competition.record.record import Record
    from leaguecast.competition.season import Competition

    if not source.workspace:
        raise LeaguecastError("Odds by date are kept by update. Run this in a workspace.")
    matches = source.load()
    record = Record(matches, matches.find_season(season) if season else matches.coming_season)
    outcomes = Competition(record).outcomes
    name = outcomes.find(outcome)
    kept = lc.recorded_odds(source.workspace.folder, competition=source.workspace.competition)
    kept = kept.filter(kept["date"] <= (matches.as_of or kept["date"]), season=record.label)
    picture.save(
        lc.charts.odds(kept, name, team, league=matches.league, label=outcomes.label(name))
    )


def match(model: ModelOptions, fixture: Fixture, picture: Picture) -> None:
    """A match's scores in a low-scoring sport, and otherwise its margins."""
    picture.save(lc.charts.match(fixture.forecast(model)))


def margin(model: ModelOptions, fixture: Fixture, picture: Picture) -> None:
    """A match's margins."""
    picture.save(lc.charts.margin(fixture.forecast(model)))


def scores(model: ModelOptions, fixture: Fixture, picture: Picture) -> None:
    """A match's scores."""
    picture.save(lc.charts.scores(fixture.forecast(model)))


def ratings(model: ModelOptions, picture: Picture) -> None:
    """Today's ratings."""
    picture.save(lc.charts.ratings(model.fit()))


def attack_defence(model: ModelOptions, picture: Picture) -> None:
    """Each team's attack and defence."""
    picture.save(lc.charts.attack_defence(model.fit()))


def history(
    model: ModelOptions,
    years: SeasonRange,
    picture: Picture,
    team: Annotated[list[str] | None, "A team. Repeat it for more."] = None,
) -> None:
    """Ratings through time."""
    fitted = _fit_through(model, years.last)
    picture.save(lc.charts.history(fitted, team or (), start=years.first))


def calibration(
    model: ModelOptions,
    years: SeasonRange,
    picture: Picture,
    decided: Annotated[bool, "Only matches with a winner."] = False,
) -> None:
    """How often chances came true."""
    picture.save(lc.charts.calibration(_backtest(model, years), decided=decided))


def accuracy(
    model: ModelOptions,
    years: SeasonRange,
    picture: Picture,
    measure: Annotated[str, "Such as tips or log_loss."] = "tips",
) -> None:
    """A measure by season, beside the bookmakers."""
    picture.save(lc.charts.accuracy(_backtest(model, years), measure.replace("-", "_")))


def vsrs_sogr(model: ModelOptions, years: SeasonRange, picture: Picture, team: Team) -> None:
    """A team's VSRS under its SOGR for each season and half."""
    fitted = _fit_through(replace(model, model=model.model or "vsrs"), years.last)
    picture.save(lc.charts.vsrs_sogr(fitted, team, start=years.first))


def poisson(
    source: Source,
    years: SeasonRange,
    picture: Picture,
    count: Annotated[str | None, "A column, such as tries."] = None,
) -> None:
    """Observed counts against a Poisson distribution."""
    picture.save(lc.charts.poisson(source.load(), count, first=years.first, last=years.last))


def poseidon(model: ModelOptions, picture: Picture) -> None:
    """Poseidon's attack, defence, home and away components."""
    picture.save(lc.charts.poseidon(replace(model, model=model.model or "poseidon").fit()))


chart = (
    *(chances, positions, finish, needed, odds, match, margin, scores),
    *(ratings, attack_defence, history, calibration, accuracy, vsrs_sogr, poisson, poseidon),
)
