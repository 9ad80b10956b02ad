"""Beliefs: the marginals of a graph, kept up to date as feedback comes and goes."""

from collections.abc import Mapping, Sequence

import numpy as np

from corrigo.errors import CorrigoError
from corrigo.graph import assignments
from corrigo.graph.assignments import Assignment
from corrigo.graph.flat import INDEX, best_states, lengths, positions, starts
from corrigo.graph.frozen import FrozenGraph
from corrigo.graph.marginals import Changes, Marginals
from corrigo.graph.settings import Settings
from corrigo.graph.solvers import GIBBS, METHOD_NAMES, Solvers
from corrigo.graph.tables import as_numbers, log_rows
from corrigo.graph.variables import State, Variable
from corrigo.kernels import Array

# A state clamps the variable, a weight for each state is a soft factor, and None retracts either.
FeedbackFactor = State | Sequence[float] | Array | None


class Beliefs:
    """Each variable has room for one feedback factor. A call that fails changes nothing. Not for use by two threads."""

    def __init__(self, graph: FrozenGraph, settings: Settings, saved: Mapping[str, Array] | None = None) -> None:
        """Solves the graph, unless `saved` has the `arrays` of earlier beliefs with the same graph and settings."""
        self.graph, self.settings, self.variables = graph, settings, graph.variables
        self._solvers = Solvers(graph.flat, settings)
        self._potentials = (graph.prior if saved is None else saved["potentials"]).copy()
        self._probabilities, self._draft = np.empty(len(graph.prior)), np.empty(len(graph.prior))
        if saved is None:
            with self.variables.naming_faults():
                self._solvers.run(self._potentials, self._probabilities)
        else:
            self._probabilities[:] = saved["probabilities"]
            self._solvers.restore(saved)

    def arrays(self) -> dict[str, Array]:
        """The whole state, feedback included. Later updates change these arrays in place."""
        return {"potentials": self._potentials, "probabilities": self._probabilities, **self._solvers.arrays()}

    @property
    def marginals(self) -> Marginals:
        """Of all variables, by number. This is a read-only view, which later updates change."""
        start = self.graph.flat.state_start[: len(self.variables) + 1]
        values = self._probabilities[: start[-1]]
        values.flags.writeable = False
        return Marginals(start, values)

    def marginal(self, variable: Variable) -> dict[State, float]:
        number = self.variables.number(variable)
        return dict(zip(self.variables.states(number), self.marginals[number].tolist(), strict=True))

    def likeliest(self) -> Array:
        """The number of each variable's likeliest state, taken on its own."""
        return best_states(self.graph.flat, self._probabilities)[: len(self.variables)]

    @property
    def converged(self) -> bool:
        return bool(self._solvers.settled.all())

    @property
    def r_hat(self) -> float | None:
        """The worst split R-hat of any sampled state, or None if nothing was sampled. Near 1 is good."""
        return float(np.nanmax(self._solvers.gibbs.r_hat)) if (self._solvers.method == GIBBS).any() else None

    def method(self, variable: Variable) -> str:
        return METHOD_NAMES[self._solvers.method[self._solvers.components.of[self.variables.number(variable)]]]

    def methods(self) -> dict[str, Array]:
        """The numbers of the variables that each method solved."""
        solvers = self._solvers.method[self._solvers.components.of[: len(self.variables)]]
        solved = {name: np.flatnonzero((np.array(METHOD_NAMES) == name)[solvers]) for name in METHOD_NAMES}
        return {name: numbers for name, numbers in solved.items() if len(numbers)}

    def update(self, feedback: Mapping[Variable, FeedbackFactor]) -> Changes:
        """Add, replace or retract the feedback factors of some variables."""
        return self._apply(feedback, keep=True)

    def what_if(self, feedback: Mapping[Variable, FeedbackFactor]) -> Changes:
        """What `update` would do. The beliefs stay exactly as they are."""
        return self._apply(feedback, keep=False)

    def most_probable(self) -> Assignment:
        """The joint assignment of greatest weight, given the feedback."""
        generator = np.random.default_rng(self.settings.seed)
        return self._shown(
            assignments.most_probable(
                self.graph.flat, self._solvers.narrow, self._potentials, self._probabilities, generator
            )
        )

    def sample(self, seed: int) -> Assignment:
        """A joint assignment drawn from the model, given the feedback."""
        sweeps, generator = self._solvers.gibbs.sweeps, np.random.default_rng(seed)
        return self._shown(
            assignments.random_assignment(self.graph.flat, self._solvers.narrow, self._potentials, sweeps, generator)
        )

    def _shown(self, assignment: Assignment) -> Assignment:
        return assignment._replace(states=assignment.states[: len(self.variables)])

    def _apply(self, feedback: Mapping[Variable, FeedbackFactor], keep: bool) -> Changes:
        state_start = self.graph.flat.state_start
        numbers, logs = self._log_factors(feedback)
        given = positions(state_start, numbers)
        old, new = self._potentials[given], self.graph.prior[given] + logs
        loosened, kept = bool(((old == -np.inf) & (new > -np.inf)).any()), False
        self._potentials[given] = new
        try:
            with self.variables.naming_faults():
                touched, converged = self._solvers.update(numbers, loosened, self._potentials, self._draft, keep)
            kept = keep
        finally:
            if not kept:
                self._potentials[given] = old
        touched = touched[touched < len(self.variables)]
        states, start = positions(state_start, touched), starts(lengths(state_start, touched))
        before, after = self._probabilities[states], self._draft[states]
        if keep:
            self._probabilities[states] = after
        return Changes(touched, Marginals(start, before), Marginals(start, after), converged)

    def _log_factors(self, feedback: Mapping[Variable, FeedbackFactor]) -> tuple[Array, Array]:
        factors = {self.variables.number(variable): factor for variable, factor in feedback.items()}
        if len(factors) < len(feedback):
            raise CorrigoError("The feedback has one variable twice, by its name and by its number.")
        logs = [self._log_factor(number, factor) for number, factor in factors.items()]
        return np.array(list(factors), INDEX), np.concatenate([np.empty(0), *logs])

    def _log_factor(self, number: int, factor: FeedbackFactor) -> Array:
        count = self.variables.counts.values[number]
        if factor is None:
            return np.zeros(count)
        if isinstance(factor, str | int | np.generic):
            logs = np.full(count, -np.inf)
            logs[self.variables.state_number(number, factor)] = 0
            return logs
        place = f"The feedback on {self.variables.describe(number)}"
        weights = as_numbers(factor, place)
        if weights.shape != (count,):
            raise CorrigoError(f"{place}: expected a state or {count} weights, found shape {weights.shape}.")
        return log_rows(weights[None], False, lambda _: place)[0].ravel()
