"""What could be asked: whether two entities are one, or whether a part belongs to its entity."""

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
_BYTES = np.dtype((np.void, DOUBT.itemsize))


class Doubts:
    def __init__(self, regions: Regions) -> None:
        self._regions = regions
        self._doubts = _doubts(regions.edges, regions.solution.lessons, regions.labels)

    @property
    def table(self) -> Array:
        return self._doubts

    def refresh(self, records: Array) -> None:
        """Work out again the doubts about these records, which make up whole entities."""
        regions, changed = self._regions, np.zeros(len(self._regions.labels), bool)
        changed[records] = True
        touching = regions.incidence.touching(records)
        edges = regions.edges.take(touching)
        near = distinct(np.concatenate(edges.pairs))
        entities, labels = numbered(regions.labels[near])
        fresh = _doubts(
            edges.local(near), regions.solution.lessons[touching], labels, np.bincount(regions.labels)[entities]
        )
        fresh["left"], fresh["right"] = near[fresh["left"]], near[fresh["right"]]
        stale = changed[self._doubts["left"]] | changed[self._doubts["right"]]
        # NumPy copies plain bytes several times faster than fields.
        self._doubts = np.concatenate([self._doubts.view(_BYTES).compress(~stale), fresh.view(_BYTES)]).view(DOUBT)


def _doubts(edges: Edges, lessons: Array, labels: Array, sizes: Array | None = None) -> Array:
    sizes = np.bincount(labels) if sizes is None else sizes
    within, levels = edges.pairs.agree(labels), edges.subentities(labels)
    # An answer about two records says more about their groups if neither is a stray.
    core = 2 * edges.support(labels) + sum(np.log(np.bincount(parts))[parts] for parts in (levels[0], levels[-1])) / 5
    inside = edges.take(within)
    whole = np.bincount(levels[0])[levels[0]] == sizes[labels]
    alone = np.where(whole, len(labels) + np.arange(len(labels)), levels[0])
    splits = [_splits(inside, parts, sizes[labels], core) for parts in (alone, *levels[1:])]
    table = np.concatenate([_merges(edges.take(~within), labels, sizes, core), *splits])
    asked = edges.pairs.keys().searchsorted(Pairs(table["left"], table["right"]).keys())
    table["value"] += lessons[asked]
    # Several parts may choose the same edge.
    return table[best_of_each(numbered(asked)[1], table["value"])]


def _merges(edges: Edges, labels: Array, sizes: Array, core: Array) -> Array:
    contacts = edges.contacts(labels, sizes)
    typical = _typical(edges, contacts.of_edge, contacts.chances, core)
    return _table(edges.pairs.take(typical), contacts.chances, np.multiply(*contacts.groups.through(sizes)), False)


def _splits(edges: Edges, parts: Array, entity_sizes: Array, core: Array) -> Array:
    """Each part against the rest of its entity."""
    edges = edges.take(np.tile(np.flatnonzero(~edges.pairs.agree(parts)), 2))
    half = len(edges.chances) // 2
    ends = np.concatenate([edges.pairs.left[:half], edges.pairs.right[half:]])
    part = numbered(parts[ends])[1]
    means = np.bincount(part, edges.chances) / np.bincount(part)
    typical = _typical(edges, part, means, core)
    own = np.bincount(parts)[parts[ends[typical]]]
    chances = np.where(edges.chances[typical] == 1, 1, means)
    return _table(edges.pairs.take(typical), chances, own * (entity_sizes[ends[typical]] - own), True)


def _typical(edges: Edges, doubt: Array, means: Array, core: Array) -> Array:
    """For each doubt, the edge that stands for it best."""
    fitness = np.add(*edges.pairs.through(core)) - np.abs(edges.chances - means[doubt])
    return best_of_each(doubt, np.where(edges.chances == 1, -9, fitness))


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
