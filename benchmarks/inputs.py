"""Invented files for the benchmarks."""

import numpy as np
import polars as pl

import leaguecast as lc

SPORTS = {"nba": "shots", "wnba": "shots", "mlb": "goals"}  # where a preset does not say


def history(league: str, seasons: int, unplayed: float = 0.5) -> pl.DataFrame:
    """Seasons up to 2025, all in its format. A longer history ends in a shorter one's matches."""
    frames, last = [], 2026 if league == "world-cup" else 2025
    for year in range(last + 1 - seasons, last + 1):
        left, sport = unplayed * (year == last), SPORTS.get(league)
        frame = lc.invent(league, [last], unplayed=left, sport=sport, seed=year).matches.frame
        label = f"{year}-{(year + 1) % 100:02}" if "-" in frame["season"][0] else str(year)
        moved = pl.col("date").dt.offset_by(f"{year - last}y")
        frames.append(frame.with_columns(moved, season=pl.lit(label)))
    return pl.concat(frames, how="diagonal")


def with_odds(results: pl.DataFrame) -> pl.DataFrame:
    """Three-way odds from a bookmaker who follows `vsrs`, with a margin of 5%."""
    ratings = lc.fit(lc.read_matches(results, league="soccer"), "vsrs").history()
    before = ratings.select("date", "team", "rating_before")
    for side in ("home", "away"):
        known = before.rename({"team": side, "rating_before": f"{side}_rating"})
        results = results.join(known, ["date", side], how="left")
    lead = (pl.col("home_rating") - pl.col("away_rating")).fill_null(0) + 0.35
    home = 0.75 / (1 + (-1.3 * lead).exp())
    chances = {"home": home, "draw": pl.lit(0.25), "away": 0.75 - home}
    odds = {f"{name}_odds": (1 / (1.05 * chance)).round(2) for name, chance in chances.items()}
    return results.with_columns(**odds).drop("home_rating", "away_rating")


def team_sheets(results: pl.DataFrame) -> pl.DataFrame:
    """Sides of 23 from squads of 36, four of whom are replaced each year, with 19 statistics."""
    rng = np.random.default_rng(0)
    sides = pl.concat(results.select("date", team=side) for side in ("home", "away"))
    places = rng.permuted(np.tile(np.arange(36), (sides.height, 1)), axis=1)[:, :23]
    rows = sides.with_columns(place=places).sort("date", "team").explode("place")
    number = 1000 * pl.col("team").rank("dense") + 4 * (pl.col("date").dt.year() - 1900)
    rows = rows.select("date", "team", player_id=number + pl.col("place"))
    counts = {f"count_{at}": rng.poisson(4, rows.height) for at in range(19)}
    return rows.with_columns(player=pl.format("Player {}", "player_id"), **counts)
