"""Whether each source is trustworthy, or each post objective: a yes or no, with log-linear odds on its features."""

import numpy as np
import polars as pl

from corrigo.kernels import Array
from corrigo.logistic import sigmoid

USUAL_LOG_ODDS = 2.2  # nine in ten
SPREAD = 0.5  # of the normal prior on what all features together add to the log-odds
LARGEST_STEP = 0.5
MOST_STUDIED = 50_000


class Credence:
    def __init__(self, features: pl.DataFrame, owner: Array, told: Array, weights: Array | None = None) -> None:
        """`owner` gives each claim's source or post, or -1. `told` holds the log-odds that people's feedback adds."""
        self._features = features.to_numpy() if features.width else np.zeros((len(told), 0), np.float32)
        self._owner, self._told = owner, told
        self.weights = np.zeros(features.width) if weights is None else weights
        self.prior = self.odds = self._prior()  # in logarithms; `odds` adds what the claims say

    def chances(self, messages: Array) -> Array:
        """By claim, without its own of the `messages` last heard. One with no owner has no doubt."""
        return sigmoid(np.append(self.odds + self._told, np.inf).astype(np.float32)[self._owner] - messages)

    def hear(self, messages: Array) -> None:
        """Take the claims' log-odds in, and move the weights by a step of Fisher's scoring."""
        heard = np.bincount(self._owner + 1, messages, len(self._told) + 1)[1:]
        if len(self.weights):
            surprises = sigmoid(self.prior + heard + self._told) - sigmoid(self.prior)
            stride, precision = len(heard) // MOST_STUDIED + 1, len(self.weights) / SPREAD**2
            slopes = self._features[::stride] * surprises[::stride, None]
            curvature = stride * slopes.T @ slopes + precision * np.eye(len(self.weights))
            step = np.linalg.solve(curvature, surprises.astype(np.float32) @ self._features - precision * self.weights)
            self.weights = self.weights + step / max(np.linalg.norm(step) / LARGEST_STEP, 1)
            self.prior = self._prior()
        self.odds = self.prior + heard

    def _prior(self) -> Array:
        prior: Array = USUAL_LOG_ODDS + (self._features @ self.weights.astype(np.float32)).astype(float)
        return prior
