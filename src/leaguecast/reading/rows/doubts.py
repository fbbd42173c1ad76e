"""Signs that a sheet is not what it seems, though each of its rows can be read."""

import datetime as dt
import re
from itertools import pairwise

import polars as pl

from leaguecast.errors import LeaguecastError
from leaguecast.matches.columns import PAIRING, TEAMS, dated_fixture, fixture, turned_round
from leaguecast.reading import cells
from leaguecast.reading.columns.sections import SECTION
from leaguecast.reading.columns.sides import names_the_host
from leaguecast.reading.findings import Reading, shown
from leaguecast.reading.grammar.headings import SIDES, heading_words
from leaguecast.reading.grammar.labels import Kind, is_recognisable, kind, sides_named
from leaguecast.reading.grid import ColumnMap
from leaguecast.reading.options import ALL, Options
from leaguecast.reading.questions import Question, column, confirmation
from leaguecast.reading.rows.scores import goals_and_behinds

_HOME, _AWAY = pl.col("home_score"), pl.col("away_score")
_PLAYED = pl.col("status") == "played"
_ROWS_TRIED, _NAMES_TRIED = 5_000, 200
_TAG = re.compile(r"[(\[].*?[)\]]|\b\d+\b|[^\w ]")
_ENOUGH_WINS = 10  # for one side's winning them all to be no accident
_MOST_ZEROS, _NO_ACCIDENT = 6, 0.001  # goalless draws at the end of a file, and their chance
_MOST_COMPETITIONS = 40
_SEASON_HEADINGS = ("seasonid", "seasonno", "seasonnumber", "seasoncode", "session")
_OFF_SEASON = 60  # days
_ABOUT_THE_DAY = re.compile(  # headings that say nothing of the competition
    r"\b(pitch|field|court|oval|rink|umpires?|referees?|refs?|officials?|sponsors?|tv|weather"
    r"|crowd|attendance|day|weekday)\b|^(game|leg)( no| number)?$"
)
_CHANGES_THE_TABLE = re.compile(
    r"\b(deduct\w*|docked|adjust\w*|sanctions?|penalty (points|pts)|bonus|bp|handicap given"
    r"|^count|counts|counted|official|valid|excluded?|ignored?|deleted|tie ?break\w*|played)\b"
)


def check_results(frame: pl.DataFrame, columns: ColumnMap, reading: Reading) -> None:
    """Raise if the whole sheet is in doubt, and report any rows that are."""
    _check_names_stand_alone(frame.head(_NAMES_TRIED), reading)
    results = frame.head(_ROWS_TRIED).filter(_PLAYED)
    if results.height > 3:
        _check_not_table_points(results, columns, reading.options)
        _check_hosts_can_lose(results, columns, reading.options)
        if not names_the_host(columns):
            _check_not_listed_for_each_team(results)
    if {"home_behinds", "away_behinds", "home_goals", "away_goals"} <= set(frame.columns):
        off = [goals_and_behinds(side) != pl.col(f"{side}_score") for side in SIDES]
        message = "the goals and behinds of {match} do not add up to its score."
        reading.once(frame.filter(pl.any_horizontal(off)), message)
    _check_zeros_for_fixtures(frame, reading)
    _check_outlandish_scores(frame, reading)


def _check_names_stand_alone(frame: pl.DataFrame, reading: Reading) -> None:
    """A score, a rank or an (H) in a name's cell makes many teams of one club."""
    days = [(date, name) for date, *sides in frame["date", "home", "away"].rows() for name in sides]
    clubs = {name: _TAG.sub("", name).strip() for _, name in days}
    # Sides such as Crown 1 and Crown 2 play on the same days, which one club does not.
    one_a_day = len({(date, clubs[name]) for date, name in days}) == len({*days})
    if one_a_day and len(clubs) >= 2 * len({*clubs.values()}) > 6:
        message = f"names such as {shown(min(clubs))} seem to hold a score or a tag. Move that out."
        reading.query(frame.row(0, named=True), message, "each name is a team of its own")


