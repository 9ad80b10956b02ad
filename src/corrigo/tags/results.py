"""The labels of a text as tables and files, and their score against known ones."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.conll import write_conll
from corrigo.formats.documents import Documents
from corrigo.formats.files import check_writable, replacing
from corrigo.formats.spans import write_spans
from corrigo.formats.texts import format_of
from corrigo.formats.writing import check_table_destination, write_table
from corrigo.kernels import Array
from corrigo.model import Subject
from corrigo.tags.inference import SkipChain
from corrigo.tags.naming import TokenNaming


def token_table(documents: Documents) -> pl.DataFrame:
    place = pl.int_range(pl.len(), dtype=pl.UInt32)
    first = pl.when(pl.col("sentence").ne_missing(pl.col("sentence").shift())).then(place).forward_fill()
    ids = documents.texts["id"].gather(documents.tokens["document"]).alias("document")
    return documents.tokens.select(ids, "sentence", (place - first).alias("token"), "text", "start", "end")


def label_column(chain: SkipChain) -> pl.Series:
    return pl.Series("label", chain.scheme.labels).gather(chain.labels)


def labelled_tokens(documents: Documents, chain: SkipChain) -> pl.DataFrame:
    confidence = np.take_along_axis(chain.chances, chain.labels[:, None], axis=1).ravel()
    return token_table(documents).with_columns(label_column(chain), confidence=confidence)


def span_table(documents: Documents, chain: SkipChain) -> pl.DataFrame:
    """`document` is a row of the texts."""
    firsts, ends = chain.scheme.spans(chain.labels)
    offsets = chain.corpus.starts[chain.corpus.sentence[firsts]]
    spans = documents.tokens[firsts].with_columns(end=documents.tokens["end"].gather(ends - 1))
    # Polars would count the characters of a long text again for each span.
    texts = documents.texts["text"].to_list()
    words = [texts[document][start:end] for document, start, end in spans["document", "start", "end"].iter_rows()]
    return spans.select("document", "sentence").with_columns(
        pl.Series("first_token", firsts - offsets),
        pl.Series("end_token", ends - offsets),
        pl.Series("text", words, pl.String),
        *spans["start", "end"],
        pl.Series("label", chain.scheme.types).gather(chain.scheme.kind[chain.labels[firsts]] - 1),
        pl.Series("confidence", chain.sureness[firsts]),
    )


def export(documents: Documents, chain: SkipChain, path: Path) -> None:
    check_result_destination(path)
    if (format := _written_format(path)) == "table":
        write_table(labelled_tokens(documents, chain), path)
        return
    with replacing(path) as draft:
        if format == "conll":
            write_conll(documents.tokens.with_columns(label_column(chain)), draft)
        else:
            write_spans(documents.texts, span_table(documents, chain), draft)


def check_result_destination(path: Path) -> None:
    check_writable(path)
    if _written_format(path) == "table":
        try:
            check_table_destination(path)
        except CorrigoError as error:
            raise CorrigoError(f"{error} For CoNLL, end it with .conll.") from None


def _written_format(path: Path) -> str:
    suffix = path.suffix.lower()
    return "conll" if suffix == ".txt" else "table" if suffix == ".json" else format_of(path) or "table"


class TagTruth:
    def __init__(self, chain: SkipChain, naming: TokenNaming, known: pl.DataFrame) -> None:
        ours, theirs, self._scheme, self._naming = chain.corpus.tokens, known["text"], chain.scheme, naming
        shared = min(len(ours), len(theirs))
        differs = (ours["text"][:shared] != theirs[:shared]) | (ours["sentence"][:shared] != known["sentence"][:shared])
        for token in differs.arg_true()[:1]:
            raise CorrigoError(f"The truth parts from the project's text at {naming.text(token)}.")
        if len(ours) != len(theirs):
            raise CorrigoError(f"The truth has {len(theirs):,} tokens, and the project {len(ours):,}.")
        if unknown := set(known["label"].unique()) - set(chain.scheme.labels):
            raise CorrigoError(f"The truth has the label {min(unknown)!r}, which the project does not.")
        self._labels = known["label"].cast(pl.Enum(chain.scheme.labels)).to_physical().to_numpy()
        self.metric = "entity F1" if chain.scheme.states.has_spans else "accuracy"

    def answer(self, subject: Subject) -> Any:
        return self._scheme.labels[self._labels[self._naming.variable(subject)]]

    def quality(self, decisions: Array) -> float:
        """Without spans each token is one, so this is accuracy."""
        kept, true = self._span_keys(decisions), self._span_keys(self._labels)
        right, total = np.count_nonzero((kept == true) & (true > 0)), np.count_nonzero(kept) + np.count_nonzero(true)
        return float(2 * right / total) if total else 1.0

    def _span_keys(self, labels: Array) -> Array:
        """At the first token of each span, its end and its type."""
        (firsts, ends), keys = self._scheme.spans(labels), np.zeros(len(labels), int)
        keys[firsts] = ends << 8 | labels[firsts]
        return keys
