from itertools import combinations

import numpy as np
import pytest

from corrigo.model import Ties
from corrigo.review.goodness import LEAST_WEIGHT, MOST_WEIGHT, Goodness

COUNT = 8
ALL = np.ones(COUNT, bool)


def goodness_of(gains, scopes):
    """The fast thing, and M written out."""
    member = np.array([[item in scope for scope in scopes] for item in range(len(gains))], int)
    shared = member @ member.T * (1 - np.eye(len(gains), dtype=int))
    most = max(shared.max(), 1)
    return Goodness(np.array(gains), Ties(*np.nonzero(member), most)), shared / most + np.eye(len(gains))


@pytest.fixture(params=range(12))
def case(request):
    random = np.random.default_rng(request.param)
    gains = random.random(COUNT)
    return gains, *goodness_of(gains, [random.choice(COUNT, random.integers(2, 4), replace=False) for _ in range(7)])


def plain_goodness(gains, matrix, batch, weight):
    batch = list(batch)
    return weight * (matrix @ gains * gains)[batch].sum() - gains[batch] @ matrix[np.ix_(batch, batch)] @ gains[batch]


def test_each_pick_adds_the_most_goodness_and_says_how_much(case):
    gains, goodness, matrix = case
    assert goodness.importance == pytest.approx(matrix @ gains)
    batch = []
    for item, rise in goodness.greedy(ALL, 5, 2.5).items():
        rest = set(range(COUNT)) - set(batch)
        best = max(plain_goodness(gains, matrix, [*batch, other], 2.5) for other in rest)
        assert plain_goodness(gains, matrix, batch, 2.5) + rise == pytest.approx(best)
        batch.append(item)
        assert plain_goodness(gains, matrix, batch, 2.5) == pytest.approx(best)


def test_greedy_is_within_its_bound_of_the_best_batch(case):
    gains, goodness, matrix = case
    best = max(plain_goodness(gains, matrix, batch, 2) for batch in combinations(range(COUNT), 3))
    assert (1 - 1 / np.e) * best <= sum(goodness.greedy(ALL, 3, 2).values()) <= best + 1e-9


def test_the_weight_is_the_largest_that_keeps_a_batch_apart():
    # After item 0, item 1 adds 3w − 5, and item 2 adds 2.25w − 2.25. They are level at w = 11/3.
    goodness, _ = goodness_of([2, 1, 1.5], [(0, 1)])
    assert 11 / 3 - 0.1 <= goodness.best_weight(ALL[:3], 2) <= 11 / 3


@pytest.mark.parametrize(("scopes", "weight"), [([(0, 1, 2)], LEAST_WEIGHT), ([(0,), (1,)], MOST_WEIGHT)])
def test_the_search_ends_where_no_weight_or_every_weight_is_valid(scopes, weight):
    assert goodness_of([2, 1, 1.5], scopes)[0].best_weight(ALL[:3], 2) == weight


def test_a_factor_over_many_items_needs_no_square_matrix():
    count = 300_000
    goodness = Goodness(np.ones(count), Ties(np.arange(count), np.zeros(count, int), 1))
    assert goodness.greedy(np.ones(count, bool), 2, 2) == {0: 2 * count - 1, 1: 2 * count - 3}
