"""A factor graph as flat arrays, and the few steps that every method takes on them.

Item i of a list of lists occupies `values[start[i]:start[i + 1]]`. Indices are unsigned, which spares Numba its
test for negative ones. Factors on one variable are not listed: they are summed into `potentials`, one log-weight
for each state, and feedback is added there too.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from corrigo.errors import CorrigoError
from corrigo.graph.compiled import view
from corrigo.kernels import Array, inlined, int64, kernel, lean_kernel

INDEX = np.uint32
NONE = -1  # in place of a variable, a factor or a group
Zeros = Callable[[int, Any], Array]  # makes an array of a length and a type, in memory or in a file


class GraphError(CorrigoError):
    """A fault at a variable. Code that knows its name puts that in place of the message's braces."""

    def __init__(self, variable: int, message: str) -> None:
        super().__init__(message)
        self.variable = variable

    def __reduce__(self) -> tuple[type["GraphError"], tuple[int, str]]:
        return type(self), (self.variable, str(self))


class ImpossibleError(GraphError):
    """No assignment has positive probability. `variable` is where that came to light."""


class FlatGraph(NamedTuple):
    state_start: Array  # by variable, into any array that has one value for each state
    scope_start: Array
    scope: Array  # the variables of each factor
    factor_start: Array
    factors: Array  # the factors of each variable
    table_start: Array  # by factor; those that share a table start at the same place
    log_tables: Array  # last variable fastest, largest entry 0
    spread: Array  # by factor: largest log-weight less smallest, so infinite with a hard zero
    is_agreement: Array  # by factor: its table is only (different, same)


def raise_if_impossible(variable: int) -> None:
    if variable != NONE:
        raise ImpossibleError(int(variable), "What is given has probability zero: it leaves {} no possible state.")


def raise_if_empty(graph: FlatGraph, variables: Array, potentials: Array) -> None:
    raise_if_impossible(_first_empty(graph, variables, potentials))


@lean_kernel
def _first_empty(graph: FlatGraph, variables: Array, potentials: Array) -> int:
    for variable in variables:
        if largest(states_of(graph, variable, potentials)) == -np.inf:
            return int64(variable)
    return NONE


@kernel
def best_states(graph: FlatGraph, values: Array) -> Array:
    """Each variable's first state with the largest value."""
    best = np.zeros(len(graph.state_start) - 1, INDEX)
    for variable in range(len(best)):
        own = states_of(graph, variable, values)
        for state in range(len(own)):
            if own[state] > own[best[variable]]:
                best[variable] = state
    return best


def starts(sizes: Array, zeros: Zeros = np.zeros) -> Array:
    """Where each of consecutive lists begins, and where the last one ends."""
    total = int(sizes.sum(dtype=np.int64))
    if total > np.iinfo(INDEX).max:
        raise CorrigoError(f"The graph needs an array of {total:,} values; the limit is {np.iinfo(INDEX).max:,}.")
    start = zeros(len(sizes) + 1, INDEX)
    start[1:] = sizes
    _accumulate(start)
    return start


@lean_kernel
def _accumulate(values: Array) -> None:
    """In place, where NumPy would work on a copy."""
    total = 0
    for place, value in enumerate(values):
        total += value
        values[place] = total


def subgraph(graph: FlatGraph, variables: Array, factors: Array | None = None) -> FlatGraph:
    """Whole components, numbered anew in the order of `variables`, with all their factors or those given."""
    if factors is None:
        factors = np.unique(graph.factors[positions(graph.factor_start, variables)])
    number = np.empty(len(graph.state_start) - 1, INDEX)
    number[variables] = np.arange(len(variables))
    scope_start, scope = (
        starts(lengths(graph.scope_start, factors)),
        number[graph.scope[positions(graph.scope_start, factors)]],
    )
    return FlatGraph(
        starts(lengths(graph.state_start, variables)),
        scope_start,
        scope,
        *invert(scope_start, scope, len(variables)),
        graph.table_start[factors],
        graph.log_tables,
        graph.spread[factors],
        graph.is_agreement[factors],
    )


def lengths(start: Array, items: Array) -> Array:
    counts: Array = start[1:][items] - start[items]
    return counts


def positions(start: Array, items: Array) -> Array:
    """The positions of the given items' values, one item after another."""
    return _positions(start, items.astype(INDEX, copy=False))


@kernel
def _positions(start: Array, items: Array) -> Array:
    count = 0
    for item in items:
        count += int64(start[item + 1] - start[item])
    found = np.empty(count, np.int64)
    count = 0
    for item in items:
        for position in range(start[item], start[item + 1]):
            found[count] = position
            count += 1
    return found


