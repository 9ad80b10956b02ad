"""Five signs that a review has converged."""

from collections.abc import Sequence
from typing import Any

from corrigo.model import Outlook
from corrigo.review.history import Outcome, rounds

ROUNDS_SHOWN = 3


def indicators(now: Outlook, outcomes: Sequence[Outcome], removed_next: float) -> dict[str, Any]:
    """`removed_next` is the uncertainty that the next round would remove if it went as the model expects."""
    latest = rounds(outcomes, ROUNDS_SHOWN)
    before = latest[-1][0].forecast.outlook if latest else None
    return {
        "uncertainty_reduction_rate": before and relative(before.uncertainty - now.uncertainty, before.uncertainty),
        "changes": [sum(outcome.changes for outcome in each) for each in latest],
        "good_predictions": [sum(outcome.agreed for outcome in each) / len(each) for each in latest],
        "precision_improvement_rate": before and relative(_quality(now) - _quality(before), _quality(before)),
        "look_ahead": relative(min(abs(removed_next), now.uncertainty), now.uncertainty),
    }


def relative(change: float, base: float) -> float | None:
    return change / base if base else None if change else 0.0


def _quality(outlook: Outlook) -> float:
    """The task's metric, as the model expects it."""
    return 1 - outlook.errors / max(outlook.scale, outlook.errors, 1)
