"""What people call the columns of a match file.

Headings are compared by `key`, so letter case, spaces and punctuation never matter.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.names import words
from leaguecast.odds.offers import EARLY_COLUMNS

SIDES = ("home", "away")
OF_OTHER_FILES = {"team", "player", "first_name", "surname", "player_id", "position", "minutes"}
OF_OTHER_FILES |= {"futures_date", "futures_season"}

# Each zone's abbreviations, and their offsets from UTC.
ZONES = {
    "Australia/Sydney": {"aest": "+10", "aedt": "+11"},
    "Australia/Adelaide": {"acst": "+0930", "acdt": "+1030"},
    "Australia/Perth": {"awst": "+08"},
    "Pacific/Auckland": {"nzst": "+12", "nzdt": "+13"},
    "Europe/London": {"bst": "+01"},
    "Europe/Paris": {"cet": "+01", "cest": "+02"},
    "America/New_York": {"est": "-05", "edt": "-04"},
    "America/Chicago": {"cst": "-06", "cdt": "-05"},
    "America/Denver": {"mst": "-07", "mdt": "-06"},
    "America/Los_Angeles": {"pst": "-08", "pdt": "-07"},
}
ZONE_OF = {name: zone for zone, offsets in ZONES.items() for name in offsets}
ZONE_OF |= {f"{region}t": ZONE_OF[f"{region}st"] for region in "ecmp"}  # as in PT
ZONE = (  # in a heading: an offset, a known abbreviation, or what looks like another zone's name
    r"(?i)(?:utc|gmt) ?(?:(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?)?"
    rf"|(?<![a-z])(?P<name>{'|'.join(ZONE_OF)}|(?<=\()(?-i:[A-Z]{{2,4}}T)(?=\))"
    r"|(africa|america|asia|australia|europe|pacific)/\w+"
    r"|(eastern|central|mountain|pacific)( time)?)(?![a-z])"
)

# Whole numbers that each side may have beside its score, and their other headings.
_COUNT_WORDS = {
    "goals": "goals goal",
    "behinds": "behinds",
    "tries": "tries",
    "conversions": "conversions",
    "penalty_goals": "penaltygoals",
    "field_goals": "fieldgoals",
    "two_point_field_goals": "twopointfieldgoals",
    "score_90": "score90",
    "shootout": "shootout pens pen penalties shootoutscore penaltyscore scorepenalties pso pk",
    "extra_time": "extratime aet et goalaet goalsaet scoreaet scoreet etscore etgoals goalset "
    "scoreextratime extratimescore extratimegoals aetscore",
}
COUNTS = tuple(_COUNT_WORDS)
_SIDE_WORDS = {
    "home": "home h team1 teama host homeside",
    "away": "away a v team2 teamb visitor visitors visiting road guest awayside",
}


def _sided(side: str, things: str) -> str:
    """Every way to join a side's name to a thing's, as in homescore, scorehome and hscore."""
    pairs = product(things.split(), _SIDE_WORDS[side].split())
    return " ".join(f"{name}{thing} {name}team{thing} {thing}{name}" for thing, name in pairs)


# For each of our columns, its usual headings, the surest first.
_HEADINGS = {
    "date": "date matchdate gamedate dateutc utcdate datetime dateandtime gameday dateplayed "
    "startdate localdate datum fecha data day",
    "time": "kickoff time kickofftime starttime ko start matchtime gametime localtime timestamp",
    "season": "season seasonyear seasonname campaign saison temporada term",
    "year": "year yr",
    "month": "month",
    "round": "round roundnumber roundno rnd rd matchday matchweek gameweek week wk gw roundname "
    "roundnum spieltag jornada journee rodada giornata",
    "stage": "stage roundtype phase gametype seasontype isfinal isplayoff finals playoff playoffs "
    "postseason ispostseason",
    "competition": "competition comp competitionname tournament tournamentname league leaguename",
    "division": "division div grade section tier divisionname gradename",
    "age_group": "agegroup agegrade",
    "gender": "gender sex",
    "match_type": "type matchtype fixturetype",
    "group": "group pool groupname conference",
    "status": "status matchstatus gamestatus",
    "home": "hometeam home hometeamname homename homeclub homeside hteam host hosts team1 teama "
    "teamhome heim heimmannschaft domicile mandante casa thuis",
    "away": "awayteam away awayteamname awayname awayclub awayside ateam visitor visitors "
    "visitingteam visitorteam roadteam guest guests team2 teamb teamaway visteam gast "
    "gastmannschaft exterieur visitante ospite uit",
    "teams": "match fixture game teams",
    "home_score": _sided("home", "sets setswon score") + " fthg hg hgoal score1",
    "away_score": _sided("away", "sets setswon score") + " ftag ag vgoal score2",
    "home_points": _sided("home", "points pts total runs"),
    "away_points": _sided("away", "points pts total runs"),
    "score": "finalscore sets score fulltime fulltimescore ft ftscore scoreline result "
    "ergebnis resultado resultat risultato uitslag",
    "extra_time": "extratime aet et scoreaet scoreet afterextratime",
    "penalties": "penalties pens pen shootout pso penaltyshootout",
    "overtime": "overtime ot decided decidedin otso",
    "winner": "winner winningteam wonby ftr res outcome",
    "venue": "venue venuename ground stadium arena location",
    "venue_as_given": "venueasgiven",
    "neutral": "neutral neutralvenue neutralsite neutralground isneutral",
    "shootout_winner": "shootoutwinner",
    "awarded_to": "awardedto",
    "notes": "notes note comment comments remarks",
    "home_odds": _sided("home", "odds winodds price moneyline"),
    "draw_odds": "drawodds oddsdraw drawprice",
    "away_odds": _sided("away", "odds winodds price moneyline"),
    "home_line": "homeline homespread homehandicap",
    "handicap_line": "handicapline",
    "home_handicap_odds": _sided("home", "handicapodds lineodds spreadodds"),
    "away_handicap_odds": _sided("away", "handicapodds lineodds spreadodds"),
    "total_line": "totalline",
    "over_odds": "overodds oddsover",
    "under_odds": "underodds oddsunder",
    **{name: name.replace("_", "") for name in EARLY_COLUMNS},
    "odds_source": "oddssource",
    "golden_point": "goldenpoint",
} | {
    f"{side}_{count}": _sided(side, text) for side in SIDES for count, text in _COUNT_WORDS.items()
}
HEADINGS = {name: tuple(dict.fromkeys(keys.split())) for name, keys in _HEADINGS.items()}
MEANINGS = {heading: name for name, keys in HEADINGS.items() for heading in keys}

# Headings that stand twice, once beside each team, and what the pair holds.
PAIRED = {
    **dict.fromkeys(["score", "g", "r", "runs", "sets", "result", "ft", "finalscore"], "score"),
    **dict.fromkeys(["points", "pts"], "points"),
    **{name: name for name in ("goals", "behinds", "tries", "xg", "odds")},
    **dict.fromkeys(["pens", "penalties"], "shootout"),
}

# The headings of a file with a row for each team, rather than for each match.
TEAM_ROW_HEADINGS = {
    "team": ("team", "teamname", "club", "teams", "tm", "winnertie", "winner", "us"),
    "opponent": ("opponent", "opposition", "opp", "opponents", "losertie", "loser", "them", "vs"),
    "for": ("for", "gf", "pf", "scored", "goalsfor", "pointsfor", "teamscore", "ptsw", "score"),
    "against": (
        *("against", "aga", "ga", "pa", "conceded", "goalsagainst", "pointsagainst", "ptsl"),
        *("opponentscore", "oppscore"),
    ),
}
AT_HOME_HEADINGS = {"home", "ishome", "ishome1", "washome", "athome", "homegame", "team1home"}
AT_HOME_HEADINGS |= {"ishometeam"}
_IN_A_HEADER = MEANINGS | {h: name for name, keys in TEAM_ROW_HEADINGS.items() for h in keys}

# A heading that is not listed is still understood if its words leave no doubt.
_WORD_MEANINGS = {
    **dict.fromkeys(["home", "host", "hosts", "h"], "home"),
    **dict.fromkeys(["away", "visitor", "visitors", "visiting", "road", "guest", "a"], "away"),
    **dict.fromkeys(["score", "goals", "goal"], "score"),
    **dict.fromkeys(["points", "pts"], "points"),
}
_EMPTY_WORDS = {"team", "side", "club", "name", "neutral", "final", "full", "time", "ft", "total"}
_EMPTY_WORDS |= {"teams", "str", "int", "count"}
# A word that says what a column is, whatever word of its publisher's stands before it.
_LAST_WORDS = {"neutral": "neutral", "playoff": "stage", "season": "season"}
_NO_PUBLISHERS = {*_WORD_MEANINGS, "pre", "post", "regular", "of"}  # as in `Pre season`


@lru_cache(maxsize=4096)
def key(heading: str) -> str:
    return re.sub(r"[?:#*\"]", "", "".join(words(heading[:200])))


def heading_words(heading: str) -> tuple[str, ...]:
    """The words of `homeTeam`, `home.team` or `Home team`."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])|[.:?]", " ", heading[:200]))


