from functools import partial

import numpy as np
import pytest

from corrigo import CorrigoError, FactorGraph
from corrigo.graph import DiskGraph, ImpossibleError
from corrigo.graph.parts.partition import partition
from corrigo.graph.parts.pieces import Pieces

TINY = 2000  # bytes, so that a part has a variable or two


@pytest.fixture
def on_disk(tmp_path):
    return partial(DiskGraph, tmp_path)


def shuffled_grid(side, graph):
    random = np.random.default_rng(0)
    ids = random.permutation(graph.add_variables(side * side, 3)).reshape(side, side)
    for rows in (ids, ids.T):
        graph.add_agreements(random.permutation(np.c_[rows[:-1].ravel(), rows[1:].ravel()]), 1.5)
    graph.add_factors(ids.reshape(-1, 1), random.random((ids.size, 3)))
    return graph


@pytest.mark.parametrize(("zeros", "scale"), [(0, 1), (0.25, 1), (0, 100)])
def test_propagation_across_parts_is_exact_on_trees(small, on_disk, zeros, scale):
    for seed in range(40):
        case = small(seed, tree=True, zeros=zeros, scale=scale, new=on_disk)
        if (expected := case.marginals()) is None:
            with pytest.raises(ImpossibleError):
                case.graph.infer(memory=TINY)
            continue
        beliefs = case.graph.infer(memory=TINY, tolerance=1e-7)
        assert beliefs.converged
        assert beliefs.marginals.values == pytest.approx(expected, abs=1e-5)


def test_sampling_across_parts_agrees_with_enumeration(small, on_disk):
    for seed in range(6):
        case = small(seed, scale=0.5, most=5, factors=1, new=on_disk)
        if not case.graph._count_factors:
            beliefs = case.graph.infer("gibbs", memory=TINY, sweeps=800, chains=2)
            assert beliefs.converged
            assert beliefs.marginals.values == pytest.approx(case.marginals(), abs=0.06)


@pytest.mark.parametrize("memory", [2**17, 2**30])
def test_loopy_graphs_get_the_marginals_that_they_get_in_memory(grid, on_disk, memory):
    for build in (lambda new: grid(40, new=new), lambda new: shuffled_grid(40, new())):
        beliefs = build(on_disk).infer(memory=memory)
        assert beliefs.converged
        assert beliefs.marginals.values == pytest.approx(build(FactorGraph).infer("bp").marginals.values, abs=2e-4)


def test_samples_are_as_near_the_truth_as_in_memory(grid, on_disk):
    truth = grid(12).infer("exact").marginals.values
    here, there = grid(12).infer("gibbs", sweeps=400), grid(12, new=on_disk).infer("gibbs", sweeps=400, memory=2**18)
    assert np.abs(there.marginals.values - truth).mean() < 2 * np.abs(here.marginals.values - truth).mean()


def test_variables_numbered_at_random_are_gathered_with_their_neighbours():
    flat = shuffled_grid(100, FactorGraph()).freeze().flat
    parts = partition(flat, 2**40, 8, False, np.zeros)
    left, right = parts.part_of[flat.scope].reshape(-1, 2).T
    assert np.mean(left != right) < 0.08  # seven in eight, in the given order
    assert np.ptp(np.diff(parts.start)) < 100


def test_a_hub_and_a_shared_table_swell_no_part():
    graph = FactorGraph()
    hub, *leaves = graph.add_variables(1001, 5)
    graph.add_factors([[hub, leaf] for leaf in leaves], np.eye(5) + 1)
    frozen = graph.freeze()
    pieces = Pieces(frozen.flat, frozen.prior, 2**40, 10, False, np.zeros)
    assert {len(pieces[part].graph.log_tables) for part in range(10)} == {25}
    assert max(len(pieces.factors(part)) for part in range(10)) < 105


def test_a_graph_can_grow_between_runs_and_leaves_no_file(on_disk, tmp_path):
    graph = on_disk()
    assert len(graph.infer().marginals) == len(graph.infer("gibbs").marginals) == 0
    graph.add_variables(["a", "b", "c"], ["off", "on"])
    graph.add_count_factor(["a", "b", "c"], [0, 1, 0])
    first = graph.infer()
    graph.add_variable("d", 3)
    graph.observe("a", "off")
    second = graph.infer()
    assert [each.marginal("b")["on"] for each in (first, second)] == pytest.approx([1 / 3, 1 / 2], abs=1e-3)
    assert second.marginal("d")[2] == pytest.approx(1 / 3)
    assert not list(tmp_path.iterdir())


def test_propagation_that_is_cut_short_says_so(grid, on_disk):
    assert not grid(20, new=on_disk).infer(sweeps=2, memory=2**17).converged


def test_what_cannot_be_done_is_refused_by_name(on_disk, tmp_path):
    graph = on_disk()
    graph.add_variables(["a", "b"])
    graph.add_factor(["a", "b"], np.eye(2))
    with pytest.raises(CorrigoError, match="ties variable 'b' to another part"):
        graph.infer("gibbs", memory=0)
    with pytest.raises(CorrigoError, match="bp or gibbs"):
        graph.infer("exact")
    with pytest.raises(CorrigoError, match="absent: No such file"):
        DiskGraph(tmp_path / "absent")


def test_a_graph_that_met_a_full_disk_is_not_solved(on_disk):
    resource, graph = pytest.importorskip("resource"), on_disk()
    variables, limits = graph.add_variables(1000), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(CorrigoError, match="Cannot keep the graph"):
            graph.add_factors(variables[:, None], [1, 2])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with pytest.raises(CorrigoError, match="Build it again"):
        graph.infer()
