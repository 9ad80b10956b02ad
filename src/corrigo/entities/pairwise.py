"""Scoring records by learned comparisons: propose pairs, learn what agreement is worth, agglomerate, and again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from corrigo.entities import candidates
from corrigo.entities.bags import Rarity
from corrigo.entities.compare import MISSING, Comparer, Comparisons, similarity
from corrigo.entities.edges import ENTITY_LINKAGE
from corrigo.entities.fields import FieldWeights, levels
from corrigo.entities.groups import Groups, Pairs, among, joined
from corrigo.entities.linkage import agglomerate
from corrigo.entities.relatives import RESEMBLANCE, Relatives
from corrigo.entities.scores import Scores
from corrigo.entities.settings import Role
from corrigo.entities.sources import Matching, clean_sources
from corrigo.entities.table import Table
from corrigo.entities.threads import in_chunks
from corrigo.kernels import Array

ROUNDS = 4
SEARCHING_ROUNDS = 2
SAMPLE_PAIRS = 10_000
PROMISING = 0.25
# Of the whole-row cosine, the names' similarity, the sum of the field weights, and a constant.
MATCHING_PRIOR, MATCHING_SPREADS = np.array([20, 10, 0.2, 0]), np.array([10, 5, 0.1, 5])


@dataclass(frozen=True)
class PairModel:
    """The log-odds that two records match, rather than being strangers or relatives."""

    fields: FieldWeights
    relatives: Relatives
    names: Array

    @classmethod
    def learn(
        cls, table: Table, compare: Comparer, compared: Comparisons, groups: Groups, random: np.random.Generator
    ) -> Self:
        fields, names = FieldWeights.learn(table, compare, groups, random), table.having(Role.NAME)
        differing = np.unique(fields.overlap[fields.identity] > 0, axis=0) & fields.identity
        count = len(compared.rows)
        sample = compared.take(np.sort(random.choice(count, min(count, SAMPLE_PAIRS), replace=False)))
        strangers = len(groups) * (len(table) + 2) / (2 * (len(table) - len(groups) + 1))
        matches = int(sample.pairs.agree(groups.labels).sum())
        resemblance = _resemblance(fields, names, sample)
        return cls(fields, Relatives.learn(differing, names, fields(sample), resemblance, matches, strangers), names)

    def __call__(self, compared: Comparisons) -> Array:
        weights = self.fields(compared)
        log_odds: Array = weights.sum(axis=1) + self.relatives(weights, _resemblance(self.fields, self.names, compared))
        return log_odds

    def terms(self, compared: Comparisons, log_odds: Array) -> Array:
        weights, filled = self.fields(compared), compared.columns != MISSING
        alike = (similarity(compared.columns) - 0.5) * filled
        overall = np.stack([np.ones_like(log_odds), np.clip(log_odds, -8, 8), compared.rows - 0.5], axis=1)
        return np.hstack([overall, weights, alike], dtype=np.float32)

    def spreads(self) -> Array:
        return np.concatenate([[1.0, 0.2, 4.0], np.repeat([0.1, 1.0], len(self.names))])

    def matching_terms(self, compared: Comparisons) -> Array:
        names = similarity(compared.columns[:, self.names]).sum(axis=1) / max(self.names.sum(), 1)
        return np.stack([compared.rows, names, self.fields(compared).sum(axis=1), np.ones_like(names)], axis=1)


def score_records(table: Table, sources: Array, random: np.random.Generator, advance: Callable[[str], None]) -> Scores:
    advance("finding similar records")
    near, groups = candidates.first_guess(table)
    rarity = Rarity.of(table, groups)
    compare = Comparer(table, rarity)
    compared = compare(joined(near, candidates.pairs_within(groups, random)).distinct())
    clean = clean_sources(sources, compared)

    advance("learning what agreement is worth")
    for done in range(1, ROUNDS):
        scores = _scores(PairModel.learn(table, compare, compared, groups, random), compared, sources, clean)
        chances = scores.chances(scores.log_odds)
        groups = Groups(agglomerate(len(table), compared.pairs, chances, ENTITY_LINKAGE))
        near = compared.pairs.take(chances > PROMISING).through(groups.labels)
        if done <= SEARCHING_ROUNDS and not clean.any():
            near = joined(near, candidates.neighbours(table, groups, rarity, 3)[0])
        compared = _extended(compared, groups.pairs_between(near.distinct(), random), compare)
    return _scores(PairModel.learn(table, compare, compared, groups, random), compared, sources, clean)


def _scores(model: PairModel, compared: Comparisons, sources: Array, clean: Array) -> Scores:
    count = len(compared.rows)
    log_odds = in_chunks(count, lambda part: model(compared.take(part)))
    matching = Matching(compared.pairs, sources, clean) if clean.any() else None
    if matching is not None:
        features = in_chunks(count, lambda part: model.matching_terms(compared.take(part)))
        log_odds = matching.learn(log_odds, features, MATCHING_PRIOR, MATCHING_SPREADS)
    return Scores(
        compared.pairs,
        log_odds,
        lambda part: model.terms(compared.take(part), log_odds[part]),
        model.spreads(),
        matching,
    )


def _extended(compared: Comparisons, pairs: Pairs, compare: Comparer) -> Comparisons:
    pairs = pairs.distinct()
    return compared.plus(compare(pairs.take(~among(pairs.keys(), compared.pairs.keys()))))


def _resemblance(fields: FieldWeights, names: Array, compared: Comparisons) -> Array:
    level = levels(compared)
    ratios: Array = RESEMBLANCE[level] / fields.match_chance(level) * names + (level == 0)
    return ratios