@lru_cache(maxsize=4096)
def meaning_of_words(heading: str) -> str | None:
    """Our column for a heading such as `Home/Neutral`, `Goals (H)` or `Date (local)`."""
    every = heading_words(heading)
    if "date" in every and len(every) <= 3:
        return "date"
    zoneless = MEANINGS.get(key(re.sub(ZONE, "", heading[:200])))
    if zoneless in ("date", "time"):
        return zoneless
    telling = [word for word in every if word not in _EMPTY_WORDS]
    meanings = {_WORD_MEANINGS.get(word) for word in telling}
    for side in SIDES:
        if meanings == {side} and len(telling[0]) > 1:
            return f"{side}_score" if {"final", "ft", "total", "full"} & {*every} else side
        for count in ("score", "points"):
            if meanings == {side, count}:
                return f"{side}_{count}"
    if len(every) == 2 and every[0] not in _NO_PUBLISHERS:
        return _LAST_WORDS.get(every[1])
    return None


def places_of(keys: list[str], wanted: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    """The place of each wanted column that is there, under the best of its headings."""
    present = {name: [each for each in choices if each in keys] for name, choices in wanted.items()}
    return {name: keys.index(found[0]) for name, found in present.items() if found}


def header_score(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many of our columns a row names: the header is the row that names most."""
    named = {key(heading): name for name, heading in chosen.items()}
    meanings = {
        named.get(key(cell)) or _IN_A_HEADER.get(key(cell)) or meaning_of_words(cell)
        for cell in cells
        if cell
    }
    return len(meanings - {None})


def column_name(typed: str) -> str:
    """Our name for the column that an option means."""
    name = "_".join(words(typed))
    if name in HEADINGS or name in OF_OTHER_FILES or name.startswith(("home_", "away_")):
        return name
    if key(typed) in MEANINGS:
        return MEANINGS[key(typed)]
    raise LeaguecastError(f"--column: no column is called '{typed}'.{suggest(typed, HEADINGS)}")
