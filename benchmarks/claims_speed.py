"""Judging a million simulated claims beside crowd-kit's DawidSkene, and the wait from an answer to the next question.

python benchmarks/claims_speed.py PYTHON    one that has crowd-kit
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from claims_crowds import accuracy, crowd, run_peer

import corrigo

CROWDS = {
    "2 labels, 200 sources": {"labels": 2, "sources": 200},
    "5 labels, 5,000 sources": {"labels": 5, "sources": 5000},
    "3 labels, 100,000 sources": {"labels": 3, "sources": 100_000},
}


def judging_seconds(folder):
    """From file to file, as for the peer."""
    began = time.perf_counter(), time.process_time()
    corrigo.judge(folder / "claims.csv").export(folder / "values.csv")
    return time.perf_counter() - began[0], time.process_time() - began[1]


def waits(project, truth, answers):
    """In milliseconds. Each covers saving an answer, choosing the next question and describing it."""
    (question,), known = project.ask(1), dict(truth.rows())
    for _ in range(answers):
        began = time.perf_counter()
        project.answer(question.id, known[question.subject[0]])
        (question,) = project.ask(1)
        project.context(question.subject)
        yield 1000 * (time.perf_counter() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("--claims", type=int, default=1_000_000)
    parser.add_argument("--answers", type=int, default=300)
    arguments = parser.parse_args()
    corrigo.judge(crowd()[0]).ask(3)  # loads the kernels
    print("| Crowd | Wall | CPU | Accuracy | Peer's wall | CPU | Accuracy | Ratio | Wait: median | p95 | longest |")
    for name, shape in CROWDS.items():
        claims, truth = crowd("confusions", items=arguments.claims // 4, **shape)
        claims = claims.head(arguments.claims).sample(fraction=1, shuffle=True, seed=0)
        truth = truth.join(claims, "item", "semi")
        with tempfile.TemporaryDirectory() as temporary:
            claims.write_csv(file := (folder := Path(temporary)) / "claims.csv")
            ours = judging_seconds(folder)
            (values,), (theirs,) = run_peer(arguments.python, "DawidSkene", [file])
            with corrigo.judge(file, project=folder / "claims.corrigo") as project:
                figures = [*ours, accuracy(project.result(), truth), *theirs, accuracy(values, truth)]
                quantiles = np.quantile(list(waits(project, truth, arguments.answers)), (0.5, 0.95, 1))
        cells = [f"{figure:.1f}" for figure in (*figures, theirs[0] / ours[0])] + [f"{wait:,.0f}" for wait in quantiles]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")
