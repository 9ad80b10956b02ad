"""Applying feedback to one region: a forest that satisfies the binding statements, then the moves."""

from collections.abc import Sequence

import numpy as np

from corrigo.entities import hierarchy
from corrigo.entities.edges import ENTITY_LINKAGE, Edges
from corrigo.entities.groups import Pairs, first_members, joined, renumbered
from corrigo.entities.linkage import FORBIDDEN, Linkage, agglomerate, components
from corrigo.entities.moves import STEPS_PER_RECORD, Mover, link_weights
from corrigo.entities.statements import Constraints, Statement
from corrigo.kernels import Array

BINDING = 1e6
# A named user outweighs a doubt, but not strong evidence.
USER_WEIGHT = 3.0
FEWEST_STEPS, MOST_STEPS = 500, 3000
# What is left of the doubt about the edges beside one that was confirmed.
DOUBT_LEFT = 0.02


def corrected(
    mover: Mover, records: Array, labels: Array, edges: Edges, statements: Sequence[Statement]
) -> tuple[Array, Array]:
    """New labels for a region's records and new chances for its edges, all numbered by their place in `records`."""
    constraints = Constraints(statements)
    same, different = constraints.same, constraints.different
    bound = components(len(records), same)
    entities = _feasible(labels, edges, same, different, bound)
    pieces = renumbered(np.unique(entities.astype(np.int64) << 32 | labels, return_inverse=True)[1])

    links = link_weights(edges, pieces)
    # Two groups are one entity or they are not. That is one question, however many records they have.
    said_same = joined(same, *(each.pairs() for each in statements if each.same and not each.binding))
    questioned = _beside(edges.pairs, said_same, pieces)
    links[questioned] /= np.minimum(*edges.pairs.take(questioned).through(np.bincount(pieces)[pieces]))

    parents = hierarchy.nested_forest(bound, pieces[first_members(bound)], entities)
    steps = int(np.clip(STEPS_PER_RECORD * len(records), FEWEST_STEPS, MOST_STEPS))
    entities = mover.settle(records, parents, edges, links, _edit_links(statements, same, different), steps)
    return entities, _informed(edges, entities, pieces, bound, same, different)


def _feasible(labels: Array, edges: Edges, same: Pairs, different: Pairs, bound: Array) -> Array:
    """Merge the entities that links join. Build any that then holds a separated pair again, from its bound groups."""
    merged = components(labels.max() + 1, same.through(labels))[labels]
    broken = np.isin(merged, merged[different.left[different.agree(merged)]])
    if not broken.any():
        return merged
    inside = edges.take(edges.pairs.agree(merged) & broken[edges.pairs.left] & ~edges.pairs.agree(bound))
    sizes = np.bincount(bound)
    contacts, apart = inside.contacts(bound, sizes), different.through(bound)
    scores = np.concatenate([contacts.chances, np.full(len(apart.left), FORBIDDEN)])
    linkage = Linkage(ENTITY_LINKAGE.floor, ENTITY_LINKAGE.floor / 2)
    rebuilt = agglomerate(len(sizes), joined(contacts.groups, apart), scores, linkage, sizes)[bound]
    return renumbered(np.where(broken, len(labels) + rebuilt, merged))


def _edit_links(statements: Sequence[Statement], same: Pairs, different: Pairs) -> hierarchy.Links:
    parts = [(same, BINDING), (different, -BINDING)]
    for statement in statements:
        if not statement.binding:
            # A separation has many pairs, but weighs on each record as one statement.
            weight = USER_WEIGHT if statement.same else -USER_WEIGHT / max(len(statement.left), len(statement.right))
            parts.append((statement.pairs(), weight))
    weights = np.concatenate([np.full(len(pairs.left), weight) for pairs, weight in parts])
    return hierarchy.Links(*joined(*(pairs for pairs, _ in parts)), weights)


def _informed(edges: Edges, entities: Array, pieces: Array, bound: Array, same: Pairs, different: Pairs) -> Array:
    """The chances once the binding statements are known."""
    confirmed = _beside(edges.pairs, same, pieces) | _beside(edges.pairs, same, edges.tight_groups(pieces))
    chances = edges.chances.copy()
    raised = confirmed & edges.pairs.agree(entities)
    chances[raised] = np.minimum(1 - DOUBT_LEFT * (1 - chances[raised]), np.nextafter(np.float32(1), 0))
    chances[edges.pairs.agree(bound)] = 1
    chances[_beside(edges.pairs, different, entities)] = 0
    return chances


def _beside(pairs: Pairs, others: Pairs, labels: Array) -> Array:
    """Whether each pair joins the same two distinct groups as one of the others."""
    beside: Array = np.isin(pairs.through(labels).keys(), others.through(labels).keys()) & ~pairs.agree(labels)
    return beside
