from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest

from corrigo import FactorGraph
from corrigo.graph import ImpossibleError
from corrigo.tags import spans
from corrigo.tags.corpus import Corpus
from corrigo.tags.inference import SkipChain
from corrigo.tags.scheme import Scheme
from corrigo.tags.skips import MOST_TIED, USUAL_STRENGTHS, Skips
from corrigo.tags.tagger import Factors

SCHEME = Scheme(["O", "B-A", "I-B"])


def chain_of(sentences, seed=0, scheme=SCHEME, spread=1.5):
    random, count = np.random.default_rng(seed), len(scheme.allowed)
    rows = [(0, number, word) for number, words in enumerate(sentences) for word in words]
    corpus = Corpus(pl.DataFrame(rows, ["document", "sentence", "text"], orient="row"))
    scores, moves = (
        random.normal(0, spread, (len(rows), count)),
        scheme.allowed * random.lognormal(0, spread, (count, count)),
    )
    return SkipChain(scheme, corpus, Skips(corpus), Factors(scores.astype(np.float32), moves, USUAL_STRENGTHS))


def labellings(chain):
    """The chance of every valid labelling of a single sentence, by listing them."""
    chances, (scores, moves, _), scheme = {}, chain.factors, chain.scheme
    for labels in product(range(len(scheme.labels)), repeat=len(scores)):
        states = scheme.indicators(np.array(labels)).argmax(axis=1)
        if (scheme.states.label[states] == labels).all() and scheme.states.opens[states[0]]:
            chances[labels] = np.exp(scores[range(len(states)), states].sum()) * moves[states[:-1], states[1:]].prod()
    total = sum(chances.values())
    return {labels: weight / total for labels, weight in chances.items() if weight}


def spans_of(labels):
    return [(first, end, labels[first]) for first, end in zip(*SCHEME.spans(np.array(labels)), strict=True)]


def span_chances(chances):
    found, total = Counter(), sum(chances.values())
    for labels, chance in chances.items():
        for span in spans_of(labels):
            found[span] += chance / total
    return found


def test_a_sentence_has_the_marginals_of_its_factor_graph():
    chain, graph, states = chain_of(["abcdefg"]), FactorGraph(), SCHEME.states
    tokens = graph.add_variables(7, len(states.kind))
    graph.add_factors(tokens[:, None], chain.factors.scores, log=True)
    graph.add_factors(np.column_stack([tokens[:-1], tokens[1:]]), chain.factors.moves)
    graph.add_factors([[0], [6], [3]], np.array([states.opens, states.closes, states.label == 2], float))
    chain.update({3: "I-A"})
    assert chain.chances == pytest.approx(graph.infer("exact").marginals.table() @ SCHEME.by_label, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_kept_spans_are_the_best_of_all_and_carry_their_exact_chances(seed):
    chain = chain_of(["abcd"], seed)
    chances = labellings(chain)
    exact = span_chances(chances)

    def worth(labels):
        outside = np.log(chain.chances[np.array(labels) == 0, 0]).sum()
        return sum(exact[span] - spans.KEPT for span in spans_of(labels)) + spans.OUTSIDE_COST * outside

    kept = tuple(chain.labels.tolist())
    assert worth(kept) == pytest.approx(max(map(worth, chances)), abs=0.02)
    assert [chain.sureness[span[0]] for span in spans_of(kept)] == pytest.approx(
        [exact[each] for each in spans_of(kept)]
    )
    errors = sum(chance * len(set(spans_of(labels)) ^ set(spans_of(kept))) for labels, chance in chances.items())
    assert chain.errors.sum() == pytest.approx(errors, abs=1e-5)


def test_gains_are_those_of_trying_each_answer():
    chain = chain_of(["abcd"], 5, spread=0.3)
    assert chain.chances[chain.chances > 0].min() > spans.RARE_ANSWER
    chances, gains = labellings(chain), chain.gains(np.arange(4))

    def worth(chances):
        return sum(2 * max(chance - spans.KEPT, 0) for chance in span_chances(chances).values())

    for token in range(4):
        bits = errors = 0
        for label in np.flatnonzero(chain.chances[token]):
            given = {labels: chance for labels, chance in chances.items() if labels[token] == label}
            errors += chain.chances[token, label] * (worth(given) - worth(chances))
            bits += chain.chances[token, label] * chain.what_if({token: SCHEME.labels[label]}).gain
        assert (gains.bits[token], gains.errors[token]) == pytest.approx((bits, errors), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_any_feedback_leaves_valid_labels_that_keep_the_clamps_whatever_its_order(seed):
    random = np.random.default_rng(seed)
    sentences = [random.choice(list("ABCdef"), random.integers(1, 9)).tolist() for _ in range(12)]
    chain, other, said = chain_of(sentences, seed), chain_of(sentences, seed), {}
    untouched = chain.chances.copy()
    for token in random.permutation(len(chain.labels))[:30].tolist():
        factor = str(random.choice(SCHEME.labels)) if random.random() < 0.7 else np.exp(-random.exponential(90, 5))
        before = chain.chances.copy()
        try:
            chain.update({token: factor})
            said[token] = factor
        except ImpossibleError:
            assert (chain.chances == before).all()
    names = [SCHEME.labels[label] for label in chain.labels]
    assert all(names[token] == factor for token, factor in said.items() if isinstance(factor, str))
    for token, name in enumerate(names):
        assert name[0] != "I" or (token not in chain.corpus.starts and names[token - 1][2:] == name[2:])
    other.update(dict(reversed(said.items())))
    assert (other.chances == chain.chances).all()
    chain.update(dict.fromkeys(said))
    assert (chain.chances == untouched).all()


def test_an_answer_reaches_the_same_word_and_only_so_many_of_it():
    chain = chain_of([["Paris"]] * (2 * MOST_TIED) + [["Rome"]])
    before = chain.chances[:, 1].copy()
    changes = chain.update({0: "B-A"})
    assert (chain.chances[:MOST_TIED, 1] > before[:MOST_TIED]).all()
    assert changes.variables.tolist() == list(range(MOST_TIED))


def test_plain_labels_are_each_the_likeliest():
    chain = chain_of(["abcde", "fg"], scheme=Scheme(["NOUN", "VERB", "ADJ", "X"]))
    assert (chain.labels == chain.chances.argmax(axis=1)).all()


def test_an_abbreviation_is_pooled_with_the_word_before_its_brackets():
    skips = chain_of([["WHO", "said"], ["Health", "Organization", "(", "WHO", ")", "(", "Oslo", ")"]]).skips
    chances = np.linspace(0, 0.9, 10)[:, None]
    pooled = skips.pooled(chances)[2, :, 0]
    assert np.flatnonzero(pooled).tolist() == [0, 5]
    assert pooled[0] == pytest.approx(np.log(chances[3, 0] + 0.05))
