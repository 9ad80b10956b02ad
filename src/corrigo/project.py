"""A project joins a store, a model and the review loop.

The store is the truth. The model in memory is always the store's snapshot plus the log entries after it, applied
one by one, so every process that has read the same log holds the same beliefs.
"""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import polars as pl

from corrigo import progress
from corrigo.errors import CorrigoError
from corrigo.formats.files import check_distinct
from corrigo.model import Feedback, Model, Question, Subject
from corrigo.review.selection import select
from corrigo.store import Log, Snapshot, Store, check_new_project

StrPath = str | PathLike[str]
KindModel = TypeVar("KindModel", bound=Model)

SNAPSHOT_INTERVAL = 100  # changes to feedback, which bounds the replay on opening


class Project(ABC, Generic[KindModel]):
    """Evidence, feedback and beliefs. With no `user`, feedback is the owner's, and it binds.

    A kind of work subclasses this with its name and `_restore`.
    """

    kind: ClassVar[str]

    def __init__(self, store: Store, model: KindModel | None = None) -> None:
        """`model` is the one whose beliefs a new store has just saved."""
        progress.announce_compilation()
        self._store = store
        self._lock = threading.RLock()
        self._model = model
        self._log = Log()
        self._snapshot = Snapshot(0, 0)
        self._has_recorded = False

    @classmethod
    def _create(
        cls,
        path: Path | None,
        model: KindModel,
        evidence: Mapping[str, Any],
        settings: Mapping[str, Any],
        inputs: Sequence[Path],
        overwrite: bool,
    ) -> Self:
        """Save a solved model. `evidence` holds tables and arrays, and `settings` JSON values."""
        facts = {"kind": cls.kind, "settings": settings, "inputs": [str(file.resolve()) for file in inputs]}
        return cls(Store.create(path, facts, evidence, model.beliefs(), overwrite), model)

    @abstractmethod
    def _restore(
        self, evidence: dict[str, Any], settings: dict[str, Any], beliefs: dict[str, Any], live: Sequence[Feedback]
    ) -> KindModel:
        """The model again, from what `_create` was given, its saved beliefs and the feedback that they include."""

    @property
    def path(self) -> Path | None:
        """The project's file, or None if it lives in memory."""
        return self._store.path

    def ask(self, count: int = 10, *, user: str | None = None, strategy: str = "auto") -> list[Question]:
        """Up to `count` questions that this user has not answered or skipped."""
        _check_user(user)
        self._refit_if_due()
        with self._current() as model:
            chosen = select(model, count, self._log.seen_by(user), strategy)
            with self._store.writing():
                ids = [self._store.question_id(candidate.subject) for candidate in chosen]
            return [
                Question(name, candidate.subject, model.options(candidate.subject), candidate.belief, candidate.gain)
                for name, candidate in zip(ids, chosen, strict=True)
            ]

    def answer(self, question_id: str, value: Any, *, user: str | None = None) -> int:
        """Choose one of a question's options, given as itself or as its text. Returns the feedback id."""

        def append(model: KindModel) -> int:
            subject = self._subject(question_id)
            options = {str(option): option for option in model.options(subject)}
            if str(value) not in options:
                raise CorrigoError(f"{value!r} is not an answer to {question_id}. Choose from {', '.join(options)}.")
            return self._store.append("answer", subject, options[str(value)], user)

        return self._record(append, user)

    def skip(self, question_id: str, *, user: str | None = None) -> int:
        """Never put this question to this user again. Returns an id that `undo` accepts."""
        return self._record(lambda _: self._store.append("skip", self._subject(question_id), user=user), user)

    def link(self, records: Iterable[str], *, user: str | None = None) -> int:
        """State that these records are one entity. Returns the feedback id."""
        raise CorrigoError(f"A {self.kind} project has no records to link.")

    def separate(self, records: Iterable[str], others: Iterable[str], *, user: str | None = None) -> int:
        """State that none of `records` is the same entity as any of `others`. Returns the feedback id."""
        raise CorrigoError(f"A {self.kind} project has no records to separate.")

    def undo(self, feedback_id: int | None = None, *, user: str | None = None) -> int:
        """Take back one entry, or all of a named user's. Given both, the entry must be that user's own."""

        def append(_: KindModel) -> int:
            entries = [entry for entry in self._log.standing.values() if user in (None, entry.user)]
            undone = tuple(entry.id for entry in entries if feedback_id in (None, entry.id))
            if not undone:
                what = "feedback" if feedback_id is None else f"feedback {feedback_id!r}"
                raise CorrigoError(f"There is no {what}{f' from {user}' if user else ''} to undo.")
            return self._store.append("undo", undone, user=None if feedback_id is None else user)

        if feedback_id is None and user is None:
            raise CorrigoError("Say what to undo: a feedback id, or a user.")
        return self._record(append, user)

    def describe(self, subject: Subject) -> list[dict[str, str]]:
        """What a person should see to answer a question: labelled text for each of the things that it is about."""
        return [{"subject": ", ".join(map(str, subject))}]

    def feedback(self) -> list[Feedback]:
        """The answers and edits that have not been undone, oldest first."""
        with self._current():
            return self._log.live

    def conflicts(self) -> list[tuple[int, int]]:
        """The ids of binding entries that contradict each other: the one overruled, then the newer one."""
        with self._current() as model:
            return [(int(overruled), int(newer)) for overruled, newer in model.conflicts()]

    def status(self) -> dict[str, Any]:
        """The state of the project, as JSON values."""
        with self._current() as model:
            counts = Counter(entry.action for entry in self._log.standing.values())
            return {
                "kind": self.kind,
                **model.summary(),
                "answers": counts["answer"],
                "edits": counts["link"] + counts["separate"],
                "skips": counts["skip"],
                "conflicts": [{"overruled": overruled, "by": newer} for overruled, newer in self.conflicts()],
            }

    def result(self) -> pl.DataFrame:
        with self._current() as model:
            return model.result()

    def export(self, path: StrPath) -> None:
        """Write the result, in the format that the suffix names."""
        with self._current() as model:
            with self._store.reading():
                inputs = [Path(file) for file in self._store.fact("inputs")]
            check_output(Path(path), inputs, self.path)
            model.export(Path(path))

    def close(self) -> None:
        """Release the file. Feedback is saved as it is given, so closing is optional."""
        with self._lock, closing(self._store):
            if self._has_recorded and self._model is not None:
                # This only spares the next opening a replay, so a failure loses nothing.
                with suppress(CorrigoError), self._store.writing():
                    self._save_beliefs_after(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Corrigo {self.kind} project {self.path or 'in memory'}>"

    def _subject(self, question_id: str) -> Subject:
        if (subject := self._store.question_subject(str(question_id))) is None:
            raise CorrigoError(f"This project has no question {question_id!r}. Get question ids from ask.")
        return subject

    @contextmanager
    def _current(self) -> Iterator[KindModel]:
        """The model with everything that any process has logged, kept from other threads."""
        with self._lock:
            with self._store.reading():
                model = self._catch_up()
            yield model

    def _catch_up(self) -> KindModel:
        """Apply the unseen entries, within a transaction."""
        # Until this succeeds there is no model, so one that an error left half updated is never used.
        model, self._model = self._model, None
        snapshot = self._store.snapshot()
        if model is None or snapshot.refits != self._snapshot.refits:
            self._log = Log()
            for entry in self._store.entries_after(0):
                if entry.id <= snapshot.position:
                    self._log.apply(entry)
            settings = self._store.fact("settings")
            model = self._restore(self._store.evidence(), settings, self._store.beliefs(), self._log.live)
        for entry in self._store.entries_after(self._log.position):
            if changed := self._log.apply(entry):
                model.update(self._log.live, changed)
        self._model, self._snapshot = model, snapshot
        return model

    def _save_beliefs_after(self, changes: int) -> None:
        """Catch up, and save the beliefs if the snapshot lacks this many changes. Within a write."""
        model = self._catch_up()
        if self._log.changes_after(self._snapshot.position) >= changes:
            self._snapshot = self._store.save_beliefs(model.beliefs(), self._log.position)

    def _record(self, append: Callable[[KindModel], int], user: str | None) -> int:
        """Let `append` check and log one entry, and apply it. The entry is kept only if the model takes it."""
        _check_user(user)
        with self._current():  # a long restore happens here, before other writers are shut out
            appended = False
            try:
                with self._store.writing():
                    entry_id, appended = append(self._catch_up()), True
                    self._save_beliefs_after(SNAPSHOT_INTERVAL)
            except BaseException:
                if appended:
                    self._model = None
                raise
            self._has_recorded = True
            return entry_id

    def _refit_if_due(self) -> None:
        """A checkpoint. Other processes may write meanwhile: their entries follow the new snapshot."""
        with self._current() as model:
            interval, position = model.refit_interval(), self._log.position
            if interval is None or self._log.changes_after(self._log.refitted_at) < max(interval, 1):
                return
            self._model = None  # until its new beliefs are saved
            model.refit(self._log.live)
            with self._store.writing():
                if any(entry.action == "refit" for entry in self._store.entries_after(position)):
                    return
                self._store.append("refit", (position,))
                snapshot = self._store.save_beliefs(model.beliefs(), position, refitted=True)
            self._model, self._snapshot = model, snapshot


def check_destination(project: StrPath | None, inputs: Sequence[Path], overwrite: bool) -> Path | None:
    """The path for a new project, checked before any work is spent on it."""
    if project is None:
        return None
    check_distinct(Path(project), inputs, "an input")
    check_new_project(Path(project), overwrite)
    return Path(project)


def check_output(path: Path, inputs: Iterable[Path], project: Path | None) -> None:
    """Refuse to write a result over the data that it came from."""
    check_distinct(path, inputs, "an input")
    check_distinct(path, [project] if project else [], "the project")


def _check_user(user: str | None) -> None:
    # An empty name, as from an unset shell variable, must not pass for the owner or for a person.
    if user is not None and not (isinstance(user, str) and user.strip() and user.isprintable()):
        raise CorrigoError(f"{user!r} is not a user's name. Leave the user out to speak as the owner.")
