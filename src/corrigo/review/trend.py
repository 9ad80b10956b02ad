"""How uncertainty and the estimated quality have moved as the answers came in."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from corrigo.model import Outlook
from corrigo.review.advice import PRIOR_SURPRISES, advise
from corrigo.review.audit import QUANTILES
from corrigo.review.history import ROUND, ROUNDS_KEPT, Outcome

MOST_POINTS = 80


def trend(outcomes: Sequence[Outcome], now: Outlook) -> list[dict[str, float]]:
    """A point for evenly spaced counts of answers, from the outcomes of all of them."""
    outlooks = [*(outcome.forecast.outlook for outcome in outcomes), now]
    counts = np.linspace(0, len(outcomes), min(len(outlooks), MOST_POINTS)).round().astype(int).tolist()
    return [
        {"answers": count} | _point(outlooks[count], outcomes[max(count - ROUND * ROUNDS_KEPT, 0) : count])
        for count in counts
    ]


def _point(outlook: Outlook, recent: Sequence[Outcome]) -> dict[str, float]:
    """The quality is the advice's. Its range is that of the model's surprise, a rate that few answers leave vague."""
    advice = advise(outlook, [], recent, "")
    seen = sum(not outcome.agreed for outcome in recent) + PRIOR_SURPRISES
    fewest, most = (outlook.errors * advice.surprise * _gamma_quantile(seen, each) for each in QUANTILES[1:])
    errors = {"quality": advice.errors, "low": max(most, advice.errors), "high": min(fewest, advice.errors)}
    qualities = {name: max(1 - count / max(outlook.scale, 1), 0.0) for name, count in errors.items()}
    return {"uncertainty": outlook.uncertainty} | qualities


def _gamma_quantile(shape: float, share: float) -> float:
    """Of a gamma distribution with mean 1, by Wilson and Hilferty's cube root."""
    variance = 1 / (9 * shape)
    return NormalDist(1 - variance, variance**0.5).inv_cdf(share) ** 3
