"""Works on a project until it is stopped, and prints each thing that Corrigo acknowledges.

python busy.py PROJECT FOLDER ACTIVITY
"""

import sys
from itertools import count
from pathlib import Path

import polars as pl

import corrigo

place, folder, activity = sys.argv[1], Path(sys.argv[2]), sys.argv[3]


def resolve():
    corrigo.resolve(folder / "contacts.csv", project=place, overwrite=True).close()


def add(project, number):
    ids = [f"new {project.summary()['records']} {half}" for half in "ab"]
    project.add(
        pl.read_csv(folder / "contacts.csv", infer_schema=False).sample(2, seed=number).with_columns(id=pl.Series(ids))
    )
    return project.summary()["records"]


def answer(project, number):
    (question,) = project.ask(1, user=f"user {number}")
    return project.answer(question.id, question.options[number % 2], user=f"user {number}")


def export(project, _):
    project.export(folder / "result.csv")


while activity == "resolve":
    print(resolve(), flush=True)
with corrigo.open(place) as project:
    for number in count():
        print(globals()[activity](project, number), flush=True)
