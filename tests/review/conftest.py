import numpy as np
import polars as pl
import pytest

import corrigo
from corrigo.demo import contacts


@pytest.fixture
def people():
    """A project of the demo's contacts, and their truth as a table."""
    table, truth = contacts()
    return corrigo.resolve(table), pl.DataFrame({"id": list(truth), "entity": list(truth.values())})


@pytest.fixture
def chains():
    """A project of 60 chains of 1 to 8 variables that mostly agree, and a truth drawn from the model."""
    random, graph = np.random.default_rng(0), corrigo.FactorGraph()
    for length in random.integers(1, 9, 60):
        variables = graph.add_variables(int(length), 2)
        graph.add_factors(variables[:, None], random.normal(0, 0.5, (length, 2)), log=True)
        graph.add_agreements(np.column_stack([variables[:-1], variables[1:]]), 20)
    states = graph.infer().sample(0).states
    return corrigo.infer(graph), pl.DataFrame({"variable": np.arange(len(states)), "state": states})


@pytest.fixture(params=["people", "chains"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def answer_rightly():
    """Answers the questions from a truth table, and returns them."""

    def answer_rightly(project, truth, questions, user=None):
        known, answered = dict(truth.rows()), []
        for question in questions:
            first, *other = (known[key] for key in question.subject)
            project.answer(question.id, ("same" if first == other[0] else "different") if other else first, user=user)
            answered.append(question)
        return answered

    return answer_rightly
