"""A process's copy of a project's beliefs, kept in step with the store.

The store is the truth. The model in memory is always the store's snapshot plus the log entries after it, applied
one by one, so every process that has read the same log holds the same beliefs.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from typing import Any, Generic, NamedTuple, Self, TypeVar

from corrigo import progress
from corrigo.errors import CorrigoError
from corrigo.model import Feedback, Model
from corrigo.store import Log, Snapshot, Store

KindModel = TypeVar("KindModel", bound=Model)

SNAPSHOT_INTERVAL = 100  # changes to feedback, which bounds the replay on opening


class _Refit(NamedTuple):
    position: int  # the last log entry that it takes in
    lag: int
    model: Future[Any]


class Revision(NamedTuple, Generic[KindModel]):
    model: KindModel  # with the live feedback applied
    evidence: Mapping[str, Any]  # all of it, as `_restore` takes it
    counts: Mapping[str, int]  # for the log, such as how many records are new
    inputs: Sequence[str] = ()  # the full paths of the files that were read


class Replica(ABC, Generic[KindModel]):
    def __init__(self, store: Store, model: KindModel | None = None) -> None:
        """`model` is the one whose beliefs a new store has just saved."""
        progress.announce_compilation()
        self._store = store
        self._lock = threading.RLock()
        self._model = model
        self._log = Log()
        self._snapshot = Snapshot(0, 0)
        self._has_recorded = False
        self._refit: _Refit | None = None

    @abstractmethod
    def _restore(
        self, evidence: dict[str, Any], settings: dict[str, Any], beliefs: dict[str, Any], live: Sequence[Feedback]
    ) -> KindModel:
        """The model again, from the evidence and settings, its saved beliefs and the feedback that they include."""

    def close(self) -> None:
        """Finish any refit, and release the file. Feedback is saved as it is given, so closing is optional."""
        # This work only spares the next opening some, so a failure loses nothing.
        with self._lock, closing(self._store), suppress(CorrigoError):
            self._finish_refit()
            if self._has_recorded and self._model is not None:
                with self._store.writing():
                    self._save_beliefs_after(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is not None:
            self._refit = None  # an error or Ctrl-C should not wait for it
        self.close()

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
            self._rewind(snapshot.position)
            settings = self._store.fact("settings")
            model = self._restore(self._store.evidence(), settings, self._store.beliefs(), self._log.live)
        for entry in self._store.entries_after(self._log.position):
            if changed := self._log.apply(entry):
                model.update(self._log.live, changed)
        self._model, self._snapshot = model, snapshot
        return model

    def _rewind(self, position: int) -> None:
        if position != self._log.position:
            self._log = Log()
            for entry in self._store.entries_after(0):
                if entry.id <= position:
                    self._log.apply(entry)

    def _save_beliefs_after(self, changes: int) -> KindModel:
        """Catch up, and save the beliefs if the snapshot lacks this many changes. Within a write."""
        model = self._catch_up()
        if self._log.changes_after(self._snapshot.position) >= changes:
            self._snapshot = self._store.save_beliefs(model.beliefs(), self._log.position)
        return model

    @contextmanager
    def _changing(self) -> Iterator[KindModel]:
        """A write. If it fails after the log has moved, the model is dropped, as it may hold what the store lost."""
        with self._current():  # a long restore happens here, before other writers are shut out
            before = self._log.position
            try:
                with self._store.writing():
                    yield self._catch_up()
            except BaseException:
                if self._log.position != before:
                    self._model, self._log = None, Log()
                raise

    def _record(self, append: Callable[[KindModel], int], user: str | None, question_id: str | None = None) -> int:
        """Let `append` check and log one entry, and apply it. The entry is kept only if the model takes it."""
        check_user(user)
        with self._lock:
            self._finish_refit_if_due()
            with self._changing() as model:
                before, entry_id = model.decisions(), append(model)
                changes = self._save_beliefs_after(SNAPSHOT_INTERVAL).differences(before)
                self._store.note_effect(entry_id, changes, question_id)
            self._has_recorded = True
            return entry_id

    def _revise(
        self, action: str, revise: Callable[[KindModel, Sequence[Feedback]], Revision[KindModel] | None]
    ) -> None:
        """Let `revise` make a model of other evidence, given the live feedback. It leaves the old model as it is."""
        with self._lock, self._changing() as model:
            if (revision := revise(model, self._log.live)) is None:
                return
            entry_id = self._store.append(action, (), revision.counts)
            self._store.save_evidence(revision.evidence)
            self._store.set_fact("inputs", list(dict.fromkeys([*self._store.fact("inputs"), *revision.inputs])))
            self._snapshot = self._store.save_beliefs(revision.model.beliefs(), entry_id, refitted=True)
            self._model, self._refit = revision.model, None
            self._catch_up()

    def _checkpoint(self) -> None:
        """Start a refit if one is due. It takes over after a set count of changes, never when it happens to be ready.

        So the same calls give the same beliefs on any machine.
        """
        self._finish_refit_if_due()
        with self._current() as model:
            schedule = model.refit_schedule()
            if schedule and not self._refit and self._log.changes_after(self._log.refitted_at) >= schedule.interval:
                self._refit = _Refit(self._log.position, schedule.lag, _refitting(model, self._log.live))
                self._finish_refit_if_due()

    def _finish_refit_if_due(self) -> None:
        with self._lock:
            if self._refit and self._log.changes_after(self._refit.position) >= self._refit.lag:
                self._finish_refit()

    def _finish_refit(self) -> None:
        refit, self._refit = self._refit, None
        if refit is not None:
            with progress.stages("Learning from the answers", 1) as begin:
                begin("refitting")
                self._adopt(refit.model.result(), refit.position)

    def _adopt(self, refitted: KindModel, position: int) -> None:
        """Save a model that was refitted to the log up to `position`. Later entries follow the new snapshot."""
        with self._changing() as model:
            if self._log.refitted_at >= position > 0 or self._log.revised_at > position:  # another process was quicker
                return
            before, entry_id = model.decisions(), self._store.append("refit", (position,))
            self._snapshot = self._store.save_beliefs(refitted.beliefs(), position, refitted=True)
            self._model = None
            self._rewind(position)
            self._model = refitted
            self._store.note_effect(entry_id, self._catch_up().differences(before))

    def _copy(self) -> Self:
        """A project in memory with the same evidence and feedback, freshly refitted."""
        with self._current() as model:
            copy = type(self)(self._store.copy())
            copy._adopt(model.refitted(self._log.live), self._log.position)
            return copy


def _refitting(model: KindModel, live: Sequence[Feedback]) -> Future[KindModel]:
    """In a daemon thread, since an executor would hold up a program's exit for a result that nobody reads."""
    future: Future[KindModel] = Future()

    def refit() -> None:
        try:
            refitted = model.refitted(live)
            refitted.agenda()  # the first is the slow one
            future.set_result(refitted)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=refit, name="corrigo-refit", daemon=True).start()
    return future


def check_user(user: str | None) -> None:
    # An empty name, as from an unset shell variable, must not pass for the owner or for a person.
    if user is not None and not (isinstance(user, str) and user.strip() and user.isprintable()):
        raise CorrigoError(f"{user!r} is not a user's name. Leave the user out to speak as the owner.")
