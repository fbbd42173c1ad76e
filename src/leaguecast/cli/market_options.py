"""The options and layout that the commands which deal in odds share."""

from typing import TYPE_CHECKING, Annotated, Literal

if TYPE_CHECKING:
    import polars as pl

OddsName = Literal["decimal", "fractional", "american"]
OddsOption = Annotated[OddsName, "How to write odds."]
MarginOption = Annotated[
    Literal["power", "shin", "proportional"], "How to take the bookmaker's margin out of odds."
]


def odds_cells(odds: "pl.Series", odds_format: str) -> "pl.Series":
    """Odds as a bookmaker shows them."""
    style = {"decimal": ".2f", "fractional": "s", "american": "+.0f"}[odds_format]
    return formatted(odds, style)


def signed_percents(shares: "pl.Series") -> "pl.Series":
    """Edges and returns, such as +2.5%."""
    return formatted(shares, "+z.1%")


def formatted(values: "pl.Series", style: str) -> "pl.Series":
    import polars as pl

    return values.map_elements(lambda value: format(value, style), pl.String)
