"""Searching a table of results."""

from collections.abc import Sequence

import polars as pl

from corrigo.model import Page, check_page


def page_of(table: pl.DataFrame, searched: Sequence[str], text: str, offset: int, limit: int) -> Page:
    """Of the rows in which the `searched` columns hold each word of the text, in any case."""
    check_page(offset, limit)
    cells = pl.concat_str(pl.col(searched).cast(pl.String), separator=" ", ignore_nulls=True).str.to_lowercase()
    found = table.filter(True, *(cells.str.contains(word, literal=True) for word in text.lower().split()))
    return Page(len(found), found.slice(min(offset, len(found)), min(limit, len(found))).to_dicts())
