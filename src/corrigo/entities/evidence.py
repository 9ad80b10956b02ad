"""The records as the engine reads them. Each form is worked out when first needed, so reopening reads none."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from corrigo.entities import factors, hierarchy
from corrigo.entities.authors.mentions import Mentions
from corrigo.entities.authors.people import coauthor_column
from corrigo.entities.paper import PaperModel
from corrigo.entities.records import Records, source_column, stripped
from corrigo.entities.roles import infer_roles
from corrigo.entities.settings import Role, Settings
from corrigo.entities.table import Table, encode
from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text
from corrigo.kernels import Array


class Evidence:
    """The engine numbers records in the order of their content. `rows` gives each one's place in the input."""

    def __init__(self, records: Records, settings: Settings, rows: Array | None = None) -> None:
        """`settings` holds the role of every column."""
        self.records, self.settings = records, settings
        self.rows = self.table.rows if rows is None else rows

    @classmethod
    def with_inferred_roles(cls, records: Records, settings: Settings) -> Self:
        given = dict(settings.roles)
        if (source := source_column(records.cells.columns, settings)) is not None:
            given[source] = Role.SOURCE
        return cls(
            records, replace(settings, roles=infer_roles(_as_text(records.cells), given, records.files is not None))
        )

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def table(self) -> Table:
        return encode(_as_text(self.records.cells), self.settings.roles, [self._source_names, self.records.ids])

    @cached_property
    def mentions(self) -> Mentions | None:
        """The records as mentions of authors, if that is what they are."""
        cells, roles = _as_text(self.records.cells), self.settings.roles
        coauthors = coauthor_column(cells, roles)
        return None if coauthors is None else Mentions.of(cells[self.rows], roles, coauthors, self.settings.seed)

    @cached_property
    def paper(self) -> PaperModel | None:
        chosen = self.settings.model == "paper" and self.comparable
        return PaperModel(self.table, self.mentions) if chosen else None

    @property
    def comparable(self) -> bool:
        return len(self) > 1 and bool(self.table.columns)

    @cached_property
    def sources(self) -> Array:
        return (self._source_names.rank("dense").to_numpy().astype(np.int32) - 1)[self.rows]

    @cached_property
    def ids(self) -> pl.Series:
        return self.records.ids.gather(self.rows)

    def numbers(self, ids: Iterable[str]) -> Array:
        """The records with these ids."""
        try:
            return np.array([self._numbers[name] for name in ids], np.int32)
        except KeyError as error:
            raise CorrigoError(f"There is no record with the id {error.args[0]!r}.") from None

    def factors(self, records: Array, weights: Array) -> tuple[hierarchy.Bags, hierarchy.Weights]:
        """What Table 1 reads of these records, and its weights."""
        if self.paper is not None:
            return self.paper.factors(records)
        if not weights.any():
            return hierarchy.Bags.empty(len(records)), hierarchy.Weights()
        return factors.record_bags(self.table, records), factors.as_weights(weights)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.ids.to_list(), range(len(self)), strict=True))

    @cached_property
    def _source_names(self) -> pl.Series:
        """The records' own sources, unless they are one and a column was inferred to tell sources apart."""
        columns = [name for name, role in self.settings.roles.items() if role is Role.SOURCE]
        if columns and self.records.sources.n_unique() == 1:
            return stripped(self.records.cells[columns[0]])
        return self.records.sources


def _as_text(cells: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([as_text(column) for column in cells])
