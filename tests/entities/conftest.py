import polars as pl
import pytest

import corrigo
from corrigo.demo import wrong_pairs


@pytest.fixture
def partition():
    """A project's entities as sets of ids."""
    return lambda project: {frozenset(ids) for ids in project.result().group_by("entity").agg("id")["id"]}


@pytest.fixture
def pair_f1():
    def pair_f1(table, truth, **options):
        together, apart = wrong_pairs(corrigo.resolve(table, **options).result(), truth)
        sizes = pl.Series(list(truth.values())).unique_counts()
        found = (sizes * (sizes - 1) // 2).sum() - apart
        return 2 * found / (2 * found + together + apart)

    return pair_f1
