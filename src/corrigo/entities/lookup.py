"""Looking rows up against the entities."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from corrigo.entities.evidence import Evidence
from corrigo.entities.settings import Role
from corrigo.entities.solution import Solution
from corrigo.entities.table import COMPARED_ROLES
from corrigo.entities.text import comparable
from corrigo.formats.cells import as_text
from corrigo.kernels import Array

Rows = pl.DataFrame | Sequence[Mapping[str, Any] | str]
FOUND, MISSED = 0.9, 0.1  # the chance that a word of a row is in its entity's record, or is not


class Matches(NamedTuple):
    """Sorted by row, and then by falling chance."""

    row: Array
    record: Array  # the most similar one of its entity
    chance: Array  # that the row is that entity


def look_up(evidence: Evidence, solution: Solution, rows: Rows, labels: Array | None = None, limit: int = 5) -> Matches:
    """Each row's likeliest entities, by the rarity of the words that they share."""
    labels = solution.labels if labels is None else labels
    columns = [name for name, role in evidence.settings.roles.items() if role in COMPARED_ROLES]
    cells = pl.DataFrame([as_text(evidence.records.cells[name]) for name in columns])[evidence.rows]
    ours = _words(cells.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series(), "record")
    given = rows.to_dicts() if isinstance(rows, pl.DataFrame) else rows
    texts = [row if isinstance(row, str) else " ".join(map(str, filter(None, row.values()))) for row in given]
    entities = len(np.unique(labels))
    ours = ours.with_columns(entity=labels[ours["record"].to_numpy()])
    ours = ours.with_columns(weight=(FOUND / MISSED * entities / pl.col("entity").n_unique().over("word")).log())
    theirs = _words(pl.Series(texts, dtype=pl.String), "row").with_columns(words=pl.len().over("row"))
    odds = (pl.col("weight").sum() + np.log(MISSED) * pl.col("words").first()).clip(None, 600).exp() / entities
    found = (
        theirs.join(ours, on="word")
        .group_by("row", "record", "entity")
        .agg(odds=odds)
        .sort("row", -pl.col("odds"), "record")
        .unique(["row", "entity"], keep="first", maintain_order=True)
        .with_columns(chance=pl.col("odds") / (1 + pl.col("odds").sum().over("row")))
        .filter(pl.int_range(pl.len()).over("row") < limit)
    )
    return Matches(*(found[name].to_numpy() for name in Matches._fields))


def _words(texts: pl.Series, name: str) -> pl.DataFrame:
    words = comparable(texts, Role.TEXT).str.split(" ").list.unique().to_frame("word").with_row_index(name)
    return words.explode("word", empty_as_null=False).drop_nulls()
