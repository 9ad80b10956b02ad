import json

import polars as pl

from corrigo.demo import contacts

TABLE = contacts()[0]


def test_rows_are_added_matched_and_removed(run):
    TABLE[10:].write_csv("people.csv"), TABLE[:12].write_csv("more.csv")
    run("resolve people.csv --project p.corrigo --apart-if-different born --same-if-equal phone --precision-first")
    assert json.loads(run("add p.corrigo more.csv --json").stdout) == {"added": 10, "changed": 0, "unchanged": 2}
    assert "Row 0: e" in run("match p.corrigo more.csv").stdout
    assert "Row 0: no match" in run("match p.corrigo --text qqqq").stdout
    run("match p.corrigo more.csv --out found.csv --limit 1")
    assert pl.read_csv("found.csv").columns == ["row", "entity", "chance", "record", *TABLE.columns]
    assert "is an input" in run("match p.corrigo more.csv --out more.csv", 2).output
    assert "either a file" in run("match p.corrigo", 2).output
    assert "removed  2" in run("remove p.corrigo r1 r2").stdout
    assert "no record with the id 'r1'" in run("remove p.corrigo r1", 2).output


def test_scored_pairs_are_taken_at_first_and_later(run):
    TABLE.write_csv("people.csv")
    pl.DataFrame({"id_l": ["r1", "r2"], "id_r": ["r3", "r4"], "match_probability": [0.9, 0.1]}).write_csv("pairs.csv")
    run("resolve people.csv --project p.corrigo --pairs pairs.csv")
    assert json.loads(run("add p.corrigo pairs.csv --pairs --json").stdout)["unchanged"] == 2
