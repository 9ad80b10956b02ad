"""Scoring records by learned comparisons: propose pairs, learn what agreement is worth, agglomerate, and again."""

from collections.abc import Callable

import numpy as np

from corrigo.entities import candidates
from corrigo.entities.aliases import Aliases
from corrigo.entities.bags import Rarity
from corrigo.entities.compare import Compare, Comparer, Comparisons
from corrigo.entities.edges import ENTITY_LINKAGE
from corrigo.entities.groups import Groups, Pairs, among, joined
from corrigo.entities.linkage import agglomerate
from corrigo.entities.matching import learn_matching
from corrigo.entities.pair_model import PairModel
from corrigo.entities.pooling import pooled_log_odds
from corrigo.entities.scores import Scores
from corrigo.entities.sources import clean_sources
from corrigo.entities.table import Table
from corrigo.entities.threads import in_chunks
from corrigo.kernels import Array

ROUNDS = 4
SEARCHING_ROUNDS = 2
PROMISING = 0.25
HOPELESS_LOG_ODDS = -12.0


def score_records(table: Table, sources: Array, random: np.random.Generator, advance: Callable[[str], None]) -> Scores:
    advance("finding similar records")
    near, groups = candidates.first_guess(table)
    rarity = Rarity.of(table, groups)
    compare: Compare = Comparer(table, rarity)
    compared = compare(joined(near, candidates.pairs_within(groups, random)).distinct())
    clean = clean_sources(sources, compared)

    advance("learning what agreement is worth")
    for done in range(1, ROUNDS):
        scores = _scores(PairModel.learn(table, compare, compared, groups, random), compared, sources, clean)
        chances = scores.chances(scores.log_odds)
        groups = Groups(agglomerate(len(table), scores.pairs, chances, ENTITY_LINKAGE))
        if done == 1:
            aliases = Aliases.learn(table, groups, random)
            compared, compare = aliases(compared), _then(compare, aliases)
        near = scores.pairs.take(chances > PROMISING).through(groups.labels)
        if done <= SEARCHING_ROUNDS and not clean.any():
            near = joined(near, candidates.neighbours(table, groups, rarity, 3)[0])
        compared = _extended(compared, groups.pairs_between(near.distinct(), random), compare)
    return _scores(PairModel.learn(table, compare, compared, groups, random), compared, sources, clean)


def _scores(model: PairModel, compared: Comparisons, sources: Array, clean: Array) -> Scores:
    matching = None
    if not clean.any():
        compared = compared.take(model.upper_bounds(compared) > HOPELESS_LOG_ODDS)
        log_odds = pooled_log_odds(len(sources), compared.pairs, model.evidence(compared), model.log_odds)
    else:
        features = in_chunks(len(compared.rows), lambda part: model.matching_terms(compared.take(part)))
        matching, log_odds = learn_matching(
            compared, sources, clean, model.log_odds(model.evidence(compared)), features
        )

    def terms(part: Array | slice) -> Array:
        return model.terms(compared.take(part), model.fields(compared.take(part)), log_odds[part])

    return Scores(compared.pairs, log_odds, terms, model.spreads(), matching)


def _then(compare: Compare, aliases: Aliases) -> Compare:
    return lambda pairs: aliases(compare(pairs))


def _extended(compared: Comparisons, pairs: Pairs, compare: Compare) -> Comparisons:
    pairs = pairs.distinct()
    return compared.plus(compare(pairs.take(~among(pairs.keys(), compared.pairs.keys()))))
