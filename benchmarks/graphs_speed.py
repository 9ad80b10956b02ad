"""The engine's speed and memory, beside PGMax's on the same models.

    python benchmarks/graphs_speed.py pgmax_peer.py [propagation] [clamp] [gibbs] [gains]

The peer script makes the models (`grid`, `chain`, `hubs`), and runs PGMax on them under `uv run`.
Each measurement has a process of its own, and starts after a small model has loaded the compiled kernels.
"""

import argparse
import json
import resource
import runpy
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from graphs_accuracy import read_mar

from corrigo import FactorGraph

SIZES = {"grid": 1000, "chain": 200_000, "hubs": 200_000}
SMALL_SIZES = {"grid": 20, "chain": 2000, "hubs": 2000}
REPEATS = 5


def models(peer, workload, sizes=SIZES):
    """A small model for warming up, and the one to measure."""
    make = runpy.run_path(peer)[workload]
    return make(SMALL_SIZES[workload]), make(sizes[workload])


def build(model):
    graph = FactorGraph()
    variables = graph.add_variables(len(model.cards), model.cards)
    graph.add_factors(variables[:, None], model.unary, log=True)
    for scopes, tables in model.groups:
        graph.add_factors(scopes, tables, log=True)
    return graph


def timed(work, *arguments, clock=time.process_time, **keywords):
    began = clock()
    outcome = work(*arguments, **keywords)
    return clock() - began, outcome


def median_seconds(work, *arguments, **keywords):
    return np.median([timed(work, *arguments, **keywords)[0] for _ in range(REPEATS)])


def propagation(peer, workload):
    small, model = models(peer, workload)
    build(small).infer("bp")
    graph = build(model)
    building, solving = median_seconds(build, model), median_seconds(graph.infer, "bp")
    wall, beliefs = timed(graph.infer, "bp", clock=time.perf_counter)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "peer.MAR")
        command = ["uv", "run", "-q", peer, workload, "--size", str(SIZES[workload]), "--write-mar", out]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        gap = np.abs(np.concatenate(read_mar(out)) - beliefs.marginals.values).max()
    run = report["phases"]["run"]["cpu_s"]
    return {
        "converged": beliefs.converged and report["converged"],
        "build, CPU s": building,
        "infer, CPU s": solving,
        "infer, wall s": wall,
        "PGMax's build, CPU s": report["phases"]["build"]["cpu_s"],
        "PGMax's run, CPU s": run,
        "PGMax's run over infer": run / solving,
        "PGMax's run over build and infer": run / (building + solving),
        "peak MB": peak,
        "PGMax's peak MB": report["peak_rss_mb"],
        "largest difference of a marginal": gap,
    }


def clamp(peer, workload):
    small, model = models(peer, workload)
    build(small).infer("bp").update({0: 0})
    graph, random = build(model), np.random.default_rng(0)
    beliefs = graph.infer("bp")
    clamps = {int(variable): int(random.integers(2)) for variable in random.choice(len(model.cards), 200, False)}
    imagined = [timed(beliefs.what_if, dict([each]), clock=time.perf_counter)[0] for each in clamps.items()]
    kept = [timed(beliefs.update, dict([each]), clock=time.perf_counter)[0] for each in clamps.items()]
    for variable, state in clamps.items():
        graph.observe(variable, state)
    full = graph.infer("bp", tolerance=1e-8)
    return {
        "update, median wall ms": 1000 * np.median(kept),
        "what_if, median wall ms": 1000 * np.median(imagined),
        "largest difference from a full run": np.abs(beliefs.marginals.values - full.marginals.values).max(),
    }


def gibbs(peer, workload, sweeps=400):
    small, model = models(peer, workload)
    build(small).infer("gibbs", sweeps=sweeps)
    graph = build(model)
    seconds, beliefs = timed(graph.infer, "gibbs", sweeps=sweeps)
    updates = len(model.cards) * beliefs.settings.chains * (sweeps + sweeps // 4)
    return {
        "CPU s, with setting up": seconds,
        "million updates per CPU s": updates / seconds / 1e6,
        "R-hat": beliefs.r_hat,
        "mean difference from bp": np.abs(beliefs.marginals.values - graph.infer("bp").marginals.values).mean(),
    }


def gains(peer, workload):
    small, model = models(peer, workload, SIZES | {"grid": 448})  # as many variables as the others
    build(small).infer("bp").gains()
    graph = build(model)
    solving, beliefs = median_seconds(graph.infer, "bp"), graph.infer("bp")
    seconds, found = median_seconds(beliefs.gains), beliefs.gains()
    sample = np.random.default_rng(0).choice(len(model.cards), 200, replace=False)
    chances = [beliefs.marginal(variable) for variable in sample]
    slow = [
        sum(chance * beliefs.what_if({variable: state}).gain for state, chance in each.items())
        for variable, each in zip(sample, chances, strict=True)
    ]
    own = beliefs.marginals.entropies()[sample]
    return {
        "all gains, CPU s": seconds,
        "in runs of bp": seconds / solving,
        "mean relative difference from what_if": np.mean(np.abs(found.bits[sample] / slow - 1)),
        "correlation with what_if": np.corrcoef(found.bits[sample], slow)[0, 1],
        "the same, less own entropy": np.corrcoef(found.bits[sample] - own, slow - own)[0, 1],
    }


PARTS = {
    "propagation": (propagation, SIZES),
    "clamp": (clamp, ["grid"]),
    "gibbs": (gibbs, ["grid"]),
    "gains": (gains, SIZES),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer")
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    args = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for part in args.parts:
            measure, workloads = PARTS[part]
            for workload in workloads:
                print(f"{part} on {workload}")
                for name, figure in pool.submit(measure, args.peer, workload).result().items():
                    print(f"  {name:40} {figure if isinstance(figure, bool) else format(figure, '.4g')}", flush=True)


if __name__ == "__main__":
    main()
