"""Team news as a user types it, such as `Patrick Cripps out 3 weeks`."""

import datetime as dt
import re

import polars as pl

from leaguecast.errors import LeaguecastError, suggest
from leaguecast.leagues.names import find_team, team_names
from leaguecast.matches.lineups import CURRENT_DAYS, NewsItem
from leaguecast.matches.matches import Matches, as_date
from leaguecast.reading import cells
from leaguecast.reading.findings import shown
from leaguecast.reading.lineups.players import plain_name, with_id

_LONGEST = 400  # characters in an item
_TOLD = 6  # players whom a name might mean
_NUMBERS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DAYS = {"day": 1, "week": 7, "month": 30}
_ITEM = re.compile(
    r"(?:(?P<given>\d{4}-\d\d-\d\d):? )?(?P<player>.+?)"
    r"(?: \((?:id (?P<id>\S+)|(?P<team>.+))\))?"
    r":? (?:(?:has )?(?:join(?:s|ed) (?P<joins>.+?)|(?P<retired>retire[sd]))"
    r"|(?:is )?(?:ruled )?(?P<status>out|in|back)"
    rf"(?: (?P<for>for )?(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week|month)s?"
    r"| until (?P<until>\S+)| (?:for )?(?:the )?(?P<season>season))?)\.?",
    re.IGNORECASE,
)
_EXAMPLES = (
    "Write it like 'Patrick Cripps out', 'Patrick Cripps out 3 weeks', 'Patrick Cripps out until "
    "2025-07-01', 'Patrick Cripps out for the season', 'Patrick Cripps in', "
    "'Patrick Cripps joins Sydney' or 'Patrick Cripps retired'."
)


def read_news(
    lines: list[str], sheets: pl.DataFrame, others: pl.DataFrame, matches: Matches
) -> tuple[NewsItem, ...]:
    """The items, the oldest first. Undated ones are the newest.

    `others` are rows of other competitions, or of reserves. News of those players is passed over.
    """
    stints, items = _stints(sheets, others), []
    for line in lines:
        try:
            item = _item(" ".join(str(line).split()), stints, matches)
        except LeaguecastError as error:
            raise LeaguecastError(f"Team news {shown(line)}: {error}") from None
        item.require_in_force(matches.frame["date"][0])  # any cut-off is not yet known
        if item.player_number >= 0:
            items.append(item)
    return tuple(sorted(items, key=lambda item: (item.given is None, item.given)))


def _stints(sheets: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Each player's time at each team. Those who are only in `others` have negative numbers."""
    if others.height:
        known = [plain_name(name) for name in sheets["_spelling"].unique()]
        plain = cells.each_distinct(others["player"], plain_name)
        others = others.with_columns(player_number=-plain.rank("dense").cast(pl.Int32))
        sheets = pl.concat([sheets, others.remove(plain.is_in(known)).sort("date")], how="diagonal")
    stints = sheets.group_by("player_number", "team", maintain_order=True).agg(
        pl.last("player", "date", "_id"), pl.col("_spelling").unique(), joined=pl.first("date")
    )
    spellings = pl.col("_spelling").explode().str.to_lowercase().implode().over("player_number")
    return stints.with_columns(spellings, plain=cells.each_distinct(stints["player"], plain_name))


def _item(text: str, stints: pl.DataFrame, matches: Matches) -> NewsItem:
    found = _ITEM.fullmatch(text) if len(text) <= _LONGEST else None
    if found is None:
        raise LeaguecastError(f"it is not understood. {_EXAMPLES}")
    playing = not found["retired"] and (found["status"] or "").lower() != "out"
    if playing and found["count"] and not found["for"]:
        raise LeaguecastError(f"say how long the player is out. {_EXAMPLES}")
    teams = sorted({*matches.teams, *stints["team"]})
    team = find_team(found["team"], matches.league, teams) if found["team"] else None
    if found["id"]:
        stints = stints.filter(pl.col("_id").str.ends_with(f"\n{found['id'].lower()}"))
    given = as_date(found["given"]) if found["given"] else None
    until = as_date(found["until"].rstrip(".")) if found["until"] else None
    if given and until and until < given:
        raise LeaguecastError("it ends before it starts. Check its dates.")
    days = None
    if count := (found["count"] or "").lower():
        number = int(count) if count.isdecimal() else max(_NUMBERS.index(count), 1)
        days = number * _DAYS[found["unit"].lower()]
    return NewsItem(
        _player(found["player"], team, given, stints),
        playing=playing,
        given=given,
        days=days,
        until=until,
        for_season=bool(found["season"]),
        joins=found["joins"] and _new_team(found["joins"], matches, teams),
        retired=bool(found["retired"]),
        text=cells.tidy(text) or "",
    )


def _new_team(name: str, matches: Matches, teams: list[str]) -> str:
    """One of these, or a club of the league that has yet to play."""
    try:
        return team_names(matches.league).get(name) or find_team(name, matches.league, teams)
    except LeaguecastError as error:
        raise LeaguecastError(f"{error} For one who leaves the league, write retired.") from None


def _player(name: str, team: str | None, given: dt.date | None, stints: pl.DataFrame) -> int:
    """The one player whom a name or surname meant on the day of the news or, failing that, now.

    So old news keeps its meaning when a player moves or retires, or a namesake arrives.
    """
    for day in (given, dt.date.max) if given else (dt.date.max,):
        people = _people_on(day, stints)
        people = people.filter(team=team) if team else people
        found = _called(name, people)
        if found.height == 1:
            return int(found["player_number"][0])
    if found.height:
        rows = found.select("player", "team", "_id", twin=found["player", "team"].is_duplicated())
        listed = [
            shown(with_id(player, key) if twin and key else f"{player} ({club})")
            for player, club, key, twin in rows.rows()
        ]
        raise LeaguecastError(f"say which player you mean: {' or '.join(sorted(listed)[:_TOLD])}.")
    typed = f" {plain_name(name)} "
    if any(f" {known} " in typed for known in people["plain"] if " " in known):
        raise LeaguecastError(f"it is not understood. Name one player at a time. {_EXAMPLES}")
    hint = suggest(name, people.filter("current")["player"].sort()) or " Check the spelling."
    sheets = f"team sheet of {team}" if team else "team sheet"
    raise LeaguecastError(f"no {sheets} has {shown(name)}.{hint}")


def _people_on(day: dt.date, stints: pl.DataFrame) -> pl.DataFrame:
    """Each player so far, with their latest team, and whether they are `current`."""
    begun = stints.filter(pl.col("joined") <= day).with_columns(pl.col("date").clip(None, day))
    people = begun.sort("date", "joined").unique("player_number", keep="last")
    since = pl.col("date").max() - pl.duration(days=CURRENT_DAYS)
    return people.with_columns(current=pl.col("date") > since)


def _called(name: str, people: pl.DataFrame) -> pl.DataFrame:
    """Those who have a name or surname. Any who are still playing come first."""
    typed, current = plain_name(name), pl.col("current")
    whole, surname = pl.col("plain") == typed, pl.col("plain").str.ends_with(f" {typed}")
    formerly = pl.col("_spelling").list.contains(name.lower())
    choices = map(people.filter, (current & whole, current & surname, whole, formerly))
    return next((found for found in choices if found.height), people.clear())
