import json
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(autouse=True)
def model(tmp_path):
    (tmp_path / "m.uai").write_text("BAYES 2 2 2 2 1 0 2 0 1 2 0.8 0.2 4 1 0 0.25 0.75")
    (tmp_path / "m.evid").write_text("1 1 0")


def mar(name):
    return [float(word) for word in Path(name).read_text().split()[1:]]


@pytest.mark.parametrize("method", ["auto", "exact", "bp", "gibbs"])
def test_each_method_writes_the_marginals_and_names_itself(run, method):
    status = json.loads(run(f"infer m.uai --evidence m.evid --method {method} --out m.MAR --json").stdout)
    assert mar("m.MAR") == pytest.approx([2, 2, 16 / 17, 1 / 17, 2, 1, 0])
    assert (status["methods"], status["converged"]) == ({"exact" if method == "auto" else method: 2}, True)


def test_a_small_model_is_shown_and_tables_are_written(run):
    assert "0: 0.85, 1: 0.15" in run("infer m.uai").stdout
    run("infer m.uai --observe 1=1 --out m.csv --most-probable best.csv")
    assert pl.read_csv("m.csv").row(1) == (0, 1, 1.0, "exact")
    assert pl.read_csv("best.csv").rows() == [(0, 1), (1, 1)]


def test_a_project_takes_ask_and_answer(run):
    run("infer m.uai --project m.corrigo")
    (question,) = json.loads(run("ask m.corrigo -n 1 --json").stdout)
    run(f"answer m.corrigo {question['id']} 1")
    run("export m.corrigo m.MAR")
    assert mar("m.MAR")[3 + 3 * question["subject"][0]] == 1


def test_evidence_beside_the_model_is_pointed_out_but_not_used(run):
    Path("m.uai.evid").write_text("1 1 0")
    assert "m.uai.evid is not used" in run("infer m.uai --out m.MAR").stderr
    assert mar("m.MAR")[2] == 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("none.uai", "Cannot read none.uai"),
        ("m.evid", "m.evid, line 1: expected MARKOV or BAYES"),
        ("m.uai --observe 0=0 --observe 1=1 --out m.MAR", "m.uai: What is given has probability zero"),
        ("m.uai --observe 0", "VARIABLE=STATE"),
        ("m.uai --observe 0=1 --evidence m.evid", "not with both"),
        ("m.uai --out m.uai", "it is an input"),
        ("m.uai --out m.doc", "end it with .MAR"),
        ("m.uai --tolerance 2", "tolerance must be between 0 and 1"),
    ],
)
def test_a_mistake_exits_with_one_message(run, arguments, message):
    assert message in run(f"infer {arguments}", exit_code=2).stderr
    assert not Path("m.MAR").exists()
