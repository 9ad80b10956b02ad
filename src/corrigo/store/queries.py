"""The queries on a project's facts, log, questions, audits and tokens, in SQL that both databases take."""

import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

import xxhash

from corrigo.model import Subject
from corrigo.store.database import Damage, Database
from corrigo.store.log import Entry

QUESTION_ID_DIGITS = 8
_BY_DRAW = ("subjects", "decisions", "strata", "weights")  # of an audit


class Queries:
    """Each runs within a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.execute

    def fact(self, name: str) -> Any:
        if not (rows := self._execute("SELECT value FROM facts WHERE name = ?", (name,))):
            raise Damage(f"its {name} is missing")
        return _loads(rows[0][0])

    def set_fact(self, name: str, value: Any) -> None:
        query = "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        self._execute(query, (name, _json(value)))

    def append(self, action: str, subject: Subject, value: Any = None, user: str | None = None) -> int:
        # Writers take turns, so ids have no gaps and appear in order, which a sequence would not promise.
        [(entry,)] = self._execute("SELECT coalesce(max(id), 0) + 1 FROM log")
        row = entry, datetime.now(UTC).isoformat(), user, int(user is None), action, _json(subject), _json(value)
        self._execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return int(entry)

    def entries_after(self, position: int) -> list[Entry]:
        rows = self._execute(
            "SELECT id, time, author, binding, action, subject, value FROM log WHERE id > ? ORDER BY id", (position,)
        )
        return [_entry(*row) for row in rows]

    def rewrite_entry(self, entry: int, subject: Subject, value: Any) -> None:
        """The one exception to appending, for erasing a record."""
        self._execute("UPDATE log SET subject = ?, value = ? WHERE id = ?", (_json(subject), _json(value), entry))

    def forget_subjects(self, records: Collection[str]) -> None:
        """Delete the questions, and the draws of each audit, that name any of these records."""
        erased = set(records)
        for name, subject in self._execute("SELECT id, subject FROM questions"):
            if _names_any(_loads(subject), erased):
                self._execute("DELETE FROM questions WHERE id = ?", (name,))
        for number, text in self._execute("SELECT id, sample FROM audits"):
            sample = _loads(text)
            kept = [draw for draw, subject in enumerate(sample["subjects"]) if not _names_any(subject, erased)]
            sample |= {name: [sample[name][draw] for draw in kept] for name in _BY_DRAW}
            sample["handed_out"] = sum(draw < sample["handed_out"] for draw in kept)
            self._execute("UPDATE audits SET sample = ? WHERE id = ?", (_json(sample), number))

    def note_question(self, subject: Subject, forecast: Any) -> str:
        """Note a question with what the model now expects of it, and return its id.

        That is a hash, so that a mistyped id or one from another project answers nothing. It grows on a collision.
        """
        digest = xxhash.xxh3_128_hexdigest(_json(subject).encode())
        digits = QUESTION_ID_DIGITS
        while self.question_subject(f"q{digest[:digits]}") not in (None, subject):
            digits += 1
        row = f"q{digest[:digits]}", _json(subject), _json(forecast)
        self._execute(
            "INSERT INTO questions VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET forecast = excluded.forecast", row
        )
        return row[0]

    def question_subject(self, question_id: str) -> Subject | None:
        if not question_id.isprintable():  # no id is, and a driver would refuse some such text
            return None
        rows = self._execute("SELECT subject FROM questions WHERE id = ?", (question_id,))
        return tuple(_parse(rows[0][0])) if rows else None

    def note_effect(self, entry: int, changes: int, question_id: str | None = None) -> None:
        """Note how many decisions an entry changed, and for an answer what was expected of its question."""
        self._execute(
            "INSERT INTO effects VALUES (?, ?, coalesce((SELECT forecast FROM questions WHERE id = ?), 'null'))",
            (entry, changes, question_id),
        )

    def effects_from(self, entry: int) -> list[tuple[int, int, Any]]:
        """Each entry's id, changes and forecast."""
        query = "SELECT entry, changes, forecast FROM effects WHERE entry >= ? ORDER BY entry"
        return [(number, changes, _parse(text)) for number, changes, text in self._execute(query, (entry,))]

    def add_token(self, digest: str, name: str, role: str) -> None:
        row = digest, name, role, datetime.now(UTC).isoformat()
        self._execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", row)

    def tokens(self) -> list[tuple[str, str, str, str]]:
        """Each token's digest, holder, role and time of making, oldest first."""
        return self._execute("SELECT digest, name, role, created FROM tokens ORDER BY created")

    def revoke_token(self, digest: str) -> None:
        self._execute("DELETE FROM tokens WHERE digest = ?", (digest,))

    def save_audit(self, sample: Mapping[str, Any], is_new: bool) -> None:
        """Add an audit, or bring the latest up to date."""
        self._execute(
            "INSERT INTO audits VALUES ((SELECT coalesce(max(id), 0) + ? FROM audits), ?) "
            "ON CONFLICT (id) DO UPDATE SET sample = excluded.sample",
            (int(is_new), _json(sample)),
        )

    def latest_audit(self) -> dict[str, Any] | None:
        rows = self._execute("SELECT sample FROM audits ORDER BY id DESC LIMIT 1")
        return {name: _with_tuples(value) for name, value in _loads(rows[0][0]).items()} if rows else None


def _entry(number: int, time: str, user: str | None, binding: int, action: str, subject: str, value: str) -> Entry:
    try:
        return Entry(number, datetime.fromisoformat(time), user, bool(binding), action, _parse(subject), _parse(value))
    except (ValueError, TypeError) as error:
        raise Damage(f"entry {number} of its log has no time") from error


def _names_any(subject: Any, records: set[str]) -> bool:
    return any(_names_any(part, records) for part in subject) if isinstance(subject, list) else subject in records


def _json(value: Any) -> str:
    return json.dumps(value, default=lambda scalar: scalar.item())


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise Damage("a value is not JSON") from error


def _parse(text: str) -> Any:
    return _with_tuples(_loads(text))


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
