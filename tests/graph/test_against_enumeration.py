"""Every method against the joint table of small random graphs."""

import numpy as np
import pytest

from corrigo import CorrigoError
from corrigo.graph import ImpossibleError

SHAPES = [{}, {"zeros": 0.15}, {"scale": 40.0}, {"scale": 600.0, "zeros": 0.1}]


def follow(case, method, tolerance, steps=6, **settings):
    """Compare at the start and after each batch of feedback. Returns how many states were compared."""
    if case.marginals() is None:
        with pytest.raises(CorrigoError, match="probability"):
            case.graph.infer(method, **settings)
        return 0
    beliefs, given = case.graph.infer(method, **settings), {}
    for _ in range(steps):
        before = beliefs.marginals.values.copy()
        np.testing.assert_allclose(before, case.marginals(given), atol=tolerance, equal_nan=False)
        assert beliefs.converged
        batch = case.feedback()
        if case.marginals(given | batch) is None:
            with pytest.raises(CorrigoError, match="probability"):
                beliefs.update(batch)
            assert np.array_equal(beliefs.marginals.values, before)
            continue
        imagined = beliefs.what_if(batch)
        assert np.array_equal(beliefs.marginals.values, before)
        changes = beliefs.update(batch)
        assert np.array_equal(imagined.variables, changes.variables)
        assert np.array_equal(imagined.after.values, changes.after.values)
        given |= batch
    return steps


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("method", ["auto", "exact"])
def test_exact_inference_matches(small, method, shape):
    assert sum(follow(small(seed, **shape), method, 1e-9) for seed in range(60)) > 100


@pytest.mark.parametrize("shape", SHAPES)
def test_belief_propagation_is_exact_on_trees(small, shape):
    assert sum(follow(small(seed, tree=True, **shape), "bp", 1e-8) for seed in range(120)) > 200


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_gibbs_sampling_matches(small, shape):
    cases = [small(seed, most=6, factors=1, **shape) for seed in range(15)]
    assert sum(follow(case, "gibbs", 0.04, steps=3, sweeps=1500) for case in cases) > 20


@pytest.mark.parametrize("shape", [{"scale": 0.3}, {"scale": 0.3, "zeros": 0.04}])
def test_auto_stays_close_with_no_room_for_a_junction_tree(small, shape):
    cases = [small(seed, most=6, factors=1, **shape) for seed in range(12)]
    assert sum(follow(case, "auto", 0.04, steps=3, memory=0, sweeps=1500) for case in cases) > 20


@pytest.mark.parametrize("zeros", [0, 0.1])
def test_loopy_propagation_is_close_and_never_rules_out_the_possible(small, zeros):
    errors = []
    for seed in range(100):
        case, given = small(seed, zeros=zeros, scale=0.3, factors=1), {}
        if case.marginals() is None:
            continue
        beliefs = case.graph.infer("bp")
        for _ in range(6):
            batch = case.feedback()
            if (truth := case.marginals(given | batch)) is not None:
                given |= batch
                beliefs.update(batch)
                assert (beliefs.marginals.values[truth > 0] > 0).all() or not beliefs.converged
                errors.append(np.abs(beliefs.marginals.values - truth).mean())
    assert len(errors) > 300
    assert np.mean(errors) < (0.01 if zeros else 0.002)


@pytest.mark.parametrize("zeros", [0, 0.1])
def test_retracting_all_feedback_brings_loopy_beliefs_back(small, zeros):
    compared = 0
    for seed in range(100):
        case = small(seed, zeros=zeros, scale=0.3, factors=1)
        batch = case.feedback()
        if case.marginals(batch) is not None and (beliefs := case.graph.infer("bp", tolerance=1e-8)).converged:
            before = beliefs.marginals.values.copy()
            beliefs.update(batch)
            beliefs.update(dict.fromkeys(batch))
            np.testing.assert_allclose(beliefs.marginals.values, before, atol=1e-5)
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("memory", [2**20, 0])
def test_the_most_probable_assignment_has_the_greatest_weight(small, shape, memory):
    compared = 0
    for seed in range(25):
        case = small(seed, **shape)
        batch = case.feedback()
        if case.marginals(batch) is not None:
            beliefs = case.graph.infer("bp", memory=memory)
            beliefs.update(batch)
            states, exact = beliefs.most_probable()
            assert exact == (memory > 0)
            assert case.joint(batch)[tuple(states)] == pytest.approx(case.joint(batch).max())
            compared += 1
    assert compared > 5


@pytest.mark.parametrize(("memory", "draws"), [(2**20, 1500), (0, 400)])
def test_samples_follow_the_joint_distribution(small, memory, draws):
    case = small(4, zeros=0.1, most=4)
    beliefs, seen = case.graph.infer("bp", memory=memory, sweeps=20), np.zeros(case.counts)
    for seed in range(draws):
        seen[tuple(beliefs.sample(seed).states)] += 1 / draws
    joint = np.exp(case.joint()) / np.exp(case.joint()).sum()
    assert (joint > 0.02).sum() > 3
    assert (np.abs(seen - joint) <= 4.5 * np.sqrt(joint * (1 - joint) / draws) + (joint > 0) / draws).all()


def test_an_impossible_graph_is_named_as_such_by_exact_inference(small):
    cases = [case for seed in range(60) if (case := small(seed, zeros=0.4)).marginals() is None]
    assert len(cases) > 10
    for case in cases:
        with pytest.raises(ImpossibleError, match=r"probability zero: it leaves (variable \d|a count factor)"):
            case.graph.infer("exact")
