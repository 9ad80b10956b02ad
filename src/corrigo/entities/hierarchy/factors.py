"""The factors of Table 1, read from each node's sums."""

import math
from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.forest import NONE
from corrigo.entities.hierarchy.model import FieldWeights
from corrigo.kernels import Array, subroutine

FIELD = np.dtype([(name, np.float64) for name in FieldWeights._fields])
SIZE_EXPONENT = 1.2
SIZE_CAP = 128.0


class Factors(NamedTuple):
    fields: Array
    entity: float
    subentity: float
    size: float


@subroutine
def rescore(nodes: Array, sums: Array, factors: Factors) -> float:
    """Score the touched nodes afresh, and return what they gain."""
    gain = 0.0
    node = nodes[NONE].next_touched
    while node != NONE:
        record = nodes[node]
        score = 0.0
        if record.size > 0:
            if record.bag_changed:
                record.bag_penalty = bag_penalty(sums, factors.fields, node)
            score -= record.bag_penalty + record.name_penalty
            if record.parent == NONE:
                score += root_score(sums, factors, node, record.size)
            else:
                score += cosine_score(sums, factors.fields, node, record.parent)
                score -= factors.subentity if record.size > 1 else 0.0
        gain += score - record.score
        record.score = score
        node = record.next_touched
    return gain


@subroutine
def bag_penalty(sums: Array, fields: Array, node: int) -> float:
    """Entropy and complexity. Also sets the cosine's scale, which like them changes only with the bag."""
    penalty = 0.0
    for field in range(len(fields)):
        bag, weights = sums[node, field], fields[field]
        if weights.cosine != 0.0:
            bag.scale = math.log(bag.total + 2.0)
        if weights.entropy != 0.0 and bag.distinct > 1:
            entropy = math.log(bag.total) - bag.log_mass / bag.total
            penalty += weights.entropy * entropy / math.log(bag.distinct)
        if bag.distinct > 0:
            penalty += weights.complexity * bag.distinct / bag.total
    return penalty


@subroutine
def root_score(sums: Array, factors: Factors, node: int, size: int) -> float:
    score = factors.size * min(math.pow(size, SIZE_EXPONENT), SIZE_CAP) - factors.entity
    for field in range(len(factors.fields)):
        if sums[node, field].entries == 0:
            score -= factors.fields[field].missing
    return score


@subroutine
def cosine_score(sums: Array, fields: Array, child: int, parent: int) -> float:
    score = 0.0
    for field in range(len(fields)):
        bag, whole, weights = sums[child, field], sums[parent, field], fields[field]
        if weights.cosine != 0.0:
            squares = bag.square * (whole.square - 2.0 * bag.overlap - bag.square)
            defined = 0 < bag.entries < whole.entries and squares > 0.0
            cosine = bag.overlap / math.sqrt(squares) if defined else 0.0
            score += weights.cosine * bag.scale * (cosine + weights.shift)
    return score
