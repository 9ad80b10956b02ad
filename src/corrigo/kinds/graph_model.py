"""The model of a user's own factor graph, with its results and a truth to simulate with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from corrigo.errors import CorrigoError
from corrigo.formats.files import check_writable
from corrigo.formats.uai import write_mar
from corrigo.formats.writing import check_table_destination, write_table
from corrigo.graph import Beliefs
from corrigo.graphical.model import GraphicalModel
from corrigo.graphical.review import GraphReview
from corrigo.kernels import Array
from corrigo.model import Feedback, Subject


class GraphModel(GraphicalModel):
    unit = "variable"

    def refit_schedule(self) -> None:
        """The weights are the user's own, so there is nothing to learn."""

    def refitted(self, live: Sequence[Feedback]) -> Self:
        return type(self)(Beliefs(self.inferred.graph, self.inferred.settings), live=live)

    def summary(self) -> dict[str, Any]:
        r_hat = self.inferred.r_hat
        return {
            "variables": len(self.inferred.variables),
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

    def overview(self) -> pl.DataFrame:
        """A row for each variable, with its likeliest state, the least confident first."""
        states, marginals = self.decisions(), self.inferred.marginals
        chances = marginals.values[marginals.start[:-1] + states]
        rows = self.named(np.arange(len(states)), states).with_row_index("number")
        return rows.with_columns(confidence=chances).sort("confidence", maintain_order=True)

    def named(self, numbers: Array, states: Array) -> pl.DataFrame:
        """Variables and states by name. A column holds numbers if the graph has no names for it."""
        names, labels = self.inferred.variables.names, self.inferred.variables.labels
        variable, state = pl.Series("variable", numbers), pl.Series("state", states, pl.Int64)
        if names:
            variable = variable.replace_strict(names, default=variable.cast(pl.String), return_dtype=pl.String)
        if labels:
            labelling = self.inferred.variables.labelling.values[numbers]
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


class GraphTruth:
    metric = "accuracy"

    def __init__(self, review: GraphReview, given: dict[str, str]) -> None:
        """`given` holds variables and their states as the result spells them."""
        self._variables = variables = review.inferred.variables
        numbers = {str(variables.name(number)): number for number in range(len(variables))}
        states: dict[int, int] = {}
        for name, state in given.items():
            if name not in numbers:
                raise CorrigoError(f"The truth has a variable {name!r}, which the graph does not.")
            options = list(map(str, variables.states(numbers[name])))
            if state not in options:
                raise CorrigoError(f"The truth gives {state!r} for variable {name!r}, which has no such state.")
            states[numbers[name]] = options.index(state)
        self._states, self._scored = states, review.judged[np.isin(review.judged, list(states))]
        self._right = np.array([states[number] for number in self._scored.tolist()])

    def answer(self, subject: Subject) -> Any:
        number = self._variables.number(subject[0])
        return self._variables.states(number)[self._states[number]] if number in self._states else None

    def quality(self, decisions: Array) -> float:
        return float(np.mean(decisions[self._scored] == self._right)) if len(self._scored) else 1.0


def check_result_destination(path: Path) -> None:
    check_writable(path)
    if not _is_mar(path):
        try:
            check_table_destination(path)
        except CorrigoError as error:
            raise CorrigoError(f"{error} For marginals in the UAI format, end it with .MAR.") from None


def _is_mar(path: Path) -> bool:
    return path.suffix.lower() == ".mar"
