"""How reliable each person is, inferred together with the truth of what they said.

A person is in one of some hidden states, each with an accuracy, and may pass to another between two entries. Messages
go back and forth between people and topics, and never return to where they came from. So an entry is judged by the
evidence and by other people, and weighed by its author's other entries.
"""

from typing import NamedTuple

import numpy as np

from corrigo.kernels import Array, kernel, subroutine

TESTIMONY = np.dtype(
    [
        ("author", np.int32),
        ("topic", np.int32),
        ("claim", np.int32),  # a topic with a value
        ("options", np.float64),
        ("chance", np.float64),  # by the evidence alone
        ("plausibility", np.float64),
        ("reach", np.float64),
        ("is_edit", np.bool_),
    ]
)

# A state's accuracy on a question with two options. The last are liars who answer well and make plausible false edits.
_HONEST = np.append(np.linspace(0.025, 0.975, 20), 0.995)
ANSWERS, EDITS = np.append(_HONEST, [0.9, 0.9]), np.append(_HONEST, [0.03, 0.35])
PLAUSIBLE = 0.6  # the false edits of those who answer better than this look like true ones
_CAREFUL, _VANDALS = _HONEST**5, (1 - _HONEST) ** 12
PRIOR = np.append(0.66 * _CAREFUL / _CAREFUL.sum() + 0.12 * _VANDALS / _VANDALS.sum() + 0.1 / len(_HONEST), [0.1, 0.02])
# The chance that a person passes to another state after an answer, and after an edit.
CHANGE, EDIT_CHANGE = 0.003, 0.02

# A model's mistakes are why people are asked, so its word counts for less than it would have it.
TEMPERING, MOST_EVIDENCE = 0.8, 3.5
OWNERS_WORD = 7.0  # log-odds
MOST_HEARSAY = 4.0  # what all other people together can say about an entry's truth
REPEATED_ANSWERS = 3  # one person's answers on one topic count as this many at most, and their edits as one
NEWCOMER_ENTRIES = 4  # after which a person counts as half established
# A plausible record alone earns an editor up to these log-odds, on credit. More comes only from checks.
UNCHECKED = 1.8
# Of all that could be said, an editor picked this, so it outweighs more evidence than an answer does.
CREDIT_BONUS, EARNED_BONUS = 3.0, 4.0
# A check frees this many of its author's entries from the allowance. Few are later: liars may behave well first.
VOUCHED_BEFORE, VOUCHED_AFTER = 30, 3
ALLOWANCE = 0.09  # how far all edits on credit together may move the task's metric
ROUNDS = 4


class Judgement(NamedTuple):
    """For each entry."""

    weights: Array
    truths: Array  # the chance that it is right, all things considered
    states: Array  # [entry, state]: of its author when they made it
    held_back: Array  # until someone checks it or its author


def judge(entries: Array, settled: Array, authors: Array) -> Judgement:
    """`entries` are TESTIMONY, each author's together and in order. `authors` holds where each author's start.

    `settled` is 1 for an entry that binding feedback confirms, -1 for one that it refutes, and otherwise 0.
    """
    author, options, is_edit = entries["author"], entries["options"], entries["is_edit"]
    own = np.unique(author.astype(np.int64) << 32 | entries["claim"], return_inverse=True)[1]
    shares = np.minimum(np.where(is_edit, 1, REPEATED_ANSWERS) / np.bincount(own)[own], 1)
    experience = 1 - NEWCOMER_ENTRIES / (NEWCOMER_ENTRIES + np.bincount(author, shares)[author])
    # However many new names say one thing, they weigh about as much as one.
    voices = shares / np.maximum(np.bincount(entries["claim"], shares * (1 - experience) ** 2)[entries["claim"]], 1)
    evidence = np.where(is_edit, entries["plausibility"], _tempered(entries["chance"], options))
    hearsay, kinds = np.zeros(len(entries)), np.where(is_edit, 0, options)
    for _ in range(ROUNDS):
        support = np.exp(evidence + np.where(settled, OWNERS_WORD * settled, hearsay))
        accuracy, truths, states = _infer(kinds, support, np.exp(evidence), shares, authors)
        strengths = np.log(accuracy / (1 - accuracy) * np.maximum(kinds - 1, 1)).clip(0)
        # Liars can agree on what to edit, so only what checks have earned an editor vouches for another.
        hearsay = _hearsay(entries, voices * np.where(is_edit, strengths - UNCHECKED, strengths).clip(0), own)
    on_credit = np.minimum(strengths, UNCHECKED) * (1 + CREDIT_BONUS * experience)
    earned = EARNED_BONUS * (strengths - UNCHECKED).clip(0)
    is_vouched = (earned >= 1) & _near_a_check(author, is_edit & (settled > 0))
    allowed = _within_allowance(entries, voices * on_credit * (is_edit & (settled == 0) & ~is_vouched))
    weights = voices * np.where(is_edit, (on_credit + earned) * allowed, strengths)
    return Judgement(np.where(settled < 0, 0, weights), truths, states, ~allowed)


def _near_a_check(author: Array, is_confirmed: Array) -> Array:
    places = np.arange(len(author)) + author.astype(np.int64) * (len(author) + VOUCHED_BEFORE)
    confirmed = np.sort(places[is_confirmed])
    flags: Array = confirmed.searchsorted(places + VOUCHED_BEFORE, "right") > confirmed.searchsorted(
        places - VOUCHED_AFTER
    )
    return flags


