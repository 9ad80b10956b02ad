"""Which tokens are worth asking about."""

from functools import cached_property

import numpy as np

from corrigo.graphical.naming import Naming
from corrigo.graphical.review import GraphAgenda, InferenceReview
from corrigo.kernels import Array
from corrigo.model import Outlook, Ties, Worth
from corrigo.tags.inference import SkipChain

SETTLED_BITS = 0.03  # about three chances in a thousand of another label
SHARED = np.array([0.6, 0.05])  # at each level, the share of a tied token's gain that an answer brings per strength


class TokenReview(InferenceReview):
    inferred: SkipChain

    @cached_property
    def judged(self) -> Array:
        return np.arange(len(self.entropies))

    def ties(self, variables: Array) -> Ties:
        """A transition to each side, and the word within its passage and across the text."""
        corpus, count = self.inferred.corpus, len(self.entropies)
        before = variables + corpus.sentence[variables]
        near, far = self.inferred.skips.groups[:, variables].astype(int)
        factors = np.concatenate([before, before + 1, 2 * count + near, 3 * count + far])
        return Ties(np.tile(np.arange(len(variables)), 4), np.unique(factors, return_inverse=True)[1], 3)


class TokenAgenda(GraphAgenda):
    """An answer's gain in its own sentence is worked out. What it brings elsewhere is taken to be in proportion."""

    def __init__(self, review: TokenReview, naming: Naming) -> None:
        super().__init__(review, naming, np.flatnonzero(review.entropies > SETTLED_BITS))
        self._chain = review.inferred

    def worth(self, places: Array | None = None) -> Worth:
        own, reach = (self._own, self._reach) if places is None else (super().worth(places), self._reach[places])
        return Worth(*(each * reach for each in own))

    @cached_property
    def _own(self) -> Worth:
        return super().worth()

    @cached_property
    def _reach(self) -> Array:
        skips, spreads = self._chain.skips, np.sqrt(self._own.values + 1e-9)
        near, far = (SHARED * self._chain.factors.strengths).T.take(skips.word_class.take(self._open), axis=1)
        within, across = skips.others(spreads, self._open)
        reach: Array = 1 + (near * within + far * across) / spreads
        return reach

    def outlook(self) -> Outlook:
        """F1 is 1 less the errors over the kept and the true spans together."""
        chain = self._chain
        errors, scale = float(chain.errors.sum()), float(len(chain.errors))
        if chain.scheme.states.has_spans:
            scale = errors + 2 * float(chain.sureness.sum())
        return Outlook(float(self._review.entropies.sum()), errors, max(scale, 1))
