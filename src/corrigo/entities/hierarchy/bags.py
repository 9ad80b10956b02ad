"""Summed bags. A node stores not its words but the few sums that the factors read, so memory ignores tree shape.

When a subtree moves, its bag is gathered into slots, and one pass over the words of the tree that it leaves or enters
updates the sums of every ancestor and of their children.
"""

import math
from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.forest import NONE, first_mention, next_mention, touch
from corrigo.kernels import Array, subroutine

# Of one node's bag b in one field.
SUMS = np.dtype(
    [
        ("total", np.float64),  # ‖b‖₁
        ("square", np.float64),  # b · b
        ("log_mass", np.float64),  # Σ bᵢ log bᵢ
        ("overlap", np.float64),  # b · (parent - b)
        ("scale", np.float64),  # log(‖b‖₁ + 2), set on rescoring
        ("distinct", np.int32),  # ‖b‖₀
        ("entries", np.int32),  # counts words exactly, where rounding could make an empty bag look otherwise
    ],
    align=True,
)

# One word of the gathered bag.
SLOT = np.dtype(
    [
        ("word", np.int64),
        ("entries", np.int64),
        ("weight", np.float64),
        ("held", np.float64),  # its weight in the ancestor reached, without the gathered bag
        ("found", np.float64),  # its weight among that ancestor's children, not yet in `held`
        ("log_mass", np.float64),  # what the gathered weight adds to that ancestor's `log_mass`
        ("next_found", np.int64),
    ]
)


class SummedBags(NamedTuple):
    starts: Array
    words: Array
    weights: Array
    word_fields: Array
    sums: Array  # [node, field]
    slot_of: Array  # by word; slots count from 1, and 0 means not gathered
    slots: Array
    growth: Array  # by field: what the gathered bag adds to the sums of the ancestor reached


def summed_bags(starts: Array, words: Array, weights: Array, word_fields: Array, shape: tuple[int, int]) -> SummedBags:
    slot_of = np.zeros(len(word_fields), np.uint32)
    slots = np.empty(min(len(words), len(word_fields)) + 1, SLOT)
    growth = np.zeros(shape[1], SUMS)
    # Unsigned indices spare the innermost loops a test for counting from the end.
    starts, words = starts.astype(np.uint64), words.astype(np.uint32)
    return SummedBags(starts, words, weights, word_fields, np.zeros(shape, SUMS), slot_of, slots, growth)


@subroutine
def gather(nodes: Array, bags: SummedBags, node: int) -> int:
    """Sum the node's bag into slots, and return how many it fills."""
    count = 0
    mention = first_mention(nodes, node)
    while mention != NONE:
        for entry in range(bags.starts[mention], bags.starts[mention + 1]):
            word = bags.words[entry]
            if bags.slot_of[word] == 0:
                count += 1
                bags.slot_of[word] = count
                slot = bags.slots[count]
                slot.word = word
                slot.entries = 0
                slot.weight = slot.held = slot.found = 0.0
            slot = bags.slots[bags.slot_of[word]]
            slot.entries += 1
            slot.weight += bags.weights[entry]
        mention = next_mention(nodes, node, mention)
    return count


@subroutine
def release(slot_of: Array, slots: Array, count: int) -> None:
    for index in range(1, count + 1):
        slot_of[slots[index].word] = 0


@subroutine
def log_mass(weight: float) -> float:
    return weight * math.log(weight)


@subroutine
def summarise(nodes: Array, bags: SummedBags, node: int) -> None:
    """Work out the sums of the node's bag and its children's overlaps from scratch, given the children's own sums."""
    count = gather(nodes, bags, node)
    for field in range(len(bags.growth)):
        sums = bags.sums[node, field]
        sums.total = sums.square = sums.log_mass = 0.0
        sums.distinct = sums.entries = 0
    for index in range(1, count + 1):
        slot = bags.slots[index]
        sums = bags.sums[node, bags.word_fields[slot.word]]
        sums.total += slot.weight
        sums.square += slot.weight * slot.weight
        sums.log_mass += log_mass(slot.weight)
        sums.distinct += 1
        sums.entries += slot.entries
    touch(nodes, node)
    nodes[node].bag_changed = True

    child = nodes[node].first_child
    while child != NONE:
        touch(nodes, child)
        for field in range(len(bags.growth)):
            bags.sums[child, field].overlap = -bags.sums[child, field].square
        mention = first_mention(nodes, child)
        while mention != NONE:
            for entry in range(bags.starts[mention], bags.starts[mention + 1]):
                word = bags.words[entry]
                product = bags.weights[entry] * bags.slots[bags.slot_of[word]].weight
                bags.sums[child, bags.word_fields[word]].overlap += product
            mention = next_mention(nodes, child, mention)
        child = nodes[child].next_sibling
    release(bags.slot_of, bags.slots, count)


@subroutine
def carry(nodes: Array, bags: SummedBags, subtree: int, ceiling: int, sign: float) -> None:
    """Add (sign 1) or subtract (sign -1) the subtree's bag at each of its ancestors below `ceiling`."""
    count = gather(nodes, bags, subtree)
    for field in range(len(bags.growth)):
        bags.growth[field] = bags.sums[subtree, field]
    below, node = subtree, nodes[subtree].parent
    while node != ceiling:
        touch(nodes, node)
        nodes[node].bag_changed = True
        nodes[node].size += int(sign) * nodes[subtree].size
        if count > 0:
            grow(bags, below, node, match_siblings(nodes, bags, below, sign), sign)
        below, node = node, nodes[node].parent
    release(bags.slot_of, bags.slots, count)


@subroutine
def match_siblings(nodes: Array, bags: SummedBags, node: int, sign: float) -> int:
    """Update the overlaps of the node's siblings. Return the head of the list of slots whose words they hold."""
    head = 0
    sibling = nodes[nodes[node].parent].first_child
    while sibling != NONE:
        if sibling != node:
            touch(nodes, sibling)
            mention = first_mention(nodes, sibling)
            while mention != NONE:
                for entry in range(bags.starts[mention], bags.starts[mention + 1]):
                    index = bags.slot_of[bags.words[entry]]
                    if index != 0:
                        slot, weight = bags.slots[index], bags.weights[entry]
                        bags.sums[sibling, bags.word_fields[slot.word]].overlap += sign * weight * slot.weight
                        if slot.found == 0.0:
                            slot.next_found, head = head, index
                        slot.found += weight
                mention = next_mention(nodes, sibling, mention)
        sibling = nodes[sibling].next_sibling
    return head


@subroutine
def grow(bags: SummedBags, child: int, parent: int, found: int, sign: float) -> None:
    """Update the parent's sums and the child's overlap, given the slots found among the child's siblings."""
    while found != 0:
        slot = bags.slots[found]
        field = bags.word_fields[slot.word]
        growth = bags.growth[field]
        if slot.held == 0.0:
            growth.distinct -= 1
            slot.log_mass = log_mass(slot.weight)
        slot.held += slot.found
        added = log_mass(slot.held + slot.weight) - log_mass(slot.held)
        growth.log_mass += added - slot.log_mass
        growth.square += 2.0 * slot.found * slot.weight
        bags.sums[child, field].overlap += sign * slot.found * slot.weight
        slot.log_mass, slot.found = added, 0.0
        found = slot.next_found
    for field in range(len(bags.growth)):
        sums, growth = bags.sums[parent, field], bags.growth[field]
        sums.total += sign * growth.total
        sums.square += sign * growth.square
        sums.log_mass += sign * growth.log_mass
        sums.distinct += int(sign) * growth.distinct
        sums.entries += int(sign) * growth.entries
