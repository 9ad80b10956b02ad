"""What could be asked: whether two entities are one, or whether a part belongs to its entity."""

from collections.abc import Iterator

import numpy as np

from corrigo.entities.confidence import group_chance
from corrigo.entities.edges import Edges
from corrigo.entities.groups import Pairs, best_of_each, distinct, numbered
from corrigo.entities.regions import Regions
from corrigo.kernels import Array

# Each doubt is put as a question about one pair of records.
DOUBT = np.dtype(
    [
        ("left", np.int32),
        ("right", np.int32),
        ("chance", np.float32),  # that they are the same
        ("pairs", np.float32),  # of records, which the answer would settle
        ("gain", np.float32),  # in bits, over those pairs
        ("fixes", np.float32),  # the wrong pairs that the answer is expected to put right
        ("value", np.float32),  # of asking, which counts what the answer would teach too
    ]
)
FIRST_SORTED = 256


class Doubts:
    def __init__(self, regions: Regions) -> None:
        self._regions = regions
        self._doubts = _doubts(regions.edges, regions.labels)

    @property
    def table(self) -> Array:
        return self._doubts

    def refresh(self, records: Array) -> None:
        """Work out again the doubts about these records, which make up whole entities."""
        regions, changed = self._regions, np.zeros(len(self._regions.labels), bool)
        changed[records] = True
        edges = regions.edges.take(regions.incidence.touching(records))
        near = distinct(np.concatenate(edges.pairs))
        entities, labels = numbered(regions.labels[near])
        fresh = _doubts(edges.local(near), labels, np.bincount(regions.labels)[entities])
        fresh["left"], fresh["right"] = near[fresh["left"]], near[fresh["right"]]
        stale = changed[self._doubts["left"]] | changed[self._doubts["right"]]
        self._doubts = np.concatenate([self._doubts[~stale], fresh])

    def ranked(self) -> Iterator[np.void]:
        """The largest gains first, except that a second doubt about an entity waits: one answer may settle both."""
        labels, waiting = self._regions.labels, []
        asked: set[int] = set()
        for doubt in self._by_gain():
            entities = {labels[doubt["left"]], labels[doubt["right"]]}
            if asked.isdisjoint(entities):
                asked |= entities
                yield doubt
            else:
                waiting.append(doubt)
        yield from waiting

    def _by_gain(self) -> Iterator[np.void]:
        """Most callers want few, so the rest are sorted only if they are reached."""
        doubts, gains = self._doubts, self._doubts["gain"]
        least = np.partition(gains, -FIRST_SORTED)[-FIRST_SORTED] if len(gains) > FIRST_SORTED else 0
        for chosen in (gains >= least, gains < least):
            part = doubts[chosen]
            yield from part[np.lexsort((part["right"], part["left"], -part["gain"]))]


def _doubts(edges: Edges, labels: Array, sizes: Array | None = None) -> Array:
    sizes = np.bincount(labels) if sizes is None else sizes
    within = edges.pairs.agree(labels)
    return np.concatenate([_merges(edges.take(~within), labels, sizes), _splits(edges.take(within), labels, sizes)])


def _merges(edges: Edges, labels: Array, sizes: Array) -> Array:
    contacts = edges.contacts(labels, sizes)
    typical = best_of_each(contacts.of_edge, -np.abs(edges.chances - contacts.chances[contacts.of_edge]))
    return _table(edges.pairs.take(typical), contacts.chances, np.multiply(*contacts.groups.through(sizes)), False)


def _splits(edges: Edges, labels: Array, sizes: Array) -> Array:
    """Each tight part against the rest of its entity. In an entity that is tight as a whole, each record is a part."""
    parts = edges.tight_groups(labels)
    parts = np.where(np.bincount(parts)[parts] == sizes[labels], len(labels) + np.arange(len(labels)), parts)
    edges = edges.take(~edges.pairs.agree(parts))
    ends, chances = np.concatenate(edges.pairs), np.tile(edges.chances, 2)
    part = numbered(parts[ends])[1]
    means = np.bincount(part, chances) / np.bincount(part)
    typical = best_of_each(part, -np.abs(chances - means[part]) - (chances == 1))
    own = np.bincount(parts)[parts[ends[typical]]]
    places = typical % max(len(edges.chances), 1)
    table = _table(
        edges.pairs.take(places),
        np.where(edges.chances[places] == 1, 1, means),
        own * (sizes[labels[ends[typical]]] - own),
        True,
    )
    # Two parts may choose the same edge.
    return table[best_of_each(numbered(Pairs(table["left"], table["right"]).keys())[1], table["gain"])]


def _table(pairs: Pairs, mean_chances: Array, pair_counts: Array, together: bool) -> Array:
    """The gain is the entropy of the answer, in bits, for each pair of records that it would settle."""
    unsettled = (mean_chances > 0) & (mean_chances < 1)
    chance = np.clip(group_chance(mean_chances, pair_counts)[unsettled], 1e-6, 1 - 1e-6)
    table = np.empty(len(chance), DOUBT)
    table["left"], table["right"] = pairs.take(unsettled)
    table["chance"] = chance
    table["gain"] = -(chance * np.log2(chance) + (1 - chance) * np.log2(1 - chance)) * pair_counts[unsettled]
    table["pairs"] = pair_counts[unsettled]
    table["fixes"] = table["value"] = (1 - chance if together else chance) * table["pairs"]
    return table
