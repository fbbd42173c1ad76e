"""Files and frames in, one match table out."""

from typing import Any

import polars as pl

from leaguecast.leagues.load import LeagueLike, load_league
from leaguecast.matches.table import Matches


def read_matches(
    *sources: Any, league: LeagueLike = "generic", start: str | int | None = None
) -> Matches:
    frames = [
        source
        if isinstance(source, pl.DataFrame)
        else pl.read_csv(source, infer_schema_length=None, try_parse_dates=True)
        for source in sources
    ]
    matches = Matches.build(pl.concat(frames, how="diagonal_relaxed"), load_league(league))
    return matches if start is None else matches.since(start)
