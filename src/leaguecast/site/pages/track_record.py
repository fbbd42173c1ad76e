"""How the model has done: its kept tips, and a backtest beside the market."""

from typing import NamedTuple

from leaguecast import charts
from leaguecast.base.text import counted
from leaguecast.evaluation.backtest import Backtest
from leaguecast.evaluation.baselines import BASE_RATES, MARKET
from leaguecast.evaluation.scores import summarise
from leaguecast.site.content import SiteContent
from leaguecast.site.page import Figure, Page, Values

_RIVALS = {MARKET: "Bookmakers", BASE_RATES: "A simple guess"}
_SUBJECTS = {
    "Published tips": "Our published tips have been",
    "A replay": "In a replay, the model was",
}
_CLEAR_GAP = 2  # standard errors, beyond which one forecaster is called the better


class TipScore(NamedTuple):
    """How one set of tips has done."""

    label: str
    right: float
    matches: int

    @property
    def headline(self) -> str:
        subject = _SUBJECTS.get(self.label, f"{self.label} were")
        if self.matches < 100:
            return f"{subject} right {counted(self.right, 'times')} in {self.matches}"
        return f"{subject} right {100 * self.right / self.matches:.0f} times in 100"


def page(site: SiteContent) -> Page | None:
    kept = []
    if site.scored_tips is not None:
        latest_first = site.scored_tips.sort("date", descending=True)
        kept = summarise(latest_first, ["season", "backfilled"]).to_dicts()
    if not (kept or site.backtest):
        return None
    replay = _backtest_values(site.backtest) if site.backtest else {}
    leads = _leads(site, kept)
    figures = [Figure(f"{each.right / each.matches:.0%}", each.label) for each in leads]
    return Page(
        path="record.html",
        template="record.html",
        title="Record",
        headline=leads[0].headline,
        description=" ".join(
            f"{each.label}: {each.right:,g} right of {each.matches:,}." for each in leads
        ),
        data=("accuracy", "calibration", "tip-record"),
        figures=figures,
        values={"kept": kept, "test": site.backtest} | replay,
        kicker=site.league_name,
    )


def _leads(site: SiteContent, kept: list[Values]) -> list[TipScore]:
    """What was published comes first. Anything else is called what it is."""
    replayed = site.backtest.summary[:1].to_dicts() if site.backtest else []
    sets = {
        "Published tips": [row for row in kept if not row["backfilled"]],
        "Tips made afterwards": [row for row in kept if row["backfilled"]],
        "The file’s tips" if site.fitted.model.from_file else "A replay": replayed,
    }
    return [
        TipScore(label, sum(row["correct"] for row in rows), sum(row["matches"] for row in rows))
        for label, rows in sets.items()
        if rows
    ]


def _backtest_values(test: Backtest) -> Values:
    model = next(iter(test.figures))
    priced = MARKET in test.figures
    names = {model: "This model", **_RIVALS}
    compared = test.beside_market if priced else test.summary
    rivals = [row | {"name": names[row["model"]]} for row in compared.to_dicts()]
    seasons = test.by_season.filter(model=model).reverse().to_dicts()
    market = {row["season"]: row for row in test.by_season.filter(model=MARKET).to_dicts()}
    measures = ("tips", "log_loss") if len(seasons) > 1 else ()
    return {
        "own": test.summary.row(0, named=True),
        "rivals": rivals,
        "market": next((row for row in rivals if row["model"] == MARKET), None),
        "verdict": _verdict(test, model, MARKET if priced else BASE_RATES),
        "best": {
            "tips": compared["tips"].max(),
            "margin_error": compared["margin_error"].min(),
            "log_loss": compared["log_loss"].min(),
        },
        "calibration": charts.calibration(test),
        "trends": [charts.accuracy(test, measure, names) for measure in measures],
        "seasons": [(row, market.get(row["season"])) for row in seasons],
    }


def _verdict(test: Backtest, model: str, rival: str) -> str:
    """Whether the model's chances were "better" or "worse" than a rival's, or "level"."""
    pair = test.differences.filter(model=model, versus=rival, measure="log_loss").drop_nulls()
    for extra_loss, error in pair.select("difference", "standard_error").rows():
        if abs(extra_loss) > _CLEAR_GAP * error:
            return "worse" if extra_loss > 0 else "better"
    return "level"
