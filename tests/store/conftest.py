import os
import secrets

import pytest

SERVER = "CORRIGO_TEST_POSTGRESQL"


@pytest.fixture
def server():
    """A connection to the database that the tests were given. They never guess at one."""
    if SERVER not in os.environ:
        missing = pytest.fail if os.environ.get("CORRIGO_REQUIRE_SERVICES") else pytest.skip
        missing(f"Needs PostgreSQL: set {SERVER} to the URL of a database for tests.")
    import psycopg

    with psycopg.connect(os.environ[SERVER], autocommit=True) as connection:
        yield connection


@pytest.fixture
def new_url(server):
    """Makes URLs for projects that last for one test."""
    names, database = [], os.environ[SERVER]

    def new_url():
        names.append(f"Test é {secrets.token_hex(4)}")
        return f"{database}{'&' if '?' in database else '?'}project={names[-1].replace(' ', '%20')}"

    yield new_url
    for name in names:
        server.execute(f'DROP SCHEMA IF EXISTS "{name}" CASCADE')


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """Where a project may go, in each store. The file's name is one that a URI must escape."""
    if request.param == "sqlite":
        return str(tmp_path / "my #1 é%20?.corrigo")
    return request.getfixturevalue("new_url")()
