import re
from pathlib import Path

import pytest


def run_example(name):
    page, names = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names


def test_the_example_on_disk_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_example("large-graphs.md")["beliefs"].converged


def test_the_example_runs_and_gives_what_it_says():
    names = run_example("graphs.md")
    assert names["beliefs"].marginal("rain") == pytest.approx({"no": 0.286, "yes": 0.714}, abs=5e-4)
    assert names["project"].marginal("rain") == pytest.approx(names["beliefs"].marginal("rain"))
