"""Local belief propagation: a change spreads until it fades, and a journal can take all of it back."""

from typing import NamedTuple

import numpy as np

from corrigo.graph.compiled import flag, inlined
from corrigo.graph.flat import INDEX, NONE, FlatGraph, copy, factors_of, scope_of, states_of
from corrigo.graph.messages import Messages, message_to, refresh, sweep
from corrigo.kernels import Array, kernel, lean_kernel, subroutine

UNDAMPED_SWEEPS = 30
LATE_DAMPING = 0.5
ADAPTIVE = -1.0  # in place of a damping: none for UNDAMPED_SWEEPS, then LATE_DAMPING
UNSETTLED = -2

FACTORS, MESSAGE_VALUES, VARIABLES, BELIEF_VALUES = range(4)
SAVED, QUEUED = 1, 2


class Journal(NamedTuple):
    """What the touched factors and variables held before. Room that is never written takes no memory."""

    lengths: Array  # how much is filled of each of the next four
    factors: Array
    message_values: Array
    variables: Array
    belief_values: Array  # each variable's drift, then its belief
    factor_marks: Array
    variable_marks: Array
    factor_queue: Array
    variable_queue: Array


def empty_journal(messages: Messages) -> Journal:
    factors, variables = len(messages.shape), len(messages.due)
    return Journal(
        lengths=np.zeros(4, np.int64),
        factors=np.empty(factors, INDEX),
        message_values=np.empty(len(messages.values)),
        variables=np.empty(variables, INDEX),
        belief_values=np.empty(len(messages.beliefs) + variables),
        factor_marks=np.zeros(factors, np.uint8),
        variable_marks=np.zeros(variables, np.uint8),
        factor_queue=np.empty(factors, INDEX),
        variable_queue=np.empty(variables, INDEX),
    )


@inlined
def damping_after(sweeps: float, damping: float) -> float:
    if damping != ADAPTIVE:
        return damping
    return 0.0 if sweeps < UNDAMPED_SWEEPS else LATE_DAMPING


@kernel
def ripple(
    graph: FlatGraph,
    messages: Messages,
    journal: Journal,
    potentials: Array,
    changed: Array,
    loosened: bool,
    damping: float,
    most_sweeps: int,
) -> int:
    """Take in the new potentials of `changed`; `loosened` if any state that they ruled out is allowed again.

    Returns NONE, UNSETTLED after `most_sweeps` over the touched region, or a variable with no possible state.
    """
    queue, waiting = journal.variable_queue, len(changed)
    copy(changed, queue)
    for variable in changed:
        _save_variable(graph, messages, journal, variable)
    if loosened:
        waiting = _withdraw_zeros(graph, messages, journal, waiting)
    outcome, updates = refresh(graph, messages, potentials, queue[:waiting], flag(False)), 0
    while waiting and outcome == NONE:
        sweeps = updates / max(journal.lengths[FACTORS], 1)
        if sweeps >= most_sweeps:
            return UNSETTLED
        factors = journal.factor_queue[: _queue_factors(graph, messages, journal, queue[:waiting])]
        outcome = sweep(graph, messages, factors, flag(False), flag(False), damping_after(sweeps, damping))
        waiting = _queue_due_variables(graph, messages, journal, factors)
        updates += len(factors)
    return outcome


@subroutine
def _withdraw_zeros(graph: FlatGraph, messages: Messages, journal: Journal, waiting: int) -> int:
    """Clear the zeros that may rest on the queued variables, or a loop would keep them up. Queues where they were."""
    queue, marks, visited = journal.variable_queue, journal.variable_marks, 0
    for variable in queue[:waiting]:
        marks[variable] |= QUEUED
    while visited < waiting:
        for factor in factors_of(graph, queue[visited]):
            if graph.spread[factor] < np.inf:
                continue
            _save_factor(graph, messages, journal, factor)
            for variable in scope_of(graph, factor):
                message = message_to(graph, messages, factor, variable)
                for state in range(len(message)):
                    if message[state] == -np.inf:
                        message[state] = 0.0
                        if not marks[variable] & QUEUED:
                            marks[variable] |= QUEUED
                            queue[waiting] = variable
                            waiting += 1
        visited += 1
    for variable in queue[:waiting]:
        marks[variable] = SAVED
    return waiting


@subroutine
def _queue_factors(graph: FlatGraph, messages: Messages, journal: Journal, variables: Array) -> int:
    count = 0
    for variable in variables:
        for factor in factors_of(graph, variable):
            if not journal.factor_marks[factor] & QUEUED:
                _save_factor(graph, messages, journal, factor)
                journal.factor_marks[factor] |= QUEUED
                journal.factor_queue[count] = factor
                count += 1
    return count


@subroutine
def _queue_due_variables(graph: FlatGraph, messages: Messages, journal: Journal, factors: Array) -> int:
    count = 0
    for factor in factors:
        journal.factor_marks[factor] = SAVED
        for variable in scope_of(graph, factor):
            if messages.due[variable]:
                messages.due[variable] = 0
                journal.variable_queue[count] = variable
                count += 1
    return count


@inlined
def _save_variable(graph: FlatGraph, messages: Messages, journal: Journal, variable: int) -> None:
    if not journal.variable_marks[variable]:
        journal.variable_marks[variable] = SAVED
        belief, at = states_of(graph, variable, messages.beliefs), journal.lengths[BELIEF_VALUES]
        journal.variables[journal.lengths[VARIABLES]] = variable
        journal.belief_values[at] = messages.drift[variable]
        copy(belief, journal.belief_values[at + 1 :])
        journal.lengths[VARIABLES] += 1
        journal.lengths[BELIEF_VALUES] += 1 + len(belief)


@inlined
def _save_factor(graph: FlatGraph, messages: Messages, journal: Journal, factor: int) -> None:
    if not journal.factor_marks[factor]:
        journal.factor_marks[factor] = SAVED
        values = messages.values[messages.start[factor] : messages.start[factor + 1]]
        journal.factors[journal.lengths[FACTORS]] = factor
        copy(values, journal.message_values[journal.lengths[MESSAGE_VALUES] :])
        journal.lengths[FACTORS] += 1
        journal.lengths[MESSAGE_VALUES] += len(values)
        for variable in scope_of(graph, factor):
            _save_variable(graph, messages, journal, variable)


@lean_kernel
def save(graph: FlatGraph, messages: Messages, journal: Journal, factors: Array) -> None:
    for factor in factors:
        _save_factor(graph, messages, journal, factor)


@lean_kernel
def close(graph: FlatGraph, messages: Messages, journal: Journal, undo: bool) -> None:
    """Empty the journal, with `undo` putting back what it holds."""
    at = 0
    for factor in journal.factors[: journal.lengths[FACTORS]]:
        journal.factor_marks[factor] = 0
        if undo:
            values = messages.values[messages.start[factor] : messages.start[factor + 1]]
            copy(journal.message_values[at : at + len(values)], values)
            at += len(values)
    at = 0
    for variable in journal.variables[: journal.lengths[VARIABLES]]:
        journal.variable_marks[variable] = messages.due[variable] = 0
        if undo:
            belief = states_of(graph, variable, messages.beliefs)
            messages.drift[variable] = journal.belief_values[at]
            copy(journal.belief_values[at + 1 : at + 1 + len(belief)], belief)
            at += 1 + len(belief)
    for part in range(len(journal.lengths)):
        journal.lengths[part] = 0
