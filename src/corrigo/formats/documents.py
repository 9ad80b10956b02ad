"""Documents as sentences of tokens, and how raw text is cut into those."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

# Scripts that put no spaces between words get a token for each character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTERS = rf"[\w--{_UNSPACED}]+"
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rev|Inc|Corp|Ltd|Co|vs"
_EMOJI = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\u{FE0F}\u{E0020}-\u{E007F}]*"
_TOKENS = (
    r"\s+",
    r"""https?://[^\s<>"]*[\w/]""",
    r"[\w.+-]{1,64}@\w[\w-]*(?:\.\w[\w-]*)+",
    rf"(?:\p{{Lu}}\.)+|(?:\p{{Ll}}\.){{2,}}|(?:{_TITLES})\.",
    r"\d+(?:[.,:]\d+)+",
    r"['’](?:s|re|ve|ll|d|m|t)\b",
    rf"{_EMOJI}(?:\u{{200D}}{_EMOJI})*|\p{{Regional_Indicator}}{{2}}",
    rf"(?:\p{{Lu}}['’]\p{{Lu}}|[@#])?{_LETTERS}(?:[HYPHEN&]{_LETTERS})*",
    r"\.{2,}|--+|\S\p{M}*",
)
_STOP, _CLOSING = r"^[.!?。！？؟।]+$", r"""^["'”’»)\]」]$"""
WRAPPED_LINE = (50, 100)  # characters. A line of another length was ended on purpose


class Documents(NamedTuple):
    texts: pl.DataFrame  # id, text
    tokens: pl.DataFrame  # document, sentence, text, and its start and end in the document; perhaps label


def joined(parts: Sequence[Documents]) -> Documents:
    """One after another, with documents and sentences numbered across them."""
    tokens, documents, sentences = [], 0, 0
    for part in parts:
        tokens.append(part.tokens.with_columns(pl.col("document") + documents, pl.col("sentence") + sentences))
        documents, sentences = documents + len(part.texts), sentences + part.tokens["sentence"].n_unique()
    return Documents(pl.concat(part.texts for part in parts), pl.concat(tokens, rechunk=True))


def from_texts(texts: pl.DataFrame, splits_hyphens: bool) -> Documents:
    pattern = "|".join(_TOKENS).replace("HYPHEN", "" if splits_hyphens else r"\-")
    text, start = pl.col("text"), pl.col("start")
    pieces = texts.select(text.str.extract_all(pattern)).with_row_index("document").explode("text").drop_nulls()
    pieces = _with_offsets(pieces, gap=0)
    is_space = text.str.contains(r"^\s")
    breaks = text.str.count_matches(r"\r\n|[\n\r\u{2028}\u{2029}\f]")
    line = start - pl.when((breaks > 0) | (start == 0)).then(start).forward_fill().shift()
    ends_line = (breaks > 1) | ((breaks == 1) & ~line.cast(pl.Int64).is_between(*WRAPPED_LINE))
    tokens = pieces.with_columns(fresh=ends_line.shift(), spaced=is_space.shift()).filter(~is_space)
    # A closing quote or bracket stays with the sentence that it touches.
    trails = text.str.contains(_STOP) | (text.str.contains(_CLOSING) & ~pl.col("spaced"))
    has_stopped = pl.when(text.str.contains(_STOP)).then(True).when(~trails).then(False).forward_fill().shift()
    is_apart = pl.col("spaced") | text.str.contains(_UNSPACED)
    begins = has_stopped & ~trails & is_apart & ~text.str.contains(r"^\p{Ll}")
    first = (pl.col("fresh") | begins).fill_null(False) | pl.col("document").is_first_distinct()
    return Documents(texts, tokens.select("document", (first.cum_sum() - 1).alias("sentence"), "text", "start", "end"))


def from_tokens(tokens: pl.DataFrame, ids: Sequence[str] | pl.Series) -> Documents:
    """A document's text is its tokens, with a space between two and a line for each sentence."""
    gap = pl.when(pl.col("sentence") == pl.col("sentence").shift(-1)).then(pl.lit(" ")).otherwise(pl.lit("\n"))
    texts = tokens.select("document", text=pl.col("text") + gap).group_by("document", maintain_order=True)
    return Documents(
        texts.agg(pl.col("text").str.join()).select(pl.Series("id", ids, pl.String), "text"),
        _with_offsets(tokens, gap=1).select("document", "sentence", "text", "start", "end", "^(label|line)$"),
    )


def _with_offsets(pieces: pl.DataFrame, gap: int) -> pl.DataFrame:
    length = pl.col("text").str.len_chars()
    end = (length + gap).cum_sum().over("document") - gap
    return pieces.with_columns(end=end).with_columns(start=pl.col("end") - length)
