import json
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(autouse=True)
def texts(tmp_path):
    (tmp_path / "train.conll").write_text("Ana B-PER\nleft O\nOslo B-LOC\n\nwe O\nleft O\n\n" * 9)
    (tmp_path / "news.txt").write_text("Ana left Oslo\n\nwe met Bo Li")


def test_text_is_tagged_marked_explained_and_exported(run):
    status = json.loads(run("tag news.txt --train train.conll --project p.corrigo --out out.conll --json").stdout)
    assert (status["tokens"], Path("out.conll").read_text().split("\n")[2]) == (7, "Oslo\tB-LOC")
    assert "Marked 'Bo Li' as PER." in run("mark p.corrigo 1 2 4 PER").stdout
    assert "'Li' (sentence 1, token 3) is 'I-PER'" in run("explain p.corrigo 1 3").stdout
    run("export p.corrigo out.jsonl")
    assert json.loads(Path("out.jsonl").read_text())["spans"][-1]["text"] == "Bo Li"


def test_listed_tokens_come_back_with_scores(run):
    run("tokenize news.txt --out tokens.csv")
    is_name = pl.col("text").str.contains("^[A-Z]").cast(int)
    pl.read_csv("tokens.csv").with_columns(NAME=is_name, O=1 - is_name).write_csv("scores.csv")
    assert "NAME: 3" in run("tag news.txt --scores scores.csv").stdout


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("", "--train"),
        ("--train train.conll --out train.conll", "it is an input"),
        ("--train train.conll --out out.doc", "end it with .conll"),
        ("--train news.txt", "one token on each line"),
    ],
)
def test_a_mistake_is_named_before_anything_is_saved(run, options, complaint):
    assert complaint in run(f"tag news.txt --project p.corrigo {options}", exit_code=2).stderr
    assert not Path("p.corrigo").exists()
