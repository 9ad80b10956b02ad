"""The forest that moves work on: one record a node, with children in linked lists.

The last record is a sentinel that `NONE` indexes. It stands above every root, its `next_sibling` heads the list of
spare nodes, and its `next_touched` heads the list of nodes that the current move has changed.
"""

import numpy as np

from corrigo.kernels import Array, subroutine

NONE = -1

NODE = np.dtype(
    [
        ("parent", np.int64),
        ("first_child", np.int64),
        ("next_sibling", np.int64),
        ("size", np.int64),  # mentions beneath; 0 for a spare node
        ("next_touched", np.int64),
        ("name_penalty", np.float64),
        ("bag_penalty", np.float64),
        ("score", np.float64),  # the node's own factors and its cosines with its parent
        ("touched", np.bool_),
        ("bag_changed", np.bool_),
    ],
    align=True,
)


def unlinked_nodes(mentions: int, used: int) -> Array:
    """Room for every forest over the mentions. The nodes from `used` on are spare."""
    # A forest has fewer inner nodes than mentions, which leaves a record for the sentinel.
    count = max(2 * mentions, 1)
    nodes = np.zeros(count, NODE)
    for link in ("parent", "first_child", "next_sibling", "next_touched"):
        nodes[link] = NONE
    nodes["next_sibling"][used + 1 :] = np.arange(used, count - 1)
    nodes["size"][NONE] = mentions + 1
    return nodes


def parent_array(nodes: Array) -> Array:
    """The parents of the nodes in use, numbered without gaps."""
    used = nodes["size"][:NONE] > 0
    numbers = np.append(np.cumsum(used) - 1, NONE)
    parents: Array = numbers[nodes["parent"][:NONE][used]]
    return parents


@subroutine
def touch(nodes: Array, node: int) -> None:
    """Note that the node must be rescored, and restored if the move is refused."""
    if not nodes[node].touched:
        nodes[node].touched = True
        nodes[node].next_touched = nodes[NONE].next_touched
        nodes[NONE].next_touched = node


@subroutine
def link(nodes: Array, child: int, parent: int) -> None:
    """Hang a root beneath `parent`, unless that is `NONE`."""
    touch(nodes, child)
    if parent != NONE:
        touch(nodes, parent)
        nodes[child].parent = parent
        nodes[child].next_sibling = nodes[parent].first_child
        nodes[parent].first_child = child


@subroutine
def unlink(nodes: Array, child: int) -> None:
    """Make the node a root."""
    touch(nodes, child)
    parent = nodes[child].parent
    if parent == NONE:
        return
    before = nodes[parent].first_child
    if before == child:
        touch(nodes, parent)
        nodes[parent].first_child = nodes[child].next_sibling
    else:
        while nodes[before].next_sibling != child:
            before = nodes[before].next_sibling
        touch(nodes, before)
        nodes[before].next_sibling = nodes[child].next_sibling
    nodes[child].parent = nodes[child].next_sibling = NONE


@subroutine
def insert_above(nodes: Array, child: int) -> int:
    """Put a spare node between the child and its parent."""
    node: int = nodes[NONE].next_sibling
    touch(nodes, node)
    nodes[NONE].next_sibling = nodes[node].next_sibling
    nodes[node].next_sibling = NONE
    nodes[node].size = nodes[child].size
    nodes[node].name_penalty = nodes[child].name_penalty
    nodes[node].bag_changed = True
    parent = nodes[child].parent
    unlink(nodes, child)
    link(nodes, node, parent)
    link(nodes, child, node)
    return node


@subroutine
def dissolve(nodes: Array, node: int) -> None:
    """Hand the node's children to its parent, and make it spare."""
    parent = nodes[node].parent
    unlink(nodes, node)
    while nodes[node].first_child != NONE:
        child = nodes[node].first_child
        unlink(nodes, child)
        link(nodes, child, parent)
    nodes[node].size = 0
    nodes[node].next_sibling = nodes[NONE].next_sibling
    nodes[NONE].next_sibling = node


@subroutine
def count_children(nodes: Array, node: int) -> int:
    count = 0
    child = nodes[node].first_child
    while child != NONE:
        count += 1
        child = nodes[child].next_sibling
    return count


@subroutine
def root_of(nodes: Array, node: int) -> int:
    while nodes[node].parent != NONE:
        node = nodes[node].parent
    return node


@subroutine
def common_ancestor(nodes: Array, a: int, b: int) -> int:
    """The lowest node at or above both, or `NONE` if they are in different trees."""
    while a != b:
        if nodes[a].size < nodes[b].size:
            a = nodes[a].parent
        else:
            b = nodes[b].parent
    return a


@subroutine
def first_mention(nodes: Array, node: int) -> int:
    while nodes[node].first_child != NONE:
        node = nodes[node].first_child
    return node


@subroutine
def next_mention(nodes: Array, top: int, mention: int) -> int:
    """The mention after this one beneath `top`, or `NONE`."""
    node = mention
    while node != top and nodes[node].next_sibling == NONE:
        node = nodes[node].parent
    return NONE if node == top else first_mention(nodes, nodes[node].next_sibling)
