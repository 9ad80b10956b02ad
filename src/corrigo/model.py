"""What a project needs from any kind of work, and the words that they exchange."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

Subject = tuple[Any, ...]


@dataclass(frozen=True)
class Question:
    id: str
    subject: Subject
    options: tuple[Any, ...]
    belief: Mapping[Any, float]  # the probability of each option
    gain: float  # the uncertainty that an answer would remove, in bits


@dataclass(frozen=True)
class Feedback:
    """A live statement by a person: one that has not been undone."""

    id: int
    action: Literal["answer", "link", "separate"]
    subject: Subject  # of the question; the record ids to link; the two tuples of record ids to separate
    value: Any  # the option chosen, for an answer
    user: str | None  # None is the owner
    time: datetime
    binding: bool


@dataclass(frozen=True)
class Candidate:
    """A subject worth asking about."""

    subject: Subject
    belief: Mapping[Any, float]
    gain: float


class Model(Protocol):
    """Beliefs about one project's evidence. `live` is all live feedback, oldest first."""

    def candidates(self) -> Iterator[Candidate]:
        """Subjects that binding feedback leaves open, the most uncertain first."""

    def options(self, subject: Subject) -> tuple[Any, ...]:
        """The possible answers. Raises CorrigoError for a subject that the evidence does not hold."""

    def update(self, live: Sequence[Feedback], changed: Sequence[Feedback]) -> None:
        """Take in, locally, the entries that were just added or undone."""

    def refit_interval(self) -> int | None:
        """How many changes to feedback make a refit worth its cost, or None where there is nothing to learn."""

    def refit(self, live: Sequence[Feedback]) -> None:
        """Rebuild all beliefs from evidence and feedback, learning the weights again."""

    def conflicts(self) -> list[tuple[int, int]]:
        """The ids of binding entries that contradict each other: the one overruled, then the newer one."""

    def beliefs(self) -> "dict[str, NDArray[Any]]":
        """Numeric arrays from which the model is restored without solving again."""

    def summary(self) -> dict[str, Any]:
        """Figures for `status`, as JSON values."""

    def result(self) -> "pl.DataFrame": ...

    def export(self, path: Path) -> None: ...
