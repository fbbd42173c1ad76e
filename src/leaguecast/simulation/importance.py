"""Which matches matter, from the chances of an outcome given each result."""

import numpy as np
import polars as pl

from leaguecast.numeric.arrays import Bools, Floats

# Standard errors that a difference must exceed. Noise passes about once in 2,000 comparisons.
_CLEAR = 3.5
_MATCH = ("date", "home", "away")


def swings(
    fixtures: pl.DataFrame,
    teams: tuple[str, ...],
    now: Floats,
    given: Floats,
    runs: Floats,
    unwanted: bool,
) -> pl.DataFrame:
    """One row a match and team, from `given[match, result, team]` and `runs[match, result]`.

    `swing` is the chance after a home win less that after an away win. `cheer_for` is the side, or
    the draw, that is best for the team; it is null where that may be Monte Carlo noise.
    """
    counts = runs[..., None]
    smoothed = (given * counts + 1) / (counts + 2)  # a chance of 0 or 1 in few runs is not exact
    variance = smoothed * (1 - smoothed) / np.where(counts > 0, counts, np.nan)
    worth = -given if unwanted else given

    def beats(result: int, other: int) -> Bools:
        lead = worth[:, result] - worth[:, other]
        clear: Bools = lead > _CLEAR * np.sqrt(variance[:, result] + variance[:, other])
        return clear

    match, team = np.divmod(np.arange(len(given) * len(teams)), len(teams))
    columns = {
        "team": pl.Series(teams).gather(team),
        "chance": now[team],
        **{f"if_{name}": given[:, k].ravel() for k, name in enumerate(("home", "draw", "away"))},
        "swing": (given[:, 0] - given[:, 2]).ravel(),
        "error": np.sqrt(variance[:, 0] + variance[:, 2]).ravel(),
    }
    shares = runs / runs.sum(axis=1, keepdims=True)
    moves = np.nansum(shares[..., None] * np.abs(given - now), axis=1)
    side = (
        pl.when(pl.Series((beats(1, 0) & beats(1, 2)).ravel()))
        .then(pl.lit("a draw"))
        .when(pl.Series(beats(0, 2).ravel()))
        .then("home")
        .when(pl.Series(beats(2, 0).ravel()))
        .then("away")
    )
    frame = fixtures.select(_MATCH)[match].hstack(pl.DataFrame(columns, nan_to_null=True))
    return frame.with_columns(expected_change=pl.Series(moves.ravel()), cheer_for=side)


def ranked(by_team: pl.DataFrame) -> pl.DataFrame:
    """One row a match. `importance` adds up the teams' expected changes that are not noise."""
    clear = pl.col("cheer_for").is_not_null()
    size = pl.col("swing").abs().filter(clear)
    game = pl.int_range(pl.len()).over(*_MATCH, "team").alias("game")  # of a double-header
    matches = by_team.group_by(*_MATCH, game, maintain_order=True).agg(
        importance=pl.col("expected_change").filter(clear).sum(),
        most_affected=pl.col("team").filter(clear).sort_by(size, descending=True).first(),
        swing=size.max(),
    )
    return matches.drop("game").sort("importance", descending=True, maintain_order=True)
