"""The account of some files: how every column, note and row was used, and all that is wrong."""

from dataclasses import dataclass

import polars as pl

from leaguecast.base.text import counted
from leaguecast.matches.columns import REGULAR, TEAMS
from leaguecast.matches.matches import Matches
from leaguecast.reading.findings import Problem, Reading
from leaguecast.reading.rows.typed_rows import PLACEHOLDER

_LEVELS = ("error", "warning", "set aside")
_UNPLAYED = ("scheduled", "postponed")


@dataclass(frozen=True)
class Account:
    """What `check` found. Its tables are polars frames.

    Attributes:
        matches: What could be read. It is fit to forecast from only if `errors` is 0.

    Examples:
        >>> import leaguecast as lc
        >>> account = lc.check(lc.invent("soccer", [2025], teams=4).matches.frame)
        >>> account.errors, account.files.select("rows", "played").row(0)
        (0, (12, 12))
    """

    matches: Matches | None
    findings: Reading

    @property
    def errors(self) -> int:
        """How many errors there are."""
        return len(self.findings.of("error"))

    @property
    def listed(self) -> list[Problem]:
        """Errors, warnings and rows set aside, each in the order of the files."""
        return sorted(
            self.findings.problems,
            key=lambda p: (_LEVELS.index(p.level), not p.file, p.file or "", p.row or 0),
        )

    @property
    def problems(self) -> pl.DataFrame:
        """`level, file, row, message`. The level is `error`, `warning` or `set aside`."""
        schema = {"level": pl.String, "file": pl.String, "row": pl.Int64, "message": pl.String}
        rows = [(each.level, each.file, each.row, each.message) for each in self.listed]
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def files(self) -> pl.DataFrame:
        """Each source's `layout`, and how its `rows` divide up before merging."""
        counts = ["played", "awarded", "unplayed", "called_off", "placeholders", "set_aside"]
        counts += ["refused", "rows"]
        rows = [
            (
                origin.name,
                origin.layout,
                origin.statuses["played"],
                origin.statuses["awarded"],
                sum(origin.statuses[status] for status in _UNPLAYED),
                origin.statuses["cancelled"] + origin.statuses["abandoned"],
                origin.set_aside[PLACEHOLDER],
                origin.set_aside.total() - origin.set_aside[PLACEHOLDER],
                max(origin.rows - origin.statuses.total() - origin.set_aside.total(), 0),
                origin.rows,
            )
            for origin in self.findings.origins
        ]
        schema = {"file": pl.String, "layout": pl.String} | dict.fromkeys(counts, pl.Int64)
        return pl.DataFrame(rows, schema, orient="row")

    @property
    def columns(self) -> pl.DataFrame:
        """`file, column, used_as` for every heading. An unused one's `used_as` is null."""
        rows = [
            (origin.name, heading, use)
            for origin in self.findings.origins
            for heading, use in origin.columns
        ]
        return pl.DataFrame(rows, {"file": str, "column": str, "used_as": str}, orient="row")

    @property
    def notes(self) -> pl.DataFrame:
        """`file, note, used_as, rows, first_row` for every different note."""
        schema = dict.fromkeys(["file", "note", "used_as"], pl.String()) | {"_row": pl.Int32()}
        listed = [
            notes.select("note", "_row", used_as="use", file=pl.lit(origin.name)).select(*schema)
            for origin in self.findings.origins
            for notes in origin.notes
        ]
        every = pl.concat([pl.DataFrame(schema=schema), *listed], how="vertical_relaxed")
        groups = every.group_by("file", "note", "used_as", maintain_order=True)
        return groups.agg(rows=pl.len(), first_row=pl.col("_row").min())

    @property
    def competitions(self) -> pl.DataFrame:
        """`competition, matches, teams, used_as`, where the files hold more than one."""
        schema = {"competition": str, "matches": int, "teams": int, "used_as": str}
        return pl.DataFrame(self.findings.competitions, schema, orient="row")

    @property
    def decisions(self) -> list[str]:
        """What was decided that changes a table, a sentence each."""
        return [
            f"{counted(len(rows), 'matches')} {rows['what'][0]}, from {rows['date'].sort()[0]}."
            for rows in self.findings.decisions
        ]

    @property
    def entries(self) -> pl.DataFrame:
        """All of the above, laid out as `problems`, with the levels `decided`, `used`, `unused`."""
        decided = pl.DataFrame({"message": self.decisions}, {"message": pl.String})
        parts = [self.problems, decided.with_columns(level=pl.lit("decided"))]
        for frame, name in (
            (self.columns, "column"),
            (self.notes, "note"),
            (self.competitions, "competition"),
        ):
            use = pl.col("used_as")
            entries = frame.select(
                pl.col("^file$"),
                pl.col("^first_row$").cast(pl.Int64).name.replace("first_", ""),
                level=pl.when(use.is_null() | use.str.starts_with("not "))
                .then(pl.lit("unused"))
                .otherwise(pl.lit("used")),
                message=pl.format(f"{name} '{{}}': {{}}", name, use.fill_null("not used")),
            )
            parts.append(entries)
        return pl.concat(parts, how="diagonal")

    @property
    def seasons(self) -> pl.DataFrame:
        """`season, first, last, teams, matches, played, unplayed, knockout` for each season."""
        if self.matches is None:
            return pl.DataFrame()
        own = self.matches.frame.filter(self.matches.in_competition)
        return own.group_by("season", maintain_order=True).agg(
            first=pl.col("date").min(),
            last=pl.col("date").max(),
            teams=TEAMS.len(),
            matches=pl.len(),
            played=(pl.col("status") == "played").sum(),
            unplayed=pl.col("status").is_in(_UNPLAYED).sum(),
            knockout=(pl.col("stage") != REGULAR).sum(),
        )

    @property
    def summary(self) -> str:
        """One line that counts the matches and the problems."""
        warnings = len(self.findings.of("warning"))
        verdict = f"{counted(self.errors, 'errors')}, {counted(warnings, 'warnings')}."
        if (read := self.matches) is None:
            return f"No matches read. {verdict}"
        return (
            f"{counted(len(read), 'matches')}, {counted(len(read.seasons), 'seasons')}, "
            f"{counted(len(read.teams), 'teams')}. {verdict}"
        )

    def __repr__(self) -> str:
        return "\n".join([self.summary, *(f"{each.level}: {each}" for each in self.listed)])
