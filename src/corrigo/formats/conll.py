"""CoNLL: a token on each line with its label last, and an empty line after each sentence."""

import re
from pathlib import Path

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.documents import Documents, from_tokens
from corrigo.formats.labels import PREFIXED

DOCUMENT_START = "-DOCSTART-"
SAMPLE_CHARACTERS = 10_000
_COMMENT = r"^# .*\S\s*="


def looks_like_conll(text: str) -> bool:
    """It marks a document, has one word on each line, or ends most lines with a label."""
    rows = [fields for line in text[:SAMPLE_CHARACTERS].splitlines() if (fields := line.split())]
    labelled = sum(len(row) > 1 and (row[-1] == "O" or bool(re.match(PREFIXED, row[-1]))) for row in rows)
    # Scripts without spaces also have one "word" on each line, but a long one.
    is_listed = (
        len(rows) > 1 and all(len(row) == 1 for row in rows) and sum(len(row[0]) for row in rows) < 9 * len(rows)
    )
    return is_listed or 2 * labelled > len(rows) or any(row[0] == DOCUMENT_START for row in rows)


def parse_conll(text: str, path: Path, labelled: bool) -> Documents:
    lines = pl.Series("text", [text]).str.replace_all(r"\r\n?", "\n").str.split("\n").explode().str.strip_chars()
    line = pl.col("text")
    starts_document = line.str.starts_with(DOCUMENT_START)
    is_gap = starts_document | (line == "")
    # With tabs between the columns, a token may hold a space.
    field = r"[^\s](?:[^\t]*[^\s])?" if lines.str.contains("\t", literal=True).any() else r"\S+"
    rows = (
        lines.to_frame()
        .with_row_index("line", 1)
        .with_columns(document=starts_document.cum_sum(), sentence=is_gap.cum_sum())
        .filter(~is_gap, ~line.str.contains(_COMMENT))
        .select("line", pl.col("document", "sentence").rle_id(), fields=line.str.extract_all(field))
    )
    fields = pl.col("fields")
    is_numbered = (fields.list.len() > 1) & (
        fields.list.first() == pl.col("line").rank("ordinal").over("sentence").cast(str)
    )
    if len(rows) > 1 and rows.head(SAMPLE_CHARACTERS).select(is_numbered.all()).item():
        rows = rows.with_columns(fields.list.slice(1))
    _check_columns(rows, path, labelled)
    tokens = rows.with_columns(text=fields.list.first()).drop("line", "fields")
    if labelled:
        tokens = tokens.with_columns(rows.select("line", label=fields.list.last()))
    return from_tokens(tokens, [f"{path.name}:{number + 1}" for number in range(rows["document"].n_unique())])


def _check_columns(rows: pl.DataFrame, path: Path, labelled: bool) -> None:
    """A line with a column too few or too many would put a label in a token's place, or the reverse."""
    if rows.is_empty():
        raise CorrigoError(f"{path} holds no tokens.")
    counts = rows["fields"].list.len()
    usual = max(counts.mode())
    if labelled and usual < 2:
        raise CorrigoError(f"{path} has no labels. Put each after its token, with a tab or a space between them.")
    if len(odd := rows.filter((counts != usual) if labelled else (counts == 0))):
        found = odd["fields"][0].to_list()
        raise CorrigoError(
            f"{path}, line {odd['line'][0]}: expected {usual} columns, as on most lines, found {len(found)}: "
            f"{found!r:.80}. CoNLL has one token on each line, and its label last."
        )


def write_conll(tokens: pl.DataFrame, path: Path) -> None:
    """From the columns document, sentence, text and label. A single document gets no marker."""
    document, sentence = pl.col("document"), pl.col("sentence")
    is_marked = document.ne_missing(document.shift()) & (document.first() != document.last())
    lines = pl.concat_str(
        pl.when(is_marked).then(pl.lit(f"{DOCUMENT_START}\tO\n\n")),
        pl.col("text").str.replace_all(r"[\s&&[^ \u{A0}]]", " "),
        pl.lit("\t"),
        "label",
        pl.when(sentence.ne_missing(sentence.shift(-1))).then(pl.lit("\n")),
        ignore_nulls=True,
    )
    with path.open("wb") as file:
        tokens.select(lines).write_csv(file, include_header=False, quote_style="never")
