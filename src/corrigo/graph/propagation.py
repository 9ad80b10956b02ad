"""Belief propagation over chosen components: one full run, then local updates."""

from functools import cached_property, partial

import numpy as np

from corrigo.graph import ripple
from corrigo.graph.compiled import in_parallel
from corrigo.graph.flat import INDEX, FlatGraph, raise_if_impossible
from corrigo.graph.groups import Groups
from corrigo.graph.messages import DUE, refresh, sweep, uniform_messages, write_marginals
from corrigo.graph.schedule import Schedule
from corrigo.graph.settings import Settings
from corrigo.kernels import Array

MOST_SWEEPS = 500


class Propagation:
    def __init__(self, graph: FlatGraph, components: Groups, schedule: Schedule, settings: Settings) -> None:
        self._graph, self._components, self._schedule = graph, components, schedule
        self._in_tree = schedule.is_tree[components.of]
        self._messages = uniform_messages(graph, self._in_tree, settings.tolerance)
        self._damping = ripple.ADAPTIVE if settings.damping is None else float(settings.damping)
        self._most_sweeps = int(settings.sweeps or MOST_SWEEPS)
        self.sweeps = 0

    def run(self, chosen: Array, potentials: Array, probabilities: Array) -> Array:
        """Solve the components marked in `chosen`, once. Returns for every component whether it is settled."""
        graph, messages, due = self._graph, self._messages, self._messages.due
        variables = np.flatnonzero(chosen[self._components.of]).astype(INDEX)
        raise_if_impossible(refresh(graph, messages, potentials, variables, True))
        trees, loopy = chosen & self._schedule.is_tree, chosen & ~self._schedule.is_tree
        if trees.any():
            in_parallel(self._pass_twice, self._schedule.phases(trees)[0])
            self.sweeps = 2
        if loopy.any():
            due[:] = DUE * loopy[self._components.of]
            self._iterate(self._schedule.phases(loopy))
        unsettled = self._components.holding(np.flatnonzero(due)) & loopy
        due.fill(0)
        write_marginals(graph, messages, variables, probabilities)
        return ~unsettled

    def _iterate(self, phases: list[list[Array]]) -> None:
        due = self._messages.due
        self.sweeps = 0
        while due.any() and self.sweeps < self._most_sweeps:
            due >>= 1
            work = partial(self._sweep, self.sweeps % 2 == 1, True, ripple.damping_after(self.sweeps, self._damping))
            for tasks in phases:
                in_parallel(work, tasks)
            due &= DUE
            self.sweeps += 1

    def _sweep(self, backward: bool, only_due: bool, damping: float, factors: Array) -> None:
        raise_if_impossible(sweep(self._graph, self._messages, factors, backward, only_due, damping))

    def _pass_twice(self, factors: Array) -> None:
        for backward in (False, True):
            self._sweep(backward, False, 0.0, factors)

    def arrays(self) -> dict[str, Array]:
        messages = self._messages
        return {"messages": messages.values, "products": messages.beliefs, "drift": messages.drift}

    @cached_property
    def _journal(self) -> ripple.Journal:
        return ripple.empty_journal(self._messages)

    def update(self, changed: Array, loosened: bool, potentials: Array, probabilities: Array) -> tuple[Array, bool]:
        """Spread new potentials. Returns the variables touched and whether they settled. `close` must follow."""
        graph, messages, journal = self._graph, self._messages, self._journal
        outcome = ripple.ripple(
            graph, messages, journal, potentials, changed, loosened, self._damping, self._most_sweeps
        )
        settled = outcome != ripple.UNSETTLED
        if settled:
            raise_if_impossible(outcome)
        elif self._in_tree[changed].any():
            # Many waves that cross a long tree cost more than solving it again.
            factors = self._schedule.factors(self._components.holding(changed) & self._schedule.is_tree)
            ripple.save(graph, messages, journal, factors)
            self._pass_twice(factors)
            settled = bool(self._in_tree[changed].all())
        touched = journal.variables[: journal.lengths[ripple.VARIABLES]]
        write_marginals(graph, messages, touched, probabilities)
        return touched, settled

    def close(self, *, undo: bool) -> None:
        ripple.close(self._graph, self._messages, self._journal, undo)
