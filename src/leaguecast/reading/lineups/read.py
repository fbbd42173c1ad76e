"""Files of team sheets in, and the match table with its `lineups` out."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.names import names_among, team_names
from leaguecast.limits import MAX_SHEET_PLAYERS
from leaguecast.matches.lineups import SHEET_COLUMNS, Lineups
from leaguecast.matches.matches import Matches
from leaguecast.reading import cells
from leaguecast.reading.findings import Origin, Reading, shown
from leaguecast.reading.grammar.labels import matching
from leaguecast.reading.lineups.news import read_news
from leaguecast.reading.lineups.players import with_player_numbers
from leaguecast.reading.lineups.rows import read_rows, sheets_of

_STARTERS = ("quarterback", "pitcher")  # whom a file of matches may name, as `home_pitcher`
_ALONE = 250  # days, which is longer than an off-season
_TOLD = 20  # unknown teams
_SHEET = ("date", "team")
_DATE, _TEAM = map(pl.col, _SHEET)
_STARTS_SHEET = _DATE.ne_missing(_DATE.shift()) | _TEAM.ne_missing(_TEAM.shift())
_NO_SHEETS = "No team sheet is for any of these matches. Check their dates and teams."
_NEWS_ALONE = (
    "Team news needs earlier team sheets, to know what a player is worth. Give them with "
    "--lineups, or say what the news is worth with --shift."
)
Named = tuple[str, Any]  # what to call a source, and its path or frame


def with_lineups(
    matches: Matches, sources: list[Named], news: list[str], reading: Reading
) -> Matches:
    """With the sources' team sheets, and any quarterbacks or pitchers that the matches name."""
    errors = len(reading.of("error"))
    frame, others = _read(matches, sources, reading)
    starters = _starters(matches, frame, reading)
    frame = pl.concat([frame, starters], how="diagonal_relaxed")
    if frame.is_empty():
        if len(reading.of("error")) == errors and others.is_empty() and (sources or news):
            reading.add("error", _NO_SHEETS if sources else _NEWS_ALONE)
        return matches
    frame = with_player_numbers(_in_order(frame), reading)
    frame = _each_player_once(frame, reading)
    kept = frame.drop_nulls("_row").group_by("_source", past=pl.col("date") < matches.today).len()
    for source, past, count in kept.rows():  # for `check`
        reading.origins[source].statuses["played" if past else "scheduled"] = count
    try:
        items = read_news(news, frame, others, matches) if news else ()
    except LeaguecastError as error:
        items = ()
        reading.add("error", str(error))
    ordered = frame.select(*SHEET_COLUMNS, pl.exclude(*SHEET_COLUMNS, "^_.*$"))
    return replace(matches, lineups=Lineups(ordered, items, projected=starters.height > 0))


