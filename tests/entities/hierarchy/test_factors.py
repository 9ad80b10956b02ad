"""Each factor against a value worked out on paper."""

from math import log, sqrt

import numpy as np
import pytest

from corrigo.entities.hierarchy import (
    REFERENCE_FIELDS,
    Bags,
    FieldWeights,
    Links,
    Model,
    Sources,
    Spellings,
    Weights,
    reference_weights,
    score,
)


def bags_of(*mentions):
    """One field, with each mention's words given as text."""
    words = [word for mention in mentions for word in mention.split()]
    vocabulary, ids = np.unique(words, return_inverse=True)
    letters = np.array([ord(letter) for letter in "".join(vocabulary)], np.uint32)
    spellings = Spellings(np.cumsum([0, *map(len, vocabulary)]), letters)
    starts = np.cumsum([0, *(len(mention.split()) for mention in mentions)])
    return Bags(starts, ids, np.ones(len(ids)), np.zeros(len(vocabulary), int), spellings)


def flat_tree(mentions):
    return np.array([mentions] * mentions + [-1] if mentions > 1 else [-1])


def entity_score(field, *mentions):
    return score(Model(bags_of(*mentions), Weights([field])), flat_tree(len(mentions)))


def test_cosine_compares_each_child_with_the_rest_of_its_parent():
    first = log(4) * (3 / sqrt(2 * 5) - 0.125)  # a + b against 2a + b
    second = log(3) * (2 / sqrt(8) - 0.125)  # a against 2a + 2b
    field = FieldWeights(cosine=4, shift=-0.125)
    assert entity_score(field, "a b", "a b", "a") == pytest.approx(4 * (2 * first + second))


def test_an_empty_bag_has_no_cosine_but_still_pays_the_shift():
    assert entity_score(FieldWeights(cosine=4, shift=-0.25), "a", "") == pytest.approx(-log(3) - log(2))


def test_entropy_is_normalised_and_zero_for_a_single_word():
    root = -(0.75 * log(0.75) + 0.25 * log(0.25)) / log(2)
    assert entity_score(FieldWeights(entropy=2), "a a", "a b") == pytest.approx(-2 * (0 + 1 + root))


def test_complexity_is_distinct_words_over_total_and_zero_for_an_empty_bag():
    assert entity_score(FieldWeights(complexity=2), "a a", "a b", "") == pytest.approx(-2 * (1 / 2 + 1 + 0 + 2 / 4))


@pytest.mark.parametrize(
    ("field", "names", "penalty"),
    [
        ("first_name", ["f", "fernando", "fernando"], 0),
        ("first_name", ["f", "g"], 3),
        ("first_name", ["fernando", "fernanda"], 3),
        ("first_name", ["carl", "karl", "c"], 2 * 3 + 3),
        ("first_name", ["fernando", "li"], 3 + 16),
        ("first_name", list("abcde"), 16),
        ("middle_name", list("abcde"), 26),
        ("first_name", ["Юрий", "Ю", "Юлий"], 3),
        ("first_name", ["f", ""], 0),
        ("first_name", ["", ""], 2),
        ("middle_name", [""], 0.25),
    ],
)
def test_names_pay_for_conflicts_and_for_being_missing(field, names, penalty):
    assert entity_score(REFERENCE_FIELDS[field], *names) == pytest.approx(-penalty)


def test_roots_and_subentities_pay_to_exist():
    model = Model(Bags.empty(4), Weights(entity=2, subentity=0.25))
    assert score(model, np.array([4, 4, 5, -1, 5, -1])) == -2 * 2 - 0.25


@pytest.mark.parametrize(("mentions", "reward"), [(1, 0.05), (32, 0.05 * 64), (100, 0.05 * 128)])
def test_a_root_earns_for_its_size_up_to_a_cap(mentions, reward):
    assert score(Model(Bags.empty(mentions), reference_weights([])), flat_tree(mentions)) == pytest.approx(reward - 2)


def test_a_link_counts_while_its_mentions_share_a_root():
    links = Links(np.array([0, 2, 0]), np.array([1, 0, 3]), np.array([8, -3, 100]))
    assert score(Model(Bags.empty(4), Weights(), links), np.array([4, 4, 5, -1, 5, -1])) == 8 - 3


def test_each_pair_from_one_source_pays_its_penalty():
    sources = Sources(np.array([0, 0, 0, 1, 1, 2]), np.array([1, 10, 100]))
    assert score(Model(Bags.empty(6), Weights(), sources=sources), flat_tree(6)) == -3 * 1 - 10


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model(bags_of("a", "b"), Weights()), "fields must lie in"),
        (Model(bags_of("a", "b")._replace(spellings=None), reference_weights(["first_name"])), "needs a spelling"),
        (Model(Bags.empty(2), Weights(), Links(np.array([0]), np.array([2]), np.ones(1))), "linked mentions must"),
        (Model(Bags.empty(2), Weights(), sources=Sources(np.zeros(1), np.ones(1))), "a source for each mention"),
    ],
)
def test_a_model_that_points_outside_its_arrays_is_refused(model, message):
    with pytest.raises(ValueError, match=message):
        score(model, flat_tree(2))
