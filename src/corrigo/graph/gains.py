"""What an answer about each variable is expected to be worth, found by imagining its answers one by one.

The gain of X is the sum over all Y of I(X; Y), which is the expected divergence of Y's new marginal from its old one.
In that form a change too faint to follow costs only its square, and no gain is negative. An imagined answer crosses
each factor once. That is exact on a tree, and on loops nearer the truth than a change that may reinforce itself.
"""

from typing import NamedTuple

import numpy as np

from corrigo.graph import ripple
from corrigo.graph.exact import Exact
from corrigo.graph.flat import (
    INDEX,
    NONE,
    FlatGraph,
    factors_of,
    largest,
    lengths,
    normalise,
    positions,
    states_of,
    subgraph,
)
from corrigo.graph.messages import HUB_DEGREE, Messages, refresh, room_for, sweep, uniform_messages, write_marginals
from corrigo.kernels import THREADS, Array, in_parallel, inlined, int64, lean_kernel, subroutine

BITS, ERRORS = range(2)
# At an effort of 1. More effort lowers the first and raises the others.
TOLERANCE = 0.25  # the change of log-odds that is passed on
REACH = 16  # factor updates for an imagined answer; like the tolerance, it counts for less the rarer the answer
DRAWS = 2  # about how many unlikely states of a variable are imagined
EXACT_WORK = 2**19  # table entries for all exact gains together

USUAL_WORK, MOST_EFFORT = 500_000, 256  # the first is effort times the graph's links and states
BUCKET_WORK, CALL_WORK = 16, 4096  # the table entries that take as long as a variable's overhead, and a call's
COARSEST = 0.5  # a falling weight drifts by less than 1, so a tolerance near that would never pass it on
HUB_REACH = 8  # factor updates for each factor of a hub
MANY = 0.05  # of all variables: enough to repay a copy of the messages for each thread, and the gains of every hub
FITTING_SWEEPS = 40
LEAST_CHANCE = 1e-12


class Gains(NamedTuple):
    """Expected over the answers, and summed over all variables."""

    bits: Array  # the entropy removed
    errors: Array  # the fall in the number of variables whose likeliest state is wrong


class Task(NamedTuple):
    probabilities: Array  # by state
    shown: int  # the variables from this one on are hidden, and what is learned about them does not count
    effort: float
    is_hub: Array = np.zeros(0, bool)
    beyond: Array = np.zeros((0, 2))  # by variable: what the others gain for each bit learned about a hub


def usual_effort(graph: FlatGraph) -> float:
    """The least on a large graph, and on a smaller one as much as takes about the same time."""
    return float(np.clip(USUAL_WORK / (len(graph.scope) + graph.state_start[-1] + 1), 1, MOST_EFFORT))


def elimination_prices(graph: FlatGraph, exact: Exact) -> Array:
    """By group, in table entries: solving it once for each state."""
    states = np.add.reduceat(lengths(graph.state_start, exact.ordered.members), exact.ordered.start[:-1])
    prices: Array = states * (exact.work + BUCKET_WORK * exact.ordered.sizes.astype(float) + CALL_WORK)
    return prices


def by_elimination(graph: FlatGraph, exact: Exact, potentials: Array, task: Task, variables: Array) -> Array:
    """Exactly, from a junction tree."""
    task = task._replace(is_hub=np.zeros(len(exact.ordered.of), bool))
    found, clamped, draft = np.zeros((len(variables), 2)), potentials.copy(), np.empty(len(potentials))
    for gain, variable in zip(found, variables, strict=True):
        group = exact.ordered.of[[variable]].astype(np.int64)
        members, states = exact.ordered.variables(group), slice(*graph.state_start[variable : variable + 2])
        for state in states.start + np.flatnonzero(task.probabilities[states] > LEAST_CHANCE):
            clamped[states], clamped[state] = -np.inf, 0
            exact.solve_groups(group, clamped, draft)
            _add_gain(graph, task, members, draft, task.probabilities[state], gain)
        clamped[states] = potentials[states]
    return found.T


def by_likeness(graph: FlatGraph, members: Array, potentials: Array, task: Task, variables: Array) -> Array:
    """By propagation, in whole components that another method solved. `members` are all their variables, sorted."""
    part, states = subgraph(graph, members), positions(graph.state_start, members)
    task = Task(task.probabilities[states], int(np.searchsorted(members, task.shown)), task.effort)
    messages = _fitted_messages(part, potentials[states], task.probabilities)
    return by_propagation(part, messages, task, np.searchsorted(members, variables).astype(INDEX))


def by_propagation(graph: FlatGraph, messages: Messages, task: Task, variables: Array) -> Array:
    """Changes stop at hubs, which pass on a share of their own gains instead."""
    is_hub = np.diff(graph.factor_start) > HUB_DEGREE * task.effort
    task = task._replace(is_hub=is_hub, beyond=np.zeros((len(is_hub), 2)))
    messages = messages._replace(tolerance=np.where(is_hub, np.float32(np.inf), np.float32(1)))
    draft = np.empty(len(messages.beliefs))  # threads write their own

    def work(part: Array, own: Messages = messages, draft: Array = draft) -> Array:
        found = np.zeros((len(part), 4))
        _imagine_each(graph, own, ripple.empty_journal(own), task, part, draft, found)
        return found

    def work_on_a_copy(part: Array) -> Array:
        written = {name: getattr(messages, name).copy() for name in ("values", "beliefs", "drift", "assignment")}
        return work(part, messages._replace(**written), np.empty_like(draft))

    hubs, are_many = np.flatnonzero(is_hub).astype(INDEX), len(variables) > MANY * len(is_hub)
    if len(hubs) and not are_many:  # a trial shows which hubs they reach
        draft[graph.state_start[hubs]] = -1
        work(variables)
        hubs = hubs[draft[graph.state_start[hubs]] >= 0]
    of_hubs = work(hubs)
    task.beyond[hubs] = of_hubs[:, 2:] / np.maximum(of_hubs[:, :1], LEAST_CHANCE)
    if are_many and THREADS > 1:
        found = np.concatenate(in_parallel(work_on_a_copy, np.array_split(variables, THREADS)))
    else:
        found = work(variables)
    return np.transpose(found[:, :2] + found[:, 2:])


