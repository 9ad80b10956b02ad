"""Judging two sub-entities on all that their records say, column by column.

A record with no date would otherwise bridge two groups whose dates differ, and two records that have no filled column
in common could never meet. So each column's evidence is averaged over the pairs between the groups that have it.
"""

from collections.abc import Callable

import numpy as np

from corrigo.entities.groups import Groups, Pairs, numbered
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
    entities: Groups, pairs: Pairs, own: Array, evidence: Array, score: Callable[[Array], Array]
) -> Array:
    """Each pair's own log-odds, mixed with those of the largest sub-entities that keep its records apart."""
    log_odds = own.copy()
    for cut in LEVELS:
        labels = agglomerate(len(entities.labels), pairs, sigmoid(log_odds), Linkage(cut, cut, 1.0))
        groups, sizes = pairs.through(labels), np.bincount(labels)
        between = np.flatnonzero((groups.left != groups.right) & (np.maximum(*groups.through(sizes)) > 1))
        keys, contact = numbered(groups.take(between).keys())
        flat = evidence.reshape(len(evidence), 3 * evidence.shape[2])
        sums = sparse_product(contact, between, np.ones(len(between)), flat, len(keys)).reshape(-1, *evidence.shape[1:])
        pooled = POOLED_SHARE * score(sums / np.maximum(sums[:, FILLED, None], 1))
        pooled += _size_prior(entities, Pairs.of_keys(keys).through(sizes))
        log_odds[between] = pooled[contact] + (1 - POOLED_SHARE) * own[between]
    return log_odds


def _size_prior(entities: Groups, sizes: Pairs) -> Array:
    """A penalty for growing past a size at which nearly all entities stop, such as 2 in a mix of two lists."""
    reaching = np.cumsum(np.bincount(entities.sizes, minlength=2 * np.maximum(*sizes).max(initial=0) + 1)[::-1])[::-1]
    growing = (reaching[sizes.left + sizes.right] + 1) / (reaching[np.maximum(*sizes)] + 1)
    penalties: Array = np.log(growing / USUAL_GROWTH).clip(-MOST_SIZE_PENALTY, 0)
    return penalties
