"""How results show in a notebook."""

from collections.abc import Iterable
from html import escape

import polars as pl


def as_html(title: str, *tables: pl.DataFrame, notes: Iterable[str] = ()) -> str:
    """A heading, whole tables and notes, for `_repr_html_`. Users' text stays text."""
    with pl.Config(
        tbl_rows=100,
        tbl_cols=-1,
        float_precision=4,
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        parts = [table._repr_html_() for table in tables]
    parts += [f"<p>{escape(note)}</p>" for note in notes]
    return "\n".join([f"<p><strong>{escape(title)}</strong></p>", *parts])
