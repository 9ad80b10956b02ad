"""Writes a small project of each kind in the current format, from generated data, with what it must always show.

Run it once when a format is released: python make.py KIND...
"""

import gzip
import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import corrigo
from corrigo.demo import contacts
from corrigo.store import schema

HERE = Path(__file__).parent
VERSION = len(schema.MIGRATIONS)


def entities(path):
    table = contacts(people=25)[0]
    project, ids = corrigo.resolve(table, project=path), table["id"].to_list()
    project.link(ids[:2])
    project.separate(ids[2:4], ids[4:5])
    project.link(ids[5:7], but=ids[7:8])
    project.correct(ids[0], table.columns[1], "Corrected")
    project.add(contacts(people=3, seed=1)[0].drop("id"))
    project.remove(ids[-1:])
    project.forget(ids[-2:-1])
    project.trust("cy")
    project.link(ids[8:10], user="cy")
    return project


def claims(path):
    chance = random.Random(0)
    rows = [
        (f"source {source}", f"item {item}", "right" if chance.random() < 0.5 + source / 12 else chance.choice("xyz"))
        for source in range(5)
        for item in range(30)
    ]
    return corrigo.judge(pl.DataFrame(rows, ["source", "item", "value"], orient="row"), project=path)


def tags(path):
    text = pl.DataFrame(
        {"text": [f"{name} went to {city} ." for name in ("Ana", "Bo", "Cy") for city in ("Oslo", "Ana")]}
    )
    chance, count = random.Random(0), len(corrigo.tokenize(text))
    rows = [[chance.random() ** 2 for _ in range(3)] for _ in range(count)]
    scores = pl.DataFrame([[each / sum(row) for each in row] for row in rows], ["O", "B-NAME", "I-NAME"], orient="row")
    project = corrigo.tag(text, scores=scores, project=path)
    project.mark(0, 0, 1, "NAME")
    return project


def graph(path):
    model, chance = corrigo.FactorGraph(), random.Random(0)
    names = [f"v{number}" for number in range(16)]
    model.add_variables(names, ["low", "high"])
    for number, name in enumerate(names):
        model.add_factor([name], [1, chance.choice([0.2, 0.3, 4, 5])])
        model.add_agreements([[name, names[number - 1]], [name, names[number - 5]]], 1.2)
    model.add_count_factor(names[:3], [0, 1, 1])
    return corrigo.infer(model, evidence={"v9": "low"}, project=path)


def review(project):
    first, second, third, fourth = project.ask(4)
    project.answer(first.id, min(first.belief, key=first.belief.get))
    project.undo(project.answer(second.id, second.options[0]))
    project.skip(third.id, user="bo")
    project.answer(fourth.id, max(fourth.belief, key=fourth.belief.get), user="Zoë")
    for question in project.ask(3, audit=True):
        project.answer(question.id, max(question.belief, key=question.belief.get))
    project.invite("bo")
    return project.ask(1)[0]


def shown(project):
    """What no later version may change. Probabilities may."""
    result = project.result()
    return {
        "result": result.select(pl.exclude(pl.Float32, pl.Float64).cast(pl.String)).to_dict(as_series=False),
        "feedback": [
            [each.id, each.action, each.subject, each.value, each.user, str(each.time), each.binding]
            for each in project.feedback()
        ],
        "counts": {name: project.summary()[name] for name in ("kind", "answers", "edits", "skips")},
        "invited": [each.name for each in project.invitations()],
        "audited": project.audit()["answers"],
    }


if __name__ == "__main__":
    for kind in sys.argv[1:]:
        with TemporaryDirectory() as folder:
            with globals()[kind](path := Path(folder, "project")) as project:
                question = review(project)
            with corrigo.open(path) as project:
                expected = shown(project) | {"question": [question.id, question.options[0]]}
            (HERE / f"{kind}-{VERSION}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
            (HERE / f"{kind}-{VERSION}.json").write_text(json.dumps(expected) + "\n")