def _within_allowance(entries: Array, credit: Array) -> Array:
    """Flags the edits on credit that have the most backing for their reach, as far as the allowance goes."""
    claims, first, claim = np.unique(entries["claim"], return_index=True, return_inverse=True)
    backing = np.bincount(claim, credit)
    reach = entries["reach"][first] * (backing > 0)
    order, within = np.lexsort((first, -backing / (reach + 1e-4))), np.empty(len(claims), bool)
    within[order] = reach[order].cumsum() <= ALLOWANCE
    flags: Array = within[claim] | (credit == 0)
    return flags


def _tempered(chances: Array, options: Array) -> Array:
    """The log-odds of each chance, drawn towards those of a guess."""
    chances, guess = chances.clip(1e-9, 1 - 1e-9), -np.log(options - 1)
    log_odds: Array = (guess + TEMPERING * (np.log(chances / (1 - chances)) - guess)).clip(
        guess - MOST_EVIDENCE, MOST_EVIDENCE
    )
    return log_odds


def _hearsay(entries: Array, votes: Array, own: Array) -> Array:
    """The log of the factor by which other people's votes raise each entry's odds."""
    claim, topic = entries["claim"], entries["topic"]
    backing = np.bincount(claim, votes)[claim]
    # A rival value takes its share of the chance that this one is wrong.
    chances = 1 / (1 + np.exp(-_tempered(entries["chance"], entries["options"])))
    raised = chances * np.expm1(np.minimum(backing, 30)) / np.bincount(claim)[claim]
    rivals = (np.bincount(topic, raised)[topic] - np.bincount(claim, raised)[claim]).clip(0) / (1 - chances)
    hearsay: Array = (backing - np.bincount(own, votes)[own] - np.log1p(rivals)).clip(-MOST_HEARSAY, MOST_HEARSAY)
    return hearsay


@kernel
def _infer(
    kinds: Array, support: Array, plausibility: Array, shares: Array, authors: Array
) -> tuple[Array, Array, Array]:
    """Forward and backward along each author's entries. A kind is 0 for an edit, or else the count of options.

    `support` is the odds that an entry is right, by all but its author. Returns for each entry its author's accuracy
    given their other entries, the chance that it is right, and the chances of its author's states.
    """
    count = len(PRIOR)
    accuracy, truths, states = np.zeros(len(kinds)), np.zeros(len(kinds)), np.empty((len(kinds), count))
    likelihoods, message = np.empty((len(kinds), count)), np.empty(count)
    for author in range(len(authors) - 1):
        for state in range(count):
            message[state] = PRIOR[state]
        for entry in range(authors[author], authors[author + 1]):
            total = 0.0
            for state in range(count):
                right, wrong = _outcomes(state, kinds[entry], plausibility[entry])
                likelihood = right * support[entry] + wrong
                likelihoods[entry, state] = likelihood if shares[entry] == 1 else likelihood ** shares[entry]
                states[entry, state] = message[state]
                total += message[state] * likelihoods[entry, state]
            change = CHANGE if kinds[entry] else EDIT_CHANGE
            for state in range(count):
                message[state] *= (1 - change) * likelihoods[entry, state] / total
                message[state] += change * PRIOR[state]
        for state in range(count):
            message[state] = 1.0
        for entry in range(authors[author + 1] - 1, authors[author] - 1, -1):
            others = total = afresh = if_right = if_wrong = 0.0
            for state in range(count):
                right, wrong = _outcomes(state, kinds[entry], plausibility[entry])
                chance = states[entry, state] * message[state]
                others, if_right, if_wrong = others + chance, if_right + chance * right, if_wrong + chance * wrong
                states[entry, state] = chance * likelihoods[entry, state]
                total += states[entry, state]
                afresh += PRIOR[state] * message[state] * likelihoods[entry, state]
            accuracy[entry], truths[entry] = if_right / others, 1 - if_wrong / (if_wrong + if_right * support[entry])
            change = CHANGE if kinds[entry - 1] else EDIT_CHANGE
            for state in range(count):
                states[entry, state] /= total
                message[state] = (1 - change) * message[state] * likelihoods[entry, state] / afresh + change
    return accuracy, truths, states


@subroutine
def _outcomes(state: int, kind: float, plausibility: float) -> tuple[float, float]:
    """How likely a person in this state is to make this entry if it is right, and if it is wrong."""
    if kind == 0:
        return EDITS[state], (1 - EDITS[state]) * (plausibility if ANSWERS[state] > PLAUSIBLE else 1.0)
    skill = 2 * ANSWERS[state] - 1
    right = (1 + skill * (kind - 1 if skill > 0 else 1)) / kind
    return right, (1 - right) / (kind - 1)


def reliability(states: Array, share_of_edits: float, level: float) -> tuple[float, float, float]:
    """A person's mean accuracy over their mix of entries, and the interval that holds it with this chance."""
    accuracies = share_of_edits * EDITS + (1 - share_of_edits) * ANSWERS
    order = np.argsort(accuracies)
    # Each state stands for the accuracies up to halfway to its neighbours.
    edges = np.concatenate([[0], (accuracies[order][1:] + accuracies[order][:-1]) / 2, [1]])
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], np.append(0, states[order].cumsum()), edges)
    return float(states @ accuracies), float(low), float(high)
