"""Linking clean sources, where a record has at most one partner in each, copies of that partner aside."""

import numpy as np

from corrigo.entities import logistic
from corrigo.entities.compare import Comparisons
from corrigo.entities.edges import ENTITY_LINKAGE
from corrigo.entities.groups import Pairs, best_of_each, first_members, numbered
from corrigo.entities.linkage import agglomerate
from corrigo.kernels import Array

# Of the whole-row cosine, the names' similarity, the sum of the field weights, and a constant.
PRIOR, SPREADS = np.array([20, 10, 0.2, 0]), np.array([10, 5, 0.1, 5])
FAVOURITE_LOG_ODDS = 4.0
PROPAGATION_ROUNDS = 15
EM_ROUNDS = 5
TEACHES_NOTHING = -7.0  # log-odds
# Two records of a clean source are copies if they score nearly as well as this quantile of the matches between sources.
COPY_QUANTILE, COPY_SLACK, LEAST_COPY_LOG_ODDS = 0.1, 0.8, 4.0


class Matching:
    """Pairs across sources compete for each record's one place in a clean source. Copies share their place."""

    def __init__(self, pairs: Pairs, sources: Array, clean: Array, originals: Array) -> None:
        """`originals` gives each record's first copy."""
        self.clean = clean
        ends = pairs.through(sources)
        self.internal = (ends.left == ends.right) & clean[ends.left] & ~pairs.agree(originals)
        self._competing = np.flatnonzero((ends.left != ends.right) & (clean[ends.left] | clean[ends.right]))
        keys, self._bid = numbered(pairs.take(self._competing).through(originals).keys())
        bids = Pairs.of_keys(keys)
        self._ends, self._sizes = bids.through(sources), np.bincount(sources)
        self._limited = clean[np.stack(self._ends[::-1])]
        slots = [own.astype(np.int64) * len(clean) + sources[other] for own, other in (bids, bids[::-1])]
        self._slots = numbered(np.concatenate(slots))[1].reshape(2, -1)

    def chances(self, log_odds: Array) -> Array:
        """A competing pair's odds allow for its rivals, so it passes the cut if it is more likely than not."""
        chances = logistic.sigmoid(log_odds)
        chances[self.internal] = 0
        odds = self._compete(log_odds[self._competing])[self._bid] * ENTITY_LINKAGE.cut / (1 - ENTITY_LINKAGE.cut)
        chances[self._competing] = odds / (1 + odds)
        return chances

    def learn(self, log_odds: Array, features: Array) -> Array:
        """Rescore the competing pairs by EM: match, fit the features to the matches, and allow for scarcity."""
        features = features[self._competing]
        favourites = best_of_each(numbered(self._slots[0][self._bid])[1], features @ PRIOR)
        features[:, :-1] -= np.median(features[favourites, :-1], axis=0)
        scores = offsets = features @ PRIOR + FAVOURITE_LOG_ODDS
        for _ in range(EM_ROUNDS):
            odds = self._compete(scores)
            matched = odds / (1 + odds)
            near = np.maximum(scores, offsets) > TEACHES_NOTHING
            change = logistic.fit(features[near], matched[self._bid[near]], SPREADS, offsets[near])
            scores = offsets + features @ change + self._scarcity(matched)[self._bid]
        log_odds = log_odds.copy()
        log_odds[self._competing] = scores
        return log_odds

    def _compete(self, log_odds: Array) -> Array:
        """Each bid's odds by belief propagation: each end says how free it is, given the other bids for it."""
        odds: Array = np.exp(np.clip(np.bincount(self._bid, log_odds) / np.bincount(self._bid), -30, 30))
        free = np.ones(self._slots.shape)
        for _ in range(PROPAGATION_ROUNDS):
            for end in (0, 1):
                wanted = odds * free[::-1]
                rivals = np.bincount(self._slots.ravel(), wanted.ravel())[self._slots[end]] - wanted[end]
                free[end] = 1 / (1 + np.maximum(rivals, 0) * self._limited[end])
        odds *= free[0] * free[1]
        return odds

    def _scarcity(self, chances: Array) -> Array:
        """A pair can be a false match only if both ends lack a true one, so the fewer do, the better its odds."""
        count, (left, right) = len(self._sizes), self._ends
        matched = np.bincount(left * count + right, chances, count**2).reshape(count, count)
        unmatched = np.clip(1 - (matched + matched.T) / (self._sizes[:, None] + 2), 0.01, 1)
        bonus: Array = -(np.log([unmatched[left, right], unmatched[right, left]]) * self._limited).sum(axis=0)
        return bonus


def learn_matching(
    compared: Comparisons, sources: Array, clean: Array, log_odds: Array, features: Array
) -> tuple[Matching, Array]:
    """The matching and its log-odds. Records that look like copies are not, if they find a partner each."""
    pairs, count = compared.pairs, len(sources)
    strict = Matching(pairs, sources, clean, np.arange(count))
    rescored = strict.learn(log_odds, features)
    matched = strict.chances(rescored) * ~pairs.agree(sources)
    if matched.max() < 0.5:
        return strict, rescored
    least = COPY_SLACK * np.quantile(np.stack([log_odds, compared.rows])[:, matched >= 0.5], COPY_QUANTILE, axis=1)
    alike = strict.internal & (log_odds > max(least[0], LEAST_COPY_LOG_ODDS)) & (compared.rows >= least[1])
    copies = agglomerate(count, pairs.take(alike), np.ones(alike.sum()), ENTITY_LINKAGE)
    ours, theirs = np.concatenate(pairs), np.concatenate(pairs[::-1])
    partners = np.bincount(copies[ours] * len(clean) + sources[theirs], np.tile(matched, 2), count * len(clean))
    distinct = partners.reshape(count, -1).max(axis=1) > 1.5
    return Matching(
        pairs, sources, clean, np.where(distinct[copies], np.arange(count), first_members(copies))
    ), rescored
