import numpy as np
import pytest

from corrigo.entities.hierarchy import Bags, Model, Weights, nested_forest, roots, score


def test_nested_labels_give_one_level_each_and_no_node_with_one_child():
    subentities = np.array([0, 0, 1, 2, 2, 3])
    entities = np.array([7, 7, 7, 8, 8, 9])
    assert nested_forest(subentities, entities).tolist() == [6, 6, 8, 7, 7, -1, 8, -1, -1]


def test_a_subentity_label_does_not_reach_across_entities():
    assert nested_forest(np.zeros(4), np.array(["a", "b", "a", "b"])).tolist() == [4, 5, 4, 5, -1, -1]


def test_no_mentions_give_an_empty_forest():
    assert nested_forest(np.empty(0), np.empty(0)).tolist() == []


def test_roots_are_found_up_a_long_chain():
    assert roots(np.array([*range(1, 100), -1, -1])).tolist() == [99] * 100 + [100]


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ([-1], "a parent for each"),
        ([1, -1], "must be an inner node"),
        ([3, 3, -1], "must be an inner node"),
        ([2, -1, -1], "at least two children"),
        ([2, 3, 3, 2], "cycle"),
    ],
)
def test_an_array_that_is_no_forest_is_refused(parents, message):
    with pytest.raises(ValueError, match=message):
        score(Model(Bags.empty(2), Weights()), np.array(parents))
