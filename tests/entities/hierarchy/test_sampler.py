"""The compiled sampler against a plain rescore and against enumeration."""

import math
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from corrigo.entities.hierarchy import (
    Bags,
    Canopies,
    FieldWeights,
    Links,
    Model,
    Sampler,
    Sources,
    Spellings,
    Weights,
    nested_forest,
    sample,
    score,
)

NAMES = ["f", "fernando", "fernanda", "frank", "g", "gus"]
FIELDS = [
    FieldWeights(cosine=1.0, shift=-0.25, entropy=0.3, complexity=0.2),
    FieldWeights(),
    FieldWeights(cosine=0.5, shift=-0.1, missing=0.3),
    FieldWeights(conflict=0.1, conflict_cap=1.0, missing=0.5),
    FieldWeights(cosine=0.2, entropy=0.1, conflict=0.2, conflict_cap=0.5),
]


def random_model(mentions, seed):
    """Every factor is on. Bags may be empty, repeat a word, or hold one at weight zero."""
    rng = np.random.default_rng(seed)
    spelt = NAMES * len(FIELDS)
    letters = np.array([ord(letter) for letter in "".join(spelt)])
    spellings = Spellings(np.cumsum([0, *map(len, spelt)]), letters)
    starts = np.cumsum([0, *rng.integers(0, 9, mentions)])
    words = rng.integers(0, len(spelt), starts[-1])
    weights = rng.choice([0.0, 0.3, 1.0, 1.0, 2.7], len(words))
    bags = Bags(starts, words, weights, np.repeat(np.arange(len(FIELDS)), len(NAMES)), spellings)
    links = Links(*rng.integers(0, mentions, (2, mentions)), rng.normal(0, 0.5, mentions))
    sources = Sources(rng.integers(0, 3, mentions), np.array([0.0, 0.2, 0.4]))
    return Model(bags, Weights(FIELDS, entity=0.4, subentity=0.25, size=0.05), links, sources)


def one_canopy(mentions):
    return Canopies.of_labels(np.zeros(mentions))


def trees_of(parents):
    """A forest as a set of trees, where a tree is a mention or a set of trees."""

    def tree(node):
        return frozenset(tree(child) for child, parent in enumerate(parents) if parent == node) or node

    parents = parents.tolist()
    return tree(-1)


def mentions_of(tree):
    return [tree] if isinstance(tree, int) else [mention for child in tree for mention in mentions_of(child)]


def bag_of(bags, tree, field):
    bag = Counter()
    for mention in mentions_of(tree):
        for entry in range(bags.starts[mention], bags.starts[mention + 1]):
            if bags.word_fields[bags.words[entry]] == field:
                bag[NAMES[bags.words[entry] % len(NAMES)]] += bags.weights[entry]
    return +bag


def cosine(a, b):
    if not a or not b:
        return 0
    return sum(a[word] * b[word] for word in a) / math.hypot(*a.values()) / math.hypot(*b.values())


def tree_score(model, tree):
    children = () if isinstance(tree, int) else tree
    total = sum(tree_score(model, child) for child in children)
    total -= model.weights.subentity * sum(not isinstance(child, int) for child in children)
    for field, weights in enumerate(model.weights.fields):
        bag = bag_of(model.bags, tree, field)
        if bag:
            total -= weights.complexity * len(bag) / bag.total()
        if len(bag) > 1:
            shares = [weight / bag.total() for weight in bag.values()]
            total -= weights.entropy * -sum(share * math.log(share) for share in shares) / math.log(len(bag))
        initials = sum(a[0] != b[0] for a, b in combinations(bag, 2))
        spelling = sum(OSA.distance(a, b) for a, b in combinations(bag, 2) if len(a) > 1 and len(b) > 1)
        total -= sum(min(weights.conflict * conflicts, weights.conflict_cap) for conflicts in (initials, spelling))
        for child in children:
            own, rest = bag_of(model.bags, child, field), bag_of(model.bags, tree - {child}, field)
            total += weights.cosine * math.log(own.total() + 2) * (cosine(rest, own) + weights.shift)
    return total


def plain_score(model, forest):
    total = 0
    for tree in forest:
        mentions = mentions_of(tree)
        total += tree_score(model, tree) - model.weights.entity + model.weights.size * min(len(mentions) ** 1.2, 128)
        total -= sum(w.missing for field, w in enumerate(model.weights.fields) if not bag_of(model.bags, tree, field))
        total += sum(weight for a, b, weight in zip(*model.links, strict=True) if a in mentions and b in mentions)
        sources = model.sources.of_mention[mentions]
        total -= sum(model.sources.penalties[a] for a, b in combinations(sources, 2) if a == b)
    return total


def partitions(items):
    if not items:
        yield []
        return
    for partition in partitions(items[1:]):
        yield [items[:1], *partition]
        for index, block in enumerate(partition):
            yield [*partition[:index], items[:1] + block, *partition[index + 1 :]]


def all_forests(mentions, least_trees=1):
    return [
        frozenset(trees)
        for partition in partitions(mentions)
        if len(partition) >= least_trees
        for trees in product(*(block if len(block) == 1 else all_forests(block, 2) for block in partition))
    ]


