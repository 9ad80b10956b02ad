"""The arithmetic of belief propagation: one factor's messages to its variables.

A variable's belief is kept as the product of its potential and all messages to it, so a hub costs no more to update
than a leaf: what it tells a factor is its belief divided by that factor's message.

Products are several times faster than logarithms, but their range is limited. So a variable keeps plain weights,
with messages scaled to begin with 1, only if the spreads of its factors prove that nothing can leave that range.
The others, at hubs and hard zeros, keep logarithms. There the first message to rule a state out stays as the reason,
and other messages to that state are no longer updated.
"""

from typing import NamedTuple

import numpy as np

from corrigo.graph.compiled import flag, view
from corrigo.graph.flat import (
    INDEX,
    NONE,
    FlatGraph,
    advance,
    copy,
    exponentiate,
    factors_of,
    fill,
    largest,
    log_weight,
    normalise,
    rewind,
    scope_of,
    starts,
    state_count,
    states_of,
)
from corrigo.kernels import Array, inlined, int64, lean_kernel, subroutine

PLAIN_SPREAD = 150.0  # products of four such weights stay within float64, which ends near exp(-708)
FAINT = 1e-200  # a sum below this may have lost terms to underflow
LOG_FLOOR = -1e7  # loops of hard factors double a log-message without end; past this, subtracting it is too coarse
HUB_DEGREE = 64  # beyond this, changes too small to pass on one by one can add up at a variable
TREE_TOLERANCE = 1e-10

# Pairs and triples of two-state variables have routines of their own. In a plain one, no variable keeps logarithms.
PLAIN_PAIR, PLAIN_TRIPLE, PAIR, TRIPLE, GENERAL = range(5)


class Messages(NamedTuple):
    start: Array  # by factor
    values: Array  # to each variable of each factor, for each of its states
    shape: Array  # by factor: which routine serves it
    weights: Array  # the tables, not in logarithms
    beliefs: Array  # by state
    in_logs: Array  # by variable, as are the rest
    drift: Array  # how far the belief has moved since its factors were last due for an update
    tolerance: Array  # the drift at which they are due
    assignment: Array  # room for enumerating tables
    widest: int  # the most values that one factor sends


def uniform_messages(graph: FlatGraph, in_tree: Array, tolerance: float) -> Messages:
    """Messages that say nothing yet. Beliefs are left for `refresh` to set."""
    count = len(in_tree)
    lengths, shape = np.empty(len(graph.spread), INDEX), np.empty(len(graph.spread), np.uint8)
    in_logs, tolerances = np.zeros(count, bool), np.full(count, tolerance, np.float32)
    _classify(graph, lengths, shape, in_logs, tolerances)
    tolerances[in_tree] *= min(1.0, TREE_TOLERANCE / tolerance)
    start = starts(lengths)
    messages = Messages(
        start=start,
        values=np.ones(start[-1]),
        shape=shape,
        weights=np.exp(graph.log_tables),
        beliefs=np.empty(graph.state_start[-1]),
        in_logs=in_logs,
        drift=np.zeros(count, np.float32),
        tolerance=tolerances,
        assignment=np.zeros(count, INDEX),
        widest=int(lengths.max(initial=0)),
    )
    _clear_logs(graph, messages)
    return messages


@lean_kernel
def _classify(graph: FlatGraph, lengths: Array, shape: Array, in_logs: Array, tolerance: Array) -> None:
    usual = largest(tolerance)
    for variable in range(len(in_logs)):
        factors, spread = factors_of(graph, variable), 0.0
        for factor in factors:
            spread += graph.spread[factor]
        in_logs[variable] = spread > PLAIN_SPREAD
        if len(factors) > HUB_DEGREE:
            sensitivity = 0.0
            for factor in factors:
                sensitivity += _coupling(graph, factor, variable)
            for factor in factors:
                for neighbour in scope_of(graph, factor):
                    tolerance[neighbour] = min(tolerance[neighbour], usual * HUB_DEGREE / sensitivity)
    for factor in range(len(shape)):
        scope, length, binary, any_logs = scope_of(graph, factor), 0, True, False
        for variable in scope:
            length += state_count(graph, variable)
            binary &= state_count(graph, variable) == 2
            any_logs |= in_logs[variable]
        lengths[factor], shape[factor] = length, GENERAL
        if binary and len(scope) <= 3 and graph.spread[factor] <= PLAIN_SPREAD:
            shape[factor] = (PAIR if any_logs else PLAIN_PAIR) + len(scope) - 2