@kernel
def invert(start: Array, values: Array, count: int) -> tuple[Array, Array]:
    """For each value below `count`, the items whose lists hold it, in order."""
    holder_start, holders = np.zeros(count + 2, INDEX), np.empty(len(values), INDEX)
    invert_into(start, values, holder_start, holders)
    return holder_start[:-1], holders


@lean_kernel
def invert_into(start: Array, values: Array, holder_start: Array, holders: Array) -> None:
    """`holder_start` comes as zeros, with one to spare at its end."""
    for value in values:
        holder_start[value + 2] += 1
    _accumulate(holder_start)
    for item in range(len(start) - 1):
        for value in values[start[item] : start[item + 1]]:
            holders[holder_start[value + 1]] = item
            holder_start[value + 1] += 1


@lean_kernel
def invert_order(order: Array, places: Array) -> None:
    for place, item in enumerate(order):
        places[item] = place


@view
def states_of(graph: FlatGraph, variable: int, values: Array) -> Array:
    return values[graph.state_start[variable] : graph.state_start[variable + 1]]


@inlined
def state_count(graph: FlatGraph, variable: int) -> int:
    return int64(graph.state_start[variable + 1] - graph.state_start[variable])


@view
def scope_of(graph: FlatGraph, factor: int) -> Array:
    return graph.scope[graph.scope_start[factor] : graph.scope_start[factor + 1]]


@view
def factors_of(graph: FlatGraph, variable: int) -> Array:
    return graph.factors[graph.factor_start[variable] : graph.factor_start[variable + 1]]


@inlined
def log_weight(graph: FlatGraph, factor: int, assignment: Array) -> float:
    scope = scope_of(graph, factor)
    entry = 0
    if graph.is_agreement[factor]:
        entry += assignment[scope[0]] == assignment[scope[1]]
    else:
        for variable in scope:
            entry = entry * state_count(graph, variable) + assignment[variable]
    return float(graph.log_tables[graph.table_start[factor] + entry])


@inlined
def add_log_weights(graph: FlatGraph, factor: int, variable: int, assignment: Array, logs: Array) -> None:
    """Add the factor's log-weight for each state of `variable`, with its other variables as assigned."""
    scope, table = scope_of(graph, factor), int64(graph.table_start[factor])
    if graph.is_agreement[factor]:
        same = assignment[scope[1] if scope[0] == variable else scope[0]]
        for state in range(len(logs)):
            logs[state] += graph.log_tables[np.uint64(table + (state == same))]
        return
    entry = stride = 0
    for other in scope:
        count = state_count(graph, other)
        entry = entry * count + (0 if other == variable else assignment[other])
        stride = 1 if other == variable else stride * count
    for state in range(len(logs)):
        logs[state] += graph.log_tables[np.uint64(table + entry + state * stride)]


@inlined
def rewind(variables: Array, assignment: Array) -> None:
    for variable in variables:
        assignment[variable] = 0


@inlined
def advance(graph: FlatGraph, variables: Array, assignment: Array) -> bool:
    """Move to the variables' next joint state, in table order. False after the last one."""
    for place in range(len(variables) - 1, -1, -1):
        variable = variables[place]
        assignment[variable] += 1
        if assignment[variable] < state_count(graph, variable):
            return True
        assignment[variable] = 0
    return False


@inlined
def largest(values: Array) -> float:
    top = -np.inf
    for value in values:
        top = value if value > top else top
    return top


@inlined
def copy(source: Array, target: Array) -> None:
    """Numba's slice assignment allocates, and takes seconds to compile."""
    for place in range(len(source)):
        target[place] = source[place]


@inlined
def fill(values: Array, value: float) -> None:
    for place in range(len(values)):
        values[place] = value


@inlined
def normalise(weights: Array) -> None:
    total = 0.0
    for weight in weights:
        total += weight
    scale = 1 / total
    for place in range(len(weights)):
        weights[place] *= scale


@inlined
def exponentiate(logs: Array) -> None:
    """Turn log-weights, of which one at least is finite, into weights whose largest is 1."""
    top = largest(logs)
    for place in range(len(logs)):
        logs[place] = 1.0 if logs[place] == top else np.exp(logs[place] - top)


@inlined
def draw(probabilities: Array, chance: float) -> int:
    """The state at `chance` along the cumulative distribution. Rounding never leads to an impossible one."""
    chosen = 0
    for state in range(len(probabilities)):
        if probabilities[state] > 0 and chance >= 0:
            chosen = state
        chance -= probabilities[state]
    return chosen