@pytest.mark.parametrize(("mentions", "temperature"), [(3, 5.0), (6, 1.0), (9, 100.0), (14, 1.0), (14, 0.001)])
def test_the_tracked_score_equals_a_full_rescore_after_every_step(mentions, temperature):
    model = random_model(mentions, seed=mentions)
    sampler = Sampler(model, one_canopy(mentions))
    rescored = {}
    for _ in range(1500):
        sampler.run(1, temperature)
        parents, _, tracked = sampler.current()
        forest = trees_of(parents)
        if forest not in rescored:
            rescored[forest] = plain_score(model, forest)
            assert score(model, parents) == pytest.approx(rescored[forest], abs=1e-9)
        assert tracked == pytest.approx(rescored[forest], abs=1e-9)
    assert len(rescored) >= 8


def test_the_tracked_score_does_not_drift_over_a_long_run_on_large_trees():
    model = random_model(60, seed=1)
    model = model._replace(weights=model.weights._replace(entity=20.0))
    result = sample(model, one_canopy(60), steps=50_000, temperature=1.0)
    assert np.bincount(result.entities).max() > 20
    assert result.score == pytest.approx(plain_score(model, trees_of(result.parents)), abs=1e-7)


@pytest.mark.parametrize(
    "canopies",
    [one_canopy(4), Canopies(np.array([0, 3, 5, 7, 8]), np.array([0, 1, 2, 2, 3, 1, 2, 0]))],
    ids=["one canopy", "overlapping canopies"],
)
def test_visits_at_temperature_one_match_enumeration(canopies):
    model = random_model(4, seed=5)
    forests = all_forests([0, 1, 2, 3])
    assert len(forests) == 52
    exact = np.exp([plain_score(model, forest) for forest in forests])
    exact /= exact.sum()

    sampler, draws = Sampler(model, canopies), 10_000
    visits = Counter()
    for _ in range(draws):
        sampler.run(150, temperature=1.0)
        visits[trees_of(sampler.current().parents)] += 1
    observed = np.array([visits[forest] for forest in forests])
    # Chi-squared with 51 degrees of freedom passes 88 once in a thousand times.
    assert ((observed - draws * exact) ** 2 / (draws * exact)).sum() < 88


def test_a_cold_sampler_climbs_to_the_best_forest():
    model = random_model(4, seed=5)
    best = max(plain_score(model, forest) for forest in all_forests([0, 1, 2, 3]))
    sampler, scores = Sampler(model, one_canopy(4)), []
    for _ in range(500):
        sampler.run(1, temperature=1e-9)
        scores.append(sampler.score)
    assert all(later > earlier - 1e-6 for earlier, later in pairwise(scores))
    assert scores[-1] == pytest.approx(best)


def test_the_seed_fixes_the_result():
    model = random_model(30, seed=2)
    first, again, other = (sample(model, one_canopy(30), steps=3000, temperature=1.0, seed=seed) for seed in (7, 7, 8))
    assert first.parents.tolist() == again.parents.tolist()
    assert first.score == again.score
    assert trees_of(first.parents) != trees_of(other.parents)


@pytest.mark.parametrize("temperature", [0.001, 1.0])
def test_binding_links_hold(temperature):
    links = Links(np.array([0, 1, 0, 4]), np.array([1, 2, 3, 5]), np.array([1e6, 1e6, -1e6, -1e6]))
    model = random_model(12, seed=3)._replace(links=links)
    sampler = Sampler(model, one_canopy(12), nested_forest(np.array([0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 5, 6])))
    for _ in range(300):
        sampler.run(20, temperature)
        entities = sampler.current().entities
        assert entities[0] == entities[1] == entities[2] != entities[3]
        assert entities[4] != entities[5]


def climb_links(links, start):
    """Hill-climb on links alone, proposing along the positive ones, and return each mention's first fellow."""
    left, right, weights = map(np.array, zip(*links, strict=True))
    model = Model(Bags.empty(len(start)), Weights(), Links(left, right, weights))
    canopies = Canopies.of_pairs(left[weights > 0], right[weights > 0])
    entities = sample(model, canopies, nested_forest(np.array(start)), steps=2000).entities.tolist()
    return [entities.index(entity) for entity in entities]


def test_a_mention_moves_straight_to_a_better_tree_when_leaving_alone_would_lose():
    assert climb_links([(0, 1, 9), (1, 2, 2), (2, 3, 3), (3, 4, 9), (0, 4, -99)], [0, 0, 0, 1, 1]) == [0, 0, 2, 2, 2]


def test_two_trees_merge_when_no_single_mention_would_move():
    assert climb_links([(0, 1, 9), (2, 3, 9), (1, 2, 1)], [0, 0, 1, 1]) == [0, 0, 0, 0]


def test_a_mention_can_leave_a_tree_that_no_canopy_leads_back_to():
    assert climb_links([(0, 1, 9), (1, 2, -1)], [0, 0, 0]) == [0, 0, 2]


def test_mentions_of_different_canopies_never_merge():
    labels = np.array([0, 1, 0, 1, 2])
    entities = sample(Model(Bags.empty(5), Weights(entity=5.0)), Canopies.of_labels(labels), steps=2000).entities
    assert (entities[:, None] == entities).tolist() == (labels[:, None] == labels).tolist()


@pytest.mark.parametrize("mentions", [0, 1])
def test_a_table_too_small_for_any_move_is_returned_as_it_is(mentions):
    result = sample(Model(Bags.empty(mentions), Weights(entity=2.0)), one_canopy(mentions), steps=10)
    assert result.entities.tolist() == list(range(mentions))
    assert result.score == -2.0 * mentions
