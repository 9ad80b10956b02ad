"""The tables, as the steps that build them. A project's format version is the number of steps that it has had."""

import sqlite3
from collections.abc import Callable

APPLICATION_ID = int.from_bytes(b"Corr")


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE questions (id TEXT PRIMARY KEY, subject TEXT NOT NULL, forecast TEXT NOT NULL)",
        """CREATE TABLE log (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT, binding INTEGER NOT NULL,
            action TEXT NOT NULL, subject TEXT NOT NULL, value TEXT NOT NULL)""",
        "CREATE TABLE effects (entry INTEGER PRIMARY KEY, changes INTEGER NOT NULL, forecast TEXT NOT NULL)",
        "CREATE TABLE audits (id INTEGER PRIMARY KEY, sample TEXT NOT NULL)",
        """CREATE TABLE chunks (
            section TEXT NOT NULL, name TEXT NOT NULL, number INTEGER NOT NULL, digest TEXT NOT NULL,
            data BLOB NOT NULL, PRIMARY KEY (section, name, number))""",
    ):
        connection.execute(statement)


def _add_events_and_tokens(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE events (entry INTEGER PRIMARY KEY, events TEXT NOT NULL)")
    connection.execute(
        "CREATE TABLE tokens (digest TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created TEXT NOT NULL)"
    )


# Append only: released steps have already run on users' files.
MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create_tables, _add_events_and_tokens]


def version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Run the missing steps. The caller's transaction makes them all or nothing."""
    for step in MIGRATIONS[version(connection) :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
