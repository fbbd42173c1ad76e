"""Where a league's results can be downloaded."""

from leaguecast.leagues.section import Section


class Feed(Section):
    url: str
