"""A user's table of claims, or of known facts, under our own column names."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text, column_key

FEATURE = "feature:"  # begins the name of each numeric column
USUAL_NAMES = {
    "source": ("source", "worker", "annotator", "user"),
    "item": ("item", "task", "object"),
    "value": ("value", "label", "answer"),
    "text": ("text",),
    "stance": ("stance",),
}
REQUIRED = ("source", "item", "value")
YES, NO = ("yes", "true", "1", "+1"), ("no", "false", "0", "-1")
SUPPORTING = (*YES, "support", "supports", "agree", "agrees", "for")
DENYING = (*NO, "deny", "denies", "refute", "refutes", "disagree", "disagrees", "against")
NEUTRAL = ("neutral", "comment", "query", "question", "discuss", "unrelated")
NUMERIC_SHARE = 0.6  # of a column's distinct cells. The rest, such as "n/a", count as blank

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """The first five name columns. What is None is found in the first table, and "" means that there is none."""

    source: str | None = None
    item: str | None = None
    value: str | None = None
    text: str | None = None
    stance: str | None = None
    features: Sequence[str] | None = None
    several: bool = False

    def matched(self, table: pl.DataFrame, name: str) -> Self:
        """With the columns as this table names them."""
        given = {role: getattr(self, role) for role in USUAL_NAMES if getattr(self, role)}
        columns = {role: _column(table, name, role, [wanted]) for role, wanted in given.items()}
        if len(set(columns.values())) < len(columns):
            raise CorrigoError(f"One column cannot serve twice: {', '.join(f'{k}={v}' for k, v in columns.items())}.")
        for role, usual in USUAL_NAMES.items():
            rest = table.drop(columns.values())
            if role not in columns and (role in REQUIRED or (getattr(self, role) is None and _find(rest, usual))):
                columns[role] = _find(rest, usual) or _column(table, name, role, [])
        if self.features is None:
            features = [column.name for column in table.drop(columns.values()) if _is_numeric(column)]
        else:
            features = [_column(table, name, "feature", [wanted]) for wanted in self.features if wanted]
            if wrong := [feature for feature in features if not _is_numeric(table[feature])]:
                raise CorrigoError(f"{name}: the feature {wrong[0]!r} is not a column of numbers.")
        return replace(self, **columns, features=features)  # type: ignore[arg-type]


def claims_in(table: pl.DataFrame, name: str, settings: Settings) -> pl.DataFrame:
    """Columns source, item, value, denies, text and the features. Rows that claim nothing are left out."""
    features = {
        FEATURE + feature: _numbers(table[found]) if (found := _find(table, [feature])) else pl.lit(None, pl.Float64)
        for feature in settings.features or ()
    }
    return _without_blanks(_stated(table, name, settings, REQUIRED).with_columns(**features), name)


def facts_in(table: pl.DataFrame, name: str, settings: Settings) -> pl.DataFrame:
    """Columns item, value and denies."""
    facts = _without_blanks(_stated(table, name, settings, ("item", "value")), name)
    facts = facts.select("item", "value", "denies").unique(maintain_order=True)
    held = facts if settings.several else facts.filter(~pl.col("denies"))
    if len(twice := held.filter(held.select("item", *["value"] * settings.several).is_duplicated())):
        advice = "" if settings.several else " If an item can have several, say so with several=True or --several."
        raise CorrigoError(f"{name} gives conflicting facts about item {twice['item'][0]!r}.{advice}")
    return facts


def _stated(table: pl.DataFrame, name: str, settings: Settings, required: Sequence[str]) -> pl.DataFrame:
    cells = dict.fromkeys((*required, "text", "stance"), pl.repeat(None, len(table), dtype=pl.String, eager=True))
    for role in cells:
        if getattr(settings, role) == "":
            continue
        wanted = [getattr(settings, role) or role, *USUAL_NAMES[role]]
        if found := _column(table, name, role, wanted) if role in required else _find(table, wanted):
            cells[role] = _spelt_alike(as_text(table[found]).str.strip_chars().replace("", None))
            table = table.drop(found)
    stance = cells.pop("stance").str.to_lowercase()
    if unknown := set(stance.drop_nulls().unique()) - {*SUPPORTING, *DENYING, *NEUTRAL}:
        raise CorrigoError(f"{name} has the stance {min(unknown)!r}. A stance is support, deny, neutral or blank.")
    cells["value"] = cells["value"].set(stance.is_in(NEUTRAL).fill_null(False), None)
    return pl.DataFrame(cells).with_columns(denies=stance.is_in(DENYING).fill_null(False))


def _spelt_alike(texts: pl.Series) -> pl.Series:
    """Texts that differ only in how Unicode composes their letters take the first one's form."""
    if (texts.str.len_bytes() == texts.str.len_chars()).all():
        return texts
    return texts.to_frame().select(pl.first().first().over(pl.first().str.normalize("NFC"))).to_series()


def _without_blanks(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    for role in ("source", "item"):
        if role in rows.columns and len(faulty := (rows[role].is_null() & rows["value"].is_not_null()).arg_true()):
            value = rows["value"][faulty[0]]
            raise CorrigoError(f"{name}: row {faulty[0] + 1:,} under the header gives {value!r} but no {role}.")
    if (blanks := rows["value"].null_count()) == len(rows):
        raise CorrigoError(f"{name} has no row that gives a value.")
    if blanks:
        _logger.warning("%s: left out %s row(s) with no value or a neutral stance.", name, f"{blanks:,}")
    return rows.drop_nulls("value")


def _find(table: pl.DataFrame, wanted: Sequence[str]) -> str | None:
    columns = {column_key(column): column for column in table.columns}
    return next((columns[key] for key in map(column_key, wanted) if key in columns), None)


def _column(table: pl.DataFrame, name: str, role: str, wanted: Sequence[str]) -> str:
    if (found := _find(table, wanted)) is None:
        lack = f"no column {wanted[0]!r}" if wanted else f"no {role} column. Name one with {role}= or --{role}"
        raise CorrigoError(f"{name} has {lack}. Its columns are {', '.join(table.columns)}.")
    return found


def _is_numeric(column: pl.Series) -> bool:
    cells = as_text(column).str.strip_chars().replace("", None).drop_nulls().unique()
    return len(cells) > 0 and _numbers(cells).count() >= NUMERIC_SHARE * len(cells)


def _numbers(column: pl.Series) -> pl.Series:
    text = as_text(column).str.normalize("NFKC").str.replace_all(r"[\s'’]", "").str.to_lowercase()
    return as_numbers(text.replace({"yes": "1", "true": "1", "no": "0", "false": "0"}))


def as_numbers(text: pl.Series) -> pl.Series:
    """Null where the text is no finite number. A comma groups thousands where it can, and else marks a fraction."""
    cell = pl.col(text.name)
    is_grouped = cell.str.contains(r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$")
    plain = pl.when(is_grouped).then(cell.str.replace_all(",", "")).otherwise(cell.str.replace(",", "."))
    number = plain.cast(pl.Float64, strict=False)
    return text.to_frame().select(pl.when(number.is_finite()).then(number)).to_series()
