"""Edits to names (section 5.3 and Table 2 of the paper on human edits), and the time that edits take.

    python benchmarks/edits_values.py DATA [PART...] [--seeds 10]

DATA has the folders dblp-han and historical-people, and for the times `people`, of 100,000 rows.
"""

import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from edits import SENSITIVITIES
from edits_crowd import FEWEST_MENTIONS, PURITY, USERS
from review_common import run_parts

import corrigo

COLUMNS = {"dblp-han": "name", "historical-people": "first_name"}
MOST_ENTITIES = 600


def given_names(value, column):
    """The first and the middle name of a full name, or else the one value."""
    words = (value or "").lower().replace(".", " ").split()
    return [" ".join(words[:-1][:1]), " ".join(words[1:-1])] if column == "name" else [" ".join(words)]


def canonical(values, column):
    """Each part in its commonest full form. An initial is right only for a person who never has more."""
    parts = zip(*(given_names(value, column) for value in values), strict=True)
    return [
        max(counts, key=lambda part: (min(len(part.split(" ")[0]), 2), counts[part], part))
        for counts in map(Counter, parts)
    ]


def name_edits(result, column, truth, random):
    """For each large, pure entity: a record with its right names, and a correct, a partial and perhaps a false edit."""
    values = defaultdict(list)
    for record, value in result.select("id", column).drop_nulls().rows():
        values[truth[record]].append(value)
    cases = []
    for records in result.sort("id").group_by("entity", maintain_order=True).agg("id")["id"].to_list():
        ((person, count),) = Counter(map(truth.get, records)).most_common(1)
        if len(records) >= FEWEST_MENTIONS and count >= PURITY * len(records) and values[person]:
            surname = [Counter(value.split()[-1] for value in values[person]).most_common(1)[0][0]] * (column == "name")
            cases.append(
                (next(each for each in records if truth[each] == person), canonical(values[person], column), surname)
            )
    cases = [cases[place] for place in random.permutation(len(cases))[:MOST_ENTITIES]]
    edits = []
    for record, right, surname in cases:
        full, short = [part for part in right if part], [f"{part[0]}." for part in right if part]
        edits += [(record, " ".join([*words, *surname]), f"good{random.integers(USERS)}") for words in (full, short)]
        _, other, other_surname = cases[random.integers(len(cases))]
        if random.random() < 0.5 and other[0][:1] != right[0][:1]:
            edits.append((record, " ".join(filter(None, [*other, *other_surname])), f"bad{random.integers(USERS)}"))
    return {record: right for record, right, _ in cases}, [edits[place] for place in random.permutation(len(edits))]


def scored(values, rights, edits, column):
    vandalism = {record: value.lower() for record, value, user in edits if user.startswith("bad")}
    accuracy = np.mean([np.equal(given_names(values[record], column), right) for record, right in rights.items()])
    vandalised = np.mean([(values[record] or "").lower() == vandalism.get(record) for record in rights])
    return {"accuracy": accuracy, "vandalised": vandalised, "attacked": len(vandalism) / len(rights)}


def golden(project, column):
    table = project.result().select("id", "entity").join(project.result(golden=True), on="entity")
    return dict(table.select("id", column).rows())


def names(data, seeds):
    for name, column in COLUMNS.items():
        truth, runs = (
            dict(pl.read_csv(data / name / "truth.csv", infer_schema=False).select("id", "entity").rows()),
            defaultdict(list),
        )
        for seed in range(seeds):
            start = corrigo.resolve(data / name / "records.csv", seed=seed)
            rights, edits = name_edits(start.result(), column, truth, np.random.default_rng(seed))
            found = {"initial": golden(start, column), "overwrite": {record: value for record, value, _ in edits}}
            table = pl.DataFrame(edits, ["records", "value", "user"], orient="row")
            for strategy, sensitivity in SENSITIVITIES.items():
                rule = None if sensitivity is None else start.weigh_by_acceptance(sensitivity)
                start.edit(table.with_columns(action=pl.lit("correct"), column=pl.lit(column)))
                found[strategy] = golden(start, column)
                for user in table["user"].unique():
                    start.undo(user=user)
                if rule:
                    start.undo(rule)
            for strategy, values in found.items():
                runs[strategy].append(scored(values, rights, edits, column))
        for strategy, each in runs.items():
            yield {"set": name, "strategy": strategy} | pl.DataFrame(each).mean().row(0, named=True)


def times(data, seeds):
    """In a saved project: 100 edits of each sort, by the owner and by a named user, and the undo of each."""
    with tempfile.TemporaryDirectory() as work:
        project = corrigo.resolve(data / "people" / "records.csv", project=Path(work) / "people.corrigo")
        entities = project.result().group_by("entity").agg("id").filter(pl.col("id").list.len() > 2).sort("entity")
        groups, column = entities["id"].sample(200, seed=0).to_list(), project.result().columns[3]
        edits = {
            "link": lambda one, other, user: project.link([one[0], other[0]], user=user),
            "split": lambda one, other, user: project.separate(one[:1], one[1:], user=user),
            "correct": lambda one, other, user: project.correct(one[0], column, "Ana", user=user),
        }
        project.undo(project.link([groups[0][0], groups[1][0]], user="ana"))  # loads the kernels
        for action, edit in edits.items():
            for user in (None, "ana"):
                making = [timed(edit, *pair, user) for pair in zip(groups[::2], groups[1::2], strict=True)]
                undoing = [timed(project.undo, entry) for entry, _ in making]
                waits = {"edit": [wait for _, wait in making], "undo": [wait for _, wait in undoing]}
                yield {"action": action, "user": user} | {
                    f"{step}_ms_median_p95": np.quantile(each, [0.5, 0.95]).tolist() for step, each in waits.items()
                }
        yield {"golden_records_ms": timed(lambda: project.result(golden=True))[1]}


def timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), 1000 * (time.perf_counter() - started)


def add_arguments(parser):
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=10)


if __name__ == "__main__":
    run_parts(__doc__, [names, times], add_arguments)
