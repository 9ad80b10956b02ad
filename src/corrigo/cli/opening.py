"""Opening a project for a command that only one kind has."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import corrigo
from corrigo.errors import CorrigoError

if TYPE_CHECKING:
    from corrigo.kinds.claims import ClaimsProject
    from corrigo.kinds.entities import EntityProject
    from corrigo.kinds.tags import TagsProject


def entity_project(path: Path) -> AbstractContextManager["EntityProject"]:
    return _of_kind(path, "entities", "records or entities")


def claims_project(path: Path) -> AbstractContextManager["ClaimsProject"]:
    return _of_kind(path, "claims", "sources to trust")


def tags_project(path: Path) -> AbstractContextManager["TagsProject"]:
    return _of_kind(path, "tags", "tokens to mark")


@contextmanager
def _of_kind(path: Path, kind: str, needed: str) -> Iterator[Any]:
    with corrigo.open(path) as project:
        if project.kind != kind:
            raise CorrigoError(f"{path} is a project of the kind {project.kind}, which has no {needed}.")
        yield project
