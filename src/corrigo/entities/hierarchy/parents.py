"""Forests as parent arrays: the mentions come first, then the inner nodes, and a root's parent is -1."""

import numpy as np

from corrigo.kernels import Array


def roots(parents: Array) -> Array:
    """The root above each node."""
    above = np.where(parents < 0, np.arange(len(parents)), parents)
    for _ in range(len(parents).bit_length()):
        higher = above[above]
        if np.array_equal(higher, above):
            break
        above = higher
    return above


def nested_forest(*labelings: Array) -> Array:
    """A forest with one level for each labeling of the mentions, finest first, such as sub-entities then entities.

    A finer label that occurs under two coarser ones names two groups. A group of one gets no node of its own.
    """
    mentions = len(labelings[0])
    levels = []
    groups = np.zeros(mentions, np.int64)
    for labels in reversed(labelings):
        codes = np.unique(labels, return_inverse=True)[1]
        groups = np.unique(groups * mentions + codes, return_inverse=True)[1]
        levels.append(groups)

    parents = np.full(mentions, -1, np.int64)
    for groups in reversed(levels):
        tops, their_mentions = np.unique(roots(parents)[:mentions], return_index=True)
        top_groups = groups[their_mentions]
        branches = np.bincount(top_groups) > 1
        new_nodes = np.where(branches, len(parents) + np.cumsum(branches) - 1, -1)
        parents[tops] = new_nodes[top_groups]
        parents = np.concatenate([parents, np.full(np.count_nonzero(branches), -1)])
    return parents


def check_forest(parents: Array, mentions: int) -> None:
    if len(parents) < mentions:
        raise ValueError(f"expected a parent for each of {mentions} mentions, found {len(parents)}")
    inner = parents[parents != -1] - mentions
    if ((inner < 0) | (inner >= len(parents) - mentions)).any():
        raise ValueError("a parent must be an inner node, or -1")
    if (np.bincount(inner, minlength=len(parents) - mentions) < 2).any():
        raise ValueError("an inner node needs at least two children")
    if (parents[roots(parents)] != -1).any():
        raise ValueError("the parents form a cycle")
