"""Which season each match belongs to. A date with the wrong year is an error."""

import datetime as dt
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

import polars as pl

from leaguecast.leagues.league import League
from leaguecast.leagues.seasons import first_year, season_on, split_label
from leaguecast.matches.matches import as_date
from leaguecast.reading import cells
from leaguecast.reading.findings import Reading
from leaguecast.reading.grammar.headings import SIDES
from leaguecast.reading.grammar.labels import round_number
from leaguecast.reading.options import NEW_SEASON, SAME_SEASON, Options
from leaguecast.reading.questions import answer
from leaguecast.reading.structure import stages
from leaguecast.reading.structure.stages import ON_THE_TABLE, match_counts

_OVERRUN = 62  # days by which a season may run into the next one's first months
_RESTART = 14  # days after its round 1 from which a team's next round 1 is another
_MOST_SEASONS = 1_000  # that are compared across sources
_NEARBY = 150  # days within which another competition's match goes with a season

Start = tuple[dt.date, str]  # a season's first day and its label
Stretch = tuple[dt.date, dt.date]  # the first and last days of a run of play
Doubts = dict[dt.date, str]  # the days on which a new season may start, and the sign of it

_BREAK = 28  # days; the shortest gap that may part two seasons, unless the rounds start again
_OFF_SEASON = 130  # longer than most winter breaks, or the suspensions of 2020
_NEARLY_A_YEAR = 335
_ENDLESS = 400  # no season is this long
_MOSTLY = 0.8  # of its matches, for a team's season to be over

_MOST_STRAYS = 10  # matches
_YEAR = 365.25
_FAR = 300  # days between two rows, for the year of one to be in doubt
_WRONG_YEAR = (
    "{match} is dated {date}, but the matches that it belongs with are in "
    "another year. Correct the year or, if it is right, give its season in a season column."
)


def latest_season(frame: pl.DataFrame) -> str:
    return str(frame["season"][frame["date"].arg_max() or 0])


