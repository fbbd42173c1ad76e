"""Which column of a file of team sheets is which: our own layout, and fitzRoy's exports."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from leaguecast.errors import LeaguecastError
from leaguecast.reading.findings import Reading
from leaguecast.reading.grammar.headings import key, places_of


def _nested(*fields: str) -> list[str]:
    """The headings of a player's fields in the AFL's feed, which nests them in several ways."""
    paths = ("player", "playerplayername", "playerplayerplayer")
    return [path + field for field in fields for path in paths]


# Each column's headings, the best first, without letter case, spaces or punctuation.
HEADINGS = {
    "date": ("date", "matchdate", "utcstarttime"),
    "team": ("playingfor", "playerteam", "teamname", "team", "club"),
    "player": ("player", "playername", "fullname", "name"),
    "first_name": ("firstname", "givenname", "forename", *_nested("firstname", "givenname")),
    "surname": ("surname", "lastname", "familyname", *_nested("lastname", "surname")),
    "player_id": ("playerid", "playerplayerid", "playerplayerplayerplayerid"),
    "position": ("position", "pos", "playerposition", "playerplayerposition"),
    "minutes": ("minutes", "minutesplayed", "numminutes", "mins", "min", "mp", "toi", "timeonice"),
    "competition": ("competition", "comp", "division", "div", "grade"),
}

# The headings that mark each source behind fitzRoy. Each numbers its players in its own way.
_FITZROY = {
    "fitzRoy (AFL Tables)": {"playingfor", "surname"},
    "fitzRoy (AFL)": {"utcstarttime", "teamid"},
    "fitzRoy (Fryzigg)": {"playerteam", "playerlastname", "matchid"},
    "fitzRoy (FootyWire)": {"matchid", "opposition", "player", "hb"},
}
# Those files hold much else, so only these are taken as statistics.
_FITZROY_STATISTICS = {
    "kicks": ("k",),
    "marks": ("m",),
    "handballs": ("hb",),
    "goals": ("g",),
    "behinds": ("b",),
    "hit_outs": ("ho",),
    "tackles": ("t",),
    "rebound_50s": ("rebounds", "r50"),
    "inside_50s": ("insidefifties", "i50"),
    "clearances": ("clearancestotalclearances", "cl"),
    "clangers": ("cg",),
    "free_kicks_for": ("freesfor", "ff"),
    "free_kicks_against": ("freesagainst", "fa"),
    "contested_possessions": ("cp",),
    "uncontested_possessions": ("up",),
    "contested_marks": ("cm",),
    "marks_inside_50": ("marksinsidefifty", "mi5"),
    "one_percenters": (),
    "goal_assist": ("goalassists", "ga"),
}
_NO_STATISTIC = re.compile(
    r"(match|game|team|row)?(id|no|number)|season|year|round|week"
    r"|(jumper|jersey|guernsey|shirt|squad).*"
    r"|age|attendance|(home|away)?score|column\d+|unnamed.*|"
)
_SAME = {"division": "competition"}  # what files of matches tell apart, and team sheets do not
OWN = "team sheets"


class SheetColumns(NamedTuple):
    """A file's layout, and the place of each of its columns by our name for it."""

    layout: str
    places: dict[str, int]
    statistics: dict[str, int]  # the columns that are statistics if they hold numbers


def find_columns(headings: list[str], chosen: Mapping[str, str]) -> SheetColumns:
    """`chosen` holds those that the user named. The date, the team and the player are needed."""
    keys = [key(heading) for heading in headings]
    layout = next((name for name, marks in _FITZROY.items() if marks <= {*keys}), OWN)
    places = places_of(keys, HEADINGS)
    if layout == "fitzRoy (AFL Tables)":
        places |= places_of(keys, {"player_id": ("id",)})
    named = {_SAME.get(name, name): (key(heading),) for name, heading in chosen.items()}
    places |= places_of(keys, {name: named[name] for name in named.keys() & HEADINGS.keys()})
    missing = [name for name in ("date", "team") if name not in places]
    if "player" not in places and "surname" not in places:
        missing.append("player")
    if missing:
        raise LeaguecastError(
            f"it has no column headed {' or '.join(missing)}. Team sheets need date, team and "
            "player, with a row for each player in each match. Say what yours are called, as in "
            f"--column {missing[0]}=HEADING."
        )
    if layout != OWN:
        wanted = {name: (key(name), *others) for name, others in _FITZROY_STATISTICS.items()}
        return SheetColumns(layout, places, places_of(keys, wanted))
    labels = [place for name, place in places.items() if name not in ("minutes", "competition")]
    statistics = {
        "minutes" if place == places.get("minutes") else "_".join(heading.lower().split()): place
        for place, heading in enumerate(headings)
        if place not in labels and not _NO_STATISTIC.fullmatch(keys[place])
    }
    ours = {*HEADINGS, "player_number"} - {"minutes"}
    usable = [name for name in statistics if name not in ours and name[0] not in "_^*"]
    return SheetColumns(layout, places, {name: statistics[name] for name in usable})


def point_out_team_sheets(reading: Reading) -> None:
    """Add a remedy to the first error of each file of matches that looks like team sheets."""
    first_errors = {problem.file: problem for problem in reversed(reading.of("error"))}
    for file, problem in first_errors.items():
        if file and _looks_like_team_sheets(file, reading.headings.get(file, [])):
            hint = "If the file holds team sheets, give it with --lineups, beside the matches."
            hinted = problem._replace(message=f"{problem.message} {hint}")
            reading.problems[reading.problems.index(problem)] = hinted


def _looks_like_team_sheets(file: str, headings: list[str]) -> bool:
    try:
        find_columns(headings, {})
    except LeaguecastError:
        return file.lower().endswith(".parquet")  # only team sheets are read from those
    return True
