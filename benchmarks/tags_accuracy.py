"""Entity F1 of `corrigo.tag` as a reviewer who knows the truth answers its questions.

    python benchmarks/tags_accuracy.py FOLDER... [--strategies auto entropy] [--scores FILE] [--audits 40]

Each FOLDER holds train.conll and test.conll. Only the simulated reviewer and the scorer read the latter's labels.
"""

import argparse
from pathlib import Path

import numpy as np

import corrigo
from corrigo.tags.audit import SpanAudit

SHARES = (0, 0.005, 0.01, 0.02)  # of the tokens
BATCH = 10


def quality(project, truth):
    return project._measure(truth)[0]


def curve(project, truth, strategy, counts):
    """The true F1 after each count of answers, and the one that the model expects."""
    points, given = [], 0
    for count in counts:
        for question in project.review(budget=count - given, batch=BATCH, strategy=strategy):
            project.answer(question.id, truth.answer(question.subject))
        outlook, given = project._model.agenda().outlook(), count
        points.append(f"{100 * quality(project, truth):.1f} ({100 - 100 * outlook.errors / outlook.scale:.0f})")
    return points


def audits(project, truth, runs, answers):
    """How often the interval holds the true F1, and its mean width."""
    model, true, intervals = project._model, quality(project, truth), []
    for seed in range(runs):
        audit = SpanAudit.begin(model, model.frame(), "stratified", 0, np.random.default_rng(seed), 2 * answers)
        asked = {subject: truth.answer(subject) for subject in audit.pending(answers, ())}
        intervals.append(audit.having_asked(asked).report(model, asked)["metrics"]["f1"])
    estimate, low, high = (np.array([each[name] for each in intervals]) for name in ("estimate", "low", "high"))
    return (
        f"{np.sum((low <= true) & (true <= high))} of {runs} intervals hold {100 * true:.1f}, "
        f"with a mean estimate of {100 * estimate.mean():.1f} and width of {100 * (high - low).mean():.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--strategies", nargs="*", default=["auto", "entropy", "goodness", "random"])
    parser.add_argument("--scores", type=Path, help="another tagger's, in place of training")
    parser.add_argument("--audits", type=int, default=0, help="how many to run, of 100 answers each")
    args = parser.parse_args()
    for folder in args.folders:
        source = {"scores": args.scores} if args.scores else {"train": folder / "train.conll"}
        project = corrigo.tag(folder / "test.conll", **source)
        truth, counts = (
            project._truth(project._model, folder / "test.conll"),
            [round(share * project.summary()["tokens"]) for share in SHARES],
        )
        print(f"| {folder.name} | {' | '.join(map(str, counts))} |")
        for strategy in args.strategies:
            with project._copy() as copy:
                print(f"| {strategy} | {' | '.join(curve(copy, truth, strategy, counts))} |", flush=True)
        if args.audits:
            print(audits(project, truth, args.audits, 100))


if __name__ == "__main__":
    main()
