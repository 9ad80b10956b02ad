"""The append-only log of what people said, and what is left standing after its undos."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from corrigo.model import Feedback, Subject

_REPLIES = ("answer", "skip")


@dataclass(frozen=True)
class Entry:
    id: int
    time: datetime
    user: str | None
    binding: bool
    action: str
    subject: Subject  # as in Feedback, but for an undo the ids undone, for a refit its last id, for trust a name
    value: Any


class Log:
    """The state of the log up to `position`."""

    def __init__(self) -> None:
        self.position = 0
        self.standing: dict[int, Entry] = {}  # answers, edits and skips that are not undone, oldest first
        self.trusted: set[str] = set()  # the users whose feedback binds, like the owner's
        self.refitted_at = 0
        self.revised_at = 0  # the last entry that changed the evidence
        self._feedback: dict[int, Feedback] = {}
        self._changes: list[int] = []  # the id of the entry behind each change to the live feedback
        # By user, the ids of the standing answers and skips on each subject.
        self._seen: defaultdict[str | None, dict[Subject, list[int]]] = defaultdict(dict)

    @property
    def live(self) -> list[Feedback]:
        return list(self._feedback.values())

    def apply(self, entry: Entry) -> list[Feedback]:
        """Move past one entry, and return the feedback that it adds, takes away, or makes bind or cease to."""
        self.position = entry.id
        changed = []
        match entry.action:
            case "refit":
                (self.refitted_at,) = entry.subject
            case "add" | "remove" | "forget":
                self.revised_at = entry.id
            case "trust":
                changed = self._trust(entry.subject[0], entry.value)
            case "undo":
                changed = self._undo(entry.subject)
            case _:
                changed = self._admit(entry)
        self._changes += [entry.id] * len(changed)
        return changed

    def changes_after(self, position: int) -> int:
        return len(self._changes) - bisect_right(self._changes, position)

    def seen_by(self, user: str | None, after: int = 0) -> set[Subject]:
        """The subjects that this user has answered or skipped, in the entries after this one."""
        seen = self._seen.get(user, {})
        return {subject for subject, ids in seen.items() if ids[-1] > after} if after else set(seen)

    def has_named_answer(self, subject: Subject) -> bool:
        named = (seen.get(subject, ()) for user, seen in self._seen.items() if user is not None)
        return any(reply in self._feedback for replies in named for reply in replies)

    def _admit(self, entry: Entry) -> list[Feedback]:
        self.standing[entry.id] = entry
        if entry.action in _REPLIES:
            self._seen[entry.user].setdefault(entry.subject, []).append(entry.id)
        if entry.action == "skip":
            return []
        binding = entry.binding or entry.user in self.trusted
        feedback = Feedback(entry.id, entry.action, entry.subject, entry.value, entry.user, entry.time, binding)
        self._feedback[entry.id] = feedback
        return [feedback]

    def _undo(self, ids: Subject) -> list[Feedback]:
        for entry in map(self.standing.pop, ids):
            if entry.action in _REPLIES:
                seen = self._seen[entry.user]
                seen[entry.subject].remove(entry.id)
                if not seen[entry.subject]:
                    del seen[entry.subject]
        return [self._feedback.pop(undone) for undone in ids if undone in self._feedback]

    def _trust(self, user: str, trusted: bool) -> list[Feedback]:
        (self.trusted.add if trusted else self.trusted.discard)(user)
        own = (each for each in self._feedback.values() if each.user == user)
        changed = [replace(each, binding=trusted) for each in own if each.binding != trusted]
        self._feedback |= {each.id: each for each in changed}
        return changed
