"""A factor graph's beliefs as a `Model`: people's answers become feedback factors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.files import check_writable
from corrigo.formats.uai import write_mar
from corrigo.formats.writing import check_table_destination, write_table
from corrigo.graph import Beliefs, ImpossibleError
from corrigo.graph.beliefs import FeedbackFactor
from corrigo.graph.variables import State, Variable
from corrigo.kernels import Array
from corrigo.kinds.graph_review import GraphAgenda, GraphFrame, GraphReview, likeliest
from corrigo.model import Feedback, Subject

RELIABILITY = 0.9  # the chance that an answer which does not bind is right


class GraphModel:
    unit, sides = "variable", 1

    def __init__(self, inferred: Beliefs, live: Sequence[Feedback] = (), blocked: Array | None = None) -> None:
        """`inferred` includes the `live` feedback, but for the `blocked` entries."""
        self.inferred, self._variables, self._live = inferred, inferred.variables, list(live)
        # Binding answers that the graph's zeros do not allow beside a newer one, with that one's id.
        self._blocked: dict[int, int] = {} if blocked is None else dict(blocked.tolist())
        self.review = GraphReview(inferred)

    def agenda(self) -> GraphAgenda:
        return GraphAgenda(self.review)

    def frame(self) -> GraphFrame:
        return GraphFrame(self.review)

    def metrics(self, decided: Array, wrong: Array) -> dict[str, Array]:
        return {"accuracy": 1 - wrong[0] / decided[0]}

    def decide(self, subject: Subject) -> State:
        return likeliest(self.inferred, self._variables.number(subject[0]))

    def decisions(self) -> Array:
        return self.inferred.likeliest()

    def differences(self, earlier: Array) -> int:
        return int(np.count_nonzero(self.decisions() != earlier))

    def options(self, subject: Subject) -> tuple[Any, ...]:
        if len(subject) != 1:
            raise CorrigoError(f"A question about a graph is about one variable, not {subject!r}.")
        return tuple(self._variables.states(self._variables.number(subject[0])))

    def update(self, live: Sequence[Feedback], changed: Sequence[Feedback]) -> None:
        variables = {entry.subject[0] for entry in changed}
        if not self._blocked:
            try:
                self._set(self._factors(live, variables, _newest_binding(live)))
            except ImpossibleError:
                self._reconcile(live, changed)
        else:
            self._reconcile(live, changed)
        self._live = list(live)

    def _reconcile(self, live: Sequence[Feedback], changed: Sequence[Feedback]) -> None:
        """Go through the binding answers from the newest, and set aside each that the ones before it rule out."""
        held = _newest_binding(live)
        variables = {entry.subject[0] for entry in (*held, *changed)}

        def is_impossible(answers: Sequence[Feedback]) -> bool:
            try:
                self.inferred.what_if(self._factors(live, variables, answers))
            except ImpossibleError:
                return True
            return False

        def fewest_against(answers: Sequence[Feedback]) -> int:
            """How many of the newest held answers it takes to make these impossible."""
            return bisect_left(range(len(held)), True, key=lambda count: is_impossible([*held[:count], *answers]))

        blocked = {}
        while held and is_impossible(held):
            loser = held.pop(max(fewest_against([]) - 1, 0))
            count = fewest_against([loser])
            if count == 0 and loser in changed:
                raise CorrigoError(f"The graph and its evidence rule out {loser.value!r} for {loser.subject[0]!r}.")
            blocked[loser.id] = held[count - 1].id if count else live[-1].id
        self._set(self._factors(live, variables, held))
        self._blocked = blocked

    def _factors(
        self, live: Sequence[Feedback], variables: set[Variable], held: Sequence[Feedback]
    ) -> dict[Variable, FeedbackFactor]:
        """A binding answer clamps. Otherwise each person's newest answer is a likelihood."""
        opinions: dict[Variable, dict[str | None, Any]] = defaultdict(dict)
        for entry in live:
            if entry.subject[0] in variables and not entry.binding:
                opinions[entry.subject[0]][entry.user] = entry.value
        factors: dict[Variable, FeedbackFactor] = dict.fromkeys(sorted(variables, key=self._variables.number))
        for variable, answers in opinions.items():
            states = self.options((variable,))
            votes = np.bincount([states.index(value) for value in answers.values()], minlength=len(states))
            odds = RELIABILITY / (1 - RELIABILITY) * max(len(states) - 1, 1)
            factors[variable] = np.maximum(odds ** (votes - votes.max()), np.finfo(float).tiny)
        return factors | {entry.subject[0]: entry.value for entry in held if entry.subject[0] in variables}

    def _set(self, factors: Mapping[Variable, FeedbackFactor]) -> None:
        self.review.note(self.inferred.update(factors))

    def refit_schedule(self) -> None:
        """The weights are the user's own, so there is nothing to learn."""

    def refitted(self, live: Sequence[Feedback]) -> Self:
        model = type(self)(Beliefs(self.inferred.graph, self.inferred.settings))
        if live:
            model.update(live, live)
        return model

    def conflicts(self) -> list[tuple[int, int]]:
        newest = {entry.subject: entry for entry in _newest_binding(self._live)}
        replaced = [entry for entry in self._live if entry.binding and entry.value != newest[entry.subject].value]
        return sorted([*((entry.id, newest[entry.subject].id) for entry in replaced), *self._blocked.items()])

    def beliefs(self) -> dict[str, Array]:
        return {**self.inferred.arrays(), "blocked": np.array(list(self._blocked.items()), np.int64).reshape(-1, 2)}

    def summary(self) -> dict[str, Any]:
        r_hat = self.inferred.r_hat
        return {
            "variables": len(self._variables),
            "methods": {name: len(numbers) for name, numbers in self.inferred.methods().items()},
            "converged": self.inferred.converged,
            **({} if r_hat is None else {"r_hat": r_hat}),
            "uncertainty_bits": float(self.review.entropies.sum()),
        }

    def result(self) -> pl.DataFrame:
        """A row for each state of each variable."""
        marginals = self.inferred.marginals
        numbers = np.arange(len(marginals)).repeat(np.diff(marginals.start))
        methods = pl.repeat("", len(marginals), eager=True)
        for name, solved in self.inferred.methods().items():
            methods.scatter(solved, name)
        rows = self.named(numbers, np.arange(len(numbers)) - marginals.start[numbers])
        return rows.with_columns(probability=marginals.values.copy(), method=methods.gather(numbers))

    def named(self, numbers: Array, states: Array) -> pl.DataFrame:
        """Variables and states by name. A column holds numbers if the graph has no names for it."""
        names, labels = self._variables.names, self._variables.labels
        variable, state = pl.Series("variable", numbers), pl.Series("state", states, pl.Int64)
        if names:
            variable = variable.replace_strict(names, default=variable.cast(pl.String), return_dtype=pl.String)
        if labels:
            labelling = self._variables.labelling.values[numbers]
            places = np.flatnonzero(labelling >= 0)
            first = np.cumsum([0, *map(len, labels)])[labelling[places]]
            texts = pl.Series([str(label) for each in labels for label in each])
            state = state.cast(pl.String).scatter(places, texts.gather(first + states[places]))
        return pl.DataFrame([variable, state])

    def export(self, path: Path) -> None:
        check_result_destination(path)
        if _is_mar(path):
            write_mar(self.inferred.marginals, path)
        else:
            write_table(self.result(), path)


def check_result_destination(path: Path) -> None:
    check_writable(path)
    if not _is_mar(path):
        try:
            check_table_destination(path)
        except CorrigoError as error:
            raise CorrigoError(f"{error} For marginals in the UAI format, end it with .MAR.") from None


def _is_mar(path: Path) -> bool:
    return path.suffix.lower() == ".mar"


def _newest_binding(live: Sequence[Feedback]) -> list[Feedback]:
    """The newest binding answer about each variable, the newest first."""
    newest = {entry.subject: entry for entry in live if entry.binding}
    return sorted(newest.values(), key=lambda entry: -entry.id)
