"""Files of edits: a table of our own, or the pairs that dedupe's labelling saved."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.cells import LIST_SEPARATOR, as_text, column_key
from corrigo.formats.files import read_text
from corrigo.formats.reading import read_table

COLUMNS = ("action", "records", "others", "column", "value", "user", "mentions")


class EditRow(NamedTuple):
    place: str  # in its file, for messages
    action: str
    records: list[str]
    others: list[str]
    column: str
    value: str
    user: str | None
    mentions: dict[str, dict[str, str]]  # what some of the records said, by id


class LabelledPair(NamedTuple):
    records: list[dict[str, str]]
    same: bool


def read_edits(source: Any) -> list[EditRow]:
    table, name = read_table(source, "The edits"), "The edits" if hasattr(source, "columns") else str(source)
    given = {column_key(column.name): column for column in table}
    if "action" not in given or "records" not in given:
        raise CorrigoError(f"{name} must have the columns action and records, and has {', '.join(table.columns)}.")
    if unknown := [column.name for key, column in given.items() if key not in (*COLUMNS, "id", "time", "note")]:
        raise CorrigoError(f"{name} has a column {unknown[0]!r}. The columns of edits are {', '.join(COLUMNS)}.")
    if "value" not in given and "correct" in as_text(given["action"]).str.strip_chars().str.to_lowercase():
        raise CorrigoError(f"{name} has corrections, and no column value.")
    cells = {key: as_text(column).str.strip_chars().fill_null("") for key, column in given.items()}
    rows = []
    for number, row in enumerate(pl.DataFrame(cells).iter_rows(named=True), 1):
        place, (action, records, others, column, value, user, mentions) = (
            f"{name}, edit {number}",
            (row.get(key, "") for key in COLUMNS),
        )
        try:
            said = {str(key): _texts(each) for key, each in json.loads(mentions or "{}").items()}
            rows.append(
                EditRow(place, action.lower(), _items(records), _items(others), column, value, user or None, said)
            )
        except (ValueError, AttributeError, RecursionError) as error:
            raise CorrigoError(f"{place}: a cell is not the JSON that it should be ({error}).") from None
    return rows


def edit_table(rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    """As `read_edits` takes it, with an id and a time first. Lists of records and mentions become JSON."""
    texts = [
        [json.dumps(cell, ensure_ascii=False) if isinstance(cell, tuple | dict) else cell for cell in row]
        for row in rows
    ]
    return pl.DataFrame(texts, {"id": pl.Int64} | dict.fromkeys(["time", *COLUMNS], pl.String), orient="row")


def read_dedupe(path: Path) -> list[LabelledPair]:
    """Its serialiser wraps each tuple or set in an object with `__class__` and `__value__`."""
    try:
        saved = json.loads(read_text(path), object_hook=lambda part: part["__value__"] if "__class__" in part else part)
        kinds = ("distinct", "match")
        return [
            LabelledPair([_texts(one), _texts(other)], kind == "match") for kind in kinds for one, other in saved[kind]
        ]
    except CorrigoError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        expected = "JSON with the lists `match` and `distinct`, of pairs of records"
        raise CorrigoError(f"{path} is not dedupe's training file, which is {expected}: {error}.") from None


def _items(cell: str) -> list[str]:
    """A JSON list, or ids and descriptions between semicolons or line breaks."""
    items = json.loads(cell) if cell[:1] + cell[-1:] == "[]" else cell.replace("\n", ";").split(";")
    return [text for item in items if (text := str(item).strip())]


def _texts(record: dict[str, Any]) -> dict[str, str]:
    return {
        column: LIST_SEPARATOR.join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
        for column, value in record.items()
    }