@inlined
def _coupling(graph: FlatGraph, factor: int, variable: int) -> float:
    """At most what share of a change in the log-odds of its other variables the factor passes on to this one."""
    if graph.is_agreement[factor] or graph.spread[factor] == np.inf:
        return float(min(graph.spread[factor], 1.0))
    size = stride = 1
    for other in scope_of(graph, factor):
        size *= state_count(graph, other)
        stride = 1 if other == variable else stride * state_count(graph, other)
    logs, count, interaction = graph.log_tables[graph.table_start[factor] :], state_count(graph, variable), 0.0
    for block in range(0, size, stride * count):
        for shift in range(stride, stride * count, stride):
            for entry in range(block, block + stride):
                interaction = max(interaction, abs(logs[entry + shift] - logs[entry] - logs[shift] + logs[0]))
    return min(interaction, 1.0)


@lean_kernel
def _clear_logs(graph: FlatGraph, messages: Messages) -> None:
    for variable in range(len(messages.in_logs)):
        if messages.in_logs[variable]:
            for factor in factors_of(graph, variable):
                fill(message_to(graph, messages, factor, variable), 0.0)


@view
def message_to(graph: FlatGraph, messages: Messages, factor: int, variable: int) -> Array:
    at = int64(messages.start[factor])
    for other in scope_of(graph, factor):
        if other == variable:
            break
        at += state_count(graph, other)
    return messages.values[at : at + state_count(graph, variable)]


@lean_kernel
def refresh(graph: FlatGraph, messages: Messages, potentials: Array, variables: Array, blank: bool) -> int:
    """Set beliefs from potentials and, unless they are `blank`, messages. Returns an impossible variable or NONE."""
    for variable in variables:
        belief, in_logs = states_of(graph, variable, messages.beliefs), messages.in_logs[variable]
        copy(states_of(graph, variable, potentials), belief)
        if not in_logs:
            exponentiate(belief)
        if not blank:
            for factor in factors_of(graph, variable):
                for state, value in enumerate(message_to(graph, messages, factor, variable)):
                    belief[state] = belief[state] + value if in_logs else belief[state] * value
        if largest(belief) == -np.inf:
            return int64(variable)
    return NONE


@lean_kernel
def write_marginals(graph: FlatGraph, messages: Messages, variables: Array, probabilities: Array) -> None:
    for variable in variables:
        marginal = states_of(graph, variable, probabilities)
        copy(states_of(graph, variable, messages.beliefs), marginal)
        if messages.in_logs[variable]:
            exponentiate(marginal)
        normalise(marginal)


def room_for(messages: Messages) -> Array:
    """Scratch space for one thread's sweeps."""
    return np.empty((3, messages.widest))


@lean_kernel
def sweep(graph: FlatGraph, messages: Messages, factors: Array, damping: float, room: Array) -> int:
    """Update the factors in turn. Returns a variable that was left with no possible state, or NONE."""
    place = 0
    while place < len(factors):
        factor = factors[np.uint64(place)]
        shape = messages.shape[factor]
        if shape <= PLAIN_TRIPLE and not damping:
            place += _update_plain(graph, messages, factors[place:])
            continue
        if shape in (PLAIN_PAIR, PAIR):
            _update_binary_pair(graph, messages, factor, flag(True), damping)
        elif shape != GENERAL:
            _update_binary_triple(graph, messages, factor, flag(True), damping)
        else:
            impossible = _update(graph, messages, factor, damping, room[0], room[1], room[2])
            if impossible != NONE:
                return impossible
        place += 1
    return NONE


@subroutine
def _update_plain(graph: FlatGraph, messages: Messages, factors: Array) -> int:
    """Returns how many come before the first that is not plain. In loops of their own they run twice as fast."""
    place = 0
    while place < len(factors) and messages.shape[factors[place]] == PLAIN_PAIR:
        _update_binary_pair(graph, messages, factors[place], flag(False), 0.0)
        place += 1
    while place < len(factors) and messages.shape[factors[place]] == PLAIN_TRIPLE:
        _update_binary_triple(graph, messages, factors[place], flag(False), 0.0)
        place += 1
    return place


@inlined
def _hear_binary(graph: FlatGraph, messages: Messages, variable: int, at: int, mixed: bool) -> tuple[float, float]:
    """What a two-state variable tells the factor whose message to it is at `at`. Unless `mixed`, none is in logs."""
    state = graph.state_start[variable]
    off, on = messages.beliefs[state], messages.beliefs[state + 1]
    if not (mixed and messages.in_logs[variable]):
        return off * messages.values[at + 1], on
    log_odds = (on - messages.values[at + 1]) - (off - messages.values[at])
    lesser = np.exp(-abs(log_odds))
    return (lesser, 1.0) if log_odds > 0 else (1.0, lesser)


