"""Metropolis-Hastings over forests: a sampler at temperature 1, and a hill climber near 0."""

import math
from typing import NamedTuple

import numpy as np

from corrigo.entities.hierarchy.canopies import Canopies, CanopyIndex, index_canopies
from corrigo.entities.hierarchy.draws import draw_ancestor
from corrigo.entities.hierarchy.factors import rescore
from corrigo.entities.hierarchy.forest import parent_array
from corrigo.entities.hierarchy.model import Model
from corrigo.entities.hierarchy.moves import collapse, group, relocate
from corrigo.entities.hierarchy.parents import roots
from corrigo.entities.hierarchy.world import World, bare_world, copy_touched, plant
from corrigo.kernels import Array, kernel, random_state, uniform

PAPER_TEMPERATURE = 0.001
# Each is the other's reverse, so the two must be equally likely.
COLLAPSE_OR_GROUP_CHANCE = 0.05
NO_FOREST = np.empty(0, np.int64)
NO_CANOPIES = Canopies(np.zeros(1, np.int64), np.empty(0, np.int64))


class Sample(NamedTuple):
    parents: Array
    entities: Array  # each mention's root, as an index into `parents`
    score: float


class Sampler:
    """A chain that starts from `parents`, or from singletons, and goes on from where it stopped with each `run`."""

    def __init__(self, model: Model, canopies: Canopies, parents: Array | None = None, seed: int = 0) -> None:
        parents = np.full(model.mentions, -1, np.int64) if parents is None else np.array(parents, np.int64)
        self._mentions = model.mentions
        self._world = bare_world(model, parents)
        self._canopies = index_canopies(canopies, model.mentions)
        self._random = random_state(seed)
        self.score = _advance(self._world, self._canopies, parents, 0, 1.0, self._random)

    def run(self, steps: int, temperature: float = PAPER_TEMPERATURE) -> None:
        if self._mentions > 1:
            self.score += _advance(self._world, self._canopies, NO_FOREST, int(steps), float(temperature), self._random)

    def current(self) -> Sample:
        parents = parent_array(self._world.nodes)
        return Sample(parents, roots(parents)[: self._mentions], self.score)


def sample(
    model: Model,
    canopies: Canopies,
    parents: Array | None = None,
    *,
    steps: int,
    temperature: float = PAPER_TEMPERATURE,
    seed: int = 0,
) -> Sample:
    sampler = Sampler(model, canopies, parents, seed)
    sampler.run(steps, temperature)
    return sampler.current()


def score(model: Model, parents: Array) -> float:
    """The log-score of a forest, worked out from scratch."""
    return Sampler(model, NO_CANOPIES, parents).score


def tree_scores(model: Model, parents: Array) -> Array:
    """For each mention, the log-score of its tree, without links and sources."""
    above = roots(parents)
    own = Sampler(model, NO_CANOPIES, parents)._world.nodes["score"][: len(parents)]
    return np.bincount(above, own)[above[: model.mentions]]


@kernel
def _advance(
    world: World, canopies: CanopyIndex, parents: Array, steps: int, temperature: float, random: Array
) -> float:
    """Plant `parents` if there are any, take the steps, and return the score gained.

    Planting and stepping share one entry point because each would compile its own copy of what they have in common.
    """
    nodes, sums = world.nodes, world.bags.sums
    total = plant(world, parents)
    for _ in range(steps):
        mention = int(uniform(random) * len(world.pairs.marked))
        node = draw_ancestor(nodes, mention, random)
        move, gain = uniform(random), 0.0
        if move < COLLAPSE_OR_GROUP_CHANCE:
            ratio = collapse(world, mention, node)
        elif move < 2 * COLLAPSE_OR_GROUP_CHANCE:
            ratio = group(world, mention, node, random)
        else:
            ratio, gain = relocate(world, canopies, mention, node, random)
        if ratio > 0.0:
            gain += rescore(nodes, sums, world.factors)
        if ratio > 0.0 and gain > temperature * math.log(uniform(random) / ratio):
            total += gain
            copy_touched(nodes, nodes, sums, world.kept_nodes, world.kept_sums)
        else:
            copy_touched(nodes, world.kept_nodes, world.kept_sums, nodes, sums)
    return total
