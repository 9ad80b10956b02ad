import json

import polars as pl

import corrigo

SAVED_BY_A_SPREADSHEET = """Action;Records;Others;Column;Value;User
Link;"r1; r2";;;;
separate;r3;r4;;;ana
correct;r1;;name;=1+1;
"""


def test_edits_from_a_spreadsheet_are_made_and_shown(run, contacts_project, tmp_path):
    (tmp_path / "edits.csv").write_text(SAVED_BY_A_SPREADSHEET, encoding="utf-8-sig", newline="\r\n")
    assert json.loads(run("edit contacts.corrigo edits.csv --json").stdout)["feedback"] == [1, 2, 3]
    assert "ana: separate r3 from r4" in run("feedback contacts.corrigo --user ana").stdout
    assert "r1 and r2 are one entity" in run("explain contacts.corrigo r1 r2").stdout
    assert "merged" in [event["event"] for event in json.loads(run("changes contacts.corrigo --json").stdout)]
    run("export contacts.corrigo golden.csv --golden")
    assert pl.read_csv(tmp_path / "golden.csv").filter(name_origin="feedback 3")["name"].to_list() == ["'=1+1"]


def test_a_named_users_edit_reports_its_verdict_and_the_owner_can_rule(run, contacts_project):
    assert "Outweighed" in run("edit contacts.corrigo link r1 r2 --user ana").stdout
    run("settle contacts.corrigo 1 wrong")
    (ana,) = json.loads(run("reviewers contacts.corrigo --json").stdout)
    assert ana["checked"] == 1 and ana["reliability"] < 0.5
    run("trust contacts.corrigo ana")
    assert "r2" in corrigo.open(contacts_project).entity_of("r1")
    run("forget contacts.corrigo r2")
    assert "(forgotten 1.2)" in run("feedback contacts.corrigo").stdout
