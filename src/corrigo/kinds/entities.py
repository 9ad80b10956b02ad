"""Entity projects: `resolve`, and changes to their records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from corrigo import progress
from corrigo.entities.model import EntityModel
from corrigo.entities.records import Records
from corrigo.entities.settings import Settings
from corrigo.entities.truth import EntityTruth
from corrigo.errors import CorrigoError
from corrigo.formats.reading import name_tables, read_tables
from corrigo.kinds.entity_edits import EntityEdits
from corrigo.model import Feedback
from corrigo.project import StrPath, check_destination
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
    progress.announce_compilation()
    solved = EntityModel.resolve(records, settings)
    return EntityProject._create(path, solved, solved.stored_evidence(), settings.as_dict(), inputs, overwrite)


class EntityProject(EntityEdits):
    kind = "entities"

    def _restore(
        self, evidence: dict[str, Any], settings: dict[str, Any], beliefs: dict[str, Any], live: Sequence[Feedback]
    ) -> EntityModel:
        return EntityModel.restore(evidence, Settings(**settings), beliefs, live)

    def _truth(self, model: EntityModel, source: Any) -> EntityTruth:
        return EntityTruth(model.evidence, read_truth(source, "id", "entity"))

    @property
    def settings(self) -> Settings:
        """The settings in force, with the role of every column, whether given or inferred."""
        with self._current() as model, self._store.reading():
            return replace(Settings(**self._store.fact("settings")), roles=model.roles)
