"""Which matches are on neutral ground, where their files do not say."""

import polars as pl

from leaguecast.leagues.league import League
from leaguecast.leagues.names import names_among
from leaguecast.leagues.rules import Rules
from leaguecast.matches.columns import (
    FIXTURE_COLUMNS,
    REGULAR,
    season_years,
    teams_of,
    turned_round,
)

_SHARED = 2  # teams named first for each ground, at which the grounds may be no one's own
# How much more of their matches the sides named first may have at a ground that is not their own.
# A league of real homes has 0.5 or more.
_LITTLE_EDGE = 0.2


def with_hosts(frame: pl.DataFrame, league: League, competition: str | None) -> pl.DataFrame:
    """With blanks in `neutral` filled, where the grounds or the league's rules leave no host."""
    absent = [name for name in ("neutral", "stage", "venue") if name not in frame.columns]
    frame = frame.with_columns(pl.lit(None, FIXTURE_COLUMNS[name]).alias(name) for name in absent)
    if not frame["neutral"].null_count():
        return frame
    if _is_central(frame):
        return frame.with_columns(pl.col("neutral").fill_null(True))
    unsaid = pl.col("neutral").is_null()
    if competition and "competition" in frame.columns:
        unsaid &= pl.col("competition").fill_null(competition) == competition
    if not any(era.neutral for era in league.eras):
        if league.venues:  # then a final's ground says who is at home
            return frame
        unsaid &= pl.col("stage") != REGULAR
    for label, year in season_years(frame.filter(unsaid)).items():
        rules = league.usual_rules(label, year)
        if (hostless := _hostless_stages(league, rules)) is not None:
            rows = unsaid & hostless & (pl.col("season") == label)
            frame = _neutral_but_for_hosts(frame, rows, league, rules)
    return frame


def _hostless_stages(league: League, rules: Rules) -> pl.Expr | None:
    """The rows of a season to which its rules give no host, if there can be any."""
    ties, stage = league.ties(rules), pl.col("stage").cast(pl.String).fill_null("")
    hosted = {tie.round for tie in ties if tie.host != "neutral"}
    if rules.neutral:
        return ~stage.is_in(hosted)
    neutral = {tie.round for tie in ties} - hosted
    return stage.is_in(neutral) if neutral else None


def _neutral_but_for_hosts(
    frame: pl.DataFrame, rows: pl.Expr, league: League, rules: Rules
) -> pl.DataFrame:
    """One of the rules' `hosts` that is named second is turned round, to be the home side."""
    if not rules.hosts:
        return frame.with_columns(neutral=pl.when(rows).then(True).otherwise("neutral"))
    teams = names_among(league, sorted(teams_of(frame)))
    hosts = [teams.get(name) or name for name in rules.hosts]
    first, second = pl.col("home").is_in(hosts), pl.col("away").is_in(hosts)
    frame = turned_round(frame, rows & second & ~first)
    return frame.with_columns(neutral=pl.when(rows).then(first == second).otherwise("neutral"))


def _is_central(frame: pl.DataFrame) -> bool:
    """Whether teams share a few grounds, and those named first play there no more than others."""
    if 2 * frame["venue"].count() <= frame.height:
        return False
    rows = frame.select("venue", "home", "away").drop_nulls()
    if rows["home"].n_unique() < _SHARED * rows["venue"].n_unique():
        return False
    sides = pl.concat(rows.select("venue", team=side) for side in ("home", "away"))
    visits = sides.select(pl.len().over("venue", "team").cast(int)).to_series()
    first, second = visits[: rows.height].to_numpy(), visits[rows.height :].to_numpy()
    return bool(((first - second) / (first + second)).mean() < _LITTLE_EDGE)
