"""Hands questions to several people at once, and takes each reply once."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corrigo.errors import CorrigoError
from corrigo.model import Question
from corrigo.project import Project

LEASE_SECONDS = 120.0  # after which an unanswered question may go to somebody else
REPEAT_SECONDS = 30.0  # within which the same edit again is taken for a double submit
LARGEST_HAND, UNDO_DEPTH = 8, 200


class AlreadyAnsweredError(CorrigoError):
    pass


class Person(NamedTuple):
    name: str | None  # of the invitation. Whoever started the server has none
    role: str

    @property
    def user(self) -> str | None:
        """The author of this person's feedback. All owners speak with one voice."""
        return None if self.role == "owner" else self.name


class _Edit(NamedTuple):
    request: object
    feedback_id: int
    time: float


@dataclass
class _Seat:
    hand: list[Question] = field(default_factory=list)  # the first is the one in front of the person
    audit: bool = False
    dealt: float = 0.0
    replied: deque[tuple[int, Question]] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    last_edit: _Edit | None = None


class Desk:
    """Who holds what only avoids wasted work, so a restart may forget it."""

    def __init__(self, project: Project[Any], clock: Callable[[], float] = time.monotonic) -> None:
        self.project, self._clock = project, clock
        self._lock = threading.Lock()
        self._queue: list[Person] = []
        self._seats: dict[Person, _Seat] = defaultdict(_Seat)

    def next(self, person: Person, audit: bool) -> Question | None:
        """The best question that nobody else holds. While people queue, several are chosen at once, for speed."""
        with self._seat(person) as seat:
            oldest = self._clock() - LEASE_SECONDS
            if not seat.hand or seat.audit != audit or seat.dealt < oldest:
                seat.hand = []
                held = [each.subject for other in self._seats.values() if other.dealt >= oldest for each in other.hand]
                count = min(len(self._queue), LARGEST_HAND)
                seat.hand = self.project.ask(count, user=person.user, audit=audit, avoid=held)
                seat.audit, seat.dealt = audit, self._clock()
            return seat.hand[0] if seat.hand else None

    def reply(self, person: Person, question_id: str, value: Any) -> int:
        """Answer, or skip if the value is None. A repeat gives the feedback id of the first."""
        with self._seat(person) as seat:
            # A question in hand was put anew, as an audit may do with one that was answered before.
            held = next((question for question in seat.hand if question.id == question_id), None)
            earlier = None if held else self.project.reply_to(question_id, person.user)
            if earlier and _text(earlier.value) == _text(value):
                return earlier.id
            if earlier and earlier.action == "answer":
                raise AlreadyAnsweredError(f"You have answered this already: {earlier.value}. Undo that to change it.")
            if value is None:
                feedback_id = self.project.skip(question_id, user=person.user)
            else:
                feedback_id = self.project.answer(question_id, value, user=person.user)
            if held:
                seat.hand.remove(held)
                seat.replied.append((feedback_id, held))
            return feedback_id

    def edit(self, person: Person, request: object, record: Callable[[], int]) -> int:
        """Record an edit, unless it repeats the person's last."""
        with self._seat(person) as seat:
            last = seat.last_edit
            is_repeat = last and last.request == request and last.time > self._clock() - REPEAT_SECONDS
            if not (last and is_repeat and any(entry.id == last.feedback_id for entry in self.project.feedback())):
                last = seat.last_edit = _Edit(request, record(), self._clock())
            return last.feedback_id

    def undo(self, person: Person, feedback_id: int) -> None:
        """An owner may undo anybody's entry. Whoever undoes a reply of their own holds its question again."""
        with self._seat(person) as seat:
            self.project.undo(feedback_id, user=person.user)
            if question := dict(seat.replied).get(feedback_id):
                seat.hand, seat.dealt = [question], self._clock()

    def release(self, person: Person) -> None:
        with self._seat(person) as seat:
            seat.hand = []

    @contextmanager
    def _seat(self, person: Person) -> Iterator[_Seat]:
        self._queue.append(person)
        try:
            with self._lock:
                yield self._seats[person]
        finally:
            self._queue.remove(person)


def _text(value: Any) -> str | None:
    return None if value is None else str(value)
