"""The log-odds that two records match, rather than being strangers or relatives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from corrigo.entities.compare import MISSING, Compare, Comparisons, similarity
from corrigo.entities.fields import LEVEL_OF_CODE, FieldWeights, Holdings, at_levels, value_holders
from corrigo.entities.groups import Groups
from corrigo.entities.relatives import RESEMBLANCE, Relatives
from corrigo.entities.settings import Role
from corrigo.entities.table import Table
from corrigo.entities.threads import in_chunks
from corrigo.kernels import Array

SAMPLE_PAIRS = 10_000
# What is known of each column of a pair. All three are zero where a cell is blank.
WEIGHT, RESEMBLING, FILLED = range(3)


@dataclass(frozen=True)
class PairModel:
    fields: FieldWeights
    relatives: Relatives
    names: Array
    holdings: Holdings

    @classmethod
    def learn(
        cls, table: Table, compare: Compare, compared: Comparisons, groups: Groups, random: np.random.Generator
    ) -> Self:
        (holders, entities), names = value_holders(table, groups), table.having(Role.NAME)
        fields = FieldWeights.learn(compare, table, groups, entities, random)
        holdings = Holdings.of(table, holders, groups.labels)
        differing = (fields.overlap > 0) & fields.identity & (table.derived == table.derived[:, None])
        differing = np.unique(differing[fields.identity], axis=0)
        count = len(compared.rows)
        sample = compared.take(np.sort(random.choice(count, min(count, SAMPLE_PAIRS), replace=False)))
        strangers = len(groups) * (len(table) + 2) / (2 * (len(table) - len(groups) + 1))
        matches = int(sample.pairs.agree(groups.labels).sum())
        weights, resemblance = _apart(_evidence(fields, names, sample.columns, fields(sample, holdings)))
        return cls(fields, Relatives.learn(differing, names, weights, resemblance, matches, strangers), names, holdings)

    def against(self, strangers: float) -> Self:
        """With another number of strangers for each match."""
        return replace(self, relatives=self.relatives._replace(strangers=strangers))

    def evidence(self, compared: Comparisons, least: float) -> tuple[Comparisons, Array]:
        """The pairs whose log-odds against strangers alone are above `least`, and their evidence [pair, 3, column]."""
        kept = np.empty(len(compared.rows), bool)

        def of_part(part: slice) -> Array:
            weights = self.fields(compared.take(part), self.holdings)
            kept[part] = weights @ np.ones(len(self.names), np.float32) > least + np.log(self.relatives.strangers)
            return _evidence(self.fields, self.names, compared.columns[part][kept[part]], weights[kept[part]])

        evidence = in_chunks(len(kept), of_part)
        return compared.take(kept), evidence

    def log_odds(self, evidence: Array) -> Array:
        return in_chunks(len(evidence), lambda part: self.relatives.log_odds(*_apart(evidence[part])))

    def terms(self, compared: Comparisons, log_odds: Array) -> Array:
        """What answers may reweigh."""
        alike = (similarity(compared.columns) - 0.5) * (compared.columns != MISSING)
        overall = np.stack([np.ones_like(log_odds), np.clip(log_odds, -8, 8), compared.rows - 0.5], axis=1)
        return np.hstack([overall, self.fields(compared, self.holdings), alike], dtype=np.float32)

    def spreads(self) -> Array:
        return np.concatenate([[1.0, 0.15, 3.0], np.repeat([0.08, 0.7], len(self.names))])

    def matching_terms(self, compared: Comparisons, evidence: Array) -> Array:
        names = similarity(compared.columns[:, self.names]).sum(axis=1) / max(self.names.sum(), 1)
        return np.stack([compared.rows, names, evidence[:, WEIGHT].sum(axis=1), np.ones_like(names)], axis=1)


def _evidence(fields: FieldWeights, names: Array, codes: Array, weights: Array) -> Array:
    level = LEVEL_OF_CODE.take(codes)
    resemblance = at_levels(RESEMBLANCE / fields.matches * names[:, None], level)
    return np.stack([weights, resemblance, level > 0], axis=1, dtype=np.float32)


def _apart(evidence: Array) -> tuple[Array, Array]:
    return evidence[:, WEIGHT], evidence[:, RESEMBLING] + (evidence[:, FILLED] == 0)
