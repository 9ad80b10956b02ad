"""The experiments of the paper on human edits (sections 5.1 and 5.2), and the same with cleverer liars.

    python benchmarks/edits.py DATA [PART...] [--seeds 10] [--plot FILE.svg]

DATA has a folder for each of arnetminer, dblp-han and cora, with records.csv and truth.csv.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from edits_crowd import World, crowd
from review_common import run_parts

from corrigo.review.curves import draw_plots

SETS = ("arnetminer", "dblp-han", "cora")
STAGES, OWNERS_ANSWERS = 4, 50
# The paper's two rules are the acceptance rate to the powers 0 and 1.
SENSITIVITIES = {"evidence": 0, "evidence with reliabilities": 1, "default": None}
STRATEGIES = ("overwrite", "maximally-satisfy", *SENSITIVITIES)


@cache
def worlds(folder, seeds):
    return [World(folder, seed) for seed in range(seeds)]


def submit(project, edits, as_owner=False):
    sides = (edit.subject if edit.action == "separate" else (edit.subject, ()) for edit in edits)
    rows = [
        (edit.action, *map(list, each), None if as_owner else edit.user)
        for edit, each in zip(edits, sides, strict=True)
    ]
    names = {"action": pl.String, "records": pl.List(pl.String), "others": pl.List(pl.String), "user": pl.String}
    project.edit(pl.DataFrame(rows, names, orient="row"))


def overwritten(world, edits):
    labels = world.labels.copy()
    for edit in edits:
        if edit.action == "link":
            one, other = labels[world.numbers(edit.subject)]
            labels[labels == other] = one
        else:
            labels[world.numbers(edit.subject[0])] = labels.max() + 1
    return labels


def maximally_satisfied(world, edits):
    """Every separation, and then each link that breaks none, with all that follows by transitivity."""
    labels, apart = (
        world.labels.copy(),
        [list(map(world.numbers, each.subject)) for each in edits if each.action != "link"],
    )
    for part, _ in apart:
        labels[part] += labels.max() + 1
        labels = np.unique(labels, return_inverse=True)[1]
    forbidden = {
        frozenset((one, other)) for part, rest in apart for one in set(labels[part]) for other in set(labels[rest])
    }
    for edit in edits:
        if edit.action == "link" and frozenset(pair := labels[world.numbers(edit.subject)]) not in forbidden:
            labels[labels == pair[1]] = pair[0]
            forbidden = {frozenset(pair[0] if each == pair[1] else each for each in both) for both in forbidden}
    return labels


def figures(world, edits, labels, project=None):
    def holds(edit):
        if edit.action == "link":
            return len(set(labels[world.numbers(edit.subject)])) == 1
        return not np.isin(*(labels[world.numbers(side)] for side in edit.subject)).any()

    held, good = np.array(list(map(holds, edits))), np.array([edit.good for edit in edits])
    found = {
        "f1": world.f1(labels),
        "applied": held[good].mean(),
        "ignored": (~held[~good]).sum() / max((~good).sum(), 1),
    }
    if project:
        found["named"] = np.mean(
            [(each.reliability > 0.5) == each.name.startswith("good") for each in project.reviewers()]
        )
    return found


def stages(world, edits, strategy, count):
    """The figures after each of `count` shares of the edits."""
    project, done = world.project() if strategy in SENSITIVITIES else None, 0
    if SENSITIVITIES.get(strategy) is not None:
        project.weigh_by_acceptance(SENSITIVITIES[strategy])
    for end in (len(edits) * stage // count for stage in range(1, count + 1)):
        if project:
            submit(project, edits[done:end])
        labels = (
            world.labels_of(project)
            if project
            else (overwritten if strategy == "overwrite" else maximally_satisfied)(world, edits[:end])
        )
        yield {"edits": (done := end)} | figures(world, edits[:end], labels, project)


def ideal(world, edits):
    """F1 when the owner makes the good edits, and nobody the others."""
    submit(project := world.project(), [edit for edit in edits if edit.good], as_owner=True)
    return world.f1(world.labels_of(project))


def summary(runs, starts, ideals):
    means = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    changes = np.array([run["f1"] for run in runs]) - starts
    return means | {
        "worst_change": changes.min(),
        "share_of_gain": changes.mean() / np.mean(np.subtract(ideals, starts)),
    }


def compared(data, seeds, sort, count, plots):
    for name in SETS:
        cases = [(world, crowd(world, sort)) for world in worlds(data / name, seeds)]
        starts, ideals = [world.start for world, _ in cases], [ideal(*case) for case in cases]
        yield {"set": name, "start": np.mean(starts), "good_edits_only": np.mean(ideals)}
        for strategy in STRATEGIES:
            curves = list(zip(*(list(stages(*case, strategy, count)) for case in cases), strict=True))
            means = [summary(runs, starts, ideals) for runs in curves]
            for figure, title in (
                ("f1", "pairwise F1"),
                ("ignored", "corruptive ignored"),
                ("applied", "corrective applied"),
            ):
                start = [(0, np.mean(starts))] if figure == "f1" else []
                plots[f"{name}: {title}"].append(start + [(each["edits"], each[figure]) for each in means])
            yield {"set": name, "strategy": strategy} | means[-1]


def paper(data, seeds, plot):
    yield from compared(data, seeds, "vandals", STAGES, plots := defaultdict(list))
    if plot:
        draw_plots(plots, STRATEGIES, "edits", plot, columns=3)


def links(data, seeds, plot):
    yield from compared(data, seeds, "links", 1, defaultdict(list))
    for name in SETS:
        cases = [(world, [edit for edit in crowd(world, "links") if edit.good]) for world in worlds(data / name, seeds)]
        found = {"maximally-satisfy": [world.f1(maximally_satisfied(world, edits)) for world, edits in cases]}
        for strategy in ("evidence", "default"):
            found[strategy] = [next(stages(*case, strategy, 1))["f1"] for case in cases]
        yield {"set": name, "corrective_only": {strategy: np.mean(each) for strategy, each in found.items()}}


def liars(data, seeds, plot):
    for name in SETS:
        for sort in ("plausible", "turncoats", "bloc"):
            cases, alone, helped = [(world, crowd(world, sort)) for world in worlds(data / name, seeds)], [], []
            for world, edits in cases:
                submit(project := world.project(), edits)
                alone.append(figures(world, edits, world.labels_of(project), project))
                for question in project.review(budget=OWNERS_ANSWERS, batch=10):
                    project.answer(
                        question.id,
                        "same" if len(set(world.truth[world.numbers(question.subject)])) == 1 else "different",
                    )
                helped.append(figures(world, edits, world.labels_of(project), project))
            starts, ideals = [world.start for world, _ in cases], [ideal(*case) for case in cases]
            for answers, runs in ((0, alone), (OWNERS_ANSWERS, helped)):
                yield {"set": name, "liars": sort, "answers": answers, "start": np.mean(starts)} | summary(
                    runs, starts, ideals
                )


def add_arguments(parser):
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--plot", type=Path, help="where to draw the paper's figures 2 and 3")


if __name__ == "__main__":
    run_parts(__doc__, [paper, links, liars], add_arguments)
