"""The forms that a status or a note may take. A cell counts only if the whole of it is one."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from leaguecast.leagues.names import core_words, words
from leaguecast.reading.cells import NEUTRAL_GROUND

LIVE = "live"  # under way: unplayed, whatever the score so far
REMARK = "remark"  # as an answer: the text changes nothing
STANDS = "the result stands"

# Feeds' codes. Many are ordinary words, so they count only as a status or in place of a score.
_CODES = {
    "played": "played final finished complete completed fulltime ft aet pen result done ended "
    "concluded matchfinished closed official postgame gameover finalot finalso finalaet finalpen "
    "ot so afterextratime afterpenalties afterovertime",
    "scheduled": "scheduled fixture upcoming unplayed notplayed notstarted ns timed pending future "
    "tbd tba tbc v vs x rescheduled placeholder unconfirmed unconfirmedteams confirmedteams "
    "provisional pregame prematch preview created",
    "postponed": "postponed pp ppd pst p postp",
    "cancelled": "cancelled canceled canc cc void voided annulled",
    "abandoned": "abandoned aband abd aa suspended",
    LIVE: "live inprogress inplay halftime ht paused firsthalf secondhalf",
}
_STATUSES = {code: status for status, text in _CODES.items() for code in text.split()}
_MATCH_CLOCK = re.compile(
    r"(?i)\d+(\+\d+)?['’]|(q\d|\d(st|nd|rd|th) (qtr|quarter|half|period|inning))[ \d:]*"
)


class Meaning(NamedTuple):
    """What a form says of its match. Sides are `home` and `away`."""

    use: str  # what the account calls it
    status: str | None = None
    winner: str | None = None  # of an awarded match: a side, `neither` or, for a draw, `both`
    withdrawn: str | None = None
    overtime: str | None = None  # `overtime` or `shootout`
    shootout_winner: str | None = None


FORFEIT, FRIENDLY, NEUTRAL = "a forfeit", "a friendly", "a neutral ground"
CUP, STAGE = "a cup tie", "a stage"

# In these, `named` is the side that the form names, and `other` is its opponent.
_NAMED_WINS = Meaning("awarded to the {} side", "awarded", "named")
_TEAM, _GIVEN_UP = "(?P<named>.+?)", "(?:forfeit(?:ed|s)?|ff)"
_BEAT = "(w[io]n|wins|(beat|def|defeated) (?P<other>.+))"
_RAIN = "(?:wash(?:ed)? ?out|rained (?:off|out))"
_FINAL = "((grand|semi|quarter|preliminary|elimination|qualifying) ?)?final"
_FORMS = {
    "played|ft|full time|finished|completed?": Meaning("played", "played"),
    "(abandoned )?result stands": Meaning(STANDS, "played"),
    f"postponed|p p|not played|{_RAIN}": Meaning("postponed", "postponed"),
    "cancell?ed|void(ed)?": Meaning("cancelled", "cancelled"),
    "abandoned|a a|no result": Meaning("abandoned", "abandoned"),
    "awarded|awd|walk ?over|w ?o": Meaning("awarded", "awarded"),
    _GIVEN_UP: Meaning(FORFEIT, "awarded"),
    f"(double|both teams) {_GIVEN_UP}": Meaning("a double forfeit", "awarded", "neither"),
    f"(({_RAIN}|abandoned|cancell?ed) )?points shared": Meaning("shared points", "awarded", "both"),
    f"{_TEAM} {_GIVEN_UP}": _NAMED_WINS._replace(winner="other"),
    f"{_GIVEN_UP} (by )?{_TEAM}": _NAMED_WINS._replace(winner="other"),
    f"(walk ?over|awarded) to {_TEAM}": _NAMED_WINS,
    f"{_TEAM} {_BEAT} (by|on) (forfeit|walk ?over)": _NAMED_WINS,
    f"{_TEAM} withdrawn": Meaning("a withdrawal", "cancelled", withdrawn="named"),
    r"\d?ot|aet|(after )?(overtime|extra time)": Meaning("overtime", overtime="overtime"),
    "so|shoot ?out": Meaning("shootout", overtime="shootout"),
    rf"{_TEAM} won (\d+ \d+ )?on (penalties|pens)": Meaning(
        "shootout", overtime="shootout", shootout_winner="named"
    ),
    f"(played at (a )?)?{NEUTRAL_GROUND}": Meaning(NEUTRAL),
    "(friendly|pre ?season|exhibition|practice|trial)( match| game)?": Meaning(FRIENDLY),
    "scratch match": Meaning(FRIENDLY),
    "cup( tie| match| game)?": Meaning(CUP),
    f"({_FINAL}|[qsg]f) ?\\d?|play ?offs?|\\d(rd|th) place": Meaning(STAGE),
    REMARK: Meaning("a remark"),
}
_OPPONENT = {"home": "away", "away": "home"}

# Every form is short, or has one of these words. This spares a long file's remarks the forms.
MAY_BE_A_FORM = r"(?i)^.{0,32}$|forfeit|ff\W*$|^\W*ff|walk|awarded|withdrawn|pen|shared|neutral"

# Words in a remark that suggest that a form was meant. They only ever raise a doubt.
TELLS_OF_A_FORFEIT = (
    r"(?i)\b(forf(ei|ie|ai)t|ff\b|walk.?over|w/?o\b|default|no[- ]?show|withdr[ae]w|w/d\b"
    r"|conceded\W*$|(did ?n.?t|did not|failed to) (show|turn up)|(field|raise) a (team|side)"
    r"|^(match |game )?awarded|awarded (it|the (match|game))|expelled|disqualif)"
)
TELLS_OF_NO_MATCH = r"(?i)\b(abandon|void|annul|cancel|called off|points (shared|split)|expunged)"
TELLS_OF_DELAY = rf"(?i)\b(postponed|{_RAIN})"
TELLS_OF_A_RULING = (
    r"(?i)\b(deduct|docked|stripped|ineligible|unregistered|overturn|protest|struck (out|off)"
    r"|(not|n't) count|no (\w+ )?(points|pts)|grading|(result|score) (was )?reversed|be replayed"
    r"|unfit|no (game|play)|neither|friendly|pre.?season|neutral"
    r"|(cup|shield|trophy)( tie| match| game| [qs]f| r\w* ?\d)?$"
    r"|(finals?|play.?offs?)$)"
)
# These are also said of the play, so they tell of something only beside a blank score.
TELLS_IF_UNPLAYED = (
    r"(?i)\b(awarded|conce[ds]|scratch|gave|folded|disband|resign|(pulled|dropped) out|unable to"
    r"|^(w|[ha].?w|l|win|loss)$|left the"
    r"|no (team|side)\b|(points?|pts?) (each|to)\b|drawn?\W*$|(won'?t|not) be replayed)"
)
BEGINS_ABANDONED = (
    r"(?i)^((match|game) (was )?)?(abandoned|called off)( ?[-–,;:(.]| \d| (at|after|due|in|on)\b)"
)


def status_word(text: str) -> str | None:
    """The status that a cell gives in one word or code, such as `FT`, `P-P` or `STATUS_FINAL`."""
    if _MATCH_CLOCK.fullmatch(text.strip()):
        return LIVE
    return _STATUSES.get(re.sub(r"^status|\d(?=ot$)", "", "".join(words(text))))


def is_telling(text: str) -> bool:
    """Whether a text gives a status, or has a word such as forfeit or abandoned."""
    meaning = read_note(text, (), ())
    has_a_word = re.search(TELLS_OF_A_FORFEIT, text) or re.search(TELLS_OF_NO_MATCH, text)
    return bool(has_a_word or (meaning and meaning.status not in (None, "played")))


def read_note(text: str, home: Sequence[str], away: Sequence[str]) -> Meaning | None:
    """What a cell says, or None if it is a remark. `home` and `away` are each side's names."""
    for meaning, teams in _forms_of(text):
        if "named" not in teams:
            return meaning
        side = side_named(teams["named"], home, away)
        other = teams.get("other")
        if side and (not other or side_named(other, home, away) == _OPPONENT[side]):
            sides = {"named": side, "other": _OPPONENT[side]}
            meaning = Meaning(*(sides.get(part, part) for part in meaning))  # type: ignore[arg-type]
            return meaning._replace(use=meaning.use.format(meaning.winner))
    return None


@lru_cache(maxsize=4096)
def _forms_of(text: str) -> list[tuple[Meaning, dict[str, str]]]:
    """Each form that a text fits, with the words that stand where it has teams."""
    spaced = " ".join(words(re.sub("[:;!]", " ", text)))
    fits = ((_FORMS[form], re.fullmatch(f"(?:match |game )?(?:{form})", spaced)) for form in _FORMS)
    return [(meaning, found.groupdict()) for meaning, found in fits if found]


def side_named(text: str, home: Sequence[str], away: Sequence[str]) -> str | None:
    """The side that some words name: by the whole of its name, or a part that is its alone."""
    typed = " ".join(core_words(text))
    spellings = [[" ".join(core_words(name)) for name in names] for names in (home, away)]
    whole = [typed in names for names in spellings]
    in_part = [any(f" {typed} " in f" {name} " for name in names) for names in spellings]
    if typed in _OPPONENT:  # unless the other side is a club such as Home Farm
        return None if in_part[typed == "home"] else typed
    for is_home, is_away in (whole, in_part):
        if is_home != is_away:
            return "home" if is_home else "away"
    return None
