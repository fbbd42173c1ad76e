"""What a person would see at a glance in the finished matches, knowing nothing of their files.

Each failed check is a question. The checks that need a file's headings are in `rows/doubts.py`.
"""

from collections import Counter
from itertools import permutations

import polars as pl

from leaguecast.leagues.league import League
from leaguecast.matches.columns import PAIRING, REGULAR, dated_fixture, teams_of
from leaguecast.reading.findings import LISTED, Reading, Row, shown, worded
from leaguecast.reading.options import NEW_SEASON
from leaguecast.reading.questions import Answer, answer
from leaguecast.reading.structure import stages
from leaguecast.reading.structure.seasons import latest_season
from leaguecast.reading.structure.stages import ON_THE_TABLE, match_counts, season_rules

_HOME, _AWAY = pl.col("home_score"), pl.col("away_score")
_FEWEST_TEAMS = 4  # for a pattern in their draw to mean anything
_MOST_TEAMS = 0.75  # the share that have a placing game
_FINALS_EACH = 4  # matches, at most
_SAME_ROUND, _PAUSE = 3, 14  # days
_BETWEEN_LEGS = 60  # days, at most
_FEWEST_KICKS = 4  # of a shoot-out's winner, for a score that holds them to be no coincidence

Doubts = list[tuple[Row, str, list[Answer]]]


def audit(frame: pl.DataFrame, reading: Reading) -> None:
    """Check the latest season, whose table is the one that is shown."""
    results = frame["date", "season"].filter(frame["status"] == "played")
    for label in sorted({latest_season(rows) for rows in (frame, results) if rows.height}):
        season = stages.in_order_of_play(frame.filter(season=label))
        if "competition" in season.columns and season["competition"].n_unique() > 1:
            continue
        doubts = [*_empty_table(season), *_odd_shootouts(season)]
        doubts += _twice_a_season(season, reading.league)
        table = season.filter(ON_THE_TABLE)
        if not doubts and table.height:
            doubts = _unmarked_finals(table, reading.league) or _fresh_start(season, reading)
        for row, message, answers in doubts:
            reading.query(row, message, dated_fixture(row), answers)


def _empty_table(season: pl.DataFrame) -> Doubts:
    """Few results count. A real knockout has about one pairing for each team, and a league more."""
    knockouts = season.remove(ON_THE_TABLE)
    results = knockouts.filter(status="played")
    if 2 * results.height <= (season["status"] == "played").sum():
        return []
    if 2 * knockouts.n_unique(PAIRING) < 3 * len(teams_of(season)):
        return []
    row = results.row(0, named=True)
    label = row["_stage_label"] or row["stage"]
    message = f"the table is all but empty: most results are knockouts, as {shown(label)} is."
    return [(row, message, [answer("stages", label, REGULAR, "such matches count on the table")])]


def _odd_shootouts(season: pl.DataFrame) -> Doubts:
    """A shoot-out follows a level score, which may then be written with one goal for the winner."""
    lead = pl.when(pl.col("shootout_winner") == pl.col("home")).then(1).otherwise(-1)
    odd = ~(lead * (_HOME - _AWAY)).is_in([0, 1])
    if "home_shootout" in season.columns:
        home, away = pl.col("home_shootout"), pl.col("away_shootout")
        holds_kicks = (_HOME - home == _AWAY - away) & (home <= _HOME)
        odd |= holds_kicks & (_HOME != _AWAY) & (pl.max_horizontal(home, away) >= _FEWEST_KICKS)
    rows = season.filter(pl.col("shootout_winner").is_not_null(), odd).head(LISTED)
    message = "{match} is {home_score}-{away_score}, with a shoot-out. Leave its kicks out."
    single = [row for row in rows.to_dicts() if not _is_a_second_leg(row, season)]
    return [(row, worded(message, row), []) for row in single]


def _is_a_second_leg(row: Row, season: pl.DataFrame) -> bool:
    days_before = (row["date"] - pl.col("date")).dt.total_days()
    the_other_way = season.filter(home=row["away"], away=row["home"])
    earlier = the_other_way.filter(days_before.is_between(1, _BETWEEN_LEGS))
    level = earlier["home_score"] + row["away_score"] == earlier["away_score"] + row["home_score"]
    return level.any() or (earlier.height > 0 and row["stage"] not in (None, REGULAR))


