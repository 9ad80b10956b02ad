"""A simulated reviewer, who answers from the truth and is sometimes wrong."""

import logging
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple, Protocol

from corrigo.errors import CorrigoError
from corrigo.model import Question, Truth
from corrigo.review.loop import BatchSize
from corrigo.review.selection import check_strategy

MOST_POINTS = 100  # of a curve
SKIPS_PER_ANSWER = 20  # after which a truth is taken to know too few of the subjects


class Answerable(Protocol):
    def answer(self, question_id: str, value: Any, *, user: str | None = None) -> int: ...

    def skip(self, question_id: str, *, user: str | None = None) -> int: ...


class Trial(NamedTuple):
    strategy: str
    batch: int
    wrong_rate: float

    def checked(self) -> "Trial":
        check_strategy(self.strategy)
        BatchSize(self.batch)
        if not 0 <= self.wrong_rate <= 1:
            raise CorrigoError(f"A wrong-answer rate is from 0 to 1, not {self.wrong_rate!r}.")
        return self._replace(wrong_rate=float(self.wrong_rate))

    def __str__(self) -> str:
        return f"{self.strategy}, batch {self.batch}, {100 * self.wrong_rate:g}% wrong"


class Reviewer(NamedTuple):
    truth: Truth
    wrong_rate: float
    user: str | None
    seed: int

    def reply(self, question: Question) -> Any:
        """One who is wrong about a subject is wrong about it under every strategy."""
        right, random = self.truth.answer(question.subject), Random(f"{self.seed} {question.subject}")
        others = [option for option in question.options if option != right and question.belief[option] > 0]
        return random.choice(others) if right is not None and others and random.random() < self.wrong_rate else right

    def curve(
        self, project: Answerable, questions: Iterator[Question], budget: int, measure: Callable[[], tuple[float, ...]]
    ) -> list[tuple[float, ...]]:
        """Work through the questions. Each point is a count of answers, and what `measure` gave then."""
        points, answers, skips = {0: measure()}, 0, 0
        for question in questions:
            if not self._answer(project, question):
                project.skip(question.id, user=self.user)
                if (skips := skips + 1) > SKIPS_PER_ANSWER * budget:
                    logging.getLogger("corrigo").warning("Stopped early: the truth answers too few of the questions.")
                    break
            elif (answers := answers + 1) % -(-budget // MOST_POINTS) == 0:
                points[answers] = measure()
        return [(count, *figures) for count, figures in ({answers: measure()} | points).items()]

    def _answer(self, project: Answerable, question: Question) -> bool:
        if (value := self.reply(question)) is None:
            return False
        try:
            project.answer(question.id, value, user=self.user)
        except CorrigoError:  # the evidence rules the answer out, and a person would be told so
            return False
        return True
