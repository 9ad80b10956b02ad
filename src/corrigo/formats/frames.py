"""Typed tables: Parquet, JSON Lines, and pandas and Polars dataframes."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.files import read_bytes, read_text
from corrigo.formats.header import column_names

_POLARS_ERRORS = pl.exceptions.PolarsError, pl.exceptions.PanicException


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        return from_polars(pl.read_parquet(read_bytes(path)))
    except (*_POLARS_ERRORS, OSError) as error:
        raise CorrigoError(f"{path} is not a readable Parquet file: {str(error).splitlines()[0]}.") from error


def read_json(path: Path) -> pl.DataFrame:
    """One object on each line, or one array of objects."""
    table = _parse_json(path)
    for column in table if table.height == 1 else []:
        if isinstance(column.dtype, pl.List) and column.dtype.inner == pl.Struct and (column.list.len() > 1).any():
            raise CorrigoError(f"{path} is one object, with records under {column.name!r}. Save that array alone.")
    return table


def _parse_json(path: Path) -> pl.DataFrame:
    text = read_text(path)
    if not text.strip():
        raise CorrigoError(f"{path} is empty.")
    is_array = text.lstrip().startswith("[")
    read = partial(pl.read_json if is_array else pl.read_ndjson, infer_schema_length=None)
    with suppress(*_POLARS_ERRORS):
        return from_polars(read(text.encode()))
    documents = [text] if is_array else StringIO(text, newline=None)
    try:
        return from_polars(read("\n".join(_standard_json(path, documents)).encode()))
    except _POLARS_ERRORS as error:
        raise CorrigoError(f"{path} does not hold a table of JSON objects: {str(error).splitlines()[0]}.") from error


def _standard_json(path: Path, documents: Iterable[str]) -> Iterator[str]:
    """Through Python's parser, which knows the NaN that Python writes, and says where a file goes wrong."""
    for skipped, document in enumerate(documents):
        try:
            if document.strip():
                yield json.dumps(json.loads(document.rstrip(), parse_constant=lambda _: None))
        except json.JSONDecodeError as error:
            raise CorrigoError(
                f"{path}, line {skipped + error.lineno}: not valid JSON ({error.msg}, column {error.colno}). "
                "Write one object on each line, or one array of objects."
            ) from error
        except RecursionError:
            raise CorrigoError(f"{path}, line {skipped + 1}: the JSON is nested too deeply.") from None


def from_polars(frame: pl.DataFrame) -> pl.DataFrame:
    return _flat_table(frame.get_columns())


def from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, as Polars' own conversion needs PyArrow and refuses columns of mixed types."""
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = []
    for name, column in (frame.reset_index(named_levels) if named_levels else frame).items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(str(name), column.to_numpy(), nan_to_null=True))
        else:
            columns.append(_from_objects(str(name), column.astype(object).where(column.notna(), None).tolist()))
    return _flat_table(columns)


def _from_objects(name: str, cells: list[Any]) -> pl.Series:
    """Cells of one type keep it, and any mixture becomes text."""
    if len(set(map(type, cells)) - {type(None)}) == 1:
        plain = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
        with suppress(TypeError, ValueError, OverflowError, *_POLARS_ERRORS):
            if not (column := pl.Series(name, plain)).dtype.is_object():
                return column
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _flat_table(columns: list[pl.Series]) -> pl.DataFrame:
    flat = [leaf for column in columns for leaf in _leaves(column)]
    names = column_names([column.name for column in flat])
    return pl.DataFrame([column.alias(name) for column, name in zip(flat, names, strict=True)])


def _leaves(column: pl.Series) -> list[pl.Series]:
    """A nested object becomes one column for each of its fields, such as "address.city"."""
    if isinstance(column.dtype, pl.Struct):
        fields = [column.struct.field(name).alias(f"{column.name}.{name}") for name in column.struct.fields]
        return [leaf for field in fields for leaf in _leaves(field)]
    if column.dtype.is_object():
        return [_from_objects(column.name, column.to_list())]
    return [column.cast(pl.String) if column.dtype == pl.Null else column]
