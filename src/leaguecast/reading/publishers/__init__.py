"""One small adapter for each publisher's layout. The rest of the reader names no publisher.

To add a layout, write an adapter like `FBREF` in soccer.py, and list it in `ADAPTERS`.
"""

from leaguecast.reading.grammar.headings import key
from leaguecast.reading.grid import Sheet
from leaguecast.reading.publishers import american, australian, fixturedownload, nested, soccer
from leaguecast.reading.publishers.adapter import OWN, Adapter

ADAPTERS = (
    australian.SQUIGGLE,
    nested.MLB,
    nested.NHL,
    nested.RUGBY_DATA,
    american.SPORTSDATAVERSE,
    fixturedownload.JSON,
    fixturedownload.CSV,
    soccer.MAIN_LEAGUES,
    soccer.NEW_LEAGUES,
    soccer.NEW_LEAGUE_FIXTURES,
    soccer.FOOTBALL_DATA_ORG,
    australian.AFL_TABLES,
    australian.FITZROY_RESULTS,
    australian.FITZROY_FIXTURE,
    soccer.FBREF,
    australian.AUS_SPORTS_BETTING,
    american.NFLVERSE,
    american.BASKETBALL,
    american.HOCKEY,
    soccer.OPENFOOTBALL,
)


def recognise(sheet: Sheet) -> Adapter:
    """The adapter for a sheet's layout."""
    keys = {key(heading) for heading in sheet.headings}
    for adapter in ADAPTERS:
        has_marks = keys.issuperset(adapter.marks) and keys & {*(adapter.one_of or adapter.marks)}
        if has_marks and (adapter.confirm is None or adapter.confirm(sheet)):
            return adapter
    return OWN


def from_own_format(text: bytes) -> Sheet | None:
    """The sheet in a UTF-8 text that only its publisher's adapter can read."""
    sheets = (adapter.from_text(text) for adapter in ADAPTERS if adapter.from_text)
    return next(filter(None, sheets), None)
