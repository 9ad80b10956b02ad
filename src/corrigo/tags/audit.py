"""Auditing entity F1 with questions about single tokens.

F1 needs three counts: the kept spans that are wrong, the kept spans whose first token begins no true span, and the
other tokens that do begin one. The last two give the number of true spans. A draw for the first takes a question for
each of the span's tokens, and one for the token after it.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corrigo.graphical.naming import Naming
from corrigo.kernels import Array
from corrigo.model import Frame, Model, Subject, Ties
from corrigo.review.audit import MOST_DRAWS, Audit
from corrigo.tags.review import TokenReview

WRONG_SPAN, FALSE_START, MISSED_START = range(3)
LEAST_DOUBTS = np.array([0.01, 0.005, 0.0002])  # the model may be sure and wrong
Checks = dict[Subject, list[str]]  # for each question of a draw, the answers that show an error


def span_metrics(decided: Array, wrong: Array) -> dict[str, Array]:
    kept = decided[WRONG_SPAN]
    right = kept - wrong[WRONG_SPAN]
    true = np.maximum(kept - wrong[FALSE_START] + wrong[MISSED_START], right)
    ratios = {"f1": (2 * right, kept + true), "precision": (right, kept), "recall": (right, true)}
    return {name: np.where(whole > 0, part / np.maximum(whole, 1), 1.0) for name, (part, whole) in ratios.items()}


class SpanFrame:
    scope = "A span is right if its type and both of its ends are."

    def __init__(self, review: TokenReview, naming: Naming) -> None:
        self._review, self._naming, chain = review, naming, review.inferred
        begins, is_start = chain.chances @ chain.scheme.begins.astype(np.float32), chain.scheme.begins[chain.labels]
        starts, others = np.flatnonzero(is_start), np.flatnonzero(~is_start)
        self._tokens = np.concatenate([starts, starts, others])
        self.sides = np.arange(3).repeat([len(starts), len(starts), len(others)])
        self.sizes = np.ones(len(self.sides))
        doubts = np.concatenate([1 - chain.sureness[starts], 1 - begins[starts], begins[others]])
        self.doubts = np.maximum(doubts, LEAST_DOUBTS[self.sides])

    def ties(self) -> Ties:
        return self._review.ties(self._tokens)

    def draw(self, blocks: Array, random: np.random.Generator) -> list[Subject]:
        return list(map(self._naming.subject, self._tokens[blocks].tolist()))

    def checks(self, subject: Subject, side: int) -> Checks:
        chain, token = self._review.inferred, self._naming.variable(subject)
        labels, begins = chain.scheme.labels, chain.scheme.begins
        if side != WRONG_SPAN:
            return {
                subject: [label for label, flag in zip(labels, begins, strict=True) if flag == (side == MISSED_START)]
            }
        checks, inner = dict[Subject, list[str]](), chain.labels[token] + 1
        for place in range(token, chain.corpus.starts[subject[0] + 1]):
            if place > token and chain.labels[place] != inner:
                return checks | {self._naming.subject(place): [labels[inner]]}
            checks[self._naming.subject(place)] = [label for label in labels if label != labels[chain.labels[place]]]
        return checks


@dataclass(frozen=True)
class SpanAudit(Audit):
    """What an audit holds by draw is here held by question."""

    draws: Sequence[int] = ()
    faults: Sequence[Sequence[str]] = ()

    @classmethod
    def begin(
        cls,
        model: Model,
        frame: Frame,
        sampling: str,
        position: int,
        random: np.random.Generator,
        draws: int = MOST_DRAWS,
    ) -> Self:
        drawn = super().begin(model, frame, sampling, position, random, draws)
        if not isinstance(frame, SpanFrame):
            return drawn
        questions = [
            (subject, model.decide(subject), stratum, drawn.weights[draw], draw, faults)
            for draw, stratum in enumerate(drawn.strata)
            for subject, faults in frame.checks(drawn.subjects[draw], drawn.sides[stratum]).items()
        ]
        names = "subjects", "decisions", "strata", "weights", "draws", "faults"
        return cls(**vars(drawn) | dict(zip(names, zip(*questions, strict=True), strict=True)))

    def _metrics(self, model: Model, answers: Mapping[Subject, Any], wrong: Container[Subject]) -> dict[str, Any]:  # type: ignore[override]
        """As an audit of whole draws. One counts when all its questions are answered, whatever the first ones said."""
        if not self.draws:
            return super()._metrics(model, answers, wrong)
        firsts: dict[int, int] = {}
        unfinished, faulty = set(), set()
        for place, (draw, subject) in enumerate(zip(self.draws, self.subjects, strict=True)):
            if draw not in firsts and place >= self.handed_out:  # later ones may share questions, and are no sample
                break
            first = firsts.setdefault(draw, place)
            key = self.strata[first], *self.subjects[first]
            if subject not in answers:
                unfinished.add(key)
            elif answers[subject] in self.faults[place]:
                faulty.add(key)
        keys = [(self.strata[first], *self.subjects[first]) for first in firsts.values()]
        strata, weights = [key[0] for key in keys], [self.weights[first] for first in firsts.values()]
        whole = Audit(
            self.position, self.sampling, self.scope, self.sides, self.sizes, self.doubts, keys, (), strata, weights
        )
        finished = set(keys) - unfinished
        return whole._metrics(model, finished, faulty) if finished else {}
