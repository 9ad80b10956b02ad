import re
from pathlib import Path

import pytest


def test_the_example_runs_and_gives_what_it_says():
    page = (Path(__file__).parents[2] / "docs/graphs.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["beliefs"].marginal("rain") == pytest.approx({"no": 0.286, "yes": 0.714}, abs=5e-4)
    assert names["project"].marginal("rain") == pytest.approx(names["beliefs"].marginal("rain"))
