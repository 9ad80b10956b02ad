"""Creating and opening a project file, and every query on it."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import xxhash

from corrigo.errors import CorrigoError
from corrigo.formats.files import check_writable, replacing
from corrigo.model import Subject
from corrigo.store import blobs, schema
from corrigo.store.log import Entry

LOCK_TIMEOUT_SECONDS = 60.0
QUESTION_ID_DIGITS = 8
_BY_DRAW = ("subjects", "decisions", "strata", "weights")  # of an audit


@dataclass(frozen=True)
class Snapshot:
    """Names the saved beliefs."""

    refits: int  # only a refit gives beliefs that cannot be reached by applying the log
    position: int  # the last log entry that they include


class Store:
    """All access goes through `reading` or `writing`, which also turn database errors into messages."""

    def __init__(self, path: Path | None, connection: sqlite3.Connection) -> None:
        self.path = path
        self._connection = connection
        self._unsaved_evidence: dict[str, Any] = {}  # a project in memory needs no second copy of it

    @classmethod
    def create(
        cls,
        path: Path | None,
        facts: Mapping[str, Any],
        evidence: Mapping[str, Any],
        beliefs: Mapping[str, Any],
        overwrite: bool = False,
    ) -> Self:
        """Save JSON values, the evidence (tables and arrays) and first beliefs. Without a path, in memory."""

        def fill(store: Self) -> Self:
            with store.writing():
                schema.migrate(store._connection)
                for name, value in facts.items():
                    store.set_fact(name, value)
                store.save_evidence(evidence)
                blobs.save(store._connection, "beliefs", beliefs)
                store.set_fact("snapshot", astuple(Snapshot(0, 0)))
            return store

        if path is None:
            return fill(cls(None, _connect(":memory:")))
        with replacing(path) as draft:
            with closing(_connect(draft.as_uri())) as connection:
                # A failed draft is thrown away whole, so it needs no journal on disk.
                connection.execute("PRAGMA journal_mode = MEMORY")
                fill(cls(path, connection))
            check_new_project(path, overwrite)
            # SQLite would play the journal of a crashed predecessor back into the new file.
            Path(f"{path.resolve()}-journal").unlink(missing_ok=True)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not _is_project(path):
            raise CorrigoError(f"{path} is not a Corrigo project.")
        store = cls(path, _connect(f"{path.resolve().as_uri()}?mode=rw"))
        try:
            store._upgrade()
        except BaseException:
            store.close()
            raise
        return store

    def _upgrade(self) -> None:
        with self.reading():
            version, newest = schema.version(self._connection), len(schema.MIGRATIONS)
        if version > newest:
            raise CorrigoError(f"{self.path} has format {version}, and this Corrigo reads up to {newest}. Upgrade it.")
        if version < newest:
            with self.writing():
                schema.migrate(self._connection)

    def copy(self) -> Self:
        """The same project in memory. Outside a transaction."""
        copy = type(self)(None, _connect(":memory:"))
        self._connection.backup(copy._connection)
        copy._unsaved_evidence = self._unsaved_evidence
        return copy

    def close(self) -> None:
        self._connection.close()

    def reading(self) -> AbstractContextManager[None]:
        """A block that sees one state of the project."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[None]:
        """A block that excludes other writers, and is on disk when it ends or leaves no trace."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        evidence = self._unsaved_evidence
        try:
            with self._explained(), self._connection:
                self._connection.execute(begin)
                yield
        except BaseException:
            self._unsaved_evidence = evidence
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise CorrigoError(f"{self.path or 'The project'} {_diagnosis(error)}.") from error

    def scrub(self) -> None:
        """Rewrite the file, so that nothing deleted lingers in its free space. Outside a transaction."""
        with self._explained():
            self._connection.execute("VACUUM")

    def fact(self, name: str) -> Any:
        row = self._connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise sqlite3.DatabaseError(f"its {name} is missing")
        return json.loads(row[0])

    def set_fact(self, name: str, value: Any) -> None:
        self._connection.execute(
            "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            (name, _json(value)),
        )

    def evidence(self) -> dict[str, Any]:
        return self._unsaved_evidence or blobs.load(self._connection, "evidence")

    def save_evidence(self, evidence: Mapping[str, Any]) -> None:
        if self.path is None:
            self._unsaved_evidence = dict(evidence)
        else:
            blobs.save(self._connection, "evidence", evidence)

    def snapshot(self) -> Snapshot:
        return Snapshot(*self.fact("snapshot"))

    def beliefs(self) -> dict[str, Any]:
        return blobs.load(self._connection, "beliefs")

    def save_beliefs(self, beliefs: Mapping[str, Any], position: int, refitted: bool = False) -> Snapshot:
        snapshot = Snapshot(self.snapshot().refits + refitted, position)
        blobs.save(self._connection, "beliefs", beliefs)
        self.set_fact("snapshot", astuple(snapshot))
        return snapshot

    def append(self, action: str, subject: Subject, value: Any = None, user: str | None = None) -> int:
        row = datetime.now(UTC).isoformat(), user, user is None, action, _json(subject), _json(value)
        cursor = self._connection.execute(
            "INSERT INTO log (time, author, binding, action, subject, value) VALUES (?, ?, ?, ?, ?, ?)", row
        )
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def entries_after(self, position: int) -> list[Entry]:
        rows = self._connection.execute(
            "SELECT id, time, author, binding, action, subject, value FROM log WHERE id > ? ORDER BY id", (position,)
        )
        return [
            Entry(number, datetime.fromisoformat(time), user, bool(binding), action, _parse(subject), _parse(value))
            for number, time, user, binding, action, subject, value in rows
        ]

    def rewrite_entry(self, entry: int, subject: Subject, value: Any) -> None:
        """The one exception to appending, for erasing a record."""
        self._connection.execute(
            "UPDATE log SET subject = ?, value = ? WHERE id = ?", (_json(subject), _json(value), entry)
        )

    def forget_subjects(self, records: Collection[str]) -> None:
        """Delete the questions, and the draws of each audit, that name any of these records."""
        erased, execute = set(records), self._connection.execute
        for name, subject in execute("SELECT id, subject FROM questions").fetchall():
            if _names_any(json.loads(subject), erased):
                execute("DELETE FROM questions WHERE id = ?", (name,))
        for number, text in execute("SELECT id, sample FROM audits").fetchall():
            sample = json.loads(text)
            kept = [draw for draw, subject in enumerate(sample["subjects"]) if not _names_any(subject, erased)]
            sample |= {name: [sample[name][draw] for draw in kept] for name in _BY_DRAW}
            sample["handed_out"] = sum(draw < sample["handed_out"] for draw in kept)
            execute("UPDATE audits SET sample = ? WHERE id = ?", (_json(sample), number))

    def note_question(self, subject: Subject, forecast: Any) -> str:
        """Note a question with what the model now expects of it, and return its id.

        That is a hash, so that a mistyped id or one from another project answers nothing. It grows on a collision.
        """
        digest = xxhash.xxh3_128_hexdigest(_json(subject).encode())
        digits = QUESTION_ID_DIGITS
        while self.question_subject(f"q{digest[:digits]}") not in (None, subject):
            digits += 1
        row = f"q{digest[:digits]}", _json(subject), _json(forecast)
        self._connection.execute(
            "INSERT INTO questions VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET forecast = excluded.forecast", row
        )
        return row[0]

    def question_subject(self, question_id: str) -> Subject | None:
        row = self._connection.execute("SELECT subject FROM questions WHERE id = ?", (question_id,)).fetchone()
        return None if row is None else tuple(_parse(row[0]))

    def note_effect(self, entry: int, changes: int, question_id: str | None = None) -> None:
        """Note how many decisions an entry changed, and for an answer what was expected of its question."""
        self._connection.execute(
            "INSERT INTO effects VALUES (?, ?, coalesce((SELECT forecast FROM questions WHERE id = ?), 'null'))",
            (entry, changes, question_id),
        )

    def effects_from(self, entry: int) -> list[tuple[int, int, Any]]:
        """Each entry's id, changes and forecast."""
        query = "SELECT entry, changes, forecast FROM effects WHERE entry >= ? ORDER BY entry"
        return [(number, changes, _parse(text)) for number, changes, text in self._connection.execute(query, (entry,))]

    def note_events(self, entry: int, events: Any) -> None:
        """Note what an entry did to the ids of entities, as a JSON value, in place of any earlier note."""
        self._connection.execute(
            "INSERT INTO events VALUES (?, ?) ON CONFLICT (entry) DO UPDATE SET events = excluded.events",
            (entry, _json(events)),
        )

    def events_after(self, position: int) -> list[tuple[int, Any]]:
        query = "SELECT entry, events FROM events WHERE entry > ? ORDER BY entry"
        return [(entry, _parse(text)) for entry, text in self._connection.execute(query, (position,))]

    def add_token(self, digest: str, name: str, role: str) -> None:
        row = digest, name, role, datetime.now(UTC).isoformat()
        self._connection.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", row)

    def tokens(self) -> list[tuple[str, str, str, str]]:
        """Each token's digest, holder, role and time of making, oldest first."""
        return list(self._connection.execute("SELECT digest, name, role, created FROM tokens ORDER BY created"))

    def revoke_token(self, digest: str) -> None:
        self._connection.execute("DELETE FROM tokens WHERE digest = ?", (digest,))

    def save_audit(self, sample: Mapping[str, Any], is_new: bool) -> None:
        """Add an audit, or bring the latest up to date."""
        self._connection.execute(
            "INSERT INTO audits VALUES ((SELECT coalesce(max(id), 0) + ? FROM audits), ?) "
            "ON CONFLICT (id) DO UPDATE SET sample = excluded.sample",
            (is_new, _json(sample)),
        )

    def latest_audit(self) -> dict[str, Any] | None:
        row = self._connection.execute("SELECT sample FROM audits ORDER BY id DESC LIMIT 1").fetchone()
        return None if row is None else {name: _with_tuples(value) for name, value in json.loads(row[0]).items()}


