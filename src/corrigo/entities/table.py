"""A table as flat arrays: each distinct value once, with its letters, words and trigrams."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from corrigo.entities.settings import Role
from corrigo.entities.text import comparable, model_numbers, share
from corrigo.entities.threads import over_range
from corrigo.entities.tokens import Values, tokenize
from corrigo.kernels import Array

BLANK = -1
# A comparison marks a token's columns in the low bits of one 64-bit word. One bit is for model numbers.
COLUMN_BITS = 56
MOST_COLUMNS = COLUMN_BITS - 1
LEAST_MODEL_NUMBERS = 0.3  # the share of names that must have one
# Records are sorted by their columns in this order, which puts likely matches near each other.
COMPARED_ROLES = (Role.NAME, Role.DATE, Role.CODE, Role.TEXT, Role.LIST, Role.NUMBER)


class Column(NamedTuple):
    name: str
    role: Role
    first: int  # the id of its first value
    values: pl.Series  # distinct and sorted
    derived: bool  # whether these are the model numbers in the column of this name


@dataclass(frozen=True)
class Table:
    """Records are numbered in the order of their content, so nothing downstream depends on the order of the rows."""

    columns: list[Column]
    rows: Array  # the input row of each record
    cells: Array  # [record, column]: a value id, or BLANK
    values: Values

    def __len__(self) -> int:
        return len(self.rows)

    def having(self, *roles: Role) -> Array:
        """A flag for each column."""
        return np.array([column.role in roles for column in self.columns], bool)

    @property
    def derived(self) -> Array:
        return np.array([column.derived for column in self.columns], bool)


def encode(cells: pl.DataFrame, roles: Mapping[str, Role], tie_breaks: list[pl.Series]) -> Table:
    inputs = [(cells[name], role, False) for role in COMPARED_ROLES for name in cells.columns if roles[name] is role]
    for name, role, _ in inputs[:1]:
        if role is Role.NAME and share(name.str.contains(r"\d")) > LEAST_MODEL_NUMBERS:
            numbers = model_numbers(name)
            # Bare digits are more often postcodes or years.
            if numbers.str.contains(r"\D").sum() > LEAST_MODEL_NUMBERS * name.count():
                inputs.append((numbers, Role.CODE, True))

    def encode_columns(start: int, stop: int) -> list[tuple[pl.Series, pl.Series]]:
        return [_distinct(column, role) for column, role, _ in inputs[start:stop]]

    encoded = [column for part in over_range(len(inputs), encode_columns, least=1) for column in part]
    columns: list[Column] = []
    ids: list[pl.Series] = []
    for (source, role, derived), (values, codes) in zip(inputs, encoded, strict=True):
        if len(values):
            first = sum(len(column.values) for column in columns)
            columns.append(Column(source.name, role, first, values, derived))
            ids.append((codes + first).fill_null(BLANK))
    keys = pl.DataFrame({str(place): key for place, key in enumerate([*ids, *tie_breaks])})
    rows = keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy().astype(np.int32)
    matrix = np.empty((cells.height, len(columns)), np.int32)
    for place, column in enumerate(ids):
        matrix[:, place] = column.to_numpy()[rows]
    return Table(columns, rows, matrix, tokenize([(column.role, column.values) for column in columns]))


def _distinct(cells: pl.Series, role: Role) -> tuple[pl.Series, pl.Series]:
    """The column's sorted comparable values, and each cell's place among them."""
    spellings = cells.drop_nulls().unique()
    text = comparable(spellings, role)
    places = (text.cast(pl.Float64) if role is Role.NUMBER else text).rank("dense").cast(pl.Int32) - 1
    values = pl.DataFrame({"text": text, "place": places}).drop_nulls().unique("place").sort("place")["text"]
    return values, cells.replace_strict(spellings, places, default=None, return_dtype=pl.Int32)
