"""The error and time of `corrigo infer` on models with known marginals.

    python benchmarks/graphs_accuracy.py FOLDER [--peer pgmax_peer.py] [--memory MB]

FOLDER holds NAME.uai, NAME.uai.evid and the exact NAME.uai.MAR. Only this script reads the last.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np


def read_mar(path):
    numbers, rows, at = np.array(path.read_text().partition("MAR")[2].split(), float), [], 1
    while at < len(numbers):
        rows.append(numbers[at + 1 : at + 1 + int(numbers[at])])
        at += 1 + len(rows[-1])
    return rows


def errors(truth, found):
    """The mean over variables of the mean absolute error, and the largest of any state."""
    gaps = [np.abs(p - q) for p, q in zip(read_mar(truth), read_mar(found), strict=True)]
    return np.mean([gap.mean() for gap in gaps]), max(gap.max() for gap in gaps)


def run(*command):
    """A command's JSON output, its wall seconds and its CPU seconds."""
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output), time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--memory", metavar="MB", help="less than the default shows how good the approximations are")
    parser.add_argument("--peer", type=Path, help="a script for `uv run` that takes MODEL --write-mar FILE")
    args = parser.parse_args()
    options = ["--memory", args.memory] if args.memory else []

    print("| Instance | Method | Mean error | Largest error | Wall s | CPU s | Peer's mean error |")
    print("| --- | --- | --: | --: | --: | --: | --: |")
    means = []
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "found.MAR")
        for model in sorted(args.folder.glob("*.uai")):
            truth, peer = Path(f"{model}.MAR"), np.nan
            infer = [sys.executable, "-m", "corrigo", "infer", model, "--evidence", f"{model}.evid"]
            status, wall, cpu = run(*infer, "--out", out, "--json", *options)
            mean, largest = errors(truth, out)
            if args.peer:
                run("uv", "run", "-q", args.peer, model, "--write-mar", out)
                peer, _ = errors(truth, out)
            means.append((mean, peer))
            methods = ", ".join(status["methods"]) + ("" if status["converged"] else " (unsettled)")
            cells = f"{mean:.1e} | {largest:.1e} | {wall:.1f} | {cpu:.1f} | {peer:.4f}"
            print(f"| {model.stem} | {methods} | {cells} |", flush=True)
    print("| Average | | {:.1e} | | | | {:.4f} |".format(*np.mean(means, axis=0)))


if __name__ == "__main__":
    main()
