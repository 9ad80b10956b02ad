import polars as pl
import pytest

import corrigo
from corrigo.demo import contacts


@pytest.fixture
def contacts_csv(tmp_path):
    """The demo's table as a file."""
    contacts()[0].write_csv(tmp_path / "contacts.csv")
    return tmp_path / "contacts.csv"


@pytest.fixture
def contacts_project(contacts_csv):
    """The path of a project that has resolved it."""
    with corrigo.resolve(contacts_csv, project=contacts_csv.with_suffix(".corrigo")) as project:
        return project.path


@pytest.fixture
def exported_entities(tmp_path):
    """Reopens a project, exports it, and gives each record's entity."""

    def exported_entities(path):
        with corrigo.open(path) as project:
            project.export(tmp_path / "exported.csv")
        return dict(pl.read_csv(tmp_path / "exported.csv", columns=["id", "entity"], infer_schema=False).rows())

    return exported_entities
