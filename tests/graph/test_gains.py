import numpy as np
import pytest

from corrigo import CorrigoError, FactorGraph


def entropy(chances):
    return -(chances[chances > 0] * np.log2(chances[chances > 0])).sum()


def enumerated_gains(case):
    """The expected fall in entropy and in errors, the obvious way."""
    cuts = np.cumsum(case.counts)[:-1]

    def doubt(feedback):
        rows = np.split(case.marginals(feedback), cuts)
        return np.array([sum(map(entropy, rows)), sum(1 - row.max() for row in rows)])

    def gain(variable, row):
        return doubt({}) - sum(chance * doubt({variable: state}) for state, chance in enumerate(row) if chance > 0)

    return np.transpose([gain(variable, row) for variable, row in enumerate(np.split(case.marginals(), cuts))])


def possible(cases):
    found = [case for case in cases if case.marginals() is not None]
    assert len(found) > 15
    return found


@pytest.mark.parametrize("zeros", [0, 0.15])
@pytest.mark.parametrize(("tree", "method"), [(True, "bp"), (False, "exact")])
def test_gains_match_enumeration(small, tree, method, zeros):
    for case in possible(small(seed, tree=tree, zeros=zeros, most=6) for seed in range(30)):
        found = case.graph.infer(method).gains(effort=2**20)
        np.testing.assert_allclose(found, enumerated_gains(case), atol=2e-3)


@pytest.mark.parametrize("settings", [{"method": "bp"}, {"method": "gibbs", "sweeps": 500}])
def test_gains_are_close_on_loops(small, settings):
    cases = possible(small(seed, zeros=0.03, most=6, factors=1) for seed in range(25))
    found = np.concatenate([case.graph.infer(**settings).gains().bits for case in cases])
    truth = np.concatenate([enumerated_gains(case)[0] for case in cases])
    assert np.abs(found - truth).mean() < 0.1 * truth.mean()
    assert found.min() >= 0


def test_the_least_effort_still_ranks_well(grid):
    beliefs = grid(40).infer("bp")
    quick, careful = beliefs.gains(effort=1).bits, beliefs.gains(effort=1000).bits
    assert np.corrcoef(quick, careful)[0, 1] > 0.95 > np.corrcoef(beliefs.marginals.entropies(), careful)[0, 1]


def test_a_leaf_shares_the_gain_of_its_hub_whichever_others_are_asked_for():
    graph = FactorGraph()
    ids = graph.add_variables(20_001)
    graph.add_agreements(np.c_[np.zeros(20_000, int), ids[1:]], 9.0)
    beliefs = graph.infer()
    gains = beliefs.gains()
    assert gains.bits[0] == pytest.approx(beliefs.what_if({0: 1}).gain)
    assert gains.bits[5] == pytest.approx(beliefs.what_if({5: 1}).gain, rel=0.15)
    assert np.array_equal(beliefs.gains([5, 0]), np.array(gains)[:, [5, 0]])


def test_a_known_variable_gains_nothing():
    graph = FactorGraph()
    graph.add_variables(["a", "b", "c"])
    graph.add_agreements([["a", "b"]], 1, 0)
    beliefs = graph.infer()
    assert beliefs.gains(["a", "c"]).bits.tolist() == pytest.approx([2, 1])
    beliefs.update({"b": 0})
    assert beliefs.gains().errors.tolist() == [0, 0, 0.5]
    with pytest.raises(CorrigoError, match="effort must be from 1"):
        beliefs.gains(effort=0)
