"""A possible world: a forest with all that its score is kept from. A move changes it, then is kept or undone."""

from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.bags import SummedBags, summarise, summed_bags
from corrigo.entities.hierarchy.factors import FIELD, Factors, rescore
from corrigo.entities.hierarchy.forest import NONE, first_mention, link, unlinked_nodes
from corrigo.entities.hierarchy.model import Model, Spellings
from corrigo.entities.hierarchy.names import Names, name_table, tally_names
from corrigo.entities.hierarchy.pairs import Pairs, affinity, pair_table
from corrigo.entities.hierarchy.parents import check_forest
from corrigo.entities.hierarchy.rows import indices, starts_after_filter
from corrigo.kernels import Array, subroutine


class World(NamedTuple):
    nodes: Array
    bags: SummedBags
    names: Names
    pairs: Pairs
    factors: Factors
    kept_nodes: Array  # as they were before the current move
    kept_sums: Array


def bare_world(model: Model, parents: Array) -> World:
    """The arrays for `plant` to fill. Fields that no factor reads are left out."""
    check_forest(parents, model.mentions)
    starts, words, weights, word_fields, spellings = model.bags
    starts = indices(starts, len(words) + 1, "bag starts")
    words = indices(words, len(word_fields), "words")
    word_fields = indices(word_fields, len(model.weights.fields), "fields")
    weights = np.asarray(weights, np.float64)
    spellings = spellings or Spellings(np.zeros(len(word_fields) + 1, np.int64), np.empty(0, np.uint32))

    matters = np.array([field.matters for field in model.weights.fields], np.bool_)
    fields = np.array([tuple(field) for field in model.weights.fields if field.matters], FIELD)
    kept = matters[word_fields[words]] & (weights > 0)
    starts, words, weights = starts_after_filter(starts, kept), words[kept], weights[kept]
    word_fields = (np.cumsum(matters) - 1)[word_fields]
    is_name = (fields["conflict"] > 0)[word_fields[words]]

    nodes = unlinked_nodes(model.mentions, len(parents))
    bags = summed_bags(starts, words, weights, word_fields, (len(nodes), len(fields)))
    names = name_table(starts_after_filter(starts, is_name), words[is_name], word_fields, *spellings, fields)
    pairs = pair_table(model.mentions, model.links, model.sources)
    factors = Factors(fields, float(model.weights.entity), float(model.weights.subentity), float(model.weights.size))
    return World(nodes, bags, names, pairs, factors, nodes.copy(), np.zeros(bags.sums.shape, bags.sums.dtype))


@subroutine
def plant(world: World, parents: Array) -> float:
    """Grow the given forest in a bare world, and return its score."""
    nodes = world.nodes
    for node in range(len(parents)):
        link(nodes, node, parents[node])
    score = 0.0
    for root in range(len(parents)):
        if parents[root] == NONE:
            node = first_mention(nodes, root)
            while node != NONE:
                nodes[node].size = max(nodes[node].size, 1)
                summarise(nodes, world.bags, node)
                tally_names(nodes, world.names, node, nodes[node].parent)
                parent, sibling = nodes[node].parent, nodes[node].next_sibling
                if parent != NONE:
                    nodes[parent].size += nodes[node].size
                # Children come before their parents.
                node = parent if sibling == NONE else first_mention(nodes, sibling)
            score += affinity(nodes, world.pairs, root, root) / 2.0
    score += rescore(nodes, world.bags.sums, world.factors)
    copy_touched(nodes, nodes, world.bags.sums, world.kept_nodes, world.kept_sums)
    return score


@subroutine
def copy_touched(nodes: Array, from_nodes: Array, from_sums: Array, to_nodes: Array, to_sums: Array) -> None:
    """End a move: copy the touched nodes to the kept arrays to keep it, or from them to undo it."""
    node = nodes[NONE].next_touched
    nodes[NONE].next_touched = NONE
    to_nodes[NONE] = from_nodes[NONE]
    while node != NONE:
        following = nodes[node].next_touched
        nodes[node].touched = nodes[node].bag_changed = False
        to_nodes[node] = from_nodes[node]
        for field in range(to_sums.shape[1]):
            to_sums[node, field] = from_sums[node, field]
        node = following
