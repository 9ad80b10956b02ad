"""Applying feedback to one region: first what binds, and then what is weighed."""

from collections.abc import Sequence

import numpy as np

from corrigo.entities import hierarchy
from corrigo.entities.edges import LEAST_DOUBT, TIGHT_LINKAGE, Edges
from corrigo.entities.groups import Pairs, first_members, numbered, renumbered
from corrigo.entities.linkage import components
from corrigo.entities.moves import STEPS_PER_RECORD, Mover, link_weights
from corrigo.entities.parting import parted
from corrigo.entities.rules import Rules
from corrigo.entities.statements import Constraints, Statement
from corrigo.entities.weighing import Votes, weighed
from corrigo.kernels import Array

FEWEST_STEPS, MOST_STEPS = 500, 3000
# What each answer leaves of the odds against it, for the groups of its two records. Either may be a stray in its group.
DOUBT_LEFT, HOPE_LEFT = 0.1, 0.1
# Added to the chances that favour the present entities, so that an edit does not tip close calls around it.
INERTIA = 0.1


def corrected(
    mover: Mover, rules: Rules, records: Array, labels: Array, edges: Edges, statements: Sequence[Statement]
) -> tuple[Array, Array]:
    """New labels for a region's records and new chances for its edges, all numbered by their place in `records`."""
    constraints, chances = Constraints(statements), edges.chances
    same, different = constraints.same, constraints.different
    if any(statement.binding for statement in statements):
        labels, chances = _bound(mover, records, labels, edges, same, different)
    if opinions := [statement for statement in statements if not statement.binding]:
        labels, chances = weighed(labels, Edges(edges.pairs, chances), opinions, same, different)
    return rules.enforced(labels, Edges(edges.pairs, chances), same, different), chances


def _bound(
    mover: Mover, records: Array, labels: Array, edges: Edges, same: Pairs, different: Pairs
) -> tuple[Array, Array]:
    """A forest that satisfies the binding pairs, and then the moves."""
    bound = components(len(records), same)
    confirmed, doubted = _weighed(edges, labels, same, different)
    entities = parted(components(labels.max() + 1, same.through(labels))[labels], doubted, different, bound)
    pieces = renumbered(numbered(entities.astype(np.int64) << 32 | labels)[1])

    held = edges.chances + INERTIA * np.where(edges.pairs.agree(entities), 1, -1)
    links = link_weights(Edges(edges.pairs, held), pieces)
    # Two groups are one entity or they are not. That is one question, however many records they have.
    questioned = _beside(edges.pairs, same, pieces) > 0
    links[questioned] /= np.minimum(*edges.pairs.take(questioned).through(np.bincount(pieces)[pieces]))

    parents = hierarchy.nested_forest(bound, pieces[first_members(bound)], entities)
    steps = int(np.clip(STEPS_PER_RECORD * len(records), FEWEST_STEPS, MOST_STEPS))
    votes = Votes.binding(same, different)
    entities = mover.settle(records, parents, edges, links, hierarchy.Links(*votes.pairs, votes.weights), steps)
    chances = np.where(edges.pairs.agree(entities), confirmed.chances, edges.chances)
    chances[edges.pairs.agree(bound)] = 1
    return entities, _denied(Edges(edges.pairs, chances), entities, bound, different)


def _weighed(edges: Edges, labels: Array, same: Pairs, different: Pairs) -> tuple[Edges, Edges]:
    """The edges after the confirmations, and after the denials too.

    An answer bears on the largest groups that kept its pair apart. One denial may be a stray's, but many are not.
    """
    levels = [*edges.subentities(labels), labels]
    confirmations, denials = (
        np.max([_beside(edges.pairs, pairs, parts) for parts in levels], axis=0) for pairs in (same, different)
    )
    raised = np.minimum(1 - DOUBT_LEFT**confirmations * (1 - edges.chances), 1 - LEAST_DOUBT).astype(np.float32)
    chances = np.where(confirmations, raised, edges.chances)
    return Edges(edges.pairs, chances), Edges(edges.pairs, chances * 0.5 ** (denials - 2 * confirmations).clip(0))


def _denied(edges: Edges, entities: Array, bound: Array, different: Pairs) -> Array:
    """The chances with little hope between the entities of each separated pair, and none between its tight groups."""
    if not len(different.left):
        return edges.chances
    chances = (HOPE_LEFT ** _beside(edges.pairs, different, entities) * edges.chances).astype(np.float32)
    chances[_beside(edges.pairs, different, edges.agglomerated(bound, TIGHT_LINKAGE, different)) > 0] = 0
    return chances


def _beside(pairs: Pairs, others: Pairs, labels: Array) -> Array:
    """For each pair, how many of the others join the same two distinct groups."""
    keys, known = pairs.through(labels).keys(), np.sort(others.through(labels).keys())
    counts: Array = (known.searchsorted(keys, "right") - known.searchsorted(keys)) * ~pairs.agree(labels)
    return counts
