"""Linking sources that hold no duplicates of their own, where a record has at most one partner in each."""

import numpy as np

from corrigo.entities import logistic
from corrigo.entities.compare import Comparisons
from corrigo.entities.groups import Pairs, best_of_each, numbered
from corrigo.kernels import Array

# Of the records that have a partner in a source, at most this share may have a second as good as the typical first.
MOST_RIVALS = 0.06
LEAST_PARTNERS = 5
PROPAGATION_ROUNDS = 15
EM_ROUNDS = 5
FAVOURITE_LOG_ODDS = 4.0


def clean_sources(sources: Array, compared: Comparisons) -> Array:
    """For each source, whether it holds each entity once.

    The duplicates in a source would all pick the same record of another, and all be close to it.
    """
    count = sources.max() + 1
    across = compared.take(~compared.pairs.agree(sources))
    ours, theirs = np.concatenate(across.pairs), np.concatenate(across.pairs[::-1])
    alike = np.tile(across.rows, 2)
    favourite = _ranks(ours.astype(np.int64) * count + sources[theirs], alike) == 0
    ours, theirs, alike = ours[favourite], theirs[favourite], alike[favourite]
    rank = _ranks(theirs.astype(np.int64) * count + sources[ours], alike)
    clean = np.zeros(count, bool)
    for source in range(count):
        first, second = (alike[(sources[ours] == source) & (rank == place)] for place in (0, 1))
        if len(first) >= LEAST_PARTNERS:
            typical = np.median(first[first >= first.mean() - first.std()])
            clean[source] = np.count_nonzero(second >= 0.9 * typical) <= MOST_RIVALS * np.count_nonzero(
                first >= 0.9 * typical
            )
    return clean


def _ranks(keys: Array, scores: Array) -> Array:
    """Each item's place, from the highest score, among those with its key."""
    order = np.lexsort((-scores, keys))
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks


class Matching:
    """Pairs across sources compete for each record's one place in a clean source."""

    def __init__(self, pairs: Pairs, sources: Array, clean: Array) -> None:
        self.clean = clean
        ends = pairs.through(sources)
        self._internal = (ends.left == ends.right) & clean[ends.left]
        self._competing = np.flatnonzero((ends.left != ends.right) & (clean[ends.left] | clean[ends.right]))
        pairs = pairs.take(self._competing)
        self._ends, self._sizes = pairs.through(sources), np.bincount(sources)
        self._limited = clean[np.stack(self._ends[::-1])]
        slots = [own.astype(np.int64) * len(clean) + sources[other] for own, other in (pairs, pairs[::-1])]
        self._slots = numbered(np.concatenate(slots))[1].reshape(2, -1)

    def probabilities(self, log_odds: Array) -> Array:
        chances = logistic.sigmoid(log_odds)
        chances[self._internal] = 0
        chances[self._competing] = self._compete(log_odds[self._competing])
        return chances

    def learn(self, log_odds: Array, features: Array, prior: Array, spreads: Array) -> Array:
        """Rescore the competing pairs by EM: match, fit the features to the matches, and allow for scarcity.

        The last feature is the constant.
        """
        features = features[self._competing]
        favourites = best_of_each(numbered(self._slots[0])[1], features @ prior)
        features[:, :-1] -= np.median(features[favourites, :-1], axis=0)
        scores = offsets = features @ prior + FAVOURITE_LOG_ODDS
        for _ in range(EM_ROUNDS):
            chances = self._compete(scores)
            scores = offsets + features @ logistic.fit(features, chances, spreads, offsets) + self._scarcity(chances)
        log_odds = log_odds.copy()
        log_odds[self._competing] = scores
        return log_odds

    def _compete(self, log_odds: Array) -> Array:
        """Belief propagation: each end tells a pair how free it is, given the other pairs that want it."""
        odds = np.exp(np.clip(log_odds.astype(float), -30, 30))
        free = np.ones(self._slots.shape)
        for _ in range(PROPAGATION_ROUNDS):
            for end in (0, 1):
                wanted = odds * free[::-1]
                rivals = np.bincount(self._slots.ravel(), wanted.ravel())[self._slots[end]] - wanted[end]
                free[end] = 1 / (1 + np.maximum(rivals, 0) * self._limited[end])
        odds *= free[0] * free[1]
        chances: Array = odds / (1 + odds)
        return chances

    def _scarcity(self, chances: Array) -> Array:
        """A pair can be a false match only if both ends lack a true one, so the fewer do, the better its odds."""
        count, (left, right) = len(self._sizes), self._ends
        matched = np.bincount(left * count + right, chances, count**2).reshape(count, count)
        unmatched = np.clip(1 - (matched + matched.T) / (self._sizes[:, None] + 2), 0.01, 1)
        bonus: Array = -(np.log([unmatched[left, right], unmatched[right, left]]) * self._limited).sum(axis=0)
        return bonus
