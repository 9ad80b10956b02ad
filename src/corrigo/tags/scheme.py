"""A set of labels, and the states of the chain that stand for them.

People see BIO. The chain also knows which token is a span's last, since what follows a name says much about it.
So each type has four states: first, inner, last and only. Labels that form no spans have one state each.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from corrigo.errors import CorrigoError
from corrigo.formats.labels import OUTSIDE
from corrigo.kernels import Array

MOST_TYPES = 100


class States(NamedTuple):
    label: Array
    kind: Array  # 0 is outside, and the types follow
    opens: Array  # it may follow the end of a span, or begin a sentence
    closes: Array
    only: Array  # by type: the state of a span of one token. Any first, inner and last are the three before it
    has_spans: bool


class Scheme:
    def __init__(self, labels: Iterable[str]) -> None:
        """From BIO labels, of which some may be missing, or from plain ones."""
        given = set(labels)
        has_spans = all(label == OUTSIDE or label[:2] in ("B-", "I-") for label in given)
        self.types = sorted({label[2:] for label in given - {OUTSIDE}} if has_spans else given)
        if not (count := len(self.types)) or count + has_spans < 2:
            raise CorrigoError(f"There is nothing to tell apart: the only label is {min(given)!r}.")
        if count > MOST_TYPES:
            raise CorrigoError(f"There are {count:,} types of label; the limit is {MOST_TYPES}. Is the label last?")
        numbers = np.arange(count)
        if has_spans:
            self.labels = (OUTSIDE, *(f"{prefix}-{name}" for name in self.types for prefix in "BI"))
            kind = np.append(0, numbers.repeat(4) + 1)
            opens, closes = (np.array([1, *each * count], bool) for each in ([1, 0, 0, 1], [0, 0, 1, 1]))
            self.states = States(np.maximum(2 * kind - opens, 0), kind, opens, closes, 4 * numbers + 4, True)
        else:
            self.labels = tuple(self.types)
            self.states = States(numbers, numbers + 1, np.ones(count, bool), np.ones(count, bool), numbers, False)
        label, kind, opens, closes, *_ = self.states
        self.allowed: Array = np.where(closes[:, None], opens, ~opens & (kind[:, None] == kind))
        # A product with one of these sums the states' probabilities by label or by kind.
        self.by_label, self.by_kind = np.eye(len(self.labels))[label], np.eye(count + 1)[kind]
        # By label
        self.kind = np.zeros(len(self.labels), int)
        self.begins, self.continues = np.zeros((2, len(self.labels)), bool)
        self.kind[label], self.begins[label], self.continues[label] = kind, opens & (kind > 0), ~opens

    def ends(self, labels: Array) -> Array:
        """Whether the token after each is outside its span. A sentence never begins inside one."""
        ends: Array = ~np.append(self.continues[labels[1:]], False)
        return ends

    def spans(self, labels: Array) -> tuple[Array, Array]:
        """The first token of each span, and the one after its last."""
        return np.flatnonzero(self.begins[labels]), np.flatnonzero(self.ends(labels) & (self.kind[labels] > 0)) + 1

    def indicators(self, labels: Array) -> Array:
        """[token, state]: whether it is the one that these labels mean."""
        meant: Array = (self.states.label == labels[:, None]) & (self.states.closes == self.ends(labels)[:, None])
        return meant
