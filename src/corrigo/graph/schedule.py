"""The order in which belief propagation visits factors, and which of them may run at the same time."""

from itertools import pairwise

import numpy as np

from corrigo.graph.flat import INDEX, FlatGraph, factors_of, invert, scope_of
from corrigo.graph.groups import Groups
from corrigo.kernels import Array, kernel

BLOCK_BITS = 15  # a block of 2**15 consecutive variables fits in cache with its factors
COLOURS = 8
TASK_SIZE = 2**14  # fewer factors than this do not pay for a thread


class Schedule:
    """Sorts factors leaves first, so that a pass forward and a pass back solve any tree."""

    def __init__(self, graph: FlatGraph, components: Groups) -> None:
        self._graph, self._components = graph, components
        self._order, self.is_tree = _peel(graph, components)

    def factors(self, chosen: Array) -> Array:
        """The factors of the components marked in `chosen`."""
        if chosen.all():
            return self._order
        owners = self._components.of[self._graph.scope[self._graph.scope_start[self._order]]]
        return self._order[chosen[owners]]

    def phases(self, chosen: Array) -> list[list[Array]]:
        """Lists of tasks that share no variable. They depend on the graph alone, so the cores never change a result.

        The first phase has a task for each block of variables. Factors that span blocks are coloured, with a phase
        for each colour. Those left without one, as around a hub, make up the last phase.
        """
        factors = self.factors(chosen)
        blocks = (len(self._components.of) >> BLOCK_BITS) + 1
        lanes = _lanes(self._graph, self._components, self.is_tree, factors, blocks)
        start, places = invert(np.arange(len(factors) + 1, dtype=INDEX), lanes, blocks + COLOURS + 1)
        by_lane = [factors[places[begin:end]] for begin, end in pairwise(start)]
        coloured = [np.array_split(lane, len(lane) // TASK_SIZE or 1) for lane in by_lane[blocks:-1]]
        return [[task for task in phase if len(task)] for phase in (by_lane[:blocks], *coloured, by_lane[-1:])]


@kernel
def _peel(graph: FlatGraph, components: Groups) -> tuple[Array, Array]:
    """The factors as they come off when leaves are removed, then the rest; and the components with no rest."""
    degree = np.empty(len(components.of), np.int32)
    for variable in range(len(degree)):
        degree[variable] = len(factors_of(graph, variable))
    removed = np.zeros(len(graph.spread), np.uint8)  # how many of a factor's variables are gone
    peeled = np.zeros(len(graph.spread), np.bool_)
    order, count = np.empty(len(graph.spread), INDEX), 0
    for first in range(len(degree)):
        leaf = first
        while degree[leaf] == 1:
            degree[leaf] = 0
            last = 0
            for factor in factors_of(graph, leaf):
                if not peeled[factor]:
                    last = factor
            removed[last] += 1
            if removed[last] == len(scope_of(graph, last)) - 1:
                peeled[last], order[count] = True, last
                count += 1
                for variable in scope_of(graph, last):
                    if degree[variable] > 0:
                        degree[variable] -= 1
                        leaf = variable
    is_tree = np.full(len(components.start) - 1, True)
    for factor in range(len(peeled)):
        if not peeled[factor]:
            is_tree[components.of[scope_of(graph, factor)[0]]] = False
            order[count] = factor
            count += 1
    return order, is_tree


@kernel
def _lanes(graph: FlatGraph, components: Groups, is_tree: Array, factors: Array, blocks: int) -> Array:
    """Each factor's block, or else `blocks` plus its colour. A tree is kept whole in the block where it begins."""
    lanes = np.empty(len(factors), INDEX)
    used = np.zeros(len(components.of), np.uint8)  # a bit for each colour at a variable
    for place, factor in enumerate(factors):
        scope = scope_of(graph, factor)
        component, spans, taken = components.of[scope[0]], False, 0
        for variable in scope:
            spans |= variable >> BLOCK_BITS != scope[0] >> BLOCK_BITS
            taken |= used[variable]
        if is_tree[component]:
            lanes[place] = components.members[components.start[component]] >> BLOCK_BITS
        elif spans:
            colour = 0
            while taken >> colour & 1:
                colour += 1
            for variable in scope:
                used[variable] |= 1 << colour
            lanes[place] = blocks + colour
        else:
            lanes[place] = scope[0] >> BLOCK_BITS
    return lanes