def _twice_a_season(season: pl.DataFrame, league: League) -> Doubts:
    rules, known = season_rules(season, league)
    counts = match_counts(season)
    usual = rules.matches_each(next(iter(counts)), rules.team_count or len(counts))
    if not (known and usual) or (played := sorted(counts.values())[len(counts) // 2]) < 2 * usual:
        return []
    row = season.row(min(usual * len(counts) // 2, season.height - 1), named=True)
    message = (
        f"teams have {played} matches in {row['season']}, and the rules give "
        f"them {usual}. Look for repeats or another competition, or correct the rules."
    )
    new_season = answer("breaks", str(row["date"]), NEW_SEASON)
    return [(row, message, [] if row["_given_season"] else [new_season])]


def _fits_the_rules(table: pl.DataFrame, league: League) -> bool:
    """Whether the rules have room on the table for every team's matches."""
    rules, counts = season_rules(table, league)[0], match_counts(table)
    return all(counts[team] <= (rules.matches_each(team, len(counts)) or 0) for team in counts)


def _unmarked_finals(table: pl.DataFrame, league: League) -> Doubts:
    """The table's last matches look like finals, and no label or rule says that they count."""
    rules, _ = season_rules(table, league)
    if table["stage"][-1] or rules.phases or _fits_the_rules(table, league):
        return []
    for find, sign in (
        (stages.leaders_matches, "only the leaders play from {date} on"),
        (_rounds_past_the_draw, "{round!r} follows a whole round robin"),
        (_placing_games, "teams are paired by their places from {date} on"),
    ):
        if (extra := find(table)) is not None and not extra["stage"].count():
            row = extra.row(0, named=True)
            finals = answer("stages", dated_fixture(row), "finals", "the finals start here")
            return [(row, f"{worded(sign, row)}, and those matches are on the table.", [finals])]
    return []


def _rounds_past_the_draw(table: pl.DataFrame) -> pl.DataFrame | None:
    """The rounds with names that follow a whole round robin of numbered ones."""
    numbered = table.filter(pl.col("round").str.contains(r"^\d+$"))
    if numbered.is_empty() or not stages.all_met_equally(numbered, len(teams_of(table))):
        return None
    named = table.filter(pl.col("date") > numbered["date"][-1], pl.col("round").is_not_null())
    return named if 0 < named.height < numbered.height else None


def _placing_games(table: pl.DataFrame) -> pl.DataFrame | None:
    """A few last rounds in which most teams play, if results and not the draw paired them."""
    start = _end_of_the_draw(table)
    before, after = match_counts(table[:start]), match_counts(table[start:])
    are_level = len(set(before.values())) == 1
    most_play = len(after) >= _MOST_TEAMS * len(before)
    are_few = max(after.values(), default=0) <= _FINALS_EACH
    if not (are_level and most_play and are_few) or stages.draw_goes_on(table, start):
        return None
    openers, are_alike = [], []  # the first round, and whether later rivals have done as well
    for at, (home, away) in enumerate(table["home", "away"][start:].rows()):
        so_far = stages.leads(table[start : start + at])
        if home in so_far and away in so_far:
            are_alike.append(so_far[home] == so_far[away])
        else:
            openers.append((home, away))
    winners_meet = len(are_alike) > 1 and all(are_alike)
    is_seeded = any(_never_cross(openers, stages.leads(table[:start], win)) for win in (1, 2))
    return table[start:] if winners_meet or (is_seeded and 1 in after.values()) else None


def _never_cross(pairs: list[tuple[str, str]], standing: Counter[str]) -> bool:
    """Seeding, as in 1 v 4, 2 v 3 and 5 v 6, never crosses two pairs as 1 v 3 and 2 v 4 would."""
    spans = [sorted(standing[team] for team in pair) for pair in pairs]
    return not any(a < c < b < d for (a, b), (c, d) in permutations(spans, 2))


def _end_of_the_draw(table: pl.DataFrame) -> int:
    """How many rows make up whole round robins, and then repeat the order of the first."""
    teams = len(teams_of(table))
    whole = table.height - table.height % (teams * (teams - 1) // 2)
    if teams < _FEWEST_TEAMS or not stages.all_met_equally(table[:whole], teams):
        return table.height
    dates, pairs = table["date"].to_list(), table.select(PAIRING).to_series().to_list()
    first_met = dict(zip(reversed(pairs), reversed(dates), strict=True))
    for pair, date, turn in zip(pairs[whole:], dates[whole:], dates, strict=False):
        if abs((first_met[pair] - turn).days) > _SAME_ROUND:
            return dates.index(date)
    return table.height


def _fresh_start(season: pl.DataFrame, reading: Reading) -> Doubts:
    """Play goes on after a season looks finished, too soon for the break to have parted them."""
    is_said = season["_given_season"].count() or reading.options.season_starts is not None
    if is_said or (season["round"].str.contains(r"\d") & season["stage"].is_null()).any():
        return []
    rest = pl.col("date").diff().over("value", order_by="date").dt.total_days()
    is_back = rest >= pl.max_horizontal(_PAUSE, 2 * rest.median())
    sides = season.unpivot(["home", "away"], index="date").with_columns(back=is_back)
    days = sides.group_by("date").agg((pl.sum("back") > 1) | pl.col("back").has_nulls())
    for day in days.filter("back")["date"].sort():
        before = season.filter(pl.col("date") < day)
        after = season.filter(pl.col("date") >= day, ON_THE_TABLE)
        is_open = after.height and str(day) not in reading.options.breaks
        if is_open and _are_two_seasons(before, after, reading.league):
            message = f"the season looks finished before {day}, and yet play goes on."
            answers = [answer("breaks", str(day), NEW_SEASON)]
            return [(after.row(0, named=True), message, answers)]
    return []


def _are_two_seasons(before: pl.DataFrame, after: pl.DataFrame, league: League) -> bool:
    """Whether all have met, and then come finals, other clubs, or more than the return matches."""
    table, old, new = before.filter(ON_THE_TABLE), teams_of(before), teams_of(after)
    all_met = len(old) >= _FEWEST_TEAMS and 2 * table.n_unique(PAIRING) >= len(old) * (len(old) - 1)
    if not all_met or _fits_the_rules(pl.concat([table, after]), league):
        return False
    had_finals = before["stage"][-1] not in (None, REGULAR)
    had_finals |= any(find(table) is not None for find in (stages.leaders_matches, _placing_games))
    if had_finals or (old - new and new - old):
        return True
    hosts_again = after.head(table.height).join(table, on=["home", "away"], how="semi").height > 0
    return stages.all_met_equally(table, len(old)) and (hosts_again or bool(new - old))