def check_new_project(path: Path, overwrite: bool) -> None:
    """A new project replaces only a project, and only when told to."""
    check_writable(path)
    if path.exists() and path.stat().st_size:
        if not _is_project(path):
            raise CorrigoError(f"{path} exists and is not a Corrigo project. Choose another name.")
        if not overwrite:
            raise CorrigoError(
                f"The project {path} already exists. Choose another name, or replace it and all its feedback "
                "with --overwrite."
            )


def _is_project(path: Path) -> bool:
    try:
        with closing(_connect(f"{path.resolve(strict=True).as_uri()}?mode=ro&immutable=1")) as connection:
            # Lets the header be read even if the rest is damaged or in the middle of a write.
            connection.execute("PRAGMA writable_schema = ON")
            return bool(connection.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID)
    except OSError as error:
        raise CorrigoError(f"Cannot open the project {path}: {error.strerror}.") from error
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB" or path.is_dir():
            return False
        raise CorrigoError(f"{path} {_diagnosis(error)}.") from error


def _connect(address: str) -> sqlite3.Connection:
    # Project serialises its threads, and transactions are explicit.
    return sqlite3.connect(address, LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


def _diagnosis(error: sqlite3.DatabaseError) -> str:
    code = getattr(error, "sqlite_errorname", "")
    if code == "SQLITE_BUSY":
        return "is locked by another program. Try again when that has finished"
    if code == "SQLITE_READONLY_DBMOVED":
        return "was moved or replaced while it was open. Open it again"
    if type(error) is sqlite3.DatabaseError:
        return f"is damaged: {error}"
    return f"cannot be used: {str(error).rstrip('.')}"


def _names_any(subject: Any, records: set[str]) -> bool:
    return any(_names_any(part, records) for part in subject) if isinstance(subject, list) else subject in records


def _json(value: Any) -> str:
    return json.dumps(value, default=lambda scalar: scalar.item())


def _parse(text: str) -> Any:
    return _with_tuples(json.loads(text))


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