def _check_not_table_points(results: pl.DataFrame, columns: ColumnMap, options: Options) -> None:
    """Scores of only 3-0, 1-1 and 0-3 are what the matches were worth, not how they went."""
    higher, lower = pl.max_horizontal(_HOME, _AWAY), pl.min_horizontal(_HOME, _AWAY)
    pairs = set(results.select(higher=higher, lower=lower).unique().rows())
    name = "home_score" if "home_score" in columns else "score"
    heading = columns.heading(name)
    headed_as_points = bool({"points", "pts"} & {*heading_words(heading)})
    wins = {pair for pair in pairs if pair[0] > pair[1]}
    draws = pairs - wins
    winners_points = {won for won, _ in wins}
    fits_a_table = (
        0 < len(winners_points) <= 2
        and len(draws) <= 2
        and all(2 <= won <= 5 and lost <= 2 for won, lost in wins)
        and all(0 < level < min(winners_points) for level, _ in draws)
        and results.height >= 3 * len(pairs) - 2
    )
    three_for_a_win = pairs == {(3, 0), (1, 1)} and results.height >= 12
    told = {"home_score", "score"} & options.columns.keys()
    if told or not (three_for_a_win or (headed_as_points and fits_a_table)):
        return
    listed = ", ".join(f"{won}-{lost}" for won, lost in sorted(pairs, reverse=True))
    doubt = f"its only scores are {listed}, which look like table points rather than scores."
    remedy = "Add each side's real score, or say that these are the scores."
    raise Question(f"{doubt} {remedy}", [column(**{name: heading})])


def _check_hosts_can_lose(results: pl.DataFrame, columns: ColumnMap, options: Options) -> None:
    """Some lists put the winner first, which would pass for an overwhelming home advantage."""
    if "neutral" in results.columns:
        results = results.remove(pl.col("neutral"))
    first, second = results.select(a=(_HOME > _AWAY).sum(), b=(_AWAY > _HOME).sum()).row(0)
    if min(first, second) > 0 or max(first, second) < _ENOUGH_WINS * (1 + names_the_host(columns)):
        return
    if len({*results["home"]} & {*results["away"]}) < 2 or results.n_unique([_HOME, _AWAY]) < 2:
        return
    if not options.confirmed.get("one side never loses"):
        raise Question(
            f"the {'first' if first else 'second'} side never loses in {results.height:,} results, "
            "so the columns seem to give the winner and the loser, not who was at home. Put the "
            "home side first or, if that is not known, add a column headed neutral that says true.",
            [confirmation("one side never loses")],
        )


def _check_not_listed_for_each_team(results: pl.DataFrame) -> None:
    """A list with a row for each team has every match twice, once each way round."""
    rows = results.select("date", "home", "away", "home_score", "away_score")
    if 2 * rows.join(turned_round(rows), on=rows.columns, how="semi").height > rows.height:
        raise LeaguecastError(
            "it has a row for each team, so every match is listed twice, once each way round. "
            "Keep the home sides' rows, or add a column that says H or A on each."
        )


def _check_zeros_for_fixtures(frame: pl.DataFrame, reading: Reading) -> None:
    """Catch a file that ends in fixtures written as 0-0, which would count as draws."""
    last = frame.select(pl.col("date").filter(_PLAYED & (_HOME + _AWAY > 0)).max()).item()
    if last is None:
        return
    zeros = frame.filter(_PLAYED, pl.col("date") > last)
    goalless = (frame["home_score"] + frame["away_score"] == 0).drop_nulls()
    usual_share = (goalless.sum() - zeros.height + 1) / (len(goalless) - zeros.height + 2)
    by_chance = usual_share ** len(zeros)
    is_odd = len(zeros) >= _MOST_ZEROS or (len(zeros) > 1 and by_chance < _NO_ACCIDENT)
    tomorrow = dt.date.today() + dt.timedelta(days=1)
    if is_odd or (last <= tomorrow and (zeros["date"] > tomorrow).any()):
        row = zeros.row(0, named=True)
        message = f"{fixture(row)} is 0-0, like all later matches. Leave future scores blank."
        reading.query(row, message, f"0-0 from {dated_fixture(row)}")


