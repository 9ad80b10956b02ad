"""Entity projects: `resolve`, and the edits that only they take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from corrigo import progress
from corrigo.entities.model import EntityModel
from corrigo.entities.records import Records
from corrigo.entities.settings import Settings
from corrigo.entities.truth import EntityTruth
from corrigo.errors import CorrigoError
from corrigo.formats.cells import as_text, column_key, unused_name
from corrigo.formats.reading import name_tables, read_tables
from corrigo.model import Feedback, Subject
from corrigo.project import Project, StrPath, check_destination
from corrigo.review.truth import read_truth


def resolve(
    *tables: Any,
    project: StrPath | None = None,
    overwrite: bool = False,
    settings: Settings | StrPath | None = None,
    roles: Mapping[str, str] | None = None,
    id: str | None = None,
    model: Literal["learned", "paper"] | None = None,
    seed: int | None = None,
) -> "EntityProject":
    """Group the records of one or more tables into entities.

    A table is a path, or a pandas or Polars dataframe. Several may also come as a list, or as a mapping from
    source names. The result is saved at `project`, or kept in memory. `roles`, `id`, `model` and `seed` take
    precedence over `settings`.
    """
    named = name_tables(tables)
    if not named:
        raise CorrigoError("Give at least one table to resolve.")
    inputs = [table for table in named.values() if isinstance(table, Path)]
    path = check_destination(project, inputs, overwrite)
    if not isinstance(settings, Settings):
        settings = Settings() if settings is None else Settings.read(settings)
    settings = settings.overridden(roles=roles, id=id, model=model, seed=seed)
    records = Records.from_tables(read_tables(named), settings)
    settings = records.match_roles(settings)
    keys = pl.DataFrame([records.ids, records.sources, *([] if records.files is None else [records.files])])
    evidence = {"keys": keys, "cells": records.cells}
    progress.announce_compilation()
    solved = EntityModel.resolve(records, settings)
    return EntityProject._create(path, solved, evidence, settings.as_dict(), inputs, overwrite)


class EntityProject(Project[EntityModel]):
    kind = "entities"

    def _restore(
        self, evidence: dict[str, Any], settings: dict[str, Any], beliefs: dict[str, Any], live: Sequence[Feedback]
    ) -> EntityModel:
        keys = evidence["keys"]
        records = Records(keys["id"], keys["source"], evidence["cells"], keys.get_column("file", default=None))
        return EntityModel.restore(records, Settings(**settings), beliefs, live)

    def _truth(self, model: EntityModel, source: Any) -> EntityTruth:
        return EntityTruth(model.evidence, read_truth(source, "id", "entity"))

    @property
    def settings(self) -> Settings:
        """The settings in force, with the role of every column, whether given or inferred."""
        with self._current() as model, self._store.reading():
            return replace(Settings(**self._store.fact("settings")), roles=model.roles)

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
