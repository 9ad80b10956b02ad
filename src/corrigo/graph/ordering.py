"""The search for an elimination order that keeps a junction tree small."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from corrigo.graph.compiled import allocating
from corrigo.graph.flat import INDEX, FlatGraph, factors_of, positions, scope_of, state_count
from corrigo.graph.groups import Groups, grow, listed
from corrigo.graph.junction import Costs, costs
from corrigo.kernels import Array, int64, kernel

FIRST_PROBE = 2048  # variables
SLACK = 2.0**12  # how far over the limit a first order may be for further tries to stand a chance
ENTRIES_PER_TRY = 10_000  # for each variable: at this rate the search takes a fraction of the time to solve
MOST_TRIED = 150_000  # variables, summed over all further tries


class Ordered(NamedTuple):
    groups: Groups  # with their members in the order of elimination
    costs: Costs


def best_order(graph: FlatGraph, groups: Groups, limit: float) -> Ordered:
    """Try a sweep and greedy orders on each group, for as long as that pays. `limit` is in table entries."""
    best = _sweep_order(graph, groups, limit * SLACK)
    tried = np.flatnonzero(~_is_hopeless(graph, best.groups, limit))
    sizes, state_counts = groups.sizes, np.diff(graph.state_start).astype(np.float64)
    random, tries, total = np.random.default_rng(0), 0, 0
    while len(tried) and total < MOST_TRIED:
        weights = state_counts ** (1 - tries % 2)
        jitter = 1 + random.random(len(weights)) * (tries % 5) / 8
        _keep_better(best, tried, greedy_order(graph, groups.only(tried), limit * SLACK, weights, jitter))
        tries, total = tries + 1, total + bool(tries) * int(sizes[tried].sum())
        work = best.costs.work[tried]
        tried = tried[(work < np.inf) & (work > tries * ENTRIES_PER_TRY * sizes[tried].astype(float))]
    return best


def greedy_order(
    graph: FlatGraph, groups: Groups, limit: float, weights: Array | None = None, jitter: Array | None = None
) -> Ordered:
    """Always eliminate the variable whose neighbours lack the least weight of edges between them."""
    ones = np.ones(len(groups.of))
    order = _least_fill(graph, groups, limit, ones if weights is None else weights, ones if jitter is None else jitter)
    ordered = groups._replace(members=order)
    return Ordered(ordered, costs(graph, ordered, limit))


def _sweep_order(graph: FlatGraph, components: Groups, limit: float) -> Ordered:
    """Breadth first from a far end. On lattices this is much narrower than any greedy order."""
    ties, members = np.ones(len(graph.spread), bool), components.members
    for _ in range(2):  # each pass reverses the order of the components
        members = grow(graph, members[::-1].copy(), ties, len(members)).members
    ordered = components._replace(members=members)
    return Ordered(ordered, costs(graph, ordered, limit))


def _is_hopeless(graph: FlatGraph, swept: Groups, limit: float) -> Array:
    """A component is no narrower than its parts, so a part can spare the greedy search of a huge one."""
    hopeless, size = np.zeros(len(swept.sizes), bool), FIRST_PROBE
    while len(large := np.flatnonzero(~hopeless & (swept.sizes > 2 * size))):
        members = swept.members[(swept.start[large, None] + np.arange(size)).ravel()]
        parts = listed(members, np.full(len(large), size), len(swept.of))
        hopeless[large] = greedy_order(graph, parts, limit).costs.memory > limit
        size *= 4
    return hopeless


def _keep_better(best: Ordered, tried: Array, rival: Ordered) -> None:
    wins = np.flatnonzero(rival.costs.work < best.costs.work[tried])
    best.groups.members[positions(best.groups.start, tried[wins])] = rival.groups.variables(wins)
    for kept, found in zip(best.costs, rival.costs, strict=True):
        kept[tried[wins]] = found[wins]


FILL, AROUND, BITS, WEIGHT, OWN_BITS = range(5)  # of the missing edges, the neighbours, the table; and its own


@kernel
def _least_fill(graph: FlatGraph, groups: Groups, limit: float, weights: Array, jitter: Array) -> Array:
    """A group that passes the limit keeps its remaining variables in their old order."""
    order, local = groups.members.copy(), np.empty(len(groups.of), np.int64)
    for group in range(len(groups.start) - 1):
        members = groups.members[groups.start[group] : groups.start[group + 1]]
        if len(members) <= 3:
            continue
        tally, near, touched = np.zeros((len(members), 5)), [{a} for a in range(len(members))], [0]
        for a, variable in enumerate(members):
            local[variable], tally[a, WEIGHT] = a, weights[variable]
            tally[a, BITS] = tally[a, OWN_BITS] = np.log2(state_count(graph, variable))
        for a, variable in enumerate(members):
            for factor in factors_of(graph, variable):
                for other in scope_of(graph, factor):
                    if groups.of[other] == group:
                        _join(near, tally, a, local[other], touched)
            touched.clear()
        for a in range(len(members)):
            touched.append(a)
        keys, heap = np.full(len(members), np.inf), [(np.inf, 0)]
        at, spent = int64(groups.start[group]), 0.0
        while spent <= limit:
            for a in touched:
                key = tally[a, FILL] * jitter[members[a]] + tally[a, BITS] / 1024
                key = key if tally[a, BITS] <= np.log2(limit) else np.inf
                if keys[a] != key:
                    keys[a] = key
                    heappush(heap, (key, a))
            touched.clear()
            key, a = heappop(heap)
            if key == np.inf:
                break
            if key == keys[a] and len(near[a]):
                order[at] = members[a]
                at, spent = at + 1, spent + 2 ** (tally[a, BITS] - tally[a, OWN_BITS])
                _eliminate(near, tally, a, touched)
        for a, variable in enumerate(members):
            if len(near[a]):
                order[at] = variable
                at += 1
    return order.astype(INDEX)


@allocating
def _join(near: list[set[int]], tally: Array, a: int, b: int, touched: list[int]) -> None:
    """Add an edge if it is missing. Each set holds a variable and its neighbours. A hub's is never scanned."""
    few, many = (near[a], near[b]) if len(near[a]) < len(near[b]) else (near[b], near[a])
    if b in near[a]:
        return
    shared = 0.0
    for common in few:
        if common in many:
            shared += tally[common, WEIGHT]
            tally[common, FILL] -= tally[a, WEIGHT] * tally[b, WEIGHT]
            touched.append(common)
    for one, other in ((a, b), (b, a)):
        tally[one, FILL] += tally[other, WEIGHT] * (tally[one, AROUND] - shared)
        tally[one, AROUND] += tally[other, WEIGHT]
        tally[one, BITS] += tally[other, OWN_BITS]
        near[one].add(other)


@allocating
def _eliminate(near: list[set[int]], tally: Array, gone: int, touched: list[int]) -> None:
    neighbours = [a for a in near[gone] if a != gone]
    for place, a in enumerate(neighbours):
        for earlier in range(place):
            _join(near, tally, a, neighbours[earlier], touched)
    for a in neighbours:
        tally[a, AROUND] -= tally[gone, WEIGHT]
        tally[a, FILL] -= tally[gone, WEIGHT] * (tally[a, AROUND] + tally[a, WEIGHT] - tally[gone, AROUND])
        tally[a, BITS] -= tally[gone, OWN_BITS]
        near[a].discard(gone)
        touched.append(a)
    near[gone].clear()
