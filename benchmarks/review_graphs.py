"""Guided review of graphs whose truth is sampled from the model, and the cost of all gains.

python benchmarks/review_graphs.py [strategies] [audits] [gains]
"""

import time

import numpy as np
import polars as pl
from review_common import audit_figures, compare_strategies, run_parts

import corrigo

SEEDS = range(4)


def with_evidence(count, strength, random):
    graph = corrigo.FactorGraph()
    variables = graph.add_variables(count, 2)
    graph.add_factors(variables[:, None], random.normal(0, strength, (count, 2)), log=True)
    return graph


def groups(count, random):
    """Trees of 1 to 30 variables that mostly agree."""
    graph, starts = with_evidence(count, 0.35, random), np.cumsum([0, *random.geometric(0.15, count).clip(1, 30)])
    first = starts[np.searchsorted(starts, np.arange(count), "right") - 1]
    children = np.flatnonzero(first < np.arange(count))
    parents = random.integers(first[children], children)
    graph.add_agreements(np.column_stack([parents, children]), random.uniform(2, 4, len(children)), log=True)
    return graph


def loopy(count, random):
    """Three neighbours on average, each drawing a variable to agree or to differ."""
    graph, pairs = with_evidence(count, 1.5, random), random.integers(count, size=(3 * count // 2, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    graph.add_agreements(pairs, random.normal(0, 1.5, len(pairs)), log=True)
    return graph


def sampled(make, seed):
    graph = make(3000, np.random.default_rng(seed))
    states = graph.infer("bp").sample(seed).states
    return corrigo.infer(graph, method="bp"), pl.DataFrame({"variable": np.arange(len(states)), "state": states})


def strategies():
    for make in (groups, loopy):
        runs = [sampled(make, seed) for seed in SEEDS]
        curves = pl.concat(project.simulate(truth) for project, truth in runs)
        mean = curves.group_by("strategy", "answers", maintain_order=True).agg(pl.col("quality").mean())
        yield {"graph": make.__name__} | compare_strategies(mean)


def audits():
    for make in (groups, loopy):
        project, truth = sampled(make, 0)
        known = project._truth(model := project._model, truth)
        for figures in audit_figures(model, model.frame(), known, {"accuracy": known.quality(model.decisions())}):
            yield {"graph": make.__name__} | figures


def gains():
    for make in (groups, loopy):
        corrigo.infer(make(3000, np.random.default_rng(0)), method="bp").ask()  # loads the kernels
        graph = make(200_000, np.random.default_rng(0))
        run = np.median([seconds(graph.infer, "bp") for _ in range(3)])
        project = corrigo.infer(graph, method="bp")
        first, waits = seconds(project.ask, 1), []
        for _ in range(50):
            (question,) = project.ask(1)
            waits.append(seconds(project.answer, question.id, 0) + seconds(project.ask, 1))
        yield {"graph": make.__name__, "bp, s": run, "first ask, s": first, "in runs of bp": first / run} | {
            "answer to next question, median ms": 1000 * np.median(waits)
        }


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


if __name__ == "__main__":
    run_parts(__doc__, [strategies, audits, gains])
