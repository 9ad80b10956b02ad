"""What each claim says for each option of its item, and what all claims say together.

A claim is judged by its source's record on the other items alone, so that nobody vouches for himself.
"""

from typing import NamedTuple

import numpy as np

from corrigo.claims.evidence import Layout
from corrigo.claims.relations import Relations
from corrigo.kernels import Array, kernel

ACCURACY_PRIOR = 6.0  # claims of average accuracy that each source begins with
VOUCHED_ODDS = 5.0  # how many times the average odds of being right a source has at least, once people vouch for it
FLUSH = 16  # messages that can be multiplied without underflow


class Records(NamedTuple):
    """How the sources have done, if the options have certain chances."""

    kinds: Array  # [source, kind of relation]: the expected number of claims
    rows: Array  # the same, summed over each row of kinds
    right: Array  # by source
    claims: Array  # by source


class Voices(NamedTuple):
    """How to listen to the sources."""

    common: Array  # the chance of each kind of relation for the average source, in rows
    shrinkage: float  # claims that follow the source's one accuracy, added to each row of its record
    hedged: bool  # whether to lean an eighth of the way further to that one accuracy
    is_vouched: Array  # by source
    bonus: Array  # by source: a factor on the option that it names
    power: Array  # by claim


def records(layout: Layout, relations: Relations, chances: Array, sources: int) -> Records:
    kinds = np.zeros((sources, relations.is_right.size))
    _tally(layout, relations, chances, kinds)
    rows = kinds.reshape(sources, *relations.is_right.shape).sum(axis=2)
    return Records(kinds, rows, kinds[:, relations.is_right.ravel()].sum(axis=1), rows.sum(axis=1))


@kernel
def _tally(layout: Layout, relations: Relations, chances: Array, kinds: Array) -> None:
    for item in range(len(layout.claim_start) - 1):
        first, width = layout.option_start[item], layout.option_start[item + 1] - layout.option_start[item]
        for claim in range(layout.claim_start[item], layout.claim_start[item + 1]):
            if not layout.denies[claim]:
                source, related = layout.source[claim], relations.first[claim]
                for option in range(width):
                    kinds[source, relations.kind[related + option]] += chances[first + option]


@kernel
def weigh(
    layout: Layout, relations: Relations, chances: Array, record: Records, voices: Voices, stride: int, ratios: Array
) -> None:
    """For every `stride`th item, write how much likelier than noise each claim is if each option is the truth."""
    common, row_of = voices.common.ravel(), np.arange(voices.common.size) // voices.common.shape[1]
    common_right = (voices.common * relations.is_right).sum(axis=1)
    mean = (record.right.sum() + 2) / (record.claims.sum() + 3)
    own, own_rows = np.zeros(len(common)), np.zeros(len(common_right))
    for item in range(0, len(layout.claim_start) - 1, stride):
        first, width = layout.option_start[item], layout.option_start[item + 1] - layout.option_start[item]
        for claim in range(layout.claim_start[item], layout.claim_start[item + 1]):
            source, said, related = layout.source[claim], layout.said[claim] - first, relations.first[claim]
            cell, counted = layout.cell_start[claim], not layout.denies[claim]
            right = record.right[source] - counted * chances[first + said] + ACCURACY_PRIOR * mean
            wrong = record.claims[source] - counted + ACCURACY_PRIOR - right
            odds, shrinkage = right * (1 - mean) / (wrong * mean), voices.shrinkage
            if voices.is_vouched[source]:
                odds, shrinkage = max(odds, VOUCHED_ODDS), 1e9
            if counted:
                for option in range(width):
                    kind = relations.kind[related + option]
                    own[kind] += chances[first + option]
                    own_rows[row_of[kind]] += chances[first + option]
                for option in range(width):
                    kind = relations.kind[related + option]
                    row = row_of[kind]
                    usual = common[kind] * (odds if option == said else 1.0) / (1 + common_right[row] * (odds - 1))
                    seen = max(record.kinds[source, kind] - own[kind], 0.0) + shrinkage * usual
                    chance = seen / (record.rows[source, row] - own_rows[row] + shrinkage)
                    if voices.hedged:
                        chance *= np.sqrt(np.sqrt(np.sqrt(np.float32(usual / chance))))
                    ratios[cell + option] = chance * relations.share[related + option] / relations.noise[claim]
                for option in range(width):
                    kind = relations.kind[related + option]
                    own[kind] = own_rows[row_of[kind]] = 0.0
            else:
                mistaken = (1 - mean) / (1 - mean + mean * odds)  # only one who guesses can deny the truth
                for option in range(width):
                    ratios[cell + option] = mistaken if option == said else 2 - mistaken
            if voices.power[claim] != 1:
                for option in range(width):
                    ratios[cell + option] **= np.float32(voices.power[claim])
            ratios[cell + said] *= voices.bonus[source] if counted else 1 / voices.bonus[source]


@kernel
def combine(
    layout: Layout, ratios: Array, heed: Array, outside: Array, stride: int, scores: Array, chances: Array, fits: Array
) -> None:
    """Pass the claims' messages to every `stride`th item, and back.

    A claim counts with the chance `heed`, and is noise otherwise. `scores` gets the logarithm of what the claims say
    for each option, and `chances` the beliefs once the `outside` logarithms are added. `fits` gets how much likelier
    than noise each claim is, given all else that is known of its item.
    """
    for item in range(0, len(layout.claim_start) - 1, stride):
        first, width = layout.option_start[item], layout.option_start[item + 1] - layout.option_start[item]
        begin, end = layout.claim_start[item], layout.claim_start[item + 1]
        top, total = -np.inf, 0.0
        for option in range(width):
            score, product = 0.0, 1.0
            for claim in range(begin, end):
                product *= heed[claim] * ratios[layout.cell_start[claim] + option] + (1 - heed[claim])
                if (claim - begin) % FLUSH == FLUSH - 1:
                    score, product = score + np.log(product), 1.0
            scores[first + option] = score + np.log(product)
            top = max(top, scores[first + option] + outside[first + option])
        for option in range(first, first + width):
            chances[option] = np.exp(scores[option] + outside[option] - top)
            total += chances[option]
        for option in range(first, first + width):
            chances[option] /= total
        for claim in range(begin, end):
            total = fit = 0.0
            for option in range(width):
                ratio = ratios[layout.cell_start[claim] + option]
                without = chances[first + option] / (heed[claim] * ratio + (1 - heed[claim]))
                total, fit = total + without, fit + without * ratio
            fits[claim] = fit / total
