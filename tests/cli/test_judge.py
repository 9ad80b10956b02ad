import json
import re
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(autouse=True)
def claims(tmp_path):
    rows = ["site;country;capital", "a;Peru;Lima", "b;Peru;Lima", "c;Peru;Cusco", "a;Chad;=N'Djamena", "c;Chad;Abéché"]
    (tmp_path / "claims.csv").write_text("\r\n".join(rows), "utf-8-sig")


JUDGE = "judge claims.csv --source site --item country --value capital"


def test_values_and_sources_are_written_as_text(run):
    run(f"{JUDGE} --out values.csv --sources-out sources.csv")
    assert pl.read_csv("values.csv").select("item", "value").rows() == [("Chad", "'=N'Djamena"), ("Peru", "Lima")]
    assert pl.read_csv("sources.csv")["source"][-1] == "c"


def test_a_project_takes_ratings_answers_and_more_claims(run, tmp_path):
    run(f"{JUDGE} --project p")
    run("rate p source a no")
    assert "'Abéché'" in run("explain p Chad").output
    assert json.loads(run("sources p --json").stdout)[-1]["claims"] == 2
    (tmp_path / "more.csv").write_text("source,item,value\nb,Mali,Timbuktu\n")
    run("add p more.csv")
    ids = {question["subject"][0]: question["id"] for question in json.loads(run("ask p --json").stdout)}
    run(f"answer p {ids['Mali']} Bamako")
    run("export p values.csv")
    assert pl.read_csv("values.csv").row(1) == ("Mali", "Bamako", 1)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("judge claims.csv", "no source column"),
        (f"{JUDGE} --sources-out claims.csv", "an input"),
        (f"{JUDGE} --out a.csv --sources-out a.csv", "also the file for the values"),
    ],
)
def test_mistakes_are_explained(run, command, message):
    assert message in run(command, 2).output


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/claims.md").read_text(encoding="utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert pl.read_csv("values.csv")["value"].to_list() == ["Canberra", "Brasília", "Ankara"]
