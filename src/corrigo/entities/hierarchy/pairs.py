"""The factors on two mentions that share a root: links and source penalties."""

from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.forest import NONE, first_mention, next_mention
from corrigo.entities.hierarchy.model import Links, Sources
from corrigo.entities.hierarchy.rows import group, indices
from corrigo.kernels import Array, subroutine


class Pairs(NamedTuple):
    starts: Array  # each link is listed under both of its mentions
    partners: Array
    weights: Array
    sources: Array
    penalties: Array
    marked: Array  # by mention
    marked_in_source: Array


def pair_table(mentions: int, links: Links | None, sources: Sources | None) -> Pairs:
    links = links or Links(np.empty(0), np.empty(0), np.empty(0))
    sources = sources or Sources(np.zeros(mentions), np.zeros(1))
    if not len(links.left) == len(links.right) == len(links.weights) or len(sources.of_mention) != mentions:
        raise ValueError("expected two mentions and a weight for each link, and a source for each mention")
    ends = indices(np.concatenate([links.left, links.right]), mentions, "linked mentions")
    starts, order = group(ends, mentions)
    return Pairs(
        starts,
        np.concatenate([ends[len(links.left) :], ends[: len(links.left)]])[order],
        np.concatenate([links.weights, links.weights], dtype=np.float64)[order],
        indices(sources.of_mention, len(sources.penalties), "sources"),
        np.array(sources.penalties, np.float64),
        np.zeros(mentions, np.bool_),
        np.zeros(len(sources.penalties), np.int64),
    )


@subroutine
def affinity(nodes: Array, pairs: Pairs, a: int, b: int) -> float:
    """The sum of the pair factors from the mentions beneath `a` to those beneath `b`."""
    if nodes[a].size > nodes[b].size:
        a, b = b, a
    mention = first_mention(nodes, b)
    while mention != NONE:
        pairs.marked[mention] = True
        pairs.marked_in_source[pairs.sources[mention]] += 1
        mention = next_mention(nodes, b, mention)

    total = 0.0
    mention = first_mention(nodes, a)
    while mention != NONE:
        source = pairs.sources[mention]
        total -= pairs.penalties[source] * (pairs.marked_in_source[source] - pairs.marked[mention])
        for entry in range(pairs.starts[mention], pairs.starts[mention + 1]):
            if pairs.marked[pairs.partners[entry]]:
                total += pairs.weights[entry]
        mention = next_mention(nodes, a, mention)

    mention = first_mention(nodes, b)
    while mention != NONE:
        pairs.marked[mention] = False
        pairs.marked_in_source[pairs.sources[mention]] = 0
        mention = next_mention(nodes, b, mention)
    return total
