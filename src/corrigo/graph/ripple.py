"""Local belief propagation: a change spreads until it fades, and a journal can take all of it back."""

from typing import NamedTuple

import numpy as np

from corrigo.graph.flat import INDEX, NONE, FlatGraph, copy, factors_of, scope_of, states_of
from corrigo.graph.messages import Messages, message_to, room_for, sweep
from corrigo.kernels import Array, inlined, lean_kernel, subroutine

UNDAMPED_SWEEPS = 30
LATE_DAMPING = 0.5
ADAPTIVE = -1.0  # in place of a damping: none for UNDAMPED_SWEEPS, then LATE_DAMPING
UNSETTLED = -2

FACTORS, MESSAGE_VALUES, VARIABLES, BELIEF_VALUES = range(4)
_PARTS = ("factors", "message_values", "variables", "belief_values")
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
    room: Array


class Limits(NamedTuple):
    damping: float
    sweeps: int  # over the region touched
    updates: int = 2**62  # of factors
    slack: float = 1.0  # multiplies every tolerance
    once: bool = False  # no factor is updated twice, so nothing echoes or goes round a loop


def empty_journal(messages: Messages) -> Journal:
    factors, variables = len(messages.shape), len(messages.drift)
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
        room=room_for(messages),
    )


@inlined
def damping_after(sweeps: float, damping: float) -> float:
    if damping != ADAPTIVE:
        return damping
    return 0.0 if sweeps < UNDAMPED_SWEEPS else LATE_DAMPING


@lean_kernel
def begin(graph: FlatGraph, messages: Messages, journal: Journal, changed: Array, loosened: bool) -> int:
    """Queue the variables whose beliefs are to be set anew, and count them. `loosened` if a state is allowed again."""
    copy(changed, journal.variable_queue)
    for variable in changed:
        save_variable(graph, messages, journal, variable)
    return _withdraw_zeros(graph, messages, journal, len(changed)) if loosened else len(changed)


@lean_kernel
def spread(graph: FlatGraph, messages: Messages, journal: Journal, waiting: int, limits: Limits) -> int:
    """Pass on, wave by wave, the new beliefs of the queued variables.

    Returns NONE, UNSETTLED at one of the limits, or a variable with no possible state.
    """
    outcome, updates = NONE, 0
    while waiting and outcome == NONE:
        sweeps = updates / max(journal.lengths[FACTORS], 1)
        if sweeps >= limits.sweeps or updates >= limits.updates:
            return UNSETTLED
        count = _queue_factors(graph, messages, journal, waiting, limits.updates - updates, limits.once)
        factors = journal.factor_queue[:count]
        outcome = sweep(graph, messages, factors, damping_after(sweeps, limits.damping), journal.room)
        waiting = _queue_due_variables(graph, messages, journal, factors, limits.slack)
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


@inlined
def _queue_factors(graph: FlatGraph, messages: Messages, journal: Journal, waiting: int, most: int, once: bool) -> int:
    count, barred = 0, SAVED if once else QUEUED
    for variable in journal.variable_queue[:waiting]:
        for factor in factors_of(graph, variable):
            if not journal.factor_marks[factor] & barred:
                _save_factor(graph, messages, journal, factor)
                journal.factor_marks[factor] |= QUEUED
                journal.factor_queue[count] = factor
                count += 1
        if count >= most:
            break
    return count


@inlined
def _queue_due_variables(graph: FlatGraph, messages: Messages, journal: Journal, factors: Array, slack: float) -> int:
    count = 0
    for factor in factors:
        journal.factor_marks[factor] = SAVED
        for variable in scope_of(graph, factor):
            if messages.drift[variable] > messages.tolerance[variable] * slack:
                messages.drift[variable] = 0
                journal.variable_queue[count] = variable
                count += 1
    return count


@inlined
def save_variable(graph: FlatGraph, messages: Messages, journal: Journal, variable: int) -> None:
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
            save_variable(graph, messages, journal, variable)


@lean_kernel
def save(graph: FlatGraph, messages: Messages, journal: Journal, factors: Array) -> None:
    for factor in factors:
        _save_factor(graph, messages, journal, factor)


@lean_kernel
def restore(graph: FlatGraph, messages: Messages, journal: Journal) -> None:
    at = 0
    for factor in journal.factors[: journal.lengths[FACTORS]]:
        values = messages.values[messages.start[factor] : messages.start[factor + 1]]
        copy(journal.message_values[at : at + len(values)], values)
        at += len(values)
    at = 0
    for variable in journal.variables[: journal.lengths[VARIABLES]]:
        belief = states_of(graph, variable, messages.beliefs)
        messages.drift[variable] = journal.belief_values[at]
        copy(journal.belief_values[at + 1 : at + 1 + len(belief)], belief)
        at += 1 + len(belief)


@lean_kernel
def clear(journal: Journal) -> None:
    for factor in journal.factors[: journal.lengths[FACTORS]]:
        journal.factor_marks[factor] = 0
    for variable in journal.variables[: journal.lengths[VARIABLES]]:
        journal.variable_marks[variable] = 0
    for part in range(len(journal.lengths)):
        journal.lengths[part] = 0


def detach(journal: Journal) -> Journal:
    """Empty the journal, and return a copy of what it held for `restore`."""
    parts = zip(_PARTS, journal.lengths, strict=True)
    filled = {name: getattr(journal, name)[:length].copy() for name, length in parts}
    written = journal._replace(lengths=journal.lengths.copy(), **filled)
    clear(journal)
    return written
