"""Tables out: CSV, TSV, Excel, Parquet and JSON Lines."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text
from corrigo.formats.excel import write_excel
from corrigo.formats.files import check_writable, replacing

_FORMULA = r"^\s*[=+\-@]"
# These start like a formula but can call nothing: signed numbers, amounts, phone numbers, a dash for a blank.
_HARMLESS = r"(?i)^\s*[+-][\d\s().,/%'\p{Sc}-]*(e[+-]?\d+|(x|ext\.?)\s*\d+)?$"


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write in the format that the suffix names. A failure leaves an earlier file as it was."""
    check_table_destination(path)
    with replacing(path) as draft:
        _WRITERS[path.suffix.lower()](frame, draft)


def check_table_destination(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise CorrigoError(f"Cannot tell which format to give {path}. End its name with one of {', '.join(_WRITERS)}.")
    check_writable(path)


def _write_delimited(frame: pl.DataFrame, path: Path, separator: str) -> None:
    header = _defused(pl.Series(frame.columns, dtype=pl.String))
    columns = [column if column.dtype.is_integer() else _defused(as_text(column)) for column in frame]
    with path.open("wb") as file:
        # The header goes out as a row, as two names may be equal once defused.
        header.to_frame().transpose().write_csv(file, separator=separator, include_header=False)
        pl.DataFrame(columns).write_csv(file, separator=separator, include_header=False)


def _defused(text: pl.Series) -> pl.Series:
    """Put an apostrophe before the cells that a spreadsheet would run."""
    suspects = text.str.contains(_FORMULA).arg_true()
    formulas = suspects.filter(~text.gather(suspects).str.contains(_HARMLESS))
    return text.clone().scatter(formulas, "'" + text.gather(formulas)) if len(formulas) else text


def _write_parquet(frame: pl.DataFrame, path: Path) -> None:
    frame.write_parquet(content := BytesIO())  # Polars would report a full disk as a malformed file
    path.write_bytes(content.getbuffer())


def _write_json_lines(frame: pl.DataFrame, path: Path) -> None:
    pl.DataFrame([as_text(column) if column.dtype == pl.Binary else column for column in frame]).write_ndjson(path)


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": write_excel,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
}
