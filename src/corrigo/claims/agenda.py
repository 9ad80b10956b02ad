"""What to ask about claims, and what an audit samples."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from corrigo.claims.evidence import NO_POST
from corrigo.claims.standing import Standing
from corrigo.graph import Beliefs, Changes
from corrigo.graphical.review import GraphAgenda, GraphFrame, GraphReview
from corrigo.graphical.testimony import Testimony
from corrigo.kernels import Array
from corrigo.model import Worth

LEAST_RATING_DOUBT = 0.01  # the model may be sure of a source, and wrong


class ClaimReview(GraphReview):
    """An item's likeliest state may be a value that nobody has named, and then its result is worse than it looks."""

    def __init__(self, inferred: Beliefs, standing: Standing) -> None:
        super().__init__(inferred, len(standing.states))
        self._standing = standing
        self.doubts[: self.counted] = 1 - standing.confidences()

    def note(self, changes: Changes) -> None:
        super().note(changes)
        items = changes.variables[changes.variables < len(self._standing.states)]
        self.doubts[items] = 1 - self._standing.confidences(items)

    def fresh_gains(self, variables: Array) -> Array:
        gains, marginals = super().fresh_gains(variables), self.inferred.marginals
        unnamed = marginals.values[marginals.start[variables + 1] - 1]
        gains[1] += np.maximum(unnamed - self._standing.confidences(variables), 0)
        return gains


class ClaimAgenda(GraphAgenda):
    def __init__(self, review: GraphReview, standing: Standing, variables: Array | None = None) -> None:
        super().__init__(review, standing.naming, variables)
        self._standing = standing

    def belief(self, place: int) -> dict[Any, float]:
        """Given that one of the options is right."""
        chances = self._standing.chances(int(self._open[place]))
        total = sum(chances.values())
        return {option: chance / total if total else 1 / len(chances) for option, chance in chances.items()}


class RatingAgenda(ClaimAgenda):
    """The sources, or the posts. One is worth the doubt about it, for each doubtful item that it speaks of."""

    def __init__(self, review: GraphReview, standing: Standing, testimony: Testimony, of_posts: bool) -> None:
        evidence, naming = standing.evidence, standing.naming
        first, owner = (naming.first_post, evidence.post) if of_posts else (naming.first_source, evidence.layout.source)
        stakes = np.bincount(owner[owner != NO_POST], review.doubts[evidence.item[owner != NO_POST]])
        bound = [variable for entry in testimony.live if entry.binding for variable in testimony.statements(entry)]
        super().__init__(review, standing, np.setdiff1d(first + np.arange(len(stakes)), bound))
        self._fixes = np.maximum(review.doubts[self._open], LEAST_RATING_DOUBT) * stakes[self._open - first]

    def imagine(self, place: int) -> AbstractContextManager[float]:  # type: ignore[override]
        return nullcontext(0.0)

    def worth(self, places: Array | None = None) -> Worth:
        chosen = slice(None) if places is None else places
        return Worth(self.entropies()[chosen], self._fixes[chosen], self._fixes[chosen])


class ClaimFrame(GraphFrame):
    scope = "Accuracy is over all items, or over all claimed values where an item can have several."
