"""The append-only log of what people said, and what is left standing after its undos."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from corrigo.model import Feedback, Subject


@dataclass(frozen=True)
class Entry:
    id: int
    time: datetime
    user: str | None
    binding: bool
    action: str
    subject: Subject  # as in Feedback; for an undo, the ids undone; for a refit, the last id that it took in
    value: Any


class Log:
    """The state of the log up to `position`."""

    def __init__(self) -> None:
        self.position = 0
        self.standing: dict[int, Entry] = {}  # answers, edits and skips that are not undone, oldest first
        self._feedback: dict[int, Feedback] = {}
        self._changes: list[int] = []  # the id of the entry behind each change to the live feedback
        self.refitted_at = 0
        self.revised_at = 0  # the last entry that changed the evidence

    @property
    def live(self) -> list[Feedback]:
        return list(self._feedback.values())

    def apply(self, entry: Entry) -> list[Feedback]:
        """Move past one entry, and return the feedback that it adds or takes away."""
        self.position = entry.id
        changed = []
        match entry.action:
            case "refit":
                (self.refitted_at,) = entry.subject
            case "add" | "remove" | "forget":
                self.revised_at = entry.id
            case "undo":
                for undone in entry.subject:
                    del self.standing[undone]
                changed = [self._feedback.pop(undone) for undone in entry.subject if undone in self._feedback]
            case "skip":
                self.standing[entry.id] = entry
            case action:
                self.standing[entry.id] = entry
                changed = [
                    Feedback(entry.id, action, entry.subject, entry.value, entry.user, entry.time, entry.binding, 1.5)
                ]
                self._feedback[entry.id] = changed[0]
        self._changes += [entry.id] * len(changed)
        return changed

    def changes_after(self, position: int) -> int:
        return len(self._changes) - bisect_right(self._changes, position)

    def seen_by(self, user: str | None, after: int = 0) -> set[Subject]:
        """The subjects that this user has answered or skipped, in the entries after this one."""
        entries = (entry for entry in self.standing.values() if entry.user == user and entry.id > after)
        return {entry.subject for entry in entries if entry.action in ("answer", "skip")}