@lean_kernel
def _imagine_each(
    graph: FlatGraph,
    messages: Messages,
    journal: ripple.Journal,
    task: Task,
    variables: Array,
    draft: Array,
    out: Array,
) -> None:
    """Each row of `out` gets a variable's own bits and errors, then those of all the others."""
    for row, variable in enumerate(variables):
        chances = states_of(graph, variable, task.probabilities)
        doubt = out[row, ERRORS] = 1 - largest(chances)
        # States rarer than `least` take turns to stand for that much probability.
        least = doubt / (DRAWS * task.effort)
        owed = least / 2
        likelier = int64(chances[1] > chances[0]) if len(chances) == 2 else NONE
        for state, chance in enumerate(chances):
            if not LEAST_CHANCE < chance < 1:
                continue
            out[row, BITS] -= chance * np.log2(chance)
            owed += chance if chance < least else 0.0
            if chance < least <= owed:
                chance, owed = least, owed - least
            if chance >= least and state != likelier:
                _imagine(graph, messages, journal, task, variable, state, chance, draft, out[row, 2:])


@subroutine
def _imagine(
    graph: FlatGraph,
    messages: Messages,
    journal: ripple.Journal,
    task: Task,
    variable: int,
    state: int,
    chance: float,
    draft: Array,
    gain: Array,
) -> None:
    ripple.save_variable(graph, messages, journal, variable)
    belief = states_of(graph, variable, messages.beliefs)
    for other in range(len(belief)):
        if other != state:
            belief[other] = -np.inf if messages.in_logs[variable] else 0.0
    journal.variable_queue[0], messages.drift[variable] = variable, -np.inf  # nothing that it hears can move it
    reach = int(REACH * task.effort * np.sqrt(chance)) + 1
    if task.is_hub[variable]:
        reach = HUB_REACH * len(factors_of(graph, variable))
    limits = ripple.Limits(0.0, 2, reach, min(TOLERANCE / np.sqrt(chance * task.effort), COARSEST), True)
    if ripple.spread(graph, messages, journal, int64(1), limits) < 0:
        others = journal.variables[1 : journal.lengths[ripple.VARIABLES]]
        write_marginals(graph, messages, others, draft)
        _add_gain(graph, task, others, draft, chance, gain)
        if len(belief) == 2:
            _mirror(graph, others, task.probabilities, chance, draft)
            _add_gain(graph, task, others, draft, 1 - chance, gain)
    ripple.restore(graph, messages, journal)
    ripple.clear(journal)


@inlined
def _mirror(graph: FlatGraph, variables: Array, probabilities: Array, chance: float, imagined: Array) -> None:
    """Turn the marginals after one answer into those after the only other: together they average to the present."""
    for variable in variables:
        before, after = states_of(graph, variable, probabilities), states_of(graph, variable, imagined)
        for state in range(len(after)):
            after[state] = max(before[state] - chance * after[state], 0.0)
        normalise(after)


@lean_kernel
def _add_gain(graph: FlatGraph, task: Task, variables: Array, imagined: Array, chance: float, gain: Array) -> None:
    """What an answer of that chance gains by giving these variables the `imagined` marginals."""
    for variable in variables:
        before, after = states_of(graph, variable, task.probabilities), states_of(graph, variable, imagined)
        divergence, chosen = 0.0, 0
        for state in range(len(before)):
            chosen = state if before[state] > before[chosen] else chosen
            if after[state] > 0 and before[state] > 0:
                # An answer can multiply a probability by no more than the inverse of its own.
                divergence += after[state] * np.log(min(after[state] / before[state], 1 / chance))
        bits = chance * max(divergence, 0.0) / np.log(2)
        if variable < task.shown:
            gain[BITS] += bits
            gain[ERRORS] += chance * (largest(after) - after[chosen])
        if task.is_hub[variable]:
            gain[BITS] += bits * task.beyond[variable, BITS]
            gain[ERRORS] += bits * task.beyond[variable, ERRORS]


def _fitted_messages(graph: FlatGraph, potentials: Array, probabilities: Array) -> Messages:
    """Messages under which belief propagation holds the marginals that a better method found."""
    count = len(graph.state_start) - 1
    messages, factors = uniform_messages(graph, np.zeros(count, bool), 1.0), np.arange(len(graph.spread), dtype=INDEX)
    logs = np.where(potentials > -np.inf, np.log(np.maximum(probabilities, LEAST_CHANCE)), -np.inf)
    refresh(graph, messages, logs, np.arange(count, dtype=INDEX), True)
    wanted = messages.beliefs.copy()
    for _ in range(FITTING_SWEEPS):
        sweep(graph, messages, factors, 0.5, room_for(messages))
        np.copyto(messages.beliefs, wanted, where=messages.beliefs > -np.inf)
    messages.drift.fill(0)
    return messages
