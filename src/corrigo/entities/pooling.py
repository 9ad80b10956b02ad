"""Judging two sub-entities on all that their records say, column by column.

A record with no date would otherwise bridge two groups whose dates differ, and two records that have no filled column
in common could never meet. So each column's evidence is averaged over the pairs between the groups that have it.
"""

from collections.abc import Callable

import numpy as np

from corrigo.entities.groups import Pairs, numbered
from corrigo.entities.linkage import Linkage, agglomerate
from corrigo.entities.logistic import sigmoid
from corrigo.entities.pair_model import FILLED
from corrigo.entities.products import sparse_product
from corrigo.kernels import Array

# Sub-entities are formed at each of these chances in turn.
LEVELS = (0.95, 0.75)
POOLED_SHARE = 0.75
USUAL_GROWTH, MOST_SIZE_PENALTY = 0.3, 2.0


def pooled_log_odds(
    records: int, entity_sizes: Array, pairs: Pairs, own: Array, evidence: Array, score: Callable[[Array], Array]
) -> Array:
    """Each pair's own log-odds, mixed with those of the largest sub-entities that keep its records apart.

    `entity_sizes` counts the entities of each size.
    """
    log_odds = own.copy()
    for cut in LEVELS:
        labels = agglomerate(records, pairs, sigmoid(log_odds), Linkage(cut, cut, 1.0))
        groups, sizes = pairs.through(labels), np.bincount(labels)
        between = np.flatnonzero((groups.left != groups.right) & (np.maximum(*groups.through(sizes)) > 1))
        keys, contact = numbered(groups.take(between).keys())
        joint = POOLED_SHARE * score(pooled(evidence, between, contact))
        joint += _size_prior(entity_sizes, Pairs.of_keys(keys).through(sizes))
        log_odds[between] = joint[contact] + (1 - POOLED_SHARE) * own[between]
    return log_odds


def pooled(evidence: Array, pairs: Array, groups: Array) -> Array:
    """The evidence of these pairs, averaged by group over those that have each column."""
    flat, count = evidence.reshape(len(evidence), 3 * evidence.shape[2]), groups.max(initial=-1) + 1
    sums = sparse_product(groups, pairs, np.ones(len(pairs)), flat, count).reshape(count, *evidence.shape[1:])
    means: Array = sums / np.maximum(sums[:, FILLED, None], 1)
    return means


def _size_prior(entity_sizes: Array, sizes: Pairs) -> Array:
    """A penalty for growing past a size at which nearly all entities stop, such as 2 in a mix of two lists."""
    reaching = np.cumsum(np.pad(entity_sizes, (0, 2 * np.maximum(*sizes).max(initial=0) + 1))[::-1])[::-1]
    growing = (reaching[sizes.left + sizes.right] + 1) / (reaching[np.maximum(*sizes)] + 1)
    penalties: Array = np.log(growing / USUAL_GROWTH).clip(-MOST_SIZE_PENALTY, 0)
    return penalties
