"""The pairs of records that an audit samples: all that are together, and those apart that could be matches.

Recall cannot be measured on the engine's own candidates, which lack just the matches that it never saw. So the frame
adds a wider search that knows nothing of the learned scores: between whole entities, from three views of their cells.
"""

import numpy as np

from corrigo.entities.agenda import entity_ties, subjects_of
from corrigo.entities.bags import Rarity
from corrigo.entities.candidates import neighbours
from corrigo.entities.edges import Edges
from corrigo.entities.evidence import Evidence
from corrigo.entities.groups import Groups, Pairs, joined, numbered, renumbered
from corrigo.kernels import Array
from corrigo.model import Subject, Ties

TOGETHER, APART = range(2)
NAME_SHARES = (0.02, 0.5, 0.98)  # the three views: all but the name, the whole record, and the name
NEIGHBOURS = 5


class EntityFrame:
    """A block is a record with the surer records of its entity, or all pairs between two entities."""

    scope = (
        "Recall is measured against an independent, wider search for candidates. A match that both that search and "
        "the engine's miss is not counted."
    )

    def __init__(self, evidence: Evidence, labels: Array, edges: Edges) -> None:
        self._evidence, self._entities = evidence, Groups(renumbered(labels))
        entity, sizes = self._entities.labels, self._entities.sizes

        self.support = support = edges.support(entity)
        self._ranked = np.lexsort((-support, entity))
        ranks = np.arange(len(entity)) - self._entities.starts[entity[self._ranked]]
        self._records = self._ranked[ranks > 0]

        contacts = edges.take(~edges.pairs.agree(entity)).contacts(entity, sizes)
        found = self._wider_search()
        keys, places = numbered(joined(contacts.groups, *(pairs for pairs, _ in found)).keys())
        self._apart = Pairs.of_keys(keys)
        self.features = np.zeros((len(keys), 4))
        start = 0
        for column, values in enumerate([contacts.chances, *(cosines for _, cosines in found)]):
            self.features[places[start : start + len(values)], column] = values
            start += len(values)

        self.sizes = np.append(ranks[ranks > 0], np.multiply(*self._apart.through(sizes))).astype(float)
        self.sides = np.repeat([TOGETHER, APART], [len(self._records), len(keys)])
        self.doubts = np.append(1 - support[self._records], self.features[:, 0]).clip(1e-4, 0.9)

    def _wider_search(self) -> list[tuple[Pairs, Array]]:
        if not self._evidence.comparable:
            return []
        table = self._evidence.table
        rarity = Rarity.of(table, self._entities)
        return [neighbours(table, self._entities, rarity, NEIGHBOURS, share) for share in NAME_SHARES]

    def ties(self) -> Ties:
        own = self._entities.labels[self._records]
        return entity_ties(joined(Pairs(own, own), self._apart))

    def draw(self, blocks: Array, random: np.random.Generator) -> list[Subject]:
        ends, is_together = np.empty((2, len(blocks)), int), self.sides[blocks] == TOGETHER
        records = self._records[blocks[is_together]]
        surer = random.integers(self.sizes[blocks[is_together]].astype(int))
        ends[:, is_together] = records, self._ranked[self._entities.starts[self._entities.labels[records]] + surer]
        apart = self._apart.take(blocks[~is_together] - len(self._records))
        ends[:, ~is_together] = [self._entities.draw(side, random) for side in apart]
        return subjects_of(self._evidence, Pairs(*ends))


def pairwise_metrics(decided: Array, wrong: Array) -> dict[str, Array]:
    """A metric with no pairs to count is 1."""
    right = decided[TOGETHER] - wrong[TOGETHER]
    errors = {"precision": wrong[TOGETHER], "recall": wrong[APART], "f1": wrong.mean(axis=0)}
    return {name: 1 - each / np.maximum(right + each, 0.5) for name, each in errors.items()}
