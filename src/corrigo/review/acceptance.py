"""The rule of the paper on human edits: a user is as reliable as the share of their entries that are adopted."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, fmean

from corrigo.model import Feedback, Model

ROUNDS = 4  # of EM, after each change


def rates(model: Model, live: Sequence[Feedback]) -> dict[str | None, float]:
    """Each user starts at a half, which counts as one entry. An entry counts once the model has weighed it."""
    weighed = [entry for entry in live if entry.weight and not entry.binding]
    made = Counter(entry.user for entry in weighed)
    adopted = Counter(entry.user for entry in weighed if model.holds(entry))
    return {entry.user: (adopted[entry.user] + 0.5) / (made[entry.user] + 1) for entry in live if not entry.binding}


def factors(model: Model, live: Sequence[Feedback], sensitivity: float) -> dict[str | None, float]:
    """For each user, (r / α) ^ σ."""
    by_user = rates(model, live)
    mean = fmean(by_user.values())
    return {user: (rate / mean) ** sensitivity for user, rate in by_user.items()}


def with_interval(rate: float, entries: int, level: float) -> tuple[float, float, float]:
    spread = NormalDist().inv_cdf((1 + level) / 2) * (rate * (1 - rate) / (entries + 1)) ** 0.5
    return rate, max(rate - spread, 0.0), min(rate + spread, 1.0)
