"""An audit: a random sample of a result's decisions, and the task's metrics as its answers show them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from corrigo.kernels import Array
from corrigo.model import Feedback, Frame, Model, Subject
from corrigo.review.error_rates import plausible_rates
from corrigo.review.sampling import draw_sample

MOST_DRAWS = 2000
LEVEL, CASES = 0.9, 4000
QUANTILES = (0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2)
LEAST_DOUBT = 1e-6
STALE_AFTER = 20  # other answers and edits since an audit's latest answer


@dataclass(frozen=True)
class Audit:
    """It holds the decisions as they were when it began, so the corrections that its answers make cannot flatter it."""

    position: int  # of the log, when it began
    sampling: str
    scope: str
    # By stratum
    sides: Sequence[int]
    sizes: Sequence[float]
    doubts: Sequence[float]
    # By draw, with replacement
    subjects: Sequence[Subject]
    decisions: Sequence[Any]
    strata: Sequence[int]
    weights: Sequence[float]
    handed_out: int = 0  # draws. An answer about a later one was asked for another reason, and is no fair sample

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
        strata, blocks, weights = draw_sample(frame, sampling, draws, random)
        sizes, subjects = np.bincount(strata, frame.sizes), frame.draw(blocks, random)
        sides = np.zeros(len(sizes), int)
        sides[strata] = frame.sides
        doubts = (np.bincount(strata, frame.sizes * frame.doubts) / sizes).clip(LEAST_DOUBT, 1 - LEAST_DOUBT)
        by_stratum = sides.tolist(), sizes.tolist(), doubts.tolist()
        by_draw = subjects, list(map(model.decide, subjects)), strata[blocks].tolist(), weights.tolist()
        return cls(position, sampling, frame.scope, *by_stratum, *by_draw)

    def pending(self, count: int, done: Container[Subject]) -> dict[Subject, tuple[Any, float]]:
        """The next subjects, each with its audited decision and the doubt about that."""
        draws = dict(zip(self.subjects, zip(self.decisions, self.strata, strict=True), strict=True))
        subjects = islice((subject for subject in draws if subject not in done), count)
        return {subject: (draws[subject][0], self.doubts[draws[subject][1]]) for subject in subjects}

    def having_asked(self, subjects: Iterable[Subject]) -> Self:
        return replace(self, handed_out=max([self.handed_out, *(self.subjects.index(each) + 1 for each in subjects)]))

    def answers(self, live: Sequence[Feedback]) -> dict[Subject, Any]:
        """For each subject the newest binding answer since the audit began, or else the newest."""
        return {entry.subject: entry.value for entry in sorted(self._own(live), key=lambda entry: entry.binding)}

    def other_feedback(self, live: Sequence[Feedback]) -> int:
        """How many answers and edits that are not its own have come since it began."""
        return sum(entry.id > self.position for entry in live) - len(self._own(live))

    def is_stale(self, live: Sequence[Feedback]) -> bool:
        latest = max((entry.id for entry in self._own(live)), default=self.position)
        return sum(entry.id > latest for entry in live) >= STALE_AFTER

    def report(self, model: Model, answers: Mapping[Subject, Any]) -> dict[str, Any]:
        """Each metric's estimate and interval, once there is an answer."""
        decided = zip(self.subjects, self.decisions, strict=True)
        wrong = {subject for subject, decision in decided if answers.get(subject, decision) != decision}
        figures = {"sampling": self.sampling, "answers": len(answers), "wrong": len(wrong), "scope": self.scope}
        return figures | {"level": LEVEL, "metrics": self._metrics(model, answers, wrong) if answers else {}}

    def _own(self, live: Sequence[Feedback]) -> list[Feedback]:
        drawn = set(self.subjects[: self.handed_out])
        return [
            entry for entry in live if entry.id > self.position and entry.action == "answer" and entry.subject in drawn
        ]

    def _metrics(self, model: Model, answered: Container[Subject], wrong: Container[Subject]) -> dict[str, Any]:
        drawn, errors = self._counts(answered, wrong)
        sides, sizes, doubts = np.array(self.sides), np.array(self.sizes), np.array(self.doubts)
        random, totals = np.random.default_rng(0), np.zeros((model.sides, CASES))
        for side in set(self.sides):
            own = sides == side
            totals[side] = sizes[own] @ plausible_rates(doubts[own], drawn[own], errors[own], CASES, random)
            if not errors[own].any():
                # No sample without errors can rule out that there are none, so the interval must reach that far.
                totals[side, totals[side] <= np.quantile(totals[side], 1 - LEVEL)] = 0
        return {
            name: dict(zip(("estimate", "low", "high"), np.quantile(cases, QUANTILES).tolist(), strict=True))
            for name, cases in model.metrics(np.bincount(sides, sizes, model.sides), totals.round()).items()
        }

    def _counts(self, answered: Container[Subject], wrong: Container[Subject]) -> tuple[Array, Array]:
        """By stratum, the draws and the errors among them. Unequal weights count as fewer draws, by Kish's rule."""
        firsts = dict(zip(reversed(self.subjects), reversed(range(len(self.subjects))), strict=True))
        reached = max(first for subject, first in firsts.items() if subject in answered)
        # A subject that comes up again counts again, but only as far as the sample has been worked through.
        end = min((first for first in firsts.values() if first > reached), default=len(self.subjects))
        used = [draw for draw in range(end) if self.subjects[draw] in answered]
        strata, weights = np.array(self.strata)[used], np.array(self.weights)[used]
        is_wrong = np.array([self.subjects[draw] in wrong for draw in used])
        total, squares, errors = (
            np.bincount(strata, each, len(self.sizes)) for each in (weights, weights**2, weights * is_wrong)
        )
        draws_per_weight = total / np.maximum(squares, 1e-300)
        return total * draws_per_weight, errors * draws_per_weight
