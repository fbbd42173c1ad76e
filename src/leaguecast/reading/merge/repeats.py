"""Settling each source's rows: their winners, their repeats, and those that were called off."""

import numpy as np
import polars as pl

from leaguecast.matches.columns import REGULAR, involving
from leaguecast.reading.findings import Reading
from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.rows.scores import team_named
from leaguecast.reading.structure.stages import ON_THE_TABLE, match_counts, season_rules

_WHEN = ("_source", "date", "_minutes")
_SAME_RESULT = (*_WHEN, "round", "home", "away", "home_score", "away_score")


def check_repeats(frame: pl.DataFrame, reading: Reading, *, for_a_table: bool) -> pl.DataFrame:
    """Refuse the very same result twice. Double-headers are real, and only get a warning."""
    itself = frame["home"] == frame["away"]
    frame = reading.refuse(frame, itself, "{home} plays itself. Correct one of the two teams.")
    when = frame.select(pl.struct(_WHEN).hash()).to_series()
    slots = pl.concat([when ^ frame["home"].hash(), when ^ frame["away"].hash()])
    ordered = np.sort(slots.to_numpy())  # which finds repeats quicker than hashing does
    if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        return frame
    busy = slots.is_in(pl.Series(repeated).implode())
    suspects = frame.filter(busy[: frame.height] | busy[frame.height :])
    suspects = suspects.with_columns(_first=pl.col("_row").min().over(_SAME_RESULT))
    again = (pl.col("_row") > pl.col("_first")) & pl.col("home_score").is_not_null()
    twice = suspects.filter(again)
    fault = "{match}, {home_score}-{away_score} on {date}, is listed twice: see row {_first}."
    remedy = "Delete one, or give each its own kick-off time."
    reading.errors_in(twice, frame.height, f"{fault} {remedy}")
    if for_a_table:
        _warn_of_playing_twice(suspects.remove(again), reading)
    return frame.join(twice, on=["_source", "_row"], how="anti", maintain_order="left")


def _warn_of_playing_twice(rows: pl.DataFrame, reading: Reading) -> None:
    # A fixture's date is often provisional, and says nothing unless the row is a repeat.
    rows = rows.filter(pl.col("status").is_in(["played", "scheduled"]))
    rows = rows.filter((pl.col("status") == "played") | (pl.len().over(*_WHEN, *SIDES) > 1))
    sides = pl.concat(rows.select(*_WHEN, "_row", team=side) for side in SIDES)
    sides = sides.with_columns(_first=pl.col("_row").min().over(*_WHEN, "team"))
    reading.once(
        sides.filter(pl.col("_row") > pl.col("_first")).sort("_source", "_row", "team"),
        "{team} plays twice on {date}: see row {_first}. "
        "Both matches count; delete one if it is a mistake.",
    )


def without_rearranged(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Drop the old row of a match that was called off and has a new one."""
    put_off = pl.col("status").is_in(["postponed", "abandoned", "cancelled"])
    if not frame.select(put_off.any()).item():
        return frame
    meeting = ("season", "home", "away")
    frame = frame.with_row_index("_index")
    stale: list[int] = []
    for season in frame.filter(put_off.any().over("season")).partition_by("season"):
        rules, _ = season_rules(season, reading.league)
        counts = match_counts(season.filter(ON_THE_TABLE))
        hosts_once = not season.filter(ON_THE_TABLE, ~put_off).select(meeting).is_duplicated().any()
        latest = pl.struct("date", new=~put_off).rank("ordinal").over(*meeting, ON_THE_TABLE)
        followed = latest < pl.len().over(*meeting, ON_THE_TABLE)
        for row in season.filter(put_off & followed).sort("date", "home").iter_rows(named=True):
            sides = (row["home"], row["away"])
            shares = {team: rules.matches_each(team, len(counts)) for team in sides}
            too_many = all(counts[t] > each if each else hosts_once for t, each in shares.items())
            if too_many or row["stage"] not in (None, REGULAR) or rules.most_meetings in (1, 2):
                stale.append(row["_index"])
                counts.subtract(sides if row["stage"] in (None, REGULAR) else ())
    return reading.set_aside(frame, pl.col("_index").is_in(stale), "rearranged").drop("_index")


def without_absent_teams(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Leave out a team whose every match of a season is cancelled, as it never took part."""
    cancelled = pl.col("status") == "cancelled"
    if not frame.select(cancelled.any()).item():
        return frame
    seasons = frame.filter(cancelled.any().over("season") & ~cancelled.all().over("season"))
    sides = seasons.unpivot(["home", "away"], index=["season", "status"], value_name="team")
    teams = sides.group_by("season", "team").agg(absent=cancelled.all() & (pl.len() > 1))
    for season, team, _ in teams.filter("absent").sort("season", "team").rows():
        theirs = (pl.col("season") == season) & involving(team)
        reason = f"{team}, whose every match is cancelled"
        frame = reading.set_aside(frame, theirs, reason, show=True)
    return frame


def settle_winners(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Fill `shootout_winner` and `awarded_to`, and make `overtime` a number."""
    for name in ("shootout_winner", "awarded_to"):
        if not ((frame[name] == frame["home"]) | (frame[name] == frame["away"])).all():
            frame = frame.with_columns(_team=team_named(pl.col(name)))
            message = f"{name} is {{{name}!r}}." + " Name one side of {match}."
            is_neither = frame[name].is_not_null() & frame["_team"].is_null()
            frame = reading.refuse(frame, is_neither, message)
            frame = frame.with_columns(pl.col("_team").alias(name)).drop("_team")
    played, awarded = pl.col("status") == "played", pl.col("status") == "awarded"
    shootout_winner = [pl.col("shootout_winner")]
    if "home_shootout" in frame.columns:
        shootout_winner.append(_side_with_more("shootout"))
    if "overtime" in frame.columns:  # as in 3-2 (SO)
        shootout_winner.append(pl.when(overtime="shootout").then(_side_with_more("score")))
    # A score that does not go with the award, such as 0-0, gives way to the league's walkover.
    misleading = awarded & _side_with_more("score").ne_missing(pl.col("awarded_to"))
    keeps_score = ~misleading | pl.col("awarded_to").is_null()
    frame = frame.with_columns(
        pl.when(keeps_score).then(pl.col("home_score", "away_score")),
        shootout_winner=pl.when(played).then(pl.coalesce(shootout_winner)),
        awarded_to=pl.when(awarded).then(pl.coalesce("awarded_to", _side_with_more("score"))),
    )
    if "overtime" not in frame.columns:
        return frame
    went_on = pl.col("overtime").is_not_null().cast(pl.Int32)
    return frame.select(pl.exclude("overtime"), overtime=pl.when(played).then(went_on))


def _side_with_more(count: str) -> pl.Expr:
    home, away = pl.col(f"home_{count}"), pl.col(f"away_{count}")
    return pl.when(home > away).then("home").when(away > home).then("away")
