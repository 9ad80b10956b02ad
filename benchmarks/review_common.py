"""What the review's benchmarks share."""

import argparse
import json

import numpy as np
import polars as pl

from corrigo.review import SAMPLINGS
from corrigo.review.audit import LEVEL, Audit

AUDITS, AUDIT_ANSWERS = 200, 100


def compare_strategies(curves):
    """`auto` has reached a quality from the count of answers after which it stays there."""
    quality = {(name, count): value for name, count, value in curves.select("strategy", "answers", "quality").rows()}
    auto = curves.filter(strategy="auto")

    def needed(rival):
        last_below = auto.filter(pl.col("quality") < quality[rival, 200])["answers"].max()
        return auto.filter(pl.col("answers") > (-1 if last_below is None else last_below))["answers"].min()

    shown = [("auto", 0), ("auto", 40), ("auto", 100), *((name, 200) for name in curves["strategy"].unique().sort())]
    figures = {f"{name} {count}": quality.get((name, count)) for name, count in shown}
    return figures | {f"auto matches 200 {rival} at": needed(rival) for rival in ("entropy", "random")}


def audit_figures(model, frame, truth, true_values):
    """Coverage and mean width by sampling. `plain` is the uniform sample with Jeffreys' interval, and no model."""
    intervals = {name: [] for name in (*SAMPLINGS, "plain")}
    for sampling in SAMPLINGS:
        for seed in range(AUDITS):
            audit = Audit.begin(model, frame, sampling, 0, np.random.default_rng(seed), 3 * AUDIT_ANSWERS)
            answers = {subject: truth.answer(subject) for subject in audit.pending(AUDIT_ANSWERS, ())}
            metrics = audit.report(model, answers)["metrics"]
            intervals[sampling].append({name: (each["low"], each["high"]) for name, each in metrics.items()})
            if sampling == "uniform":
                intervals["plain"].append(plain_intervals(model, audit, answers))
    for metric, value in true_values.items():
        figures = {"metric": metric, "true": value}
        for name, found in intervals.items():
            low, high = np.array([each[metric] for each in found]).T
            figures[name] = {
                "coverage": np.mean((low - 1e-9 <= value) & (value <= high + 1e-9)),
                "width": np.mean(high - low),
            }
        yield figures


def plain_intervals(model, audit, answers):
    draws = list(zip(audit.subjects, audit.decisions, audit.strata, strict=True))[:AUDIT_ANSWERS]
    counts = np.zeros((model.sides, 2))
    for subject, decision, stratum in draws:
        counts[audit.sides[stratum], int(answers[subject] == decision)] += 1
    rates = np.random.default_rng(0).beta(*(counts.T[:, :, None] + 0.5), (model.sides, 4000))
    rates[(counts[:, :1] == 0) & (rates <= np.quantile(rates, 1 - LEVEL, axis=1, keepdims=True))] = 0
    sizes = np.bincount(audit.sides, audit.sizes, model.sides)
    metrics = model.metrics(sizes, sizes[:, None] * rates)
    return {name: np.quantile(cases, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) for name, cases in metrics.items()}


def run_parts(description, parts, add_arguments=lambda parser: None):
    """Print a line of JSON for each row of each part that is asked for."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_arguments(parser)
    parser.add_argument("parts", nargs="*", default=list(named))
    arguments = vars(parser.parse_args())
    for name in arguments.pop("parts"):
        for row in named[name](**arguments):
            rounded = json.loads(json.dumps(row), parse_float=lambda text: round(float(text), 4))
            print(json.dumps({"part": name} | rounded), flush=True)