def _check_outlandish_scores(frame: pl.DataFrame, reading: Reading) -> None:
    """Warn of the few scores, if any, that stand far above all the others in their file."""
    scores = pl.concat([frame["home_score"], frame["away_score"]]).drop_nulls()
    top = scores.top_k(min(len(scores) // 4, 20) + 1).sort().to_list()
    room = 10 if len(scores) >= 20 else 40  # a few matches say little of what is usual
    usual = next((low for low, high in pairwise(top) if high > 3 * low + room), None)
    if usual is not None:
        message = "{match} is {home_score}-{away_score}, far beyond the file's other scores, "
        message += f"which reach {usual}. Correct it if it is mistyped."
        is_beyond = pl.max_horizontal(_HOME, _AWAY) > usual
        reading.each("warning", frame.filter(_PLAYED, is_beyond), message)


def check_columns_left_out(frame: pl.DataFrame, columns: ColumnMap, reading: Reading) -> None:
    """Query the columns that look as if they change the table, and that the table does not use."""
    _check_undivided(frame.head(_ROWS_TRIED), columns, reading.options)
    has_bonuses = any("bonus" in key for era in reading.league.eras for key in era.points.given())
    for place in columns.spare_or_extra():
        heading = columns.sheet.headings[place]
        found = _CHANGES_THE_TABLE.search(" ".join(heading_words(heading)))
        if not found or (has_bonuses and found[0] in ("bonus", "bp")):
            continue
        is_ignored = reading.options.confirmed.get(f"{heading} is unused")
        if not is_ignored and _varies_with_the_result(columns, place, found[0]):
            reading.add(
                "warning",
                f"{shown(heading)} may change the table, but the table does not use it. Points "
                "come from the league's rules, deductions from its [[adjustments]], and whether a "
                "match counts from its status.",
                reading.origins[-1].name,
                [confirmation(f"{heading} is unused", "leave it out")],
            )


def _check_undivided(frame: pl.DataFrame, columns: ColumnMap, options: Options) -> None:
    """Ask about a column that seems to divide the matches into seasons or competitions."""
    spare = [*columns.spare(), *(at for name, at in columns.places.items() if name == "group")]
    is_settled = options.competition == ALL or "competition" in columns or "division" in columns
    for place in spare:
        heading = columns.sheet.headings[place]
        label = columns.at(place).gather(frame["_row"] - columns.sheet.first_row)
        is_ignored = options.confirmed.get(f"{heading} is unused")
        if is_ignored or not 1 < label.n_unique() <= _MOST_COMPETITIONS:
            continue
        may_be_seasons = columns.keys[place] in _SEASON_HEADINGS and "season" not in frame.columns
        if may_be_seasons and _changes_with_no_break(frame, label):
            what, said = "seasons", column(season=heading)
        elif not is_settled and _gives_competitions(frame, label, heading):
            what, said = "grades or competitions", column(division=heading)
        else:
            continue
        answers = [said, confirmation(f"{heading} is unused", "it does not")]
        raise Question(f"{shown(heading)} seems to divide the matches into {what}.", answers)


def _changes_with_no_break(frame: pl.DataFrame, label: pl.Series) -> bool:
    spans = frame.group_by(label).agg(first=pl.min("date"), last=pl.max("date")).sort("first")
    gaps = (spans["first"] - spans["last"].shift()).dt.total_days()
    return (gaps > 0).all() and (gaps < _OFF_SEASON).any()


def _gives_competitions(frame: pl.DataFrame, label: pl.Series, heading: str) -> bool:
    """Whether a column's cells name competitions, or divide the same names among draws."""
    texts = label.drop_nulls().unique().str.head(60).to_list()
    names_teams = any(frame[side].is_in(texts).any() for side in SIDES)
    if names_teams or _ABOUT_THE_DAY.search(" ".join(heading_words(heading))):
        return False
    named = sum(is_recognisable(text) and kind(text) != Kind.THE_LEAGUE for text in texts)
    are_names = heading != SECTION and 2 * named >= len(texts)
    is_a_side = len(heading) > 3 and bool(sides_named(heading)) and all(map(cells.is_flag, texts))
    return are_names or is_a_side or _has_several_draws(frame, label)


def _has_several_draws(frame: pl.DataFrame, label: pl.Series) -> bool:
    """Whether the same names play a draw under each label: on the same days, or on its own."""
    weekday, days = frame["date"].dt.weekday(), frame.unpivot(SIDES, index="date").drop("variable")
    twice_a_day = 2 * days.is_duplicated().sum() > days.height >= 12
    if not twice_a_day and (label.hash() ^ weekday.hash()).n_unique() > weekday.n_unique():
        return False
    rows = frame.select("date", *SIDES, label=label).drop_nulls().sort("date", maintain_order=True)
    if rows["label"].rle().len() <= 2 * rows["label"].n_unique():
        return False  # they take turns, as seasons or the halves of one do
    sides = rows.unpivot(SIDES, index=["date", "label"], value_name="team").drop("variable")
    if twice_a_day:
        return 10 * sides.is_duplicated().sum() < sides.drop("label").is_duplicated().sum()
    teams, meetings = TEAMS.len(), PAIRING.unique_counts()
    most_meet = meetings.len() >= 0.3 * teams * (teams - 1)
    evenly = meetings.max() - meetings.min() <= 1
    round_robins = rows.group_by("label").agg(is_one=(teams >= 4) & most_meet & evenly)["is_one"]
    return sides.n_unique(["team", "label"]) > sides["team"].n_unique() and round_robins.all()


def _varies_with_the_result(columns: ColumnMap, place: int, word: str) -> bool:
    """Whether some match with a score has a number, or a no, in the column."""
    score = columns.cells.get("home_score", columns.cells.get("score"))
    if score is None:
        return False
    texts = columns.at(place).filter(score.str.contains(r"\d")).drop_nulls().str.to_lowercase()
    if re.match("count|official|valid|played", word):
        return texts.str.contains(r"^\s*(n|no|false|0)\s*$").any()
    return texts.str.contains(r"[1-9]|^\s*(y|yes|true|x)\s*$").any()
