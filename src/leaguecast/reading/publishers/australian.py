"""The publishers of Australian football's results, and of Australian bookmakers' odds."""

import re

import polars as pl

from leaguecast.odds.offers import HANDICAP, TOTAL
from leaguecast.reading.grid import ColumnMap, Sheet, check_size
from leaguecast.reading.publishers.adapter import AT_THE_GROUND, Adapter

_ROW = re.compile(r"^\d+\. +\d\d?-[A-Z][a-z]{2}-\d{4} ", re.MULTILINE)
_WIDTHS = {
    "AFL Tables number": 7,
    "date": 17,
    "round": 5,
    "home": 18,
    "home_score": 17,
    "away": 18,
    "away_score": 18,
    "venue": 200,
}


def _big_list(text: bytes) -> Sheet | None:
    if not _ROW.search(text[:100_000].lstrip()[:1000].decode(errors="ignore")):
        return None
    lines = text.decode().rstrip().split("\n")
    check_size(len(lines), len(_WIDTHS))
    start = next(at for at, line in enumerate(lines) if _ROW.match(line.lstrip()))
    rows = pl.Series(lines[start:]).str.strip_chars()
    cells, offset = {}, 0
    for name, width in _WIDTHS.items():
        cells[name] = rows.str.slice(offset, width).str.strip_chars()
        offset += width
    return Sheet(list(cells), pl.DataFrame(cells), start + 1)


# AFL Tables' list of every match, `bg3.txt`, whose columns have fixed widths.
AFL_TABLES = Adapter("AFL Tables", marks=("afltablesnumber",), from_text=_big_list)


def _convert_squiggle(columns: ColumnMap) -> None:
    # A game that is not complete has a score all the same: 0-0, or the score so far.
    complete = columns.take("complete", "status").cast(pl.Float64, strict=False).fill_null(0)
    columns.cells["status"] = _text_where(complete != 100, "in progress")

    # A final whose teams are not yet known has none.
    for side in ("home", "away"):
        columns.cells[side] = columns.cells[side].fill_null("TBA")

    # The wildcard round's code is not known, and may be the regular season's, so its name decides.
    is_final = columns.take("isfinal", "stage").cast(pl.Float64, strict=False)
    columns.cells["stage"] = _text_where(is_final > 0, "finals")


def _text_where(mask: pl.Series, text: str) -> pl.Series:
    return pl.select(pl.when(mask).then(pl.lit(text))).to_series()


SQUIGGLE = Adapter(
    "Squiggle",
    marks=("hteam", "ateam", "complete"),
    columns={"unix_time": "unixtime", "round_name": "roundname", "time": "", "stage": ""},
    convert=_convert_squiggle,
)


# Results and fixtures exported from the R package fitzRoy.
FITZROY_RESULTS = Adapter("fitzRoy", marks=("roundtype", "homepoints", "homebehinds"))
FITZROY_FIXTURE = Adapter(
    "fitzRoy",
    marks=("utcstarttime", "compseasonid", "hometeamname"),
    columns={
        "date": "utcstarttime",
        "season": "compseasonyear",
        "round": "roundroundnumber",
        "round_name": "roundname",
        **{
            f"{side}_{ours}": f"{side}score{theirs}"
            for side in ("home", "away")
            for ours, theirs in (("score", "totalscore"), ("goals",) * 2, ("behinds",) * 2)
        },
    },
)


AUS_SPORTS_BETTING = Adapter(
    "aussportsbetting.com",
    marks=("hometeam", "awayteam", "playoffgame"),
    one_of=("kickofflocal", "homeodds", "homeoddsclose"),
    columns={"stage": "playoffgame", "time": "kickofflocal", "home_line": "homelineclose"},
    odds={
        "close": ("homeoddsclose", "drawoddsclose", "awayoddsclose"),
        "prematch": ("homeodds", "drawodds", "awayodds"),
    },
    markets={
        HANDICAP: [("homelineclose", "homelineoddsclose", "awaylineoddsclose")],
        TOTAL: [("totalscoreclose", "totalscoreoverclose", "totalscoreunderclose")],
    },
    zone=AT_THE_GROUND,
    date_order="dmy",
)
