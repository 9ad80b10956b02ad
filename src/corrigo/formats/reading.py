"""Tables in, from files or dataframes, each under a short name."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from corrigo import progress
from corrigo.errors import CorrigoError
from corrigo.formats.delimited import read_delimited
from corrigo.formats.excel import read_excel
from corrigo.formats.frames import from_pandas, from_polars, read_json, read_parquet

_READERS: dict[str, Callable[[Path], pl.DataFrame]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_excel),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
}


def name_tables(tables: Sequence[Any], frames: str = "table") -> dict[str, Any]:
    """Name paths by their stems, as far as those differ, and dataframes by `frames` and their places.

    The tables may come as one list, or as one mapping that names them itself.
    """
    if len(tables) == 1 and isinstance(tables[0], Mapping):
        return {str(name): _path_or_frame(table) for name, table in tables[0].items()}
    if len(tables) == 1 and isinstance(tables[0], list | tuple):
        tables = tables[0]
    given = [_path_or_frame(table) for table in tables]
    paths = [table.resolve() for table in given if isinstance(table, Path)]
    if repeated := [path for path in paths if paths.count(path) > 1]:
        raise CorrigoError(f"{repeated[0]} is given twice.")
    for part in ("stem", "name"):
        names = [
            getattr(table, part) if isinstance(table, Path) else f"{frames}{n}" for n, table in enumerate(given, 1)
        ]
        if len(set(names)) == len(given):
            return dict(zip(names, given, strict=True))
    return {str(table) if isinstance(table, Path) else f"{frames}{n}": table for n, table in enumerate(given, 1)}


def read_tables(named: Mapping[str, Any]) -> dict[str, pl.DataFrame]:
    frames: dict[str, pl.DataFrame] = {}
    with progress.stages("Reading", len(named)) as begin:
        for name, table in named.items():
            begin(f"table {len(frames) + 1} of {len(named)}")
            frames[name] = read_table(table, name)
    return frames


def read_table(table: Any, name: str = "The dataframe") -> pl.DataFrame:
    """A path or a dataframe as a table with at least one row. A file of unknown suffix is read as delimited text."""
    table = _path_or_frame(table)
    if isinstance(table, Path):
        if table.is_file() and not table.stat().st_size:
            raise CorrigoError(f"{table} is empty.")
        frame, name = _READERS.get(table.suffix.lower(), read_delimited)(table), str(table)
    elif isinstance(table, pl.DataFrame | pl.LazyFrame):
        frame = from_polars(table.lazy().collect())
    elif "pandas" in sys.modules and isinstance(table, sys.modules["pandas"].DataFrame):
        frame = from_pandas(table)
    else:
        raise CorrigoError(f"Expected a path or a pandas or Polars dataframe, not {type(table).__name__}.")
    if frame.is_empty() or not frame.width:
        raise CorrigoError(f"{name} has no records. A table needs a header and at least one row under it.")
    return frame


def _path_or_frame(table: Any) -> Any:
    return Path(table) if isinstance(table, str | os.PathLike) else table
