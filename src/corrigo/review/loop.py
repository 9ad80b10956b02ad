"""The pay-as-you-go loop: select a batch, take its answers in, and again until the goal is reached."""

import time
from collections.abc import Callable, Iterator
from typing import Literal

from corrigo.errors import CorrigoError
from corrigo.model import Question, Subject

Batch = int | Literal["auto"]

ACCEPTABLE_WAIT_SECONDS = 0.1  # for each question
LARGEST_BATCH = 16


class BatchSize:
    """Fixed, or doubled from one until choosing a batch takes an acceptable time for each of its questions."""

    def __init__(self, batch: Batch) -> None:
        if batch != "auto" and not (isinstance(batch, int) and batch > 0):
            raise CorrigoError(f"A batch is a number from 1, or 'auto', not {batch!r}.")
        self.size, self._is_fixed = (1, False) if batch == "auto" else (batch, True)
        self._was_slow = False

    def waited(self, seconds: float) -> None:
        # One slow batch may be a refit, or the first after opening.
        is_slow = seconds > ACCEPTABLE_WAIT_SECONDS * self.size
        if is_slow and self._was_slow and not self._is_fixed:
            self.size = min(2 * self.size, LARGEST_BATCH)
        self._was_slow = is_slow


def questions_until(
    wanted: Callable[[], int],
    ask: Callable[[int], list[Question]],
    is_open: Callable[[Subject], bool],
    batch: BatchSize,
) -> Iterator[Question]:
    """Yield questions while any are `wanted`. One that an answer earlier in its batch has settled is dropped."""
    put: set[str] = set()
    unanswered = 0  # questions that were put and still come back
    while count := min(wanted(), batch.size):
        began = time.perf_counter()
        questions = ask(count + unanswered)
        batch.waited(time.perf_counter() - began)
        fresh = [question for question in questions if question.id not in put]
        if not fresh and len(questions) < count + unanswered:
            return
        unanswered = len(questions) - len(fresh)
        for place, question in enumerate(fresh[:count]):
            if not place or is_open(question.subject):
                put.add(question.id)
                yield question
