"""Finding a table's header under its titles, and naming its columns."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from corrigo.formats.cells import as_text, column_key, unused_name

SAMPLE_ROWS = 200
_PREAMBLE = re.compile(r"# |sep=")  # a comment, or the line that tells Excel the delimiter

Row = Sequence[str | None]


def extent(row: Row) -> int:
    """The number of cells up to the last filled one."""
    return max((place + 1 for place, cell in enumerate(row) if cell and cell.strip()), default=0)


def find_header(rows: Sequence[Row]) -> int:
    """The place of the header among the first rows, of which at least one is filled.

    A title fills fewer columns than the table. So may a header, but it names most of them, apart from the first
    (pandas leaves that blank), and no empty row sets it apart from the records.
    """
    filled = [{place for place, cell in enumerate(row) if cell and cell.strip()} for row in rows]
    extents = sorted(max(places) for places in filled if places)
    # The widest rows do not count, as they may be broken.
    columns = {place for place in set().union(*filled) if place <= extents[len(extents) * 3 // 4]}
    first_full = next(number for number, places in enumerate(filled) if places and max(places) >= max(columns))
    headers = (
        number
        for number, places in enumerate(filled)
        if places
        and 2 * len(places | {min(columns)}) > len(columns)
        and all(filled[number:first_full])
        and not (len(places) == 1 and _PREAMBLE.match(rows[number][0] or ""))
    )
    return next(headers, first_full)


def report_header(path: Path, rows: Sequence[Row], start: int) -> None:
    """Say so wherever the choice of header was a judgement."""
    warn = logging.getLogger("corrigo").warning
    if titles := sum(extent(row) > 0 for row in rows[:start]):
        warn("%s: skipped %d title row(s) above the header.", path, titles)
    if extent(rows[start]) == 1 and len(rows) > start + 2 and not extent(rows[start + 1]):
        warn("%s: took %r as the name of the only column. If it is a title, delete it.", path, rows[start][0])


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
