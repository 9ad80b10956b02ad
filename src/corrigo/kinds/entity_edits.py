"""The edits that only entity projects take."""

from collections.abc import Iterable, Sequence
from typing import Literal

import polars as pl

from corrigo.entities.model import EntityModel
from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text, column_key, unused_name
from corrigo.model import Subject
from corrigo.project import Project


class EntityEdits(Project[EntityModel]):
    def link(self, records: Iterable[str], *, user: str | None = None) -> int:
        ids = _record_ids(records)
        if len(ids) < 2:
            raise CorrigoError("Name at least two different records to link.")
        return self._edit("link", ids, ids, user)

    def separate(self, records: Iterable[str], others: Iterable[str], *, user: str | None = None) -> int:
        left, right = _record_ids(records), _record_ids(others)
        if not left or not right:
            raise CorrigoError("Name at least one record on each side to separate.")
        if both := sorted(set(left) & set(right)):
            raise CorrigoError(f"Record {both[0]!r} is on both sides, and cannot be separated from itself.")
        return self._edit("separate", (left, right), left + right, user)

    def entity_of(self, record: str) -> list[str]:
        """The ids of all records in this record's entity."""
        with self._current() as model:
            return model.entity_of(str(record))

    def describe(self, subject: Subject) -> list[dict[str, str]]:
        with self._current() as model:
            model.options(subject)  # refuses unknown ids
            records = model.records
        rows = [records.ids.index_of(record) for record in subject]
        keys = [records.ids] if records.files is None else [records.ids, records.files]
        taken = set(map(column_key, records.cells.columns))
        columns = [key.alias(unused_name(key.name, taken)) for key in keys] + records.cells.get_columns()
        return pl.DataFrame([as_text(column.gather(pl.Series(rows))).fill_null("") for column in columns]).to_dicts()

    def _edit(self, action: Literal["link", "separate"], subject: Subject, ids: Sequence[str], user: str | None) -> int:
        def append(model: EntityModel) -> int:
            for record in ids:
                model.entity_of(record)  # refuses an unknown id
            return self._store.append(action, subject, user=user)

        return self._record(append, user)


def _record_ids(records: Iterable[str]) -> tuple[str, ...]:
    """Distinct ids as text. A lone id is one record, not a list of its characters."""
    return tuple(dict.fromkeys(map(str, [records] if isinstance(records, str | int) else records)))
