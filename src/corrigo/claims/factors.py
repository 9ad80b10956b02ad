"""The factor graph: a variable for each item, then for each source's trustworthiness, then for each post's objectivity.

A claim is a factor on all three. It has a say only if its source is trustworthy and its post objective.
One answer hardly moves a source with a long record, so such a source's factors are summed into their items.
"""

import numpy as np

from corrigo.claims.evidence import NO_POST, Evidence
from corrigo.claims.learning import FACT_LOG_ODDS, Fit, Learner
from corrigo.claims.lessons import Lessons
from corrigo.graph import FactorGraph, FrozenGraph
from corrigo.kernels import Array

LONG_RECORD = 30  # claims
MOST_LINKS = 50_000  # of the sources with short records, the shortest first


def linked_sources(evidence: Evidence, rated: Array) -> Array:
    """Whether each source keeps its factors. One that is `rated`, or whose post is, always does."""
    counts = evidence.claim_counts
    totals = np.bincount(np.minimum(counts, LONG_RECORD + 1), counts).cumsum()[: LONG_RECORD + 1]
    is_linked: Array = counts < np.count_nonzero(totals <= MOST_LINKS)
    is_linked[rated] = True
    return is_linked


def factor_graph(learner: Learner, fit: Fit, lessons: Lessons, ratios: Array, is_linked: Array) -> FrozenGraph:
    evidence, graph = learner.evidence, FactorGraph()
    items = graph.add_variables(len(evidence.items), evidence.widths)
    sources = graph.add_variables(len(evidence.sources), justifiable=False)
    posts = graph.add_variables(len(evidence.posts), justifiable=False)
    for variables, odds in (
        (sources, np.where(is_linked, fit.source_priors, fit.source_odds)),
        (posts, np.where(is_linked[evidence.post_source], fit.post_priors, fit.post_odds)),
    ):
        graph.add_factors(variables[:, None], np.column_stack([np.zeros(len(odds)), odds]), log=True)
    layout, has_post = evidence.layout, evidence.post != NO_POST
    links = np.flatnonzero(is_linked[layout.source])
    scores = _item_scores(learner, fit, lessons, ratios, is_linked[layout.source])
    for width, group in _groups(evidence.widths, items):
        graph.add_factors(group[:, None], scores[layout.option_start[group, None] + np.arange(width)], log=True)
    for width, group in _groups(evidence.widths[evidence.item[links]], links):
        for is_posted in (False, True):
            claims = group[has_post[group] == is_posted]
            voices = [sources[layout.source[claims]], *([posts[evidence.post[claims]]] if is_posted else [])]
            tables = np.ones((len(claims), 2 ** len(voices), width))
            tables[:, -1] = ratios[layout.cell_start[claims, None] + np.arange(width)]
            scopes = np.column_stack([*voices, evidence.item[claims]])
            graph.add_factors(scopes, tables.reshape(len(claims), *[2] * len(voices), width))
    return graph.freeze()


def _item_scores(learner: Learner, fit: Fit, lessons: Lessons, ratios: Array, is_linked: Array) -> Array:
    evidence = learner.evidence
    scores = learner.scores(ratios, fit.heed * ~is_linked) + lessons.shift[evidence.label]
    scores += lessons.scale * learner.tempered_prior(fit)
    if len(evidence.facts):  # a known fact has the same odds whatever is claimed
        is_known = learner.is_known[evidence.option_item]
        scores[is_known] = -learner.scores(ratios, fit.heed * is_linked)[is_known]
        scores[evidence.layout.option_start[1:][learner.is_known] - 1] -= FACT_LOG_ODDS
    with_facts: Array = scores + learner.facts
    return with_facts


def _groups(widths: Array, members: Array) -> list[tuple[int, Array]]:
    return [(width, members[widths == width]) for width in np.flatnonzero(np.bincount(widths)).tolist()]
