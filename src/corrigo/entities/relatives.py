"""Distinct entities that share far more than chance allows: a household, two editions, shops in one mall.

Against strangers alone, such pairs look like matches. So each name or date gives rise to a class of relatives, who
differ in it and share each other column with some probability. EM learns how common each class is and what it shares.
Namesakes are one more class: they share the name and nothing else.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corrigo.kernels import Array

ITERATIONS = 8
PRIOR_SHARED = 0.25
# Relatives who were merged at first look like matches, and their class would stay empty for good.
FEWEST = 0.03
# Relatives who could share everything else would absorb the matches that have one bad cell.
MOST_SHARED = 0.8
# Likewise namesakes would absorb the entities whose records have little in common but the name.
MOST_NAMESAKES = 0.1
# At each level of similarity, the chance that related names are that alike, as a family's full names are.
RESEMBLANCE = np.array([0, 0.0, 0.4, 0.4, 0.2, 0.0, 0], np.float32)


@dataclass(frozen=True)
class Relatives:
    differing: Array  # [class, column]: what sets the class apart
    shared: Array  # [class, column]: the chance that the pair shares the column, or resembles in it if it differs
    counts: Array  # of each class's pairs, for each matching pair
    strangers: float  # likewise

    @classmethod
    def learn(
        cls, differing: Array, names: Array, weights: Array, resemblance: Array, matches: int, strangers: float
    ) -> Self:
        """Fit a sample of candidate pairs, of which `matches` are matches."""
        if names.any() and not names.all():
            differing = np.vstack([differing, np.zeros_like(names)])
        namesakes, only_names = differing.sum(axis=1) == 0, np.where(names, 0.98, 0.02)
        shared = np.where(namesakes[:, None], only_names, np.where(differing, 0.1, 0.4))
        model = cls(differing, shared.astype(np.float32), np.full(len(differing), 0.1), strangers)
        for _ in range(ITERATIONS if len(differing) else 0):
            if_shared = model._if_shared(weights, resemblance)
            either = if_shared + 1 - model.shared[:, None]
            joint = np.log(either).sum(axis=2) + np.log(model.counts)[:, None]
            membership = np.exp(joint - _log_sum([*joint, weights.sum(axis=1)], np.log(strangers)))
            sizes = membership.sum(axis=1)
            shared = (np.einsum("kp,kpc->kc", membership, if_shared / either) + 2 * PRIOR_SHARED) / (sizes[:, None] + 2)
            shared = np.where(namesakes[:, None], only_names, np.minimum(shared, MOST_SHARED))
            counts = np.clip((sizes + 0.1) / (matches + 1), FEWEST, np.where(namesakes, MOST_NAMESAKES, np.inf))
            model = cls(differing, shared.astype(np.float32), counts, strangers)
        return model

    def __call__(self, weights: Array, resemblance: Array) -> Array:
        """What to add to the sum of a pair's weights to get its log-odds of being a match."""
        either = self._if_shared(weights, resemblance) + 1 - self.shared[:, None]
        joint = np.log(either) @ np.ones(weights.shape[1], np.float32) + np.log(self.counts, dtype=np.float32)[:, None]
        return -_log_sum([*joint, np.full(len(weights), -np.inf, np.float32)], np.log(self.strangers))

    def _if_shared(self, weights: Array, resemblance: Array) -> Array:
        """[class, pair, column]: the chance of sharing the column times the likelihood ratio if it is shared."""
        ratios: Array = np.exp(weights) * np.where(self.differing[:, None], resemblance, np.float32(1))
        return ratios * self.shared[:, None]


def _log_sum(terms: list[Array], constant: float) -> Array:
    top = np.maximum(np.max(terms, axis=0), np.float32(constant))
    total: Array = top + np.log(np.exp(terms - top).sum(axis=0) + np.exp(np.float32(constant) - top))
    return total
