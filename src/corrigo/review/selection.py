"""Which subjects to put to a person next."""

from collections.abc import Container
from itertools import islice

from corrigo.errors import CorrigoError
from corrigo.model import Candidate, Model, Subject

STRATEGIES = ("auto", "entropy")


def select(model: Model, count: int, seen: Container[Subject], strategy: str) -> list[Candidate]:
    """Up to `count` subjects that are not among those `seen`. Both strategies take the most uncertain first."""
    if strategy not in STRATEGIES:
        raise CorrigoError(f"Unknown strategy {strategy!r}. Choose {' or '.join(STRATEGIES)}.")
    if count < 0:
        raise CorrigoError(f"Cannot ask {count} questions.")
    return list(islice((candidate for candidate in model.candidates() if candidate.subject not in seen), count))
