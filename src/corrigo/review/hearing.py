"""Entries as testimony: what each says about which topic, and how it was judged."""

from collections import Counter
from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from corrigo.kernels import Array
from corrigo.model import Feedback, Model, Opinion
from corrigo.review.reliability import TESTIMONY, Judgement, judge

# An edit is as likely from a careful person as from a vandal where the evidence gives it these log-odds.
USUAL_LOG_ODDS, PLAUSIBILITY_SLOPE, PLAUSIBILITY_BOUNDS = -3.0, 0.75, (-1.4, 1.5)


class Hearing(NamedTuple):
    """The entries that do not bind, each author's together, with what was inferred of them."""

    entries: list[Feedback]
    opinions: list[Opinion]
    settled: Array  # 1 if binding feedback confirms it, -1 if it refutes it, or 0
    judgement: Judgement


class Heard(NamedTuple):
    opinion: Opinion
    topic: int
    claim: int
    testimony: bytes  # a row of TESTIMONY, in the form that is quickest to join


class Clerk:
    """Asks the model about each entry once, and numbers authors, topics and claims."""

    def __init__(self) -> None:
        self._heard: dict[int, Heard] = {}
        self._numbers: dict[Hashable, int] = {}

    def hearing(self, model: Model, live: Sequence[Feedback], rejected: Sequence[Feedback]) -> Hearing:
        # A person who answers again has changed their mind.
        newest = {(each.user, each.action, each.subject): each for each in live if not each.binding}
        if not (entries := sorted(newest.values(), key=attrgetter("user", "id"))):
            return Hearing([], [], np.empty(0, int), Judgement(*np.empty((4, 0))))
        heard = [self.hear(model, entry) for entry in entries]
        testimony = np.frombuffer(b"".join([each.testimony for each in heard]), TESTIMONY)

        held = {each.topic: each.claim for each in (self.hear(model, entry) for entry in live if entry.binding)}
        claims = np.array([held.get(each.topic, -1) for each in heard])
        settled = np.where(claims < 0, 0, np.where(claims == testimony["claim"], 1, -1))
        settled[np.isin(testimony["claim"], [self.hear(model, entry).claim for entry in rejected])] = -1

        starts = np.cumsum([0, *Counter(entry.user for entry in entries).values()])
        return Hearing(entries, [each.opinion for each in heard], settled, judge(testimony, settled, starts))

    def hear(self, model: Model, entry: Feedback) -> Heard:
        if entry.id not in self._heard:
            opinion = model.opinion(entry)
            keys = ("user", entry.user), ("topic", opinion.topic), ("claim", opinion.topic, opinion.value)
            author, topic, claim = (self._numbers.setdefault(key, len(self._numbers)) for key in keys)
            figures = max(opinion.options, 2), opinion.chance, _plausibility(opinion), opinion.reach
            row = np.array((author, topic, claim, *figures, entry.action != "answer"), TESTIMONY)
            self._heard[entry.id] = Heard(opinion, topic, claim, row.tobytes())
        return self._heard[entry.id]


def _plausibility(opinion: Opinion) -> float:
    """The log of how much likelier a true edit is to have this chance than one made at random."""
    chance = min(max(opinion.chance, 1e-9), 1 - 1e-9)
    usual = USUAL_LOG_ODDS - np.log(max(opinion.options - 1, 1)) if opinion.usual is None else opinion.usual
    return float(np.clip(PLAUSIBILITY_SLOPE * (np.log(chance / (1 - chance)) - usual), *PLAUSIBILITY_BOUNDS))
