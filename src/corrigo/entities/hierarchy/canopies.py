"""Canopies: the groups within which a mention's partner for a move is drawn."""

from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.forest import NONE
from corrigo.entities.hierarchy.rows import group, indices
from corrigo.kernels import Array, subroutine, uniform


class Canopies(NamedTuple):
    """Canopy `c` is the distinct mentions `members[starts[c]:starts[c + 1]]`. Canopies may overlap."""

    starts: Array
    members: Array

    @staticmethod
    def of_labels(labels: Array) -> "Canopies":
        """One canopy for each label."""
        distinct, codes = np.unique(labels, return_inverse=True)
        return Canopies(*group(codes, len(distinct)))

    @staticmethod
    def of_pairs(left: Array, right: Array) -> "Canopies":
        """One canopy for each pair, so that moves follow links."""
        return Canopies(2 * np.arange(len(left) + 1), np.stack([left, right], axis=1).ravel())


class CanopyIndex(NamedTuple):
    starts: Array
    members: Array
    mention_starts: Array
    of_mention: Array  # ascending, and only canopies that offer a partner


def index_canopies(canopies: Canopies, mentions: int) -> CanopyIndex:
    starts = indices(canopies.starts, len(canopies.members) + 1, "canopy starts")
    members = indices(canopies.members, mentions, "canopy members")
    sizes = np.diff(starts)
    canopy = np.repeat(np.arange(len(sizes)), sizes)
    has_company = sizes[canopy] > 1
    mention_starts, order = group(members[has_company], mentions)
    return CanopyIndex(starts, members, mention_starts, canopy[has_company][order])


@subroutine
def draw_partner(index: CanopyIndex, mention: int, random: Array) -> int:
    """Another member of one of the mention's canopies, or `NONE`."""
    first, end = index.mention_starts[mention], index.mention_starts[mention + 1]
    if first == end:
        return NONE
    canopy = index.of_mention[first + int(uniform(random) * (end - first))]
    first, last = index.starts[canopy], index.starts[canopy + 1] - 1
    position = first + int(uniform(random) * (last - first))
    partner: int = index.members[last if index.members[position] == mention else position]
    return partner


@subroutine
def partner_chance(index: CanopyIndex, mention: int, partner: int) -> float:
    """The probability that `draw_partner` returns this partner."""
    first, end = index.mention_starts[mention], index.mention_starts[mention + 1]
    ours, theirs = first, index.mention_starts[partner]
    chance = 0.0
    while ours < end and theirs < index.mention_starts[partner + 1]:
        canopy, other = index.of_mention[ours], index.of_mention[theirs]
        if canopy == other:
            chance += 1.0 / ((end - first) * (index.starts[canopy + 1] - index.starts[canopy] - 1))
        ours += canopy <= other
        theirs += other <= canopy
    return chance
