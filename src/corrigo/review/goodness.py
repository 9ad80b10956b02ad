"""The goodness of a batch, Q(D) = w Σ q(v) IG(v) − Σ Σ IG(v) M(v, v') IG(v'), and its greedy maximum.

IG is the information gain, M the share of factors that two subjects have in common, with M(v, v) = 1, and
q = M IG the importance. M is never stored: each product with it passes through the factors, in linear time.
"""

import numpy as np

from corrigo.kernels import Array
from corrigo.model import Ties

# Below 2, adding a subject can lower Q. Some batches stay valid at any weight, so the search needs a cap.
LEAST_WEIGHT, MOST_WEIGHT, WEIGHT_PRECISION = 2.0, 64.0, 0.1


class Goodness:
    def __init__(self, gains: Array, ties: Ties) -> None:
        self._gains, self._ties = gains.astype(float), ties
        self._factors_of, self._items_of = _Lists(ties.items, ties.factors), _Lists(ties.factors, ties.items)
        self.importance = self._correlated(self._gains)

    def greedy(self, allowed: Array, count: int, weight: float) -> dict[int, float]:
        """Subjects in the order chosen, each with what it added to Q. That is within 1 − 1/e of the best batch."""
        gains, batch = self._gains, {}
        rises = np.where(allowed, weight * self.importance * gains - gains**2, -np.inf)
        for _ in range(min(count, int(allowed.sum()))):
            best = int(rises.argmax())
            batch[best], rises[best] = float(rises[best]), -np.inf
            for factor in self._factors_of[best]:
                others = self._items_of[factor]
                rises[others] -= 2 * gains[best] * gains[others] / self._ties.most_shared
        return batch

    def best_weight(self, allowed: Array, count: int) -> float:
        """The largest weight at which no two of the batch share a factor, by doubling and bisection. Else the least."""

        def is_valid(weight: float) -> bool:
            factors = [factor for item in self.greedy(allowed, count, weight) for factor in self._factors_of[item]]
            return len(set(factors)) == len(factors)

        low = high = LEAST_WEIGHT
        while is_valid(high):
            if high == MOST_WEIGHT:
                return high
            low, high = high, 2 * high
        while high - low > WEIGHT_PRECISION:
            middle = (low + high) / 2
            low, high = (middle, high) if is_valid(middle) else (low, middle)
        return low

    def _correlated(self, scores: Array) -> Array:
        """M times the scores."""
        items, factors, most_shared = self._ties
        others = np.bincount(factors, scores[items])[factors] - scores[items]
        product: Array = scores + np.bincount(items, others, len(scores)) / most_shared
        return product


class _Lists:
    """The values that go with each key."""

    def __init__(self, keys: Array, values: Array) -> None:
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order].astype(np.int64), values[order]

    def __getitem__(self, key: int) -> Array:
        start, stop = self._keys.searchsorted([int(key), int(key) + 1])
        return self._values[start:stop]
