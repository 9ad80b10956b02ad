"""Which variables go together: parts of like size, with few factors between them."""

from typing import NamedTuple

import numpy as np

from corrigo.graph.flat import INDEX, FlatGraph, Zeros, factors_of, scope_of, state_count
from corrigo.kernels import Array, inlined, int64, lean_kernel

# About the bytes that a part needs for each of these while it is solved.
VARIABLE_BYTES, STATE_BYTES, FACTOR_BYTES, LINK_STATE_BYTES, ENTRY_BYTES = 24, 24, 24, 12, 16
FEW_CUT = 0.005  # the share of factors between parts, up to which the given order needs no bettering
_UNPLACED = np.iinfo(INDEX).max


class Partition(NamedTuple):
    part_of: Array  # by variable
    order: Array  # the variables, part after part
    start: Array  # by part, into that


def partition(graph: FlatGraph, most_bytes: int, fewest: int, overlap: bool, zeros: Zeros) -> Partition:
    """With `overlap` a factor counts in the part of each of its variables, and otherwise in that of its `home`."""
    count = len(graph.state_start) - 1
    costs = zeros(count, np.float32)
    _add_costs(graph, overlap, costs)
    total = costs.sum(dtype=np.float64)
    parts = max(fewest, int(total / most_bytes) + 1)

    def filled(along_factors: bool) -> tuple[int, Partition]:
        found = Partition(zeros(count, INDEX), zeros(count, INDEX), np.full(parts + 1, count))
        found.part_of.fill(_UNPLACED)
        _fill(graph, costs, total / parts, along_factors, found)
        return _count_cut(graph, found.part_of), found._replace(start=np.unique(found.start))

    cut, as_given = filled(False)
    if cut <= FEW_CUT * len(graph.spread):
        return as_given
    grown_cut, grown = filled(True)
    return grown if grown_cut < cut else as_given


@inlined
def home(graph: FlatGraph, factor: int) -> int:
    """Its variable with the fewest factors, so that those of a hub are spread over the parts."""
    scope = scope_of(graph, factor)
    best = scope[0]
    for variable in scope:
        if len(factors_of(graph, variable)) < len(factors_of(graph, best)):
            best = variable
    return int64(best)


@inlined
def table_size(graph: FlatGraph, factor: int) -> int:
    size = 1
    for variable in scope_of(graph, factor):
        size *= state_count(graph, variable)
    return 2 if graph.is_agreement[factor] else size


@lean_kernel
def _add_costs(graph: FlatGraph, overlap: bool, costs: Array) -> None:
    for variable in range(len(costs)):
        costs[variable] = VARIABLE_BYTES + STATE_BYTES * state_count(graph, variable)
    newest = -1
    for factor in range(len(graph.spread)):
        cost = FACTOR_BYTES
        for variable in scope_of(graph, factor):
            cost += LINK_STATE_BYTES * state_count(graph, variable)
        if graph.table_start[factor] > newest:  # else it shares an earlier one's table
            newest = int64(graph.table_start[factor])
            cost += ENTRY_BYTES * table_size(graph, factor)
        if overlap:
            for variable in scope_of(graph, factor):
                costs[variable] += cost
        else:
            costs[home(graph, factor)] += cost


@lean_kernel
def _fill(graph: FlatGraph, costs: Array, budget: float, along_factors: bool, found: Partition) -> None:
    """Fill one part after another, with the variables in their given order or breadth first from those."""
    part = placed = visited = 0
    spent, found.start[0] = 0.0, 0
    for seed in range(len(costs)):
        if found.part_of[seed] != _UNPLACED:
            continue
        if spent >= budget * (part + 1) and part + 2 < len(found.start):
            part += 1
            found.start[part] = visited = placed
        found.part_of[seed], found.order[placed] = part, seed
        placed, spent = placed + 1, spent + costs[seed]
        while along_factors and visited < placed and spent < budget * (part + 1):
            for factor in factors_of(graph, found.order[visited]):
                for variable in scope_of(graph, factor):
                    if found.part_of[variable] == _UNPLACED and spent < budget * (part + 1):
                        found.part_of[variable], found.order[placed] = part, variable
                        placed, spent = placed + 1, spent + costs[variable]
            visited += 1


@lean_kernel
def _count_cut(graph: FlatGraph, part_of: Array) -> int:
    cut = 0
    for factor in range(len(graph.spread)):
        scope, is_cut = scope_of(graph, factor), False
        for variable in scope:
            is_cut |= part_of[variable] != part_of[scope[0]]
        cut += is_cut
    return cut
