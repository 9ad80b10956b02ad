"""Resolving a whole table: score pairs, agglomerate them, and let the moves work on what is doubtful."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from corrigo.entities import factors
from corrigo.entities.authors.scoring import score_mentions
from corrigo.entities.edges import ENTITY_LINKAGE, Edges
from corrigo.entities.evidence import Evidence
from corrigo.entities.groups import NO_PAIRS, Pairs
from corrigo.entities.learning import learn
from corrigo.entities.linkage import agglomerate
from corrigo.entities.moves import Mover
from corrigo.entities.pairwise import score_records
from corrigo.entities.scores import Scores
from corrigo.entities.statements import Statement
from corrigo.kernels import Array

TABLE_1_SHARE = 0.2


@dataclass(frozen=True)
class Solution:
    """The entities that the evidence alone gives, under weights that feedback may have refitted."""

    labels: Array
    edges: Edges
    lessons: Array  # for each edge, the wrong pairs elsewhere that an answer would prevent
    weights: Array  # of Table 1
    clean: Array  # for each source, whether it holds each entity once
    # As they are before any feedback, for judging those who give it.
    unaided_labels: Array
    unaided_chances: Array  # of the same edges

    def as_arrays(self) -> dict[str, Array]:
        (left, right), chances = self.edges
        return {
            "labels": self.labels,
            "left": left,
            "right": right,
            "chances": chances,
            "lessons": self.lessons,
            "weights": self.weights,
            "clean": self.clean,
            "unaided_labels": self.unaided_labels,
            "unaided_chances": self.unaided_chances,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        edges = Edges(Pairs(arrays["left"], arrays["right"]), arrays["chances"])
        unaided = (arrays.get(f"unaided_{name}", arrays[name]) for name in ("labels", "chances"))  # format 1 has none
        return cls(arrays["labels"], edges, arrays["lessons"], arrays["weights"], arrays["clean"], *unaided)


def score_pairs(evidence: Evidence, advance: Callable[[str], None]) -> Scores:
    random = np.random.default_rng(evidence.settings.seed)
    if not evidence.comparable or evidence.paper is not None:
        return Scores(len(evidence), NO_PAIRS, np.empty(0, np.float32), lambda _: np.empty((0, 0)), np.empty(0))
    if evidence.mentions is not None:
        return score_mentions(evidence.mentions, random, advance)
    return score_records(evidence.table, evidence.sources, random, advance)


def solve(evidence: Evidence, scores: Scores, statements: Sequence[Statement]) -> Solution:
    clean = np.zeros(evidence.sources.max() + 1, bool) if scores.matching is None else scores.matching.clean
    if evidence.paper is not None:
        labels, edges = evidence.paper.solve(evidence.settings.seed)
        return Solution(labels, edges, np.zeros_like(edges.chances), np.empty(0), clean, labels, edges.chances)
    edges, lessons = learn(scores, statements)
    labels = agglomerate(len(evidence), edges.pairs, edges.chances, ENTITY_LINKAGE) if statements else scores.labels
    unaided = scores.chances(scores.log_odds).astype(np.float32) if statements else edges.chances
    kept = edges.hopeful(labels)
    if statements:
        kept |= Edges(edges.pairs, unaided).hopeful(scores.labels)
    edges = edges.take(kept)
    random = np.random.default_rng(evidence.settings.seed)
    weights = TABLE_1_SHARE * factors.learn_weights(evidence.table, edges, labels, random)
    refined = Mover(evidence, weights, clean).refine(edges, labels)
    return Solution(refined, edges, lessons[kept], weights, clean, scores.labels, unaided[kept])
