"""Text tables: CSV, TSV and their cousins. Every cell is read as text, or 01310 would become 1310."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from io import StringIO
from itertools import islice
from pathlib import Path

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.files import read_text
from corrigo.formats.header import SAMPLE_ROWS, extent, find_header, report_header, under_header

DELIMITERS = "\t;|,"  # the rarest in ordinary text first, as that order breaks ties
NO_DELIMITER = "\x1f"
SAMPLE_CHARACTERS = 1_000_000
BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    sample: list[list[str]]  # the first rows
    start: int  # the place of the header among them
    quoted: bool = True

    @property
    def header(self) -> list[str]:
        return self.sample[self.start]

    @property
    def spaced(self) -> bool:
        """Whether a space follows every delimiter, as in a file typed by hand."""
        return len(self.header) > 1 and all(name.startswith(" ") for name in self.header[1:])


def read_delimited(path: Path) -> pl.DataFrame:
    text = read_text(path).rstrip("\x1a")  # the end-of-file mark of DOS programs
    if text.startswith("```"):  # copied from Markdown with its fence. The first line stays, so that lines count right.
        text = text[text.find("\n") :].rstrip().removesuffix("```")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if (layout := _find_layout(text[:SAMPLE_CHARACTERS])) is None:
        raise CorrigoError(f"{path} is empty.")
    report_header(path, layout.sample, layout.start)
    grid = _read_standard(text, layout)
    if grid is None:
        grid = _read_irregular(path, text, layout)
    return under_header(path, grid.row(0), pl.DataFrame(list(map(_blank_as_null, grid[1:]))))


def _find_layout(text: str) -> Layout | None:
    layouts = {}
    for delimiter in DELIMITERS + NO_DELIMITER:
        sample = list(islice(csv.reader(StringIO(text, newline=""), delimiter=delimiter), SAMPLE_ROWS))
        if not any(map(extent, sample)):
            return None
        layouts[delimiter] = Layout(delimiter, sample, find_header(sample))
    single_column = layouts.pop(NO_DELIMITER)
    return max(filter(_has_columns, layouts.values()), key=_fit, default=single_column)


def _has_columns(layout: Layout) -> bool:
    """False for a list such as "name / Smith, John / Doe, Jane", which looks like a title over two columns."""
    titles, rows = layout.sample[: layout.start], [row for row in layout.sample[layout.start :] if row]
    if len(layout.header) < 2:
        return False
    if not any(map(extent, titles)) or len(titles[-1]) == len(layout.header):
        return True
    regular = sum(len(row) == len(layout.header) for row in rows) >= 0.8 * len(rows)
    prose = 2 * sum(len(row) > 1 and row[1].startswith(" ") for row in rows) > len(rows)
    return regular and not (prose and titles[-1])


def _fit(layout: Layout) -> tuple[int, int]:
    width = len(layout.header)
    return sum(len(row) > 1 and extent(row) <= width for row in layout.sample), width


def _read_standard(text: str, layout: Layout) -> pl.DataFrame | None:
    """The header and body by Polars, which is much quicker but defined only for files that follow RFC 4180."""
    if layout.spaced or not _is_standard(text, layout.delimiter):
        return None
    with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):  # a row is wider than the header
        return pl.read_csv(
            text.encode(), separator=layout.delimiter, has_header=False, skip_rows=layout.start, schema=_schema(layout)
        )
    return None


def _is_standard(text: str, delimiter: str) -> bool:
    if '"' not in text and "\r" not in text:
        return True
    escaped = f"\\x{ord(delimiter):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{escaped}\r\n]*)'
    return bool(pl.Series([text]).str.contains(rf"\A{cell}(?:(?:{escaped}|\r?\n){cell})*\z").item())


def _read_irregular(path: Path, text: str, layout: Layout) -> pl.DataFrame:
    """The header and body by Python's reader, which takes stray quotes and old line ends, and counts lines."""
    rows = _rows(path, text, layout)
    try:
        batches = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
        return pl.concat([pl.DataFrame(batch, _schema(layout), orient="row") for batch in batches])
    except csv.Error as error:
        # Tab-separated files and plain lists often have no quoting at all, so a quote is just a character.
        if layout.quoted and layout.delimiter in ("\t", NO_DELIMITER):
            return _read_irregular(path, text, replace(layout, quoted=False))
        raise CorrigoError(
            f'{path}, line {error}: a quoted cell is not closed properly. Write a quote inside it as "".'
        ) from error


def _rows(path: Path, text: str, layout: Layout) -> Iterator[list[str]]:
    """Rows as wide as the header, from the header on. A csv.Error holds the line on which the bad row starts."""
    reader = csv.reader(
        StringIO(text, newline=""),
        delimiter=layout.delimiter,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.spaced,
        strict=True,
    )
    width, line = len(layout.header), 1
    try:
        for row in islice(reader, layout.start, None):
            if len(row) > width and extent(row) > width:
                raise CorrigoError(
                    f"{path}, line {line}: expected {width} fields, found {len(row)}. "
                    f"Is there an unquoted {layout.delimiter!r}?"
                )
            yield row if len(row) == width else (row + [""] * width)[:width]
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line) from error


def _blank_as_null(column: pl.Series) -> pl.Series:
    return column.replace("", None) if column.str.len_bytes().min() == 0 else column


def _schema(layout: Layout) -> dict[str, type[pl.String]]:
    return {f"column_{place}": pl.String for place in range(len(layout.header))}
