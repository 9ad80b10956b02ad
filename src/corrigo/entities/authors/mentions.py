"""What author mentions are compared on: the parts of the name, and a weighted bag of words for each other column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from corrigo.entities.authors.people import full_names, list_items, name_parts, standardised
from corrigo.entities.authors.topics import topics
from corrigo.entities.settings import Role
from corrigo.entities.text import comparable
from corrigo.kernels import Array

STEM_LETTERS = 6
# How much each kind of field says about the topic.
TOPIC_SHARES = {"title": 1.0, "other": 0.7, "coauthors": 0.5}


class Field(NamedTuple):
    """A bag of unit length for each mention that has words here. Entries are sorted by mention."""

    kind: str  # coauthors, title, code, other or topics
    mentions: Array
    words: Array
    weights: Array


@dataclass(frozen=True)
class Mentions:
    names: pl.DataFrame  # of the mentions, in parts
    people: pl.DataFrame  # every distinct name, with those of the co-authors
    fields: list[Field]

    @classmethod
    def of(cls, cells: pl.DataFrame, roles: Mapping[str, Role], coauthors: str, seed: int) -> Self:
        items = list_items(cells[coauthors])
        parts = standardised(name_parts(pl.concat([full_names(cells, roles), items["item"]])))
        names, others = parts[: cells.height], parts[cells.height :].with_columns(items["record"])
        fields = [_field("coauthors", _coauthor_words(others, names), cells.height)]
        columns = [name for name in cells.columns if roles[name] in (Role.TEXT, Role.LIST) and name != coauthors]
        texts = {name: comparable(cells[name], Role.TEXT) for name in columns}
        title = max(texts, key=lambda name: texts[name].n_unique(), default=None)
        for name, text in texts.items():
            stems = text.str.split(" ").list.eval(pl.element().str.head(STEM_LETTERS))
            fields.append(_field("title" if name == title else "other", _entries(stems), cells.height))
        for name in cells.columns:
            if roles[name] is Role.CODE:
                fields.append(_field("code", _entries(comparable(cells[name], Role.CODE).str.split(";")), cells.height))
        return cls(names, parts.drop_nulls("last").unique(), [*fields, _topics(fields, cells.height, seed)])

    def __len__(self) -> int:
        return self.names.height

    def blocks(self) -> Array:
        """Only mentions with the same first initial and surname can be one person. One with no name is alone."""
        blocks = self.names.select(_BLOCK.rank("dense").cast(pl.Int64).fill_null(pl.len() + 1 + pl.int_range(pl.len())))
        return np.unique(blocks.to_series().to_numpy(), return_inverse=True)[1]


def side_by_side(fields: list[Field], scales: list[float]) -> tuple[Array, Array, Array]:
    """The mentions, words and weights of several fields, with no word's number in two of them."""
    offsets = np.cumsum([0] + [field.words.max(initial=-1) + 1 for field in fields])
    return (
        np.concatenate([field.mentions for field in fields]),
        np.concatenate([field.words + offset for field, offset in zip(fields, offsets, strict=False)]),
        np.concatenate([field.weights * scale for field, scale in zip(fields, scales, strict=True)]),
    )


_BLOCK = pl.col("first").str.head(1).fill_null("") + "." + pl.col("last")


def _coauthor_words(others: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Each co-author in full and by initial. A list may hold the author too, who is no evidence."""
    others = others.filter(names.select(_BLOCK).to_series().gather(others["record"]) != _BLOCK)
    return pl.concat(
        others.select("record", word=word) for word in (_BLOCK, pl.col("first").fill_null("") + " " + pl.col("last"))
    )


def _entries(words: pl.Series) -> pl.DataFrame:
    return words.to_frame("word").with_row_index("record").explode("word", empty_as_null=False)


def _field(kind: str, entries: pl.DataFrame, count: int) -> Field:
    entries = entries.drop_nulls().unique().with_columns(pl.col("word").rank("dense") - 1).sort("record", "word")
    mentions, words = (entries[column].to_numpy().astype(np.int64) for column in ("record", "word"))
    weights = np.log((count + 1) / np.bincount(words)[words])
    return Field(kind, mentions, words, weights / np.sqrt(np.bincount(mentions, weights**2))[mentions])


def _topics(fields: list[Field], count: int, seed: int) -> Field:
    fields = [field for field in fields if field.kind in TOPIC_SHARES]
    return Field("topics", *topics(*side_by_side(fields, [TOPIC_SHARES[field.kind] for field in fields]), count, seed))
