import re
from pathlib import Path

import polars as pl
import pytest

from corrigo import Role, Settings

ROOT = Path(__file__).parents[1]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))])
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text(page))
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [example for example in examples("README.md", "sh") if "pytest" in example]
    assert command in text(".ci/run")


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("docs/python.md", "python")[0], {})
    first, _, third, _ = pl.read_csv("entities.csv")["entity"]
    assert first != third


def test_the_settings_example_is_valid_and_every_role_is_described(tmp_path):
    (tmp_path / "settings.toml").write_text(examples("docs/input-output.md", "toml")[0])
    assert Settings.read(tmp_path / "settings.toml").roles["notes"] is Role.IGNORE
    assert [role for role in Role if f"| `{role}` |" not in text("docs/input-output.md")] == []
