import shlex

import pytest
from click.testing import CliRunner

from corrigo.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in the test's folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(command, exit_code=0):
        result = CliRunner().invoke(main, shlex.split(command), prog_name="corrigo", catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run
