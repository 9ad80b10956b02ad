import numpy as np
import polars as pl
import pytest


class Crowd:
    """Each source speaks of every item, or `per_item` sources do. `say` gives the values from the true ones."""

    def __init__(self, say, items, sources, labels=3, per_item=None, seed=0):
        random = np.random.default_rng(seed)
        self.true = random.integers(labels, size=items)
        source = random.random((items, sources)).argsort(axis=1)[:, :per_item]
        item = np.arange(items).repeat(source.shape[1])
        values = say(random, source.ravel(), self.true[item], item)
        self.claims = pl.DataFrame({"source": source.ravel(), "item": item, "value": values}).cast(pl.String)
        self.truth = pl.DataFrame({"item": np.arange(items), "value": self.true}).cast(pl.String)

    def accuracy(self, project):
        return len(project.result().join(self.truth, ["item", "value"])) / len(self.truth)

    def vote_accuracy(self):
        votes = self.claims.group_by("item").agg(pl.col("value").mode().min())
        return len(votes.join(self.truth, ["item", "value"])) / len(self.truth)

    def answer(self, project, count, user=None):
        for question in project.review(budget=count, batch=10, user=user):
            project.answer(question.id, self.true[int(question.subject[0])], user=user)


@pytest.fixture
def crowd():
    return Crowd


@pytest.fixture
def guessers():
    """Each source knows the truth with its chance, and guesses otherwise."""

    def guessers(chances, labels=3):
        def say(random, source, true, item):
            knows = random.random(len(true)) < np.asarray(chances)[source]
            return np.where(knows, true, random.integers(labels, size=len(true)))

        return say

    return guessers


@pytest.fixture
def capitals():
    rows = [
        ("atlas", "France", "Paris", "The capital is Paris."),
        ("almanac", "France", "Paris", None),
        ("blog", "France", "Lyon", "I think it might be Lyon?!"),
        ("atlas", "Australia", "Canberra", None),
        ("almanac", "Australia", "Canberra", None),
        ("blog", "Australia", "Sydney", None),
        ("atlas", "Turkey", "Ankara", None),
        ("blog", "Turkey", "Istanbul", None),
        ("blog", "Brazil", "Rio", None),
    ]
    return pl.DataFrame(rows, ["source", "item", "value", "text"], orient="row")
