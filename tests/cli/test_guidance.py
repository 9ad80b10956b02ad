import json
from pathlib import Path

import polars as pl
import pytest

from corrigo.demo import contacts


@pytest.fixture
def truth(tmp_path):
    truth = contacts()[1]
    pl.DataFrame({"id": list(truth), "entity": list(truth.values())}).write_csv(tmp_path / "truth.csv")
    return truth


def test_status_shows_the_indicators_an_audit_and_the_advice(run, contacts_project, truth):
    for question in json.loads(run("ask contacts.corrigo --audit --json").stdout):
        left, right = question["subject"]
        run(f"answer contacts.corrigo {question['id']} {'same' if truth[left] == truth[right] else 'different'}")
    printed = run("status contacts.corrigo --folds 2").stdout
    for words in ("uncertainty reduction rate", "look-ahead", "90% interval", "independent", "the questions asked"):
        assert words in printed
    status = json.loads(run("status contacts.corrigo --json").stdout)
    assert (status["audit"]["answers"], status["advice"]["text"]) == (5, printed.splitlines()[-1])


def test_a_question_shows_its_reason_but_an_audit_hides_the_guess(run, contacts_project):
    assert "The most useful now" in run("ask contacts.corrigo").stdout
    printed = run("ask contacts.corrigo --sampling walk").stdout
    assert "by walk sampling" in printed
    assert "best guess" not in printed


def test_simulate_prints_draws_and_writes_each_combination(run, contacts_project, truth):
    command = "simulate contacts.corrigo --truth truth.csv --answers 6 --strategy auto --batch 1 --batch 3"
    printed = run(f"{command} --wrong-rate 0 --wrong-rate 0.5 --plot c.svg --out c.csv").stdout
    assert "auto, batch 3, 50% wrong" in printed
    assert "auto, batch 3, 50% wrong" in Path("c.svg").read_text()
    assert json.loads(run(f"{command} --json").stdout) == pl.read_csv("c.csv").filter(wrong_rate=0).to_dicts()


@pytest.mark.parametrize(
    ("options", "message"),
    [("--out truth.csv", "it is an input"), ("--out contacts.csv", "it is an input"), ("--plot c.png", ".svg")],
)
def test_simulate_checks_its_outputs_first(run, contacts_project, truth, options, message):
    assert message in run(f"simulate contacts.corrigo --truth truth.csv {options}", exit_code=2).stderr
