import json

import polars as pl

from corrigo.demo import contacts, wrong_pairs


def test_wrong_pairs_are_counted_in_both_directions():
    result = pl.DataFrame({"id": list("abcd"), "entity": [1, 1, 1, 2]})
    assert wrong_pairs(result, {"a": 1, "b": 1, "c": 2, "d": 2}) == (2, 1)


def test_the_engine_finds_most_pairs_and_answers_fix_more(run):
    report = json.loads(run("demo --json").stdout)
    table, truth = contacts()
    _, true_pairs = wrong_pairs(table.with_columns(entity="id"), truth)
    before, after = (
        report[stage]["pairs_wrongly_together"] + report[stage]["pairs_wrongly_apart"] for stage in ("before", "after")
    )
    assert after < before < true_pairs / 4


def test_the_saved_table_resolves_as_the_demo_said(run):
    told = run("demo --save contacts.csv").stdout
    assert f"found {json.loads(run('resolve contacts.csv --json').stdout)['entities']} entities" in told
