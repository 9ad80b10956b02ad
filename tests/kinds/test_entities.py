"""The Python API of an entity project, on the real engine."""

import pandas as pd
import polars as pl
import pytest

import corrigo
from corrigo import CorrigoError, Role
from corrigo.demo import contacts
from corrigo.entities.model import EntityModel

TABLE, TRUTH = contacts()


def partition(project):
    return set(map(frozenset, project.result().group_by("entity").agg("id")["id"].to_list()))


def largest_entity(project):
    return sorted(max(partition(project), key=lambda entity: (len(entity), sorted(entity))))


def test_the_result_holds_the_original_cells_in_their_order():
    result = corrigo.resolve(TABLE).result()
    assert result.columns[:3] == ["id", "entity", "confidence"]
    assert result.drop("entity", "confidence").equals(TABLE)
    assert result["confidence"].is_between(0, 1).all(ignore_nulls=False)


def test_a_file_and_a_dataframe_give_the_same_entities(contacts_csv):
    expected = partition(corrigo.resolve(TABLE))
    assert partition(corrigo.resolve(contacts_csv)) == expected
    assert partition(corrigo.resolve(pd.read_csv(contacts_csv))) == expected


@pytest.mark.parametrize("columns", [TABLE.columns, ["name"]])
@pytest.mark.parametrize("rows", [1, 2, 20])
def test_a_tiny_table_gives_a_valid_project(tmp_path, rows, columns):
    with corrigo.resolve(TABLE[:rows, columns], project=tmp_path / "tiny.corrigo") as project:
        for question in project.ask(3):
            project.answer(question.id, "different")
        result = project.result()
    assert (result["id"].n_unique(), result["entity"].count()) == (rows, rows)
    assert result["confidence"].is_between(0, 1).all(ignore_nulls=False)


def test_several_tables_are_sources(tmp_path):
    tables = {"crm": TABLE[:100], "shop": TABLE[100:].with_columns(id=pl.format("r{}", pl.int_range(pl.len())))}
    corrigo.resolve(tables, project=tmp_path / "both.corrigo").close()
    with corrigo.open(tmp_path / "both.corrigo") as project:
        assert project.result().select("id", "file")[[0, 100, 101]].rows() == [
            ("crm:r1", "crm"),
            ("r0", "shop"),
            ("shop:r1", "shop"),
        ]
        assert [about["file"] for about in project.describe(("crm:r1", "shop:r1"))] == ["crm", "shop"]


def test_reopening_solves_nothing_and_changes_nothing(contacts_project, monkeypatch):
    with corrigo.open(contacts_project) as project:
        for _ in range(3):
            for question in project.ask(7):
                left, right = question.subject
                project.answer(question.id, "same" if TRUTH[left] == TRUTH[right] else "different")
        result, status = project.result(), project.status()
    monkeypatch.delattr(EntityModel, "resolve")
    monkeypatch.delattr(EntityModel, "refitted")
    with corrigo.open(contacts_project) as reopened:
        assert reopened.result().equals(result)
        assert reopened.status() == status


def test_the_owners_feedback_holds_through_refits_and_reopening(contacts_project, exported_entities):
    with corrigo.open(contacts_project) as project:
        first, second, *_ = largest_entity(project)
        strangers = [record for record in TRUTH if TRUTH[record] != TRUTH[first]][:2]
        project.separate([first], [second])
        project.link(strangers)
        said = {(first, second): False, tuple(strangers): True}
        for _ in range(30):
            (question,) = project.ask(1)
            said[question.subject] = question.belief["same"] < 0.5  # always against the model
            project.answer(question.id, "same" if said[question.subject] else "different")
        assert not project.conflicts()
    entity = exported_entities(contacts_project)
    assert {(left, right): entity[left] == entity[right] for left, right in said} == said


def test_of_two_contradicting_edits_the_newer_holds_until_undone():
    project = corrigo.resolve(TABLE)
    link = project.link(["r1", "r2"])
    separation = project.separate("r1", "r2")
    assert "r2" not in project.entity_of("r1")
    assert project.conflicts() == [(link, separation)]
    project.undo(separation)
    assert "r2" in project.entity_of("r1")
    assert not project.conflicts()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda project: project.link(["r1", "r1"]), "two different records"),
        (lambda project: project.link(["r1", "nobody"]), "nobody"),
        (lambda project: project.separate(["r1"], []), "each side"),
        (lambda project: project.separate(["r1", "r2"], ["r2"]), "both sides"),
    ],
)
def test_a_bad_edit_is_refused_and_not_logged(edit, message):
    project = corrigo.resolve(TABLE[:20])
    with pytest.raises(CorrigoError, match=message):
        edit(project)
    assert not project.feedback()


def test_the_settings_of_a_run_repeat_it():
    project = corrigo.resolve(TABLE, roles={"CITY": "ignore"}, seed=3)
    settings = project.settings
    assert (settings.roles["city"], settings.roles["born"], settings.seed) == (Role.IGNORE, Role.DATE, 3)
    assert corrigo.resolve(TABLE, settings=settings).result().equals(project.result())


def test_an_existing_project_is_refused_before_any_work(contacts_project, monkeypatch):
    monkeypatch.delattr(EntityModel, "resolve")
    with pytest.raises(CorrigoError, match="already exists"):
        corrigo.resolve(TABLE, project=contacts_project)
