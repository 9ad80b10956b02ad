import numpy as np
import pytest

from corrigo import CorrigoError, FactorGraph


@pytest.fixture
def graph():
    graph = FactorGraph()
    graph.add_variable("rain", ["no", "yes"])
    graph.add_variable("grass", ["dry", "damp", "wet"])
    return graph


def test_variables_and_states_go_by_name(graph):
    graph.add_factor(["rain", "grass"], [[8, 2, 0], [1, 3, 6]])
    beliefs = graph.infer()
    graph.observe("grass", "wet")
    assert beliefs.marginal("grass") == pytest.approx({"dry": 0.45, "damp": 0.25, "wet": 0.3})
    assert graph.infer().marginal("rain") == {"no": 0, "yes": 1}
    assert graph.infer().likeliest().tolist() == [1, 2]


def test_a_shared_table_is_stored_once():
    graph = FactorGraph()
    ids = graph.add_variables(1000, 3)
    graph.add_factors(np.c_[ids[:-1], ids[1:]], np.arange(1, 10).reshape(3, 3))
    graph.add_factor([0, 999], np.arange(1, 10).reshape(3, 3))
    assert len(graph.freeze().flat.log_tables) == 9


def test_changing_an_array_afterwards_does_not_change_the_graph(graph):
    scopes, table = np.array([[0, 1]], np.uint32), np.log([[1.0, 1, 1], [2, 2, 2]])
    graph.add_factors(scopes, table, log=True)
    scopes[:], table[:] = 0, 0
    assert graph.infer().marginal("rain")["yes"] == pytest.approx(2 / 3)


def test_exactly_one_of_ten_thousand():
    graph, odds = FactorGraph(), np.arange(1.0, 10_001)
    ids = graph.add_variables(10_000)
    graph.add_factors(ids[:, None], np.c_[np.ones(10_000), odds])
    graph.add_count_factor(ids, [0, 1, 0])
    beliefs = graph.infer()
    np.testing.assert_allclose(beliefs.marginals.table()[:, 1], odds / odds.sum(), rtol=1e-6)
    assert sorted(beliefs.update({3: 1}).variables) == ids.tolist()
    assert beliefs.marginals.table()[:, 1].sum() == beliefs.marginal(3)[1] == 1


def test_an_agreement_needs_no_table_of_its_states():
    graph = FactorGraph()
    graph.add_agreements([graph.add_variables(2, 100_000)], 99_999)
    beliefs = graph.infer()
    beliefs.update({0: 42})
    assert beliefs.marginals[1][42] == pytest.approx(0.5)


@pytest.mark.parametrize("method", ["auto", "exact", "bp", "gibbs"])
@pytest.mark.parametrize("count", [0, 2])
def test_a_graph_with_no_factors(method, count):
    graph = FactorGraph()
    graph.add_variables(count, 4)
    beliefs = graph.infer(method, sweeps=10)
    assert beliefs.marginals.values.tolist() == [0.25] * 4 * count
    assert beliefs.gains().bits.tolist() == [2] * count
    assert len(beliefs.most_probable().states) == count


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: g.add_variable("rain"), "already a variable named 'rain'"),
        (lambda g: g.add_variable("x", 0), "needs from 1 to"),
        (lambda g: g.add_variable("x", ["a", "a"]), "distinct"),
        (lambda g: g.add_factor(["snow"], [1, 1]), "no variable 'snow'"),
        (lambda g: g.add_factors([[0, 2]], np.ones((2, 2))), "no variable 2"),
        (lambda g: g.add_factor(["rain", "rain"], np.ones((2, 2))), "names a variable twice"),
        (lambda g: g.add_factor(["rain", "grass"], np.ones((3, 2))), r"shape \(2, 3\), found \(3, 2\)"),
        (lambda g: g.add_factor(["grass"], [1, -1, 1]), r"\('grass'\): entry 1 is -1"),
        (lambda g: g.add_factor(["grass"], [1, 1, np.nan]), "entry 2 is nan"),
        (lambda g: g.add_factor(["rain"], [np.inf, 0], log=True), "entry 0 is inf"),
        (lambda g: g.add_factor(["rain"], [0, 0]), "every weight is zero"),
        (lambda g: g.add_agreements([["rain", "grass"]], 2), r"\(2, 2\) states, found \(2, 3\)"),
        (lambda g: g.add_count_factor(["rain", "grass"], [0, 1]), "2 states each"),
        (lambda g: g.observe("rain", "maybe"), "it has 'no', 'yes'"),
        (lambda g: g.infer("magic"), "method must be one of auto"),
        (lambda g: g.infer(damping=1), "damping must be"),
        (lambda g: g.infer().update({"rain": [1, 2, 3]}), "expected a state or 2 weights"),
        (lambda g: g.infer().update({"rain": "no", 0: "no"}), "one variable twice"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(graph, mistake, message):
    with pytest.raises(CorrigoError, match=message):
        mistake(graph)
    assert graph.infer().marginals.values.tolist() == pytest.approx([1 / 2] * 2 + [1 / 3] * 3)


def test_too_many_states_are_refused_before_memory_is_taken():
    graph = FactorGraph()
    graph.add_variables(100, 2**24)
    with pytest.raises(CorrigoError, match="the limit is 134,217,728"):
        graph.infer()