def _starters(matches: Matches, given: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Sheets of one player each, for the matches that have none `given`."""
    columns = {*matches.frame.columns}
    roles = [role for role in _STARTERS if {f"home_{role}", f"away_{role}"} <= columns]
    if not roles:
        return pl.DataFrame()
    if given.height and given.n_unique(_SHEET) < given.height:
        message = f"The team sheets list whole sides, so the matches' {roles[0]}s are not used."
        reading.add("warning", message)
        return pl.DataFrame()
    blank, none = pl.lit(None, pl.String), pl.lit(None, pl.Int32)
    sides = [
        matches.frame.select(
            "date",
            team=side,
            player=pl.col(f"{side}_{roles[0]}").cast(pl.String),
            _id="feed\n" + pl.coalesce(f"^{side}_{roles[0]}_id$", blank),
        )
        for side in ("home", "away")
    ]
    # A sheet is known by its day, so a double-header has none.
    frame = _in_order(pl.concat(sides).drop_nulls("player"))
    frame = frame.filter(_STARTS_SHEET & _STARTS_SHEET.shift(-1, fill_value=True))
    frame = frame.join(given, _SHEET, "anti", maintain_order="left") if given.height else frame
    return frame.with_columns(position=blank, _competition=blank, _source=none, _row=none)


def _read(
    matches: Matches, sources: list[Named], reading: Reading
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows for these matches, and the others: of another competition, or who did not play."""
    frames = []
    for file, source in sources:
        origin = Origin(file, file)
        try:
            for sheet in sheets_of(source, reading.options.columns):
                origin = Origin(f"{file}, sheet {sheet.tab}" if sheet.tab else file, file)
                frames.append(read_rows(sheet, origin, reading))
        except LeaguecastError as error:
            reading.add_error(error, origin.name)
    if not frames:
        return pl.DataFrame(), pl.DataFrame()
    frame = _with_known_teams(pl.concat(frames, how="diagonal"), matches, reading)
    is_other = _of_other_competitions(frame, matches, reading)
    others = frame.filter(is_other | frame["_idle"])
    frame = reading.set_aside(frame, is_other, "another competition")
    frame = reading.set_aside(frame, frame["_idle"], "emergencies and others who did not play")
    frame = _on_match_days(frame, matches, reading)
    if len(frames) > 1:
        frame = _one_source_a_sheet(frame, reading)
    return frame, others


def _sides(matches: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return pl.concat(matches.select("date", *columns, team=side) for side in ("home", "away"))


def named_elsewhere(labels: pl.Series, matches: Matches, reading: Reading) -> pl.Series:
    """Whether each label is that of a competition that is not read; null if it does not say."""
    uses = {name: use for name, _, _, use in reading.competitions}
    uses = uses or {reading.options.competition or matches.league.name: "chosen"}
    meant = {label: matching(label, list(uses)) for label in labels.drop_nulls().unique()}
    said = {label: uses[one[0]] == "not used" for label, one in meant.items() if len(one) == 1}
    if said:
        said |= {label: True for label, names in meant.items() if not names}
    return labels.replace_strict(said, default=None, return_dtype=pl.Boolean)


def known_teams(matches: Matches, reading: Reading) -> list[str]:
    """The matches' teams, and then those of the files' other competitions."""
    others = [] if reading.elsewhere is None else _sides(reading.elsewhere)["team"].to_list()
    return list(dict.fromkeys([*matches.teams, *others]))


def no_such_team(name: str, matches: Matches) -> str:
    hint = suggest(name, matches.teams)
    return f"no match has the team {shown(name)}.{hint} Correct it, or remove its rows."


def _of_other_competitions(frame: pl.DataFrame, matches: Matches, reading: Reading) -> pl.Series:
    """Which rows are for a competition that is not read: by their own word, or by their match."""
    is_other = named_elsewhere(frame["_competition"], matches, reading)
    if reading.elsewhere is None:
        return is_other.fill_null(False)

    def is_in(sides: pl.DataFrame) -> pl.Expr:
        return pl.struct(_SHEET).is_in(sides.to_struct().implode())

    elsewhere = is_in(_sides(reading.elsewhere))
    reading.once(
        frame.filter(is_other.is_null(), elsewhere, is_in(_sides(matches.frame))),
        "{team} play in two competitions on {date}, so this team sheet is left "
        "out. Say which it is for, in a column headed competition.",
    )
    strange = ~pl.col("team").is_in(matches.teams)
    return frame.select(strange | pl.coalesce(is_other, elsewhere)).to_series()


def _with_known_teams(frame: pl.DataFrame, matches: Matches, reading: Reading) -> pl.DataFrame:
    """With teams as the files of matches spell them. Other teams' rows are left out."""
    among = names_among(matches.league, known_teams(matches, reading))
    listed = team_names(matches.league)
    teams = cells.each_distinct(frame["team"], among.get)
    if not teams.has_nulls():
        return frame.with_columns(team=teams)
    strangers = frame.filter(teams.is_null() & (frame["date"] >= matches.frame["date"][0]))
    for rows in strangers.partition_by("team")[:_TOLD]:
        if not listed.get(rows["team"][0]):
            reading.once(rows, lambda row: no_such_team(row["team"], matches), "error")
    frame = frame.with_columns(team=teams)
    return reading.set_aside(frame, teams.is_null(), "teams that have no match")


def _on_match_days(frame: pl.DataFrame, matches: Matches, reading: Reading) -> pl.DataFrame:
    """Sheets a day out, as from another time zone, are moved. Others with no match are left out.

    Those from before a team's first listed match, or after its last, stay, unless they stand so
    far from any other that their dates must be slips.
    """
    sides = _sides(matches.frame, "status")
    listed = sides.filter(pl.col("status").is_in(["played", "scheduled"])).select(_SHEET).unique()
    given = frame.select(_SHEET).filter(_STARTS_SHEET).unique()
    spans = sides.group_by("team").agg(first=pl.col("date").min(), last=pl.col("date").max())
    astray = given.join(listed, _SHEET, "anti").join(spans, "team")
    if astray.is_empty():
        return frame
    days = pl.concat([listed["date"], given["date"]]).unique().sort()
    far = (days.diff().dt.total_days() > _ALONE).fill_null(True)
    alone = pl.col("date").is_in(days.filter(far & far.shift(-1, fill_value=True)).implode())
    free = listed.join(given, _SHEET, "anti").with_columns(_moved="date").sort("date")
    astray = astray.sort("date").join_asof(
        free, on="date", by="team", strategy="nearest", tolerance="1d", check_sortedness=False
    )
    astray = astray.join(sides.unique(_SHEET), _SHEET, "left").select(
        *_SHEET,
        "_moved",
        _called_off=pl.col("status").is_not_null(),
        _lost=pl.col("_moved").is_null() & (pl.col("date").is_between("first", "last") | alone),
    )
    frame = frame.join(astray, _SHEET, "left", maintain_order="left")
    lost = pl.col("_lost").fill_null(False)
    reading.once(
        frame.filter(lost & ~pl.col("_called_off") & pl.struct(_SHEET).is_first_distinct()),
        "{team} have no match on {date}, so this team sheet is left out. Check its date.",
    )
    frame = frame.remove(lost).with_columns(date=pl.coalesce("_moved", "date"))
    return frame.drop("_moved", "_called_off", "_lost")


def _one_source_a_sheet(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Where files have the same sheet, one with statistics says who played. Else the last wins."""
    any_number = pl.any_horizontal(False, pl.selectors.by_dtype(pl.Float32).is_not_null())
    has_statistics = (any_number & pl.col("_source").is_not_null()).any().over(*_SHEET, "_source")
    bonus = pl.when(has_statistics).then(pl.col("_source").max() + 1).otherwise(0)
    ranked = frame.with_columns(_rank=pl.col("_source") + bonus)
    outranked = pl.col("_rank") < pl.col("_rank").max().over(_SHEET)
    return reading.set_aside(ranked, outranked, "another file has the same sheet").drop("_rank")


def _in_order(frame: pl.DataFrame) -> pl.DataFrame:
    """By date and team. Many files are like that already."""
    day_before, team_before = _DATE.shift(), _TEAM.shift()
    goes_back = (day_before > _DATE) | ((day_before == _DATE) & (team_before > _TEAM))
    is_in_order = not frame.select(goes_back.any()).item()
    return frame if is_in_order else frame.sort(_SHEET, maintain_order=True)


def _each_player_once(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    sheet = frame.select(_STARTS_SHEET.cum_sum().cast(pl.Int64)).to_series()
    reading.once(
        frame.filter(sheet == sheet.shift(MAX_SHEET_PLAYERS)),
        "{team} have too many players on {date}: "
        f"the limit is {MAX_SHEET_PLAYERS}. Give each row the date of its own match.",
        "error",
    )
    labels = pl.col("_competition").str.extract(r"(.*\pL.*)").drop_nulls()  # and not numbers
    if frame["_competition"].n_unique() > 1:
        reading.once(
            frame.filter(labels.n_unique().over(_SHEET) > 1),
            "{team} have sheets of several competitions on {date}. Name the "
            "competitions as the matches do, or keep only the sheets of these matches.",
            "error",
        )
    appearance = sheet * 2**32 + frame["player_number"]
    if np.diff(np.sort(appearance.to_numpy())).all():
        return frame
    repeated = ~appearance.is_first_distinct()
    reading.once(
        frame.filter(repeated),
        "{player!r} is on {team}'s sheet twice, and counts once. If they "
        "are two players, tell them apart with a player_id column.",
    )
    return frame.remove(repeated)