def with_given_seasons(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Make the seasons that the files give agree with one another, and with their rows' dates."""
    if not frame["season"].count():
        return frame
    frame = _standard_labels(frame, reading.league)
    # Where a row's date contradicts its season, one of the two is a slip.
    spans, season = _spans(frame), pl.col("season")
    given = cells.each_distinct(frame["season"], first_year, pl.Int32)
    wrong = (pl.col("date").dt.year() - given).abs() > 1
    large = spans.filter(pl.col("size") >= 10)
    for source, label, first, _, last, _ in spans.filter(pl.col("size") == 1).head(100).rows():
        around = (pl.col("first") <= first) & (pl.col("last") >= last) & (season != label)
        if not large.filter(around, pl.col("_source") == source).is_empty():
            wrong |= (season == label) & (pl.col("_source") == source)
    message = "{match} is dated {date}, which does not fit the season {season!r}. Correct one."
    return reading.refuse(frame, wrong, message)


def with_every_season(frame: pl.DataFrame, reading: Reading) -> tuple[pl.DataFrame, Doubts]:
    """Fill in the seasons that are not given, and say where that was in doubt."""
    if not frame["season"].has_nulls():
        return frame, {}
    league, options = reading.league, reading.options
    days = frame["date"].unique().sort().to_list()
    doubts: Doubts = {}
    is_told = options.season_starts or NEW_SEASON in options.breaks.values()
    if league.season_start_month and not is_told:
        starts = _by_month(days, league)
    else:
        starts = _labelled(_by_breaks(frame, days, league, options, doubts))
    block = pl.Series([day for day, _ in starts]).search_sorted(frame["date"], "right") - 1
    label = pl.Series([label for _, label in starts]).gather(block)
    if frame["season"].count():
        label, doubts = _nearest_given(frame.with_columns(_block=block)).fill_null(label), {}
    return frame.with_columns(pl.col("season").fill_null(label)), doubts


def _nearest_given(frame: pl.DataFrame) -> pl.Series:
    """For each row, the season that another source gives on the nearest day of the same block."""
    given = frame.select("date", "_block", "season").drop_nulls().unique().sort("date", "season")
    rows = frame.select("date", "_block").with_row_index().sort("date")
    near = rows.join_asof(given, on="date", by="_block", strategy="nearest", check_sortedness=False)
    return near.sort("index")["season"]


def in_seasons_of(others: pl.DataFrame, chosen: pl.DataFrame) -> pl.DataFrame:
    """Other competitions' rows, in the chosen one's seasons wherever they are near one."""
    if others.is_empty():
        return others
    days = chosen.select("date", near="season", near_date="date").unique().sort("date", "near")
    rows = others.sort("date").join_asof(days, on="date", strategy="nearest")
    near = (pl.col("date") - pl.col("near_date")).dt.total_days().abs() <= _NEARBY
    after_the_last = pl.col("date") > days["date"][-1]
    rows = rows.with_columns(season=pl.when(near | after_the_last).then("near").otherwise("season"))
    # Seasons must follow one another, so none goes back to one that has been left.
    both = pl.concat([chosen.select("date", "season"), rows.select("date", "season")])
    order = pl.Enum(both.sort("date")["season"].unique(maintain_order=True))
    reached = pl.col("season").cast(order).to_physical().cum_max()
    season = pl.lit(order.categories).gather(reached)
    return rows.with_columns(season=season).drop("near", "near_date")


def _spans(frame: pl.DataFrame) -> pl.DataFrame:
    date, seasons = pl.col("date"), frame.group_by("_source", "season")
    middle = date.median().dt.date()
    spans = seasons.agg(first=date.min(), middle=middle, last=date.max(), size=pl.len())
    return spans.drop_nulls().sort("_source", "first", "season")


def _standard_labels(frame: pl.DataFrame, league: League) -> pl.DataFrame:
    """Give a season one label, when sources call it 2024, 2025 and 2024-25."""
    if (league.season_start_month or 1) > 1:
        # A bare year may be a season's first or its last, so the dates decide.
        own = [ruling.season for ruling in league.adjustments]
        own += [label for era in league.eras for label in era.seasons]
        vague = pl.col("season").str.contains(r"^\d{4}$") & ~pl.col("season").is_in(own)
        frame = frame.with_columns(pl.when(~vague).then("season"))
    if frame["_source"].n_unique() == 1:
        return frame
    earlier: list[tuple[int, str, dt.date, dt.date]] = []
    for source, label, first, middle, last, _ in _spans(frame).head(_MOST_SEASONS).rows():
        around = [name for other, name, a, b in earlier if other != source and a <= middle <= b]
        if around and all(label != name for _, name, _, _ in earlier):
            theirs = (frame["_source"] == source) & frame["season"].eq_missing(label)
            label = around[0]
            frame = frame.with_columns(season=frame["season"].set(theirs, label))
        earlier.append((source, label, first, last))
    return frame


def _stretches(days: list[dt.date], restarts: set[dt.date]) -> list[Stretch]:
    """The runs of play that have no break, and in which the rounds do not start again."""
    gaps = [
        (before, after)
        for before, after in pairwise(days)
        if (after - before).days >= _BREAK or after in restarts
    ]
    firsts = [days[0], *(after for _, after in gaps)]
    return list(zip(firsts, [*(before for before, _ in gaps), days[-1]], strict=True))


def _by_month(days: list[dt.date], league: League) -> list[Start]:
    """Seasons open in the league's month, unless the one before is still being finished."""
    stretches = _stretches(days, set())
    firsts = [first for first, _ in stretches]
    months = sorted({day.replace(day=1) for day in days})
    starts = []
    for opening, label in sorted({season_on(month, league) for month in months}):
        first, last = stretches[max(bisect_left(firsts, opening) - 1, 0)]
        finishing = first < opening <= last < opening + dt.timedelta(_OVERRUN)
        if finishing and (last - first).days < _NEARLY_A_YEAR:
            opening = last + dt.timedelta(1)
        starts.append((opening, label))
    return starts


def _by_breaks(
    frame: pl.DataFrame, days: list[dt.date], league: League, options: Options, doubts: Doubts
) -> list[Stretch]:
    """The seasons that breaks in play part. Play with no breaks is divided by calendar year."""
    said = [as_date(day) for day, verdict in options.breaks.items() if verdict == NEW_SEASON]
    said += options.season_starts or ()
    told = {days[bisect_left(days, start)] for start in said if start <= days[-1]}
    games = frame.select(
        pl.col("date", *SIDES, "home_score", "away_score", "shootout_winner", "_source", "status"),
        knockout=~ON_THE_TABLE,
        number=cells.each_distinct(frame["round"], round_number, pl.Int32),
    )
    restarts = _round_restarts(games)
    stretches = _stretches(days, restarts | told)
    if any((last - first).days > _ENDLESS for first, last in stretches):
        starts = sorted({dt.date(day.year, 1, 1) for day in days} | told)
        return [(start, dt.date(start.year, 12, 31)) for start in starts]
    games = games.unique(["date", *SIDES]).sort("date", "number", *SIDES)
    seasons = [stretches[0]]
    for first, last in stretches[1:]:
        before, after = _between(games, *seasons[-1]), _between(games, first, last)
        is_new = first in told or _starts_a_season(before, after, first in restarts, league)
        said_same = options.breaks.get(str(first)) == SAME_SEASON
        if is_new is None and options.season_starts is None and not said_same:
            resumes = f"play resumes after {(first - seasons[-1][1]).days} days"
            doubts[first] = "the rounds start again" if first in restarts else resumes
        if is_new and not said_same:
            seasons.append((first, last))
        else:
            seasons[-1] = (seasons[-1][0], last)
    return seasons


def _between(games: pl.DataFrame, first: dt.date, last: dt.date) -> pl.DataFrame:
    return games[games["date"].search_sorted(first) : games["date"].search_sorted(last, "right")]


def _round_restarts(games: pl.DataFrame) -> set[dt.date]:
    """The days on which teams that have had their round 1 begin another."""
    takes_place = pl.col("status").is_in(["played", "scheduled"])
    opening = games.filter(takes_place, number=1, knockout=False)
    if opening.is_empty():
        return set()
    sides = opening.unpivot(["home", "away"], index=["date", "_source"]).sort("date")
    is_later = pl.col("date").diff().dt.total_days() >= _RESTART
    again = sides.filter(is_later.over("_source", "value"))["date"]
    spells = sides.group_by(spell=is_later.fill_null(False).cum_sum()).agg(
        pl.col("date").min(), repeats=pl.col("date").is_in(again.implode()).sum()
    )
    return set(spells.filter(pl.col("repeats") > 2)["date"])


def ask_about_breaks(doubts: Doubts, frame: pl.DataFrame, reading: Reading) -> None:
    for day, sign in doubts.items():
        if day > frame.select(pl.min("date")).item():
            reading.at(
                "error",
                frame.filter(date=day).row(0, named=True),
                f"{sign} on {day}, which could be a new season or more of the same one. A season "
                f"column would say, and so would --season-starts {day} or --season-starts none.",
                [answer("breaks", str(day), said) for said in (NEW_SEASON, SAME_SEASON)],
            )


def _labelled(seasons: list[Stretch]) -> list[Start]:
    starts: list[Start] = []
    seen: Counter[str] = Counter()
    for first, last in seasons:
        # The season under way has not reached its second year yet.
        under_way = last == seasons[-1][1] and first.month > 6
        spans_two = last.year > first.year or (under_way and starts and "-" in starts[-1][1])
        label = split_label(first.year) if spans_two else str(first.year)
        seen[label] += 1
        starts.append((first, label if seen[label] == 1 else f"{label} ({seen[label]})"))
    return starts


def _starts_a_season(
    before: pl.DataFrame, after: pl.DataFrame, rounds_restart: bool, league: League
) -> bool | None:
    """Whether the play after a break is a new season. None means ask.

    The calendar decides if it can, then the labels, then the rules. The season so far and what
    follows are in date order, with `knockout`, and `number`, which is the round's.
    """
    resumes, ends = ((after["date"][at] - before["date"][0]).days for at in (0, -1))
    if resumes >= _NEARLY_A_YEAR or ends > _ENDLESS:
        return True
    gap = (after["date"][0] - before["date"][-1]).days
    old, new = match_counts(before), match_counts(after)
    same_clubs = new.keys() <= old.keys()
    if after["knockout"][0] or (not rounds_restart and _goes_on(before, after)):
        return False
    rules = league.usual_rules(str(before["date"][0].year), before["date"][0].year)
    quotas = {team: rules.matches_each(team, rules.team_count or len(old)) for team in old}
    shares = [old[team] / quota for team, quota in quotas.items() if quota]
    if before["knockout"][-1] and min(shares, default=1) >= _MOSTLY:
        return True
    may_resume = same_clubs and len(new) > 3 and ends < _NEARLY_A_YEAR + _RESTART
    if gap >= _OFF_SEASON and not may_resume:
        return True
    had_finals = before["knockout"].any() or stages.leaders_matches(before) is not None
    fewer_play = len(new) < len(old) and 2 * after.height <= before.height
    may_be_finals = fewer_play or after.height <= sum(tie.games for tie in league.ties(rules))
    if same_clubs and may_be_finals and not (had_finals or rounds_restart or gap >= _OFF_SEASON):
        return False
    if shares:  # what follows is the rest of the season if the rules have room for it
        left = before.height * (len(shares) / sum(shares) - 1)
        if min(shares) < 1 and after.height <= left + len(shares):
            return False
        return True if min(shares) >= _MOSTLY or gap >= _OFF_SEASON else None
    met_once = 2 * before.height == len(old) * (len(old) - 1)
    same_hosts = after.join(before, on=["home", "away"], how="semi").height
    are_return_matches = met_once and same_clubs and not same_hosts
    if rounds_restart:
        return True if gap >= _BREAK and not are_return_matches else None
    all_met = len(old) > 3 and stages.all_met_equally(before, len(old)) and not are_return_matches
    clubs_change = not same_clubs and before.height >= 2 * len(old)
    return None if gap >= _OFF_SEASON or clubs_change or had_finals or all_met else False


def _goes_on(before: pl.DataFrame, after: pl.DataFrame) -> bool:
    """Whether the round numbers go on, or a few matches follow that complete the draw."""
    old, new = match_counts(before), match_counts(after)
    earlier, later = before["number"].drop_nulls(), after["number"].drop_nulls().head(len(new))
    if len(earlier) and len(later) and later[0] > 1 and max(later) > max(earlier) - 2:
        return True
    if 3 * after.height > before.height or new.keys() - old:
        return False
    both = pl.concat([before, after]).remove(pl.col("knockout"))
    had = match_counts(both)
    others = [count for team, count in had.items() if team not in new]
    caught_up = bool(others) and all(had[team] == max(others) for team in new)
    return caught_up or stages.all_met_equally(both, len(old))


def with_years_checked(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Refuse a lone result far in the future, and rows that are whole years out of date order."""
    played = pl.col("status") == "played"
    last = frame.select(pl.col("date").filter(played).top_k(2).sort()).to_series()
    is_far = len(last) == 2 and (last[1] - last[0]).days >= _FAR
    if is_far and last[0] <= dt.date.today() < last[1]:
        frame = reading.refuse(frame, played & (pl.col("date") == last[1]), _WRONG_YEAR)
    if frame["date"].is_sorted():
        return frame
    rows = frame.select("_source", "season", "competition", day=pl.col("date").to_physical())
    sources = rows.with_row_index().partition_by("_source")
    slipped = [index for source in sources for index in _slipped_rows(source)]
    return reading.refuse(frame, pl.int_range(pl.len()).is_in(slipped), _WRONG_YEAR)


def _slipped_rows(rows: pl.DataFrame) -> list[int]:
    steps = rows["day"].diff()
    forwards, backwards = int((steps > 0).sum()), int((steps < 0).sum())
    jumps = (steps.abs() >= _FAR).arg_true().to_list()
    in_order = min(forwards, backwards) <= max(1, 0.1 * (forwards + backwards))
    if rows.height < 6 or not in_order or len(jumps) > max(2, rows.height // 20):
        return []
    direction = 1 if forwards >= backwards else -1
    found = []
    for start, end in pairwise([*jumps, rows.height]):
        years = round(steps[start] / _YEAR)
        whole_years = abs(steps[start] - years * _YEAR) <= 45
        is_last = end == rows.height
        comes_back = years * direction < 0 if is_last else round(steps[end] / _YEAR) == -years
        few = end - start <= min(40, rows.height / 3)
        # Rows that give another season, or another competition, are where they mean to be.
        labels = rows["season", "competition"]
        if whole_years and comes_back and few and labels.row(start - 1) == labels.row(start):
            found += rows["index"][start:end].to_list()
    return found


def without_stray_seasons(frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Refuse a season of one round whose teams are a match short in the nearest full season."""
    if not frame["_given_season"].has_nulls():
        return frame
    seasons = frame.group_by("season").agg(pl.len(), pl.min("date"))
    tiny = seasons.filter(pl.col("len") <= _MOST_STRAYS, 3 * pl.col("len") <= pl.max("len"))
    strays = []
    for label, size, day in tiny.head(20).rows():
        rows, full = frame.filter(season=label), seasons.filter(pl.col("len") >= 3 * size)
        nearest = full.sort((pl.col("date") - day).abs())["season"][0]
        season = frame.filter(season=nearest)
        own, counts = match_counts(rows), match_counts(season)
        is_apart = (season["date"] - day).dt.total_days().abs().gt(_BREAK).all()
        is_earlier = day < full.select(pl.min("date")).item()
        short = all(0 < counts[team] < max(counts.values()) + is_earlier for team in own)
        labelled = rows["_given_season"].count() or rows["_stage_label"].count()
        if short and is_apart and len(own) == 2 * size and not labelled:
            strays.append(label)
    return reading.refuse(frame, pl.col("season").is_in(strays), _WRONG_YEAR)
