import numpy as np
import polars as pl
import pytest

import corrigo
from corrigo import CorrigoError
from corrigo.demo import contacts, wrong_pairs

TABLE, TRUTH = contacts(500)
TABLE = TABLE.drop("street", "phone")


def predictions(skill):
    """Of a tool that has evidence of its own, in the form that Splink writes."""
    surnames = TABLE.select("id", surname=pl.col("name").str.to_lowercase().str.extract(r"(\w\w\w)\w*$"))
    pairs = surnames.join(surnames, on="surname").filter(pl.col("id") < pl.col("id_right")).sort("id", "id_right")
    same = (pairs["id"].replace_strict(TRUTH) == pairs["id_right"].replace_strict(TRUTH)).to_numpy()
    weights = skill * same + np.random.default_rng(0).normal(size=len(same))
    return pairs.select(unique_id_l="id", unique_id_r="id_right", match_weight=weights)


def errors(project):
    return sum(wrong_pairs(project.result(), TRUTH))


def test_good_scores_help_and_poor_ones_do_no_harm():
    alone = errors(corrigo.resolve(TABLE))
    assert errors(corrigo.resolve(TABLE, pairs=predictions(3))) < 0.92 * alone
    for skill in (0, -3):
        assert errors(corrigo.resolve(TABLE, pairs=predictions(skill))) < 1.03 * alone


def test_pairs_added_later_count_the_same_and_last(tmp_path, partition):
    pairs, expected = predictions(3), partition(corrigo.resolve(TABLE, pairs=predictions(3)))
    with corrigo.resolve(TABLE, project=tmp_path / "p.corrigo") as project:
        assert project.add_pairs(pairs)["added"] == pairs.height
        assert (
            project.add_pairs(pairs.rename({"unique_id_l": "right", "unique_id_r": "left"}))["unchanged"]
            == pairs.height
        )
    with corrigo.open(tmp_path / "p.corrigo") as project:
        project.refit()
        assert partition(project) == expected
        before = errors(project)
        project.remove(TABLE["id"][:10])
        assert "r1" not in project._model.records.pairs["left"]
        project.add(TABLE[:10])
        assert errors(project) < 1.15 * before


def test_unknown_ids_are_skipped_and_sources_qualify_the_rest(caplog):
    halves = {"a": TABLE[:50], "b": TABLE[50:100].with_columns(id=TABLE["id"][:50])}
    pairs = {"id_l": ["r1", "r999"], "id_r": "r1", "source_dataset_l": "a", "source_dataset_r": "b", "score": "0,9"}
    project = corrigo.resolve(halves)
    assert project.add_pairs(pl.DataFrame(pairs)) == {"added": 1, "changed": 0, "unchanged": 0, "skipped": 1}
    assert project._model.records.pairs.row(0)[:2] == ("a:r1", "b:r1") and "Skipped 1" in caplog.text


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"a": ["r1"], "b": ["r2"], "score": [1]}, "two columns of ids"),
        ({"left": ["r1"], "right": ["r2"]}, "column of scores"),
        ({"left": ["x"], "right": ["y"], "score": [1]}, "No row"),
        ({"left": ["r1"], "right": ["r2"], "score": ["high"]}, "No row"),
    ],
)
def test_a_table_that_is_no_use_is_refused(pairs, message):
    with pytest.raises(CorrigoError, match=message):
        corrigo.resolve(TABLE[:20], pairs=pl.DataFrame(pairs))
