"""Gibbs sampling: independent chains on all cores, and a measure of how far they disagree."""

import numpy as np

from corrigo.graph import lookup
from corrigo.graph.blocks import Blocks, narrow_groups, shrinking
from corrigo.graph.compiled import in_parallel
from corrigo.graph.flat import INDEX, FlatGraph, best_states, positions, subgraph
from corrigo.graph.settings import Settings
from corrigo.kernels import Array, random_state

STRONG_SPREAD = 5.0  # one variable at a time seldom crosses a factor whose log-weights differ by more
SPLIT_SIZE = 256  # variables of the first blocks into which too wide a set is split
MOST_R_HAT = 1.05
UPDATES_PER_CHAIN, FEWEST_SWEEPS, MOST_SWEEPS = 20_000_000, 400, 10_000


class Gibbs:
    def __init__(self, graph: FlatGraph, settings: Settings) -> None:
        count = len(graph.state_start) - 1
        usual = min(max(UPDATES_PER_CHAIN // max(count, 1), FEWEST_SWEEPS), MOST_SWEEPS)
        self._graph, self._settings, self.sweeps = graph, settings, int(settings.sweeps or usual)
        self.r_hat = np.full(count, np.nan, np.float32)  # by variable

    def solve(self, variables: Array, potentials: Array, probabilities: Array) -> Array:
        """Write the marginals of `variables`, which make up whole components. Returns whether each has settled."""
        half = self.sweeps // 2
        asked, variables = variables, np.sort(variables)
        states = positions(self._graph.state_start, variables)
        graph = self._graph if len(variables) == len(self.r_hat) else subgraph(self._graph, variables)
        sampler = Sampler(graph, potentials[states])

        def halves(seed: np.random.SeedSequence) -> list[Array]:
            chain = Chain(sampler, np.random.default_rng(seed))
            chain.run(self.sweeps // 4)
            return [chain.run(half).astype(np.float32), chain.run(self.sweeps - half).astype(np.float32)]

        seeds = np.random.SeedSequence(self._settings.seed).spawn(self._settings.chains)
        means = np.concatenate(in_parallel(halves, seeds))
        mean = means.mean(axis=0, dtype=np.float64)
        probabilities[states] = mean / np.add.reduceat(mean, graph.state_start[:-1]).repeat(np.diff(graph.state_start))
        self.r_hat[variables] = np.maximum.reduceat(split_r_hat(means), graph.state_start[:-1])
        settled: Array = self.r_hat[asked] <= MOST_R_HAT
        return settled


def split_r_hat(means: Array) -> Array:
    """Gelman and Rubin's ratio of total to within-chain spread for each state, from its mean in each half chain."""
    within = (means * (1 - means)).mean(axis=0)
    ratio: Array = np.sqrt(1 + means.var(axis=0, ddof=1) / np.maximum(within, 1e-6))
    return ratio


class Sampler:
    """What chains share. Variables tied by zeros or strong factors are drawn in blocks, or they could never move."""

    def __init__(self, graph: FlatGraph, potentials: Array) -> None:
        self.graph, self.potentials = graph, potentials
        strong, hard = graph.spread > STRONG_SPREAD, np.isinf(graph.spread)
        is_rest = np.zeros(len(graph.state_start) - 1, bool)
        is_rest[graph.scope[positions(graph.scope_start, np.flatnonzero(strong))]] = True
        self.lookup = lookup.tabulate(graph, potentials, np.flatnonzero(~is_rest).astype(INDEX))
        is_rest[:] = True
        is_rest[self.lookup.variables] = False
        attempts = [(strong, len(is_rest)), (hard, len(is_rest)), *shrinking(hard, SPLIT_SIZE)]
        self.blocks = Blocks(graph, narrow_groups(graph, np.flatnonzero(is_rest).astype(INDEX), attempts))


class Chain:
    def __init__(self, sampler: Sampler, generator: np.random.Generator) -> None:
        self._sampler, self._room = sampler, sampler.blocks.room()
        self._random = random_state(int(generator.integers(2**63)))
        # Starts are spread evenly over the allowed states, so that chains which cannot mix disagree.
        noise = np.where(sampler.potentials > -np.inf, generator.random(len(sampler.potentials)), -1)
        self.assignment = best_states(sampler.graph, noise)
        sampler.blocks.repair(sampler.potentials, self.assignment, self._random)

    def run(self, sweeps: int) -> Array:
        """Each state's mean chance over some more sweeps. Chances vary less than counts of draws would."""
        sampler = self._sampler
        totals, seconds = np.zeros(len(sampler.potentials)), np.zeros(len(sampler.lookup.variables))
        for _ in range(sweeps):
            lookup.sample(sampler.lookup, self.assignment, self._random, seconds)
            sampler.blocks.sample(sampler.potentials, self.assignment, self._room, self._random, totals)
        firsts = sampler.graph.state_start[sampler.lookup.variables]
        totals[firsts], totals[firsts + 1] = sweeps - seconds, seconds
        return totals / max(sweeps, 1)