@inlined
def _tell_binary(
    graph: FlatGraph, messages: Messages, variable: int, at: int, off: float, on: float, mixed: bool, damping: float
) -> None:
    state, old = graph.state_start[variable] + 1, messages.values[at + 1]
    if mixed and messages.in_logs[variable]:
        change = (np.log(on / off) - old) * (1 - damping)
        messages.values[at + 1] += change
        messages.beliefs[state] += change
    else:
        ratio = _damped(on / (off * old), damping)
        messages.values[at + 1] = old * ratio
        messages.beliefs[state] *= ratio
        change = ratio - 1
    messages.drift[variable] += np.float32(abs(change))


@inlined
def _damped(ratio: float, damping: float) -> float:
    """Of a new message to the old. A geometric mean favours no state, and the usual one needs only a square root."""
    return float(ratio if damping == 0 else np.sqrt(ratio) if damping == 0.5 else ratio ** (1 - damping))


@inlined
def _update_binary_pair(graph: FlatGraph, messages: Messages, factor: int, mixed: bool, damping: float) -> None:
    first, at, table, w = graph.scope_start[factor], messages.start[factor], graph.table_start[factor], messages.weights
    a, b = graph.scope[first], graph.scope[first + 1]
    a0, a1 = _hear_binary(graph, messages, a, at, mixed)
    b0, b1 = _hear_binary(graph, messages, b, at + 2, mixed)
    w00, w01, w10, w11 = w[table], w[table + 1], w[table + 2], w[table + 3]
    _tell_binary(graph, messages, a, at, w00 * b0 + w01 * b1, w10 * b0 + w11 * b1, mixed, damping)
    _tell_binary(graph, messages, b, at + 2, w00 * a0 + w10 * a1, w01 * a0 + w11 * a1, mixed, damping)


@inlined
def _update_binary_triple(graph: FlatGraph, messages: Messages, factor: int, mixed: bool, damping: float) -> None:
    first, at, w = graph.scope_start[factor], messages.start[factor], messages.weights[graph.table_start[factor] :]
    a, b, c = graph.scope[first], graph.scope[first + 1], graph.scope[first + 2]
    a0, a1 = _hear_binary(graph, messages, a, at, mixed)
    b0, b1 = _hear_binary(graph, messages, b, at + 2, mixed)
    c0, c1 = _hear_binary(graph, messages, c, at + 4, mixed)
    ab00, ab01 = w[0] * c0 + w[1] * c1, w[2] * c0 + w[3] * c1
    ab10, ab11 = w[4] * c0 + w[5] * c1, w[6] * c0 + w[7] * c1
    to_c0 = a0 * (w[0] * b0 + w[2] * b1) + a1 * (w[4] * b0 + w[6] * b1)
    to_c1 = a0 * (w[1] * b0 + w[3] * b1) + a1 * (w[5] * b0 + w[7] * b1)
    _tell_binary(graph, messages, a, at, ab00 * b0 + ab01 * b1, ab10 * b0 + ab11 * b1, mixed, damping)
    _tell_binary(graph, messages, b, at + 2, ab00 * a0 + ab10 * a1, ab01 * a0 + ab11 * a1, mixed, damping)
    _tell_binary(graph, messages, c, at + 4, to_c0, to_c1, mixed, damping)


@inlined
def _update(
    graph: FlatGraph, messages: Messages, factor: int, damping: float, heard: Array, told: Array, spare: Array
) -> int:
    """Any factor. `heard` and `told` are laid out like its messages."""
    scope, old = scope_of(graph, factor), messages.values[messages.start[factor] : messages.start[factor + 1]]
    heard, told = heard[: len(old)], told[: len(old)]
    _hear(graph, messages, scope, old, heard, flag(False))
    table, split = messages.weights[graph.table_start[factor] :], state_count(graph, scope[0])
    if graph.is_agreement[factor]:
        _sum_agreement(table, heard[:split], told[split:])
        _sum_agreement(table, heard[split:], told[:split])
    elif len(scope) == 2:
        _sum_matrix(table, heard[:split], heard[split:], told[:split], told[split:])
    else:
        _sum_table(graph, scope, table, heard, told, spare, messages.assignment)
    as_logs = graph.spread[factor] > PLAIN_SPREAD and _any_faint(graph, messages, scope, told)
    if as_logs:
        _hear(graph, messages, scope, old, heard, as_logs)
        _sum_in_logs(graph, messages, factor, heard, told)
    at = 0
    for variable in scope:
        belief = states_of(graph, variable, messages.beliefs)
        new = told[at : at + len(belief)]
        if messages.in_logs[variable]:
            change = _tell_in_logs(belief, old[at:], new, as_logs, damping)
            if largest(belief) == -np.inf:
                return int64(variable)
        else:
            change = _tell(belief, old[at:], new, damping)
        messages.drift[variable] += change
        at += len(belief)
    return NONE


