"""What the general reader needs to know of one publisher's layout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from leaguecast.reading.grid import ColumnMap, Sheet

Books = Sequence[tuple[str | float, ...]]
AT_THE_GROUND = "local"  # as a zone: times that are no instants, as each ground has its own zone


@dataclass(frozen=True)
class Adapter:
    """An adapter renames and converts columns, and decides nothing else.

    Headings are written as `headings.key` spells them: in lower case, with no spaces or marks.
    """

    name: str
    marks: tuple[str, ...] = ()  # the headings by which the layout is known
    one_of: tuple[str, ...] = ()  # where anybody might use those, it also has one of these
    confirm: Callable[[Sheet], bool] | None = None  # where the headings alone are too common
    # Our name for a column, and its heading. An empty heading stops ours being looked for.
    columns: Mapping[str, str] = field(default_factory=dict)
    convert: Callable[[ColumnMap], None] | None = None  # makes our columns out of theirs
    # Each bookmaker's home, draw and away odds, the best first.
    odds: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)
    # For the columns of any other market, the headings of each bookmaker's prices, the best first.
    # A line that is always the same is given as its number.
    markets: Mapping[tuple[str, ...], Books] = field(default_factory=dict)
    zone: str | None = None  # of its times; the league's if None
    zone_from_name: Callable[[str], str | None] | None = None  # where the file's name holds it
    local_dates: bool = False  # its dates are the league's own, whatever the league's zone
    date_order: str | None = None
    ninety_minutes: bool = False  # scores leave out extra time
    long_rows: bool = False  # rows may run past the header
    from_text: Callable[[bytes], Sheet | None] | None = None  # for a format of its own


OWN = Adapter("own")  # anybody's own file, of which nothing is known beforehand
