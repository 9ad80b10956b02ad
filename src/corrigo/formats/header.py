"""Finding a table's header under its titles, and naming its columns."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from corrigo.formats.cells import as_text, column_key, unused_name

SAMPLE_ROWS = 200

Row = Sequence[str | None]


def extent(row: Row) -> int:
    """The number of cells up to the last filled one."""
    return max((place + 1 for place, cell in enumerate(row) if cell and cell.strip()), default=0)


def find_header(rows: Sequence[Row]) -> int:
    """The place of the header among the first rows, of which at least one is filled.

    A title is narrower than the table. So is a header whose last names are blank, but only slightly, and no
    empty row sets it apart.
    """
    extents = [extent(row) for row in rows]
    filled = sorted(filter(None, extents))
    width = filled[len(filled) * 3 // 4]
    first_full = next(place for place, cells in enumerate(extents) if cells >= width)
    return next(place for place, cells in enumerate(extents) if 2 * cells > width and all(extents[place:first_full]))


def report_titles(path: Path, titles: Sequence[Row]) -> None:
    if count := sum(extent(row) > 0 for row in titles):
        logging.getLogger("corrigo").warning("%s: skipped %d title row(s) above the header.", path, count)


def column_names(header: Iterable[str | None]) -> list[str]:
    """Names that are tidy and distinct. A blank one is named after its place, and a repeated one is numbered."""
    given = [" ".join((name or "").split()) for name in header]
    reserved = set(map(column_key, given))
    names: dict[str, str] = {}
    for place, name in enumerate(given, start=1):
        if not name or column_key(name) in names:
            name = unused_name(name or f"column_{place}", reserved | names.keys())
        names[column_key(name)] = name
    return list(names.values())


def under_header(header: Row, body: pl.DataFrame) -> pl.DataFrame:
    """Name a grid's columns, without its empty rows, its nameless empty columns and any repeats of its header."""
    blank = pl.DataFrame([_is_blank(column) for column in body])
    unwanted = blank.select(pl.all_horizontal(pl.all())).to_series()
    if body.width > 1 and all(dtype == pl.String for dtype in body.dtypes):
        repeats = [pl.nth(place).fill_null("") == (name or "") for place, name in enumerate(header)]
        unwanted |= body.select(pl.all_horizontal(repeats)).to_series()
    kept = [place for place, name in enumerate(header) if extent([name]) or not blank.to_series(place).all()]
    table = body.filter(~unwanted)[:, kept]
    table.columns = column_names(header[place] for place in kept)
    return table


def _is_blank(column: pl.Series) -> pl.Series:
    return as_text(column).str.strip_chars().fill_null("") == ""
