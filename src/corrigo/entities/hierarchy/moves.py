"""The moves. Each changes the world in place, and returns its Hastings ratio: the chance of its reverse over its own.

A ratio of zero means that there was nothing to do.
"""

import math

from corrigo.entities.hierarchy.bags import carry, summarise
from corrigo.entities.hierarchy.canopies import CanopyIndex, draw_partner, partner_chance
from corrigo.entities.hierarchy.draws import ancestor_chance, draw_ancestor, draw_mention
from corrigo.entities.hierarchy.forest import (
    NONE,
    common_ancestor,
    count_children,
    dissolve,
    insert_above,
    link,
    root_of,
    unlink,
)
from corrigo.entities.hierarchy.names import count_names, tally_names
from corrigo.entities.hierarchy.pairs import affinity
from corrigo.entities.hierarchy.world import World
from corrigo.kernels import Array, subroutine, uniform

DETACH_CHANCE = 0.125
# A node may sit among mentions that share no canopy with it, and then no draw would put it back. Counting that as
# this unlikely, not as impossible, lets a cold sampler free it for any gain above 28 times the temperature.
LEAST_CHANCE = 1e-12


@subroutine
def relocate(world: World, canopies: CanopyIndex, mention: int, node: int, random: Array) -> tuple[float, float]:
    """Detach the node, attach it beneath a target, or join the two. Also returns the gain in pair factors.

    The target is drawn through a partner of the mention. The reverse move needs a partner at the node's origin, so
    one is drawn there; the chance of that draw, 1 / size, enters the ratio in each direction.
    """
    nodes, parent = world.nodes, world.nodes[node].parent
    dissolves = parent != NONE and count_children(nodes, parent) == 2
    partner = target = meeting = NONE
    joins = False
    if uniform(random) >= DETACH_CHANCE:
        partner = draw_partner(canopies, mention, random)
        if partner == NONE or common_ancestor(nodes, node, partner) == node:
            return 0.0, 0.0
        target = draw_ancestor(nodes, partner, random)
        joins = target == partner or uniform(random) < 0.5
        meeting = common_ancestor(nodes, node, target)
    if target == parent and (dissolves or not joins):
        return 0.0, 0.0
    forward = route_chance(nodes, canopies, mention, node, partner, target)

    # A move within a tree changes no bag above the node where its two paths meet, and no pair factor.
    ceiling = nodes[meeting].parent
    gain, ratio = 0.0, 1.0
    origin = former_partner = NONE
    if parent != NONE:
        origin = prune(world, node, dissolves, ceiling)
        former_partner = draw_mention(nodes, origin, random)
        ratio *= nodes[origin].size
        if meeting == NONE:
            gain -= affinity(nodes, world.pairs, node, root_of(nodes, origin))
    if target != NONE:
        ratio /= nodes[target].size
        if meeting == NONE:
            gain += affinity(nodes, world.pairs, node, root_of(nodes, target))
        graft(world, node, target, joins, ceiling)
    return ratio * route_chance(nodes, canopies, mention, node, former_partner, origin) / forward, gain


@subroutine
def route_chance(nodes: Array, canopies: CanopyIndex, mention: int, node: int, partner: int, target: int) -> float:
    """The probability of drawing, from the mention, this node, partner and target, and one way to put them together."""
    chance = ancestor_chance(nodes, mention, node)
    if target == NONE:
        return chance * DETACH_CHANCE
    chance *= (1 - DETACH_CHANCE) * max(partner_chance(canopies, mention, partner), LEAST_CHANCE)
    return chance * ancestor_chance(nodes, partner, target) * (1.0 if target == partner else 0.5)


@subroutine
def prune(world: World, node: int, dissolves: bool, ceiling: int) -> int:
    """Make the node a root. Return its former parent, or the sibling that takes the place of a dissolved parent."""
    nodes, sums = world.nodes, world.bags.sums
    parent: int = nodes[node].parent
    names = count_names(world.names.tallies, sums, parent)
    carry(nodes, world.bags, node, ceiling, -1.0)
    unlink(nodes, node)
    if count_names(world.names.tallies, sums, parent) != names:
        tally_names(nodes, world.names, parent, ceiling)
    if not dissolves:
        return parent
    sibling: int = nodes[parent].first_child
    dissolve(nodes, parent)
    for field in range(sums.shape[1]):
        sums[sibling, field].overlap = sums[parent, field].overlap
    return sibling


@subroutine
def graft(world: World, node: int, target: int, joins: bool, ceiling: int) -> None:
    """Hang a root beneath the target, or join the two beneath a new node in the target's place."""
    nodes, sums = world.nodes, world.bags.sums
    parent = insert_above(nodes, target) if joins else target
    link(nodes, node, parent)
    for field in range(sums.shape[1]):
        sums[node, field].overlap = 0.0
        if joins:
            sums[parent, field] = sums[target, field]
            sums[target, field].overlap = 0.0
    names = count_names(world.names.tallies, sums, parent)
    carry(nodes, world.bags, node, ceiling, 1.0)
    if count_names(world.names.tallies, sums, parent) != names:
        tally_names(nodes, world.names, parent, ceiling)


@subroutine
def collapse(world: World, mention: int, node: int) -> float:
    """Hand the node and its siblings to their grandparent."""
    nodes, parent = world.nodes, world.nodes[node].parent
    grandparent = nodes[parent].parent
    if grandparent == NONE:
        return 0.0
    forward = ancestor_chance(nodes, mention, node)
    reverse = subset_chance(count_children(nodes, parent) - 1, count_children(nodes, grandparent) - 1)
    dissolve(nodes, parent)
    summarise(nodes, world.bags, grandparent)
    return reverse * ancestor_chance(nodes, mention, node) / forward


@subroutine
def group(world: World, mention: int, node: int, random: Array) -> float:
    """Put the node and some of its siblings beneath a new sub-entity. This is the reverse of a collapse."""
    nodes, parent = world.nodes, world.nodes[node].parent
    siblings = 0 if parent == NONE else count_children(nodes, parent) - 1
    if siblings < 2:
        return 0.0
    forward = ancestor_chance(nodes, mention, node)
    subentity = insert_above(nodes, node)
    share, taken = uniform(random), 0
    sibling = nodes[parent].first_child
    while sibling != NONE:
        following = nodes[sibling].next_sibling
        if sibling != subentity and uniform(random) < share:
            unlink(nodes, sibling)
            link(nodes, sibling, subentity)
            nodes[subentity].size += nodes[sibling].size
            taken += 1
        sibling = following
    if taken == 0 or taken == siblings:
        return 0.0
    summarise(nodes, world.bags, subentity)
    summarise(nodes, world.bags, parent)
    tally_names(nodes, world.names, subentity, parent)
    return ancestor_chance(nodes, mention, node) / (forward * subset_chance(taken, siblings - taken))


@subroutine
def subset_chance(taken: int, left: int) -> float:
    """The probability that `group` takes one given subset of siblings, over all values of its random share."""
    return math.exp(math.lgamma(taken + 1.0) + math.lgamma(left + 1.0) - math.lgamma(taken + left + 2.0))
