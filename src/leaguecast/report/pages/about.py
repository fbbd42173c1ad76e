"""The account of the method, and the downloads."""

from typing import NamedTuple

import polars as pl

from leaguecast.report.story import Context, Story

_TIP = (
    "date",
    "round",
    "home",
    "away",
    "venue",
    "p_home",
    "p_draw",
    "p_away",
    "margin",
    "margin_sd",
)


class Download(NamedTuple):
    path: str
    about: str
    frame: pl.DataFrame


def downloads(story: Story) -> list[Download]:
    """Forecasts and scores of forecasts. Bookmakers' odds are not ours to pass on."""
    season, test, edition = story.season, story.backtest, story.edition
    coming = story.tips(story.next_round)
    tips = [
        {key: tip[key] for key in _TIP} | {"date": tip["date"] if tip["dated"] else None}
        for tip in coming
    ]
    recent = story.history.drop("time").filter(season=story.label)
    listed: list[tuple[str, str, pl.DataFrame | None]] = [
        ("forecast", "Each team's chance of each outcome", season.outcomes if season else None),
        (
            "positions",
            "The chance of each finishing position",
            season.group_positions if season else None,
        ),
        (
            "pairings",
            f"Every pairing in the {story.words.finals}",
            season.pairings if season else None,
        ),
        ("tips", "The coming matches", pl.DataFrame(tips, infer_schema_length=None)),
        ("tip-record", "Every kept tip, with its result", edition.tips),
        ("odds", "The season's chances by date", edition.odds),
        ("ratings", "Today's ratings", story.ratings),
        ("rating-history", "Ratings through this season", recent),
        ("accuracy", "The backtest's scores by season", test.by_season if test else None),
        ("calibration", "How often chances came true", test.calibration if test else None),
    ]
    return [
        Download(f"data/{name}.csv", about, frame)
        for name, about, frame in listed
        if frame is not None and not frame.is_empty()
    ]


def page(story: Story, files: list[Download]) -> Context:
    rules = story.season.competition.record.rules if story.season else None
    return {
        "model": story.fitted.model.name,
        "downloads": files,
        "order": [_spelt(str(each), story.words.score) for each in rules.order] if rules else [],
        "unconfirmed": rules.unconfirmed if rules else (),
    }


def _spelt(criterion: str, score: str) -> str:
    """A tie-breaker in full, such as "away goals scored" for "away for"."""
    longer = {
        "for": f"{score} scored",
        "against": f"{score} conceded",
        "difference": f"{score.removesuffix('s')} difference",
    }
    return " ".join(longer.get(word, word) for word in criterion.split())
