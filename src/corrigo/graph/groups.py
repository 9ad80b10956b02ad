"""Connected sets of variables: whole components, and blocks within them."""

from typing import NamedTuple

import numpy as np

from corrigo.graph.flat import INDEX, NONE, FlatGraph, factors_of, positions, scope_of, starts
from corrigo.kernels import Array, kernel

_WAITING = -2


class Groups(NamedTuple):
    of: Array  # by variable, NONE outside all groups
    start: Array
    members: Array

    @property
    def sizes(self) -> Array:
        return np.diff(self.start)

    def variables(self, groups: Array) -> Array:
        return self.members[positions(self.start, groups)]

    def holding(self, variables: Array) -> Array:
        """Whether each group holds any of the variables, which must all be in groups."""
        held = np.zeros(len(self.start) - 1, bool)
        held[self.of[variables]] = True
        return held

    def only(self, groups: Array) -> "Groups":
        """The given groups, numbered anew."""
        return listed(self.variables(groups), self.sizes[groups], len(self.of))


def listed(members: Array, sizes: Array, variable_count: int) -> Groups:
    of = np.full(variable_count, NONE, np.int32)
    of[members] = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    return Groups(of, starts(sizes), members)


def components(graph: FlatGraph) -> Groups:
    count = len(graph.state_start) - 1
    return grow(graph, np.arange(count, dtype=INDEX), np.ones(len(graph.spread), bool), count)


@kernel
def grow(graph: FlatGraph, variables: Array, ties: Array, most: int) -> Groups:
    """Split `variables` into groups of at most `most`, each grown breadth first along the factors marked in `ties`."""
    of = np.full(len(graph.state_start) - 1, NONE, np.int32)
    for variable in variables:
        of[variable] = _WAITING
    start, members = np.zeros(len(variables) + 1, INDEX), np.empty(len(variables), INDEX)
    group = end = 0
    for seed in variables:
        if of[seed] != _WAITING:
            continue
        of[seed], members[end] = group, seed
        visited, full = end, end + most
        end += 1
        while visited < end < full:
            for factor in factors_of(graph, members[visited]):
                if ties[factor]:
                    for variable in scope_of(graph, factor):
                        if of[variable] == _WAITING and end < full:
                            of[variable], members[end] = group, variable
                            end += 1
            visited += 1
        group += 1
        start[group] = end
    return Groups(of, start[: group + 1], members)
