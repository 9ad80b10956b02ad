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


def pooled_log_odds(count: int, pairs: Pairs, own: Array, evidence: Array, score: Callable[[Array], Array]) -> Array:
    """Each pair's own log-odds, mixed with those of the largest sub-entities that keep its records apart."""
    log_odds = own.copy()
    for cut in LEVELS:
        labels = agglomerate(count, pairs, sigmoid(log_odds), Linkage(cut, cut, 1.0))
        groups, sizes = pairs.through(labels), np.bincount(labels)
        between = np.flatnonzero((groups.left != groups.right) & (np.maximum(*groups.through(sizes)) > 1))
        keys, contact = numbered(groups.take(between).keys())
        flat = evidence.reshape(len(evidence), 3 * evidence.shape[2])
        sums = sparse_product(contact, between, np.ones(len(between)), flat, len(keys)).reshape(-1, *evidence.shape[1:])
        pooled = score(sums / np.maximum(sums[:, FILLED, None], 1))[contact]
        log_odds[between] = POOLED_SHARE * pooled + (1 - POOLED_SHARE) * own[between]
    return log_odds