@inlined
def _hear(graph: FlatGraph, messages: Messages, scope: Array, old: Array, heard: Array, as_logs: bool) -> None:
    at = 0
    for variable in scope:
        belief = states_of(graph, variable, messages.beliefs)
        own, rest = old[at:], heard[at : at + len(belief)]
        if messages.in_logs[variable]:
            for state in range(len(belief)):
                rest[state] = belief[state] - own[state] if belief[state] > -np.inf else -np.inf
            if not as_logs:
                exponentiate(rest)
        else:
            for state in range(len(belief)):
                rest[state] = belief[state] / own[state]
            if len(scope) > 3:
                normalise(rest)
        at += len(belief)


@inlined
def _tell(belief: Array, old: Array, new: Array, damping: float) -> float:
    scale, change = 1 / new[0], 0.0
    for state in range(1, len(belief)):
        ratio = _damped(new[state] * scale / old[state], damping)
        old[state] *= ratio
        belief[state] *= ratio
        change = max(change, abs(ratio - 1))
    return change


@subroutine
def _tell_in_logs(belief: Array, old: Array, new: Array, as_logs: bool, damping: float) -> float:
    for state in range(len(belief)):
        if belief[state] == -np.inf:
            new[state] = -np.inf
        elif not as_logs:
            new[state] = np.log(new[state])
    top, change = largest(new), 0.0
    for state in range(len(belief)):
        if belief[state] > -np.inf:
            target = max(new[state] - top, LOG_FLOOR) if new[state] > -np.inf else -np.inf
            shift = (target - old[state]) * (1 - damping)
            old[state] += shift
            belief[state] += shift
            change = max(change, abs(shift))
    return change


@inlined
def _sum_agreement(table: Array, heard: Array, told: Array) -> None:
    """Sums the other states from both ends, since subtracting one from the total would lose the small ones."""
    different, same = table[0], table[1]
    before = after = 0.0
    for state in range(len(heard)):
        told[state] = same * heard[state] + different * before
        before += heard[state]
    for state in range(len(heard) - 1, -1, -1):
        told[state] += different * after
        after += heard[state]


@inlined
def _sum_matrix(table: Array, from_rows: Array, from_columns: Array, to_rows: Array, to_columns: Array) -> None:
    fill(to_columns, 0.0)
    for row in range(len(from_rows)):
        weights, heard, total = table[row * len(from_columns) :], from_rows[row], 0.0
        for column in range(len(from_columns)):
            total += weights[column] * from_columns[column]
            to_columns[column] += weights[column] * heard
        to_rows[row] = total


@subroutine
def _sum_table(
    graph: FlatGraph, scope: Array, table: Array, heard: Array, told: Array, before: Array, assignment: Array
) -> None:
    fill(told, 0.0)
    rewind(scope, assignment)
    for weight in table:
        if weight > 0:
            at, product, after = 0, weight, 1.0
            for place, variable in enumerate(scope):
                before[place] = product
                product *= heard[at + assignment[variable]]
                at += state_count(graph, variable)
            for place in range(len(scope) - 1, -1, -1):
                at -= state_count(graph, scope[place])
                told[at + assignment[scope[place]]] += before[place] * after
                after *= heard[at + assignment[scope[place]]]
        if not advance(graph, scope, assignment):
            break


@inlined
def _any_faint(graph: FlatGraph, messages: Messages, scope: Array, told: Array) -> bool:
    """Whether a possible state is told so little that only logarithms can tell it from zero."""
    at, faint = 0, False
    for variable in scope:
        for belief in states_of(graph, variable, messages.beliefs):
            faint |= belief > -np.inf and told[at] < FAINT
            at += 1
    return faint


@subroutine
def _sum_in_logs(graph: FlatGraph, messages: Messages, factor: int, heard: Array, told: Array) -> None:
    scope, assignment = scope_of(graph, factor), messages.assignment
    fill(told, -np.inf)
    rewind(scope, assignment)
    more = True
    while more:
        at, total = 0, log_weight(graph, factor, assignment)
        for variable in scope:
            total += heard[at + assignment[variable]]
            at += state_count(graph, variable)
        if total > -np.inf:
            at = 0
            for variable in scope:
                place = at + assignment[variable]
                term = total - heard[place]
                told[place] = np.logaddexp(told[place], term)
                at += state_count(graph, variable)
        more = advance(graph, scope, assignment)
