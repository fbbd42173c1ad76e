"""Each row's stage: from a column or a round's name, or else the rules or the pattern of play."""

from collections import Counter
from pathlib import PurePath

import numpy as np
import polars as pl

from leaguecast.leagues.league import League
from leaguecast.leagues.names import team_names
from leaguecast.leagues.rules import Rules
from leaguecast.leagues.seasons import first_year
from leaguecast.matches.columns import DATED_FIXTURE, PAIRING, REGULAR, dated_fixture, involving
from leaguecast.reading import cells
from leaguecast.reading.findings import FRIENDLY, Reading, Row, shown, worded
from leaguecast.reading.grammar import labels
from leaguecast.reading.grammar.labels import FINALS
from leaguecast.reading.questions import Answer, alias, answer
from leaguecast.reading.rows.typed_rows import PLACEHOLDER

ON_THE_TABLE = pl.col("stage").fill_null(REGULAR) == REGULAR

_SOON = 35  # days within which a regular match shows that a team's season had not ended
_STAGE, _LABEL = pl.col("stage"), pl.col("_stage_label")
_TAKEN_AS_FINALS = "taken as finals"
_NEEDED = ["_index", "season", "date", "kickoff", "stage", "home", "away"]
_NEEDED += ["home_score", "away_score", "shootout_winner"]
_RESULT = pl.coalesce(  # 1 if the home side won, -1 if it lost, and otherwise 0
    2 * (pl.col("shootout_winner") == pl.col("home")).cast(pl.Int32) - 1,
    (pl.col("home_score") - pl.col("away_score")).sign(),
    0,
)
_NEARLY_ALL = 0.95  # of the regular matches
_FEWEST_MATCHES = 3  # in a regular season or a group stage
_WINNERS_GO_ON = 0.7  # the share of teams going on that won; the rest had a second chance
_LEFT_OUT = 0.2  # the least share of the teams that miss the playoffs


