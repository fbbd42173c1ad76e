"""The front page: the forecast table, the week's movers and the race so far."""

from leaguecast.competition.ladder import describe
from leaguecast.report import charts
from leaguecast.report.pages import tips
from leaguecast.report.story import Context, Story
from leaguecast.report.wording import listing

_MOVERS = 4
_CLOSE, _OPEN = 0.88, 0.75  # the second and third teams' chances, as shares of the favourite's
_ON_A_PHONE = 6  # outcomes


def page(story: Story) -> Context:
    context = {"coming": story.tips(story.next_round), "round": tips.round_title(story)}
    if not story.season:
        return context
    groups: dict[str, list[Context]] = {}
    for row in story.standing.values():
        groups.setdefault(row.get("group", ""), []).append(row)
    if story.regular_over:
        groups = {k: sorted(rows, key=lambda row: row["position"]) for k, rows in groups.items()}
    rows, tally, kept = story.standing.values(), story.words.tally, story.trend
    raced = [name for name in story.focus if kept is not None and name in kept["outcome"]]
    raced.sort(key=lambda name: name != "champion")
    return context | {
        "headline": _headline(story),
        "contenders": _contenders(story)[:4],
        "groups": groups,
        "minor": _by_interest(story)[_ON_A_PHONE:],
        "followed": story.focus or [*story.labels],
        "started": any(row["played"] for row in rows),
        "lowest": min(row[f"{tally}_low"] for row in rows),
        "highest": max(row[f"{tally}_high"] for row in rows),
        "rulings": [describe(ruling) for ruling in story.season.competition.record.rulings],
        "movers": _movers(story),
        "races": [
            (
                story.labels[name],
                charts.odds(kept, name, league=story.league, label=story.labels[name]),
            )
            for name in raced
            if kept is not None
        ],
    }


def _by_interest(story: Story) -> list[str]:
    def dull(name: str) -> tuple[bool, bool]:
        settled = all(odds[name].proved for odds in story.odds.values())
        return settled and name != "champion", name not in story.focus

    return sorted(story.labels, key=dull)


def _contenders(story: Story) -> list[str]:
    """The teams that may yet be champions, likeliest first."""
    title = {team: odds["champion"] for team, odds in story.odds.items() if "champion" in odds}
    return sorted((team for team in title if title[team].p > 0), key=lambda team: -title[team].p)


def _headline(story: Story) -> str:
    teams, prize = _contenders(story), story.words.title
    if not teams:
        return f"How the {story.label} season could end"
    best = story.odds[teams[0]]["champion"]
    if best.proved:
        return f"{teams[0]} have won the {prize}"
    rivals = [story.odds[team]["champion"].p / best.p for team in teams[1:]] + [0, 0]
    if rivals[1] > _OPEN:
        return f"The race for the {prize} is wide open"
    if rivals[0] > _CLOSE:
        return f"{listing(teams[:2])} are neck and neck for the {prize}"
    degree = "clear favourites" if best.p > 0.6 else "favourites"
    return f"{teams[0]} are {degree} for the {prize}"


def _movers(story: Story) -> dict[str, list[tuple[str, str]]]:
    """The teams whose prospects rose most and fell most, each with the outcome that moved most."""
    moves = []
    for team, odds in story.odds.items():
        name = max(story.focus or odds, key=lambda name: abs(odds[name].change))
        moves.append((odds[name].change * (-1 if odds[name].unwanted else 1), team, name))
    moves.sort(key=lambda move: -abs(move[0]))
    lists = {
        title: [(team, name) for gain, team, name in moves if gain * sign > 0][:_MOVERS]
        for title, sign in (("Better off", 1), ("Worse off", -1))
    }
    return {title: teams for title, teams in lists.items() if teams}
