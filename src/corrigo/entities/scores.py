"""Candidate pairs scored without labels, and how answers correct those scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from corrigo.entities import logistic
from corrigo.entities.edges import LEAST_DOUBT, Edges
from corrigo.entities.groups import Pairs, among
from corrigo.entities.matching import Matching
from corrigo.entities.threads import in_chunks
from corrigo.kernels import Array


@dataclass(frozen=True)
class Scores:
    pairs: Pairs  # sorted by key
    log_odds: Array
    terms: Callable[[Array | slice], Array]  # [pair, term] for some of the pairs: what answers may reweigh
    spreads: Array  # for each term, how far its weight is expected to be off
    matching: Matching | None = None

    def edges(self, answered: Pairs, same: Array, trust: Array) -> Edges:
        """The chances once the weights are refitted to answers, with the fit made without labels as the prior."""
        log_odds = self.log_odds
        scored = among(answered.keys(), self.pairs.keys()) if len(same) else same
        if scored.any():
            places = np.searchsorted(self.pairs.keys(), answered.keys()[scored])
            offsets = logistic.logit(self.chances(log_odds)[places])
            change = logistic.fit(self.terms(places), same[scored], self.spreads, offsets, trust[scored])
            log_odds = log_odds + in_chunks(len(log_odds), lambda part: self.terms(part) @ change.astype(np.float32))
        chances = np.clip(self.chances(log_odds), LEAST_DOUBT, 1 - LEAST_DOUBT)
        return Edges(self.pairs, chances.astype(np.float32))

    def chances(self, log_odds: Array) -> Array:
        return logistic.sigmoid(log_odds) if self.matching is None else self.matching.chances(log_odds)
