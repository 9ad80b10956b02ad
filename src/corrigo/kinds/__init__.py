"""The kinds of project. Each module holds one: its verb, and how its model is saved and restored."""

from importlib import import_module
from pathlib import Path
from typing import Any

from corrigo.errors import CorrigoError
from corrigo.project import Project, StrPath
from corrigo.store import Store

# Named rather than imported, so that one kind never pays for loading another's engine.
_PROJECT_CLASSES = {
    "claims": "ClaimsProject",
    "entities": "EntityProject",
    "graph": "GraphProject",
    "tags": "TagsProject",
}


def open(path: StrPath) -> Project[Any]:
    """Open a saved project of any kind. Nothing is solved again."""
    store = Store.open(Path(path))
    with store.reading():
        kind = store.fact("kind")
    if kind not in _PROJECT_CLASSES:
        store.close()
        raise CorrigoError(f"{path} is a project of kind {kind!r}, which this Corrigo does not know. Upgrade it.")
    project: Project[Any] = getattr(import_module(f"{__name__}.{kind}"), _PROJECT_CLASSES[kind])(store)
    return project
