"""Resolving a whole table: score pairs, agglomerate them, and let the moves work on what is doubtful."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from corrigo.entities import factors
from corrigo.entities.authors.scoring import score_mentions
from corrigo.entities.edges import ENTITY_LINKAGE, Edges
from corrigo.entities.evidence import Evidence
from corrigo.entities.groups import NO_PAIRS, Pairs, joined
from corrigo.entities.linkage import agglomerate
from corrigo.entities.moves import Mover
from corrigo.entities.pairwise import score_records
from corrigo.entities.scores import Scores
from corrigo.entities.statements import Statement
from corrigo.kernels import Array

TABLE_1_SHARE = 0.2
# How much a named user's answer teaches the weights, beside the owner's.
USER_TRUST = 0.5


@dataclass(frozen=True)
class Solution:
    """The entities that the evidence alone gives, under weights that feedback may have refitted."""

    labels: Array
    edges: Edges
    weights: Array  # of Table 1
    clean: Array  # for each source, whether it holds each entity once

    def as_arrays(self) -> dict[str, Array]:
        (left, right), chances = self.edges
        return {
            "labels": self.labels,
            "left": left,
            "right": right,
            "chances": chances,
            "weights": self.weights,
            "clean": self.clean,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        edges = Edges(Pairs(arrays["left"], arrays["right"]), arrays["chances"])
        return cls(arrays["labels"], edges, arrays["weights"], arrays["clean"])


def score_pairs(evidence: Evidence, advance: Callable[[str], None]) -> Scores:
    random = np.random.default_rng(evidence.settings.seed)
    if not evidence.comparable or evidence.paper is not None:
        return Scores(NO_PAIRS, np.empty(0, np.float32), lambda _: np.empty((0, 0)), np.empty(0))
    if evidence.mentions is not None:
        return score_mentions(evidence.mentions, random, advance)
    return score_records(evidence.table, evidence.sources, random, advance)


def solve(evidence: Evidence, scores: Scores, statements: Sequence[Statement]) -> Solution:
    clean = np.zeros(evidence.sources.max() + 1, bool) if scores.matching is None else scores.matching.clean
    if evidence.paper is not None:
        return Solution(*evidence.paper.solve(evidence.settings.seed), np.empty(0), clean)
    edges = scores.edges(*_examples(statements))
    labels = agglomerate(len(evidence), edges.pairs, edges.chances, ENTITY_LINKAGE)
    edges = edges.without_hopeless(labels)
    random = np.random.default_rng(evidence.settings.seed)
    weights = TABLE_1_SHARE * factors.learn_weights(evidence.table, edges, labels, random)
    return Solution(Mover(evidence, weights, clean).refine(edges, labels), edges, weights, clean)


def _examples(statements: Sequence[Statement]) -> tuple[Pairs, Array, Array]:
    """Each stated pair, whether it is the same, and its weight. A statement counts once, however many pairs it has."""
    pairs = [statement.pairs() for statement in statements]
    counts = np.array([len(each.left) for each in pairs], int)
    same = np.array([statement.same for statement in statements], bool)
    trust = np.array([1.0 if statement.binding else USER_TRUST for statement in statements])
    return joined(*pairs), np.repeat(same, counts), np.repeat(trust / counts, counts)
