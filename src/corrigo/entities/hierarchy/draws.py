"""Random nodes of a forest, and the chances that the Hastings correction needs."""

from corrigo.entities.hierarchy.forest import NONE
from corrigo.kernels import Array, subroutine, uniform

# The chance of taking the mention itself, and that of taking its root. The rest is spread over the whole path, where
# alone it would seldom move a mention or an entity of a deep tree.
END_CHANCE = 1 / 3


@subroutine
def depth_of(nodes: Array, node: int) -> int:
    depth = 0
    while nodes[node].parent != NONE:
        node = nodes[node].parent
        depth += 1
    return depth


@subroutine
def draw_ancestor(nodes: Array, mention: int, random: Array) -> int:
    """The mention or a node above it."""
    draw = uniform(random)
    if draw < END_CHANCE:
        return mention
    depth = depth_of(nodes, mention)
    node = mention
    for _ in range(depth if draw < 2 * END_CHANCE else int(uniform(random) * (depth + 1))):
        node = nodes[node].parent
    return node


@subroutine
def ancestor_chance(nodes: Array, mention: int, node: int) -> float:
    """The probability that `draw_ancestor` returns this node, which is at or above the mention."""
    chance = (1 - 2 * END_CHANCE) / (depth_of(nodes, mention) + 1)
    if node == mention:
        chance += END_CHANCE
    if nodes[node].parent == NONE:
        chance += END_CHANCE
    return chance


@subroutine
def draw_mention(nodes: Array, node: int, random: Array) -> int:
    """One of the mentions beneath the node, all equally likely."""
    rank = int(uniform(random) * nodes[node].size)
    while nodes[node].first_child != NONE:
        node = nodes[node].first_child
        while rank >= nodes[node].size:
            rank -= nodes[node].size
            node = nodes[node].next_sibling
    return node
