"""Logistic regression that stays near a prior."""

import numpy as np

from corrigo.kernels import Array


def sigmoid(log_odds: Array) -> Array:
    chances: Array = np.reciprocal(1 + np.exp(-np.clip(log_odds, -60, 60)))
    return chances


def logit(probabilities: Array) -> Array:
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    log_odds: Array = np.log(bounded / (1 - bounded))
    return log_odds


def entropy(chances: Array) -> Array:
    """Of an event with each chance, in bits. No chance may be 0 or 1."""
    bits: Array = -(chances * np.log2(chances) + (1 - chances) * np.log2(1 - chances))
    return bits


def fit(features: Array, outcomes: Array, spreads: Array, offsets: Array, counts: Array | float = 1.0) -> Array:
    """The most probable coefficients, under normal priors around zero, when log-odds = offsets + features @ them."""
    scaled = features.astype(float) * spreads
    coefficients = np.zeros(len(spreads))

    def loss(point: Array) -> float:
        log_odds = offsets + scaled @ point
        return float((counts * (np.logaddexp(0, log_odds) - outcomes * log_odds)).sum() + point @ point / 2)

    for _ in range(30):
        chances = sigmoid(offsets + scaled @ coefficients)
        curvature = (scaled.T * (counts * chances * (1 - chances))) @ scaled + np.eye(len(spreads))
        step = np.linalg.solve(curvature, scaled.T @ (counts * (outcomes - chances)) - coefficients)
        before = loss(coefficients)
        # Newton's method overshoots where the prior is confidently wrong.
        while loss(coefficients + step) > before + 1e-9:
            step /= 2
        coefficients += step
        if np.abs(step).max() < 1e-3:
            break
    result: Array = coefficients * spreads
    return result