def with_labelled_stages(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """`stage` where the file gives or suggests one, and otherwise null.

    `_stage_label` is the text that put a row outside the regular season, and `_suggested` marks
    the rows for which that was only a round's name.
    """
    frame = frame.with_columns(_stage_label=_STAGE, _suggested=pl.lit(False))
    if frame["stage"].count():
        frame = frame.with_columns(_STAGE.replace(reading.options.stages))
        frame = _with_stage_column_read(frame, reading)
    if not frame["stage"].has_nulls():
        return frame.drop("round_name", strict=False)
    if frame["round"].count():
        named = cells.each_distinct(frame["round"], lambda text: labels.stage_named(text, ()))
        is_friendly = frame["stage"].is_null() & (named == labels.FRIENDLY)
        frame = reading.set_aside(frame, is_friendly, FRIENDLY, show=True)
    names = [frame[name] for name in ("round_name", "round") if name in frame.columns]
    suggestions = [cells.each_distinct(each, _if_knockout) for each in names if each.count()]
    sheets = [_if_named_for_finals(each.tab or each.file) for each in reading.origins]
    if any(sheets) and len(sheets) > 1:
        suggestions.append(pl.Series(sheets).gather(frame["_source"]))
    if suggestions:
        label = pl.when(_STAGE.is_null()).then(pl.coalesce(suggestions))
        stage = label.replace_strict(reading.options.stages, default=FINALS, return_dtype=pl.String)
        frame = frame.with_columns(
            stage=pl.when(label.is_not_null()).then(stage).otherwise(_STAGE),
            _stage_label=pl.coalesce(label, _LABEL),
            _suggested=label.is_not_null() & ~label.is_in(list(reading.options.stages)),
        )
    return frame.drop("round_name", strict=False)


def _if_knockout(text: str) -> str | None:
    return text if labels.is_knockout(text) or labels.names_a_cup(text) else None


def _if_named_for_finals(name: str) -> str | None:
    """A sheet called Finals, or a file called playoffs.csv."""
    stem = labels.plain(PurePath(name).stem)
    is_finals = stem != "final" and len(stem) > 4 and labels.is_clearly_knockout(stem)
    return stem if is_finals else None


def _with_stage_column_read(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    # A league inherits brackets that it never plays, which may spell a round in another way.
    league = reading.league
    played = [tie.round for era in reversed(league.eras) for tie in league.ties(era)]
    rounds = [*played, *(tie.round for ties in league.brackets.values() for tie in ties)]
    stage = cells.each_distinct(frame["stage"], lambda text: labels.stage_named(text, rounds))
    frame = frame.with_columns(stage=stage, _stage_label=pl.when(stage != REGULAR).then(_LABEL))
    frame = reading.set_aside(frame, _STAGE == labels.FRIENDLY, FRIENDLY, show=True)
    for name in sorted(frame["stage"].unique().drop_nulls()):
        if name not in (REGULAR, *rounds) and not _if_knockout(name):
            _report_unknown_stage(frame, name, reading)
    return frame


def _report_unknown_stage(frame: pl.DataFrame, name: str, reading: Reading) -> None:
    """Any stage but the regular season stays off the table, so an odd one must be told."""
    rows = frame.filter(name == _STAGE)
    in_its_files = frame["_source"].is_in(rows["_source"].unique().implode()).sum()
    teams = len(match_counts(rows))
    round_robin = rows.n_unique(["home", "away"]) >= 2 * teams * rows["season"].n_unique()
    row = rows.row(0, named=True)
    label, answers = shown(row["_stage_label"]), _either_stage(row["_stage_label"])
    regular = frame.filter(_STAGE == REGULAR, pl.col("season").eq_missing(row["season"]))
    days_after = (regular["date"] - row["date"]).dt.total_days()
    mid_season = regular.filter(days_after.is_between(1, _SOON), home=row["home"]).height
    if 2 * rows.height > in_its_files or round_robin or mid_season:
        own_tables = "If each stage has a table of its own, give --column competition=HEADING."
        reading.at("error", row, f"the stage {label} is not known. {own_tables}", answers)
    elif not name.endswith(("first_round", "second_round", "third_round")):
        reading.at("warning", row, f"the stage {label} is taken for a knockout round.", answers)


def _either_stage(subject: str) -> list[Answer]:
    return [
        answer("stages", subject, REGULAR, "it counts on the table"),
        answer("stages", subject, FINALS, "it is a knockout"),
    ]


def with_answered_matches(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Give a match the stage of its answer. Finals run on to the end of their season."""
    if not reading.options.stages:
        return frame
    stage = DATED_FIXTURE.replace_strict(reading.options.stages, default=None)
    opening = pl.col("date").filter((stage == FINALS) & _STAGE.is_null()).min().over("season")
    later = pl.when(pl.col("date") >= opening).then(pl.lit(FINALS))
    reading.show(frame.filter(_STAGE.is_null(), later.is_not_null()), _TAKEN_AS_FINALS)
    still_suggested = pl.col("_suggested") & stage.is_null()
    return frame.with_columns(stage=pl.coalesce(stage, _STAGE, later), _suggested=still_suggested)


def with_labels_tested(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Put back on the table each match whose round only sounds like a final."""
    suggested = pl.col("_suggested") & (_STAGE == FINALS) & _LABEL.is_not_null()
    if not frame.select(suggested.any()).item():
        return frame
    clear = cells.each_distinct(frame["_stage_label"], labels.is_clearly_knockout, pl.Boolean)
    last_regular_day = pl.col("date").filter(ON_THE_TABLE).max()
    doubtful = suggested & (~pl.lit(clear) | (pl.col("date") <= last_regular_day.over("season")))
    frame = frame.with_columns(_doubtful=doubtful.fill_null(False)).with_row_index("_index")
    restored = [
        row["_index"]
        for season in frame.filter(pl.col("_doubtful").any().over("season")).partition_by("season")
        for row in season.filter("_doubtful").iter_rows(named=True)
        if _is_regular(row, season, reading)
    ]
    reading.show(frame[restored], "kept on the table, though labelled like a final")
    stage = pl.when(pl.col("_index").is_in(restored)).then(pl.lit(REGULAR)).otherwise(_STAGE)
    frame = frame.with_columns(stage=stage).drop("_index", "_doubtful")
    reading.show(frame.filter(suggested), _TAKEN_AS_FINALS)
    return frame


def without_placeholders(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Set aside each final that is to be played by a name with no other match in its season."""
    if any(era.outsiders for era in reading.league.eras):
        return frame
    known = team_names(reading.league).known | reading.options.teams.keys()
    waiting = ~ON_THE_TABLE & (pl.col("status") == "scheduled")
    for label in frame.filter(waiting)["season"].unique().sort():
        season = frame.filter(season=label)
        finals, teams = season.filter(waiting), match_counts(season.remove(waiting)).keys()
        has_a_table = season.select(ON_THE_TABLE.any()).item()
        for name in sorted(match_counts(finals).keys() - teams - known) if has_a_table else ():
            theirs = involving(name)
            message = f"{shown(name)} plays only finals, and is taken for a team to be decided."
            is_a_team = alias("teams", name, meaning="it is a team")
            reading.at("warning", finals.filter(theirs).row(0, named=True), message, [is_a_team])
            frame = reading.set_aside(frame, theirs & (pl.col("season") == label), PLACEHOLDER)
    return frame


def _is_regular(row: Row, season: pl.DataFrame, reading: Reading) -> bool:
    """A clear label needs strong evidence against it, and a vague one only some."""
    sides, label = {row["home"], row["away"]}, row["_stage_label"]
    regular = season.filter(ON_THE_TABLE)
    days = (regular["date"] - row["date"]).dt.total_days()
    near, later = (match_counts(regular.filter(which)) for which in (days.abs() <= 1, days > 0))
    amid_a_round, play_on = bool(near) and sides.isdisjoint(near), sides <= later.keys()
    a_trophy = labels.kind(label) == labels.Kind.CUP
    clear = a_trophy or labels.is_clearly_knockout(label)
    teams, counts = len(match_counts(season)), match_counts(regular)
    just_final = not labels.is_knockout(label.lower().replace("final", ""))
    whole_round = just_final and len(match_counts(season.filter(label == _LABEL))) >= teams - 1
    if not (amid_a_round and play_on if clear else amid_a_round or play_on or whole_round):
        return False
    rules, _ = season_rules(season, reading.league)
    shares = {team: rules.matches_each(team, rules.team_count or teams) for team in sides}
    if all(shares.values()):
        return all(counts[team] < (share or 0) for team, share in shares.items())
    if clear:
        message = "{match} is labelled {_stage_label!r}, but is played in a regular round."
        reading.at("error", row, worded(message, row), _either_stage(dated_fixture(row)))
    return not clear


def season_rules(rows: pl.DataFrame, league: League) -> tuple[Rules, bool]:
    """As much as is known of the rules of one season's rows, and whether that is all of them."""
    label = rows["season"][0]
    year = first_year(label) or rows.select(pl.min("date")).item().year
    return league.usual_rules(label, year), league.knows(label, year)


def with_playoffs(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Give a knockout stage to the unlabelled rows that come after a season's regular matches."""
    if not frame["stage"].has_nulls():
        return frame
    frame, found, league = frame.with_row_index("_index"), [], reading.league
    is_wanted = pl.col("stage").has_nulls()
    if "competition" in frame.columns:
        is_wanted &= pl.col("competition").n_unique() == 1
    rows = in_order_of_play(frame.filter(is_wanted.over("season")).select(_NEEDED))
    for season in rows.partition_by("season"):
        rules, known = season_rules(season, league)
        has_playoffs = rules.finals or (not known and any(era.finals for era in league.eras))
        if (rules.matches or rules.meetings) and has_playoffs:
            playoffs = _playoffs(season, rules, league, known)
        else:
            playoffs = _unannounced_playoffs(season)
        unlabelled = playoffs.filter(playoffs["stage"].is_null())
        reading.show(unlabelled, _TAKEN_AS_FINALS)
        found += unlabelled["_index"].to_list()
    stage = pl.when(pl.col("_index").is_in(found)).then(pl.lit(FINALS)).otherwise("stage")
    return frame.with_columns(stage=stage).drop("_index")


def _playoffs(season: pl.DataFrame, rules: Rules, league: League, known: bool) -> pl.DataFrame:
    """Labelled knockout rows, and those that come after the teams' full share of matches."""
    counts = match_counts(season)
    # Teams from another division have far fewer matches than the season's own.
    fewest = sorted(counts, key=counts.__getitem__)[: len(rules.outsiders)]
    outsiders = {team for team in fewest if 4 * counts[team] <= max(counts.values())}
    count = max(len(counts) - len(outsiders), rules.team_count or 0)
    left = Counter({team: rules.matches_each(team, count) or 0 for team in counts})
    rows = season.select("home", "away", "stage").rows()
    label = season["season"][0]
    for ruling in league.rulings(label, first_year(label) or 0):
        # A match that was ruled on may have no row.
        if ruling.home and ruling.away:
            names = team_names(league)
            sides = tuple(names.get(name) or name for name in (ruling.home, ruling.away))
            if sides not in {row[:2] for row in rows}:
                left.subtract(team for team in sides if team in left)
    over = np.full(len(rows), 2)  # how many of a row's two sides have had their share
    for at, (home, away, stage) in enumerate(rows):
        if stage in (None, REGULAR) and outsiders.isdisjoint((home, away)):
            over[at] = (left[home] <= 0) + (left[away] <= 0)
            left[home] -= 1
            left[away] -= 1
    if not known and max(left.values()) < 0:
        return season.clear()  # every team played on, so this season was simply longer
    day = season["date"].to_physical().to_numpy()
    after_the_rest = day > day[over == 0].max(initial=day[0])
    # Once playoffs are under way, a later match is no stand-in for one that the file lacks.
    nearly_over = np.cumsum(over < 2) >= _NEARLY_ALL * np.count_nonzero(over < 2)
    begun = day[(over == 2) & nearly_over & season["stage"].is_null().to_numpy()]
    under_way = day > begun[1] if len(begun) > 1 else False
    return season.filter((over == 2) | ((over == 1) & after_the_rest) | under_way)


def match_counts(rows: pl.DataFrame) -> Counter[str]:
    return Counter(rows["home"].to_list() + rows["away"].to_list())


def in_order_of_play(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("date", "kickoff", "home", "away")


def leads(rows: pl.DataFrame, win: int = 1) -> Counter[str]:
    """Each team's wins less its losses. With a `win` of 2, it ranks as three points for one do."""
    lead = Counter[str]()
    for home, away, result in rows.select("home", "away", _RESULT).rows():
        lead[home] += win if result > 0 else result
        lead[away] += win if result < 0 else -result
    return lead


def leaders_matches(season: pl.DataFrame) -> pl.DataFrame | None:
    """A season's last matches, if only its leaders play them, and so play more than the rest."""
    counts = match_counts(season)
    if len(set(counts.values())) < 2:
        return None
    rows, lead = season.select("date", "home", "away", _RESULT).rows(), leads(season)
    before, pairings, start = counts.copy(), set(), None
    for at in range(len(rows) - 1, 0, -1):
        date, home, away, result = rows[at]
        before.subtract([home, away])
        lead.subtract({home: result, away: -result})
        pairings.add(frozenset((home, away)))
        going_on = set().union(*pairings)
        rest = counts.keys() - going_on
        if not rest or len(pairings) > len(going_on) + 1:
            break
        fewest, most = min(before.values()), max(before.values())
        if date == rows[at - 1][0] or fewest < max(_FEWEST_MATCHES, most / 2):
            continue
        behind = max(lead[team] for team in rest) - min(lead[team] for team in going_on)
        ahead = max(counts[team] for team in going_on) - max(counts[team] for team in rest)
        after_a_round_robin = fewest == most and all_met_equally(season[:at], len(counts))
        if (behind <= 1 < ahead) or (behind <= 0 and after_a_round_robin):
            start = at
        if fewest == most:
            break
    return None if start is None or draw_goes_on(season, start) else season[start:]


def draw_goes_on(season: pl.DataFrame, start: int) -> bool:
    """Whether the rows from `start` are full rounds of return matches, and so no finals.

    Finals that the better sides host can be that by chance, but seldom repeat the opening round.
    """
    rows, lead = season["home", "away"].rows(), leads(season[:start])
    later, last_host = rows[start:], {frozenset(sides): sides[0] for sides in rows[:start]}
    all_play = len(match_counts(season[start:])) >= len(lead) - 1
    hosts_take_turns = all(last_host.get(frozenset(sides)) == sides[1] for sides in later)
    as_at_first = {*map(frozenset, later)} == {*map(frozenset, rows[: len(later)])}
    a_worse_side_hosts = any(lead[home] < lead[away] for home, away in later)
    return all_play and hosts_take_turns and (as_at_first or a_worse_side_hosts)


def _unannounced_playoffs(season: pl.DataFrame) -> pl.DataFrame:
    """Any playoffs that neither a label nor the rules announce, among rows in order of play.

    They start once all teams have played equally often. Some teams then play no more, and those
    that go on to a new opponent have mostly beaten their last.
    """
    counts = match_counts(season)
    share = min(counts.values())
    regular_rows = share * len(counts) // 2
    after = season[regular_rows:]
    later = match_counts(after)
    are_playoffs = (
        share >= _FEWEST_MATCHES
        and 0 < len(later) <= (1 - _LEFT_OUT) * len(counts)
        and all(count - later[team] == share for team, count in counts.items())
        and after["date"][0] > season["date"][regular_rows - 1]
        and REGULAR not in after["stage"]
        and (after["stage"][0] is not None or _winners_go_on(after))
    )
    return after if are_playoffs else season.clear()


def _winners_go_on(rows: pl.DataFrame) -> bool:
    opponent: dict[str, str] = {}
    lead: Counter[str] = Counter()  # wins less losses, against a team's latest opponent
    went_on_after: list[int] = []
    for home, away, result in rows.select("home", "away", _RESULT).iter_rows():
        for team, other, sign in ((home, away, 1), (away, home, -1)):
            if opponent.setdefault(team, other) != other:
                went_on_after.append(lead.pop(team, 0))
                opponent[team] = other
            lead[team] += sign * result
    won, lost = sum(each > 0 for each in went_on_after), sum(each < 0 for each in went_on_after)
    return won >= 2 and won >= _WINNERS_GO_ON * (won + lost)


def all_met_equally(rows: pl.DataFrame, teams: int) -> bool:
    """Whether each pair of this many teams has met, at either ground, as often as any other."""
    meetings = rows.select(PAIRING.unique_counts()).to_series()
    return 2 * len(meetings) == teams * (teams - 1) and meetings.n_unique() == 1
