import itertools

import numpy as np
import pytest

from corrigo.graph import FactorGraph


class Small:
    """A random graph beside its joint table, which is worked out the obvious way."""

    def __init__(self, seed, *, zeros=0.0, tree=False, scale=1.0, most=8, factors=1.5, new=FactorGraph):
        self.random = random = np.random.default_rng(seed)
        self.zeros, self.scale = zeros, scale
        size = int(random.integers(2, most + 1))
        self.counts = random.choice([1, 2, 2, 2, 2, 3, 3, 4] if seed % 3 else [2], size)
        self.graph, self.logs = new(), np.zeros(self.counts)
        self.graph.add_variables(size, self.counts)
        for variable in range(size):
            if random.random() < 0.7:
                self.add([variable])
        if tree:
            waiting = random.permutation(size).tolist()
            joined = [waiting.pop()]
            while waiting:
                more = [waiting.pop() for _ in range(min(len(waiting), random.choice([1, 1, 2, 3])))]
                self.add(random.permutation([random.choice(joined), *more] if random.random() < 0.9 else more))
                joined += more
        else:
            for _ in range(int(size * factors)):
                self.add(random.permutation(size)[: random.choice([2, 2, 2, 3, 4])])
        if zeros and random.random() < 0.5:
            variable = int(random.integers(size))
            state = int(random.integers(self.counts[variable]))
            self.graph.observe(variable, state)
            self.logs = self.logs + self.spread([variable], self.clamp(variable, state))

    def draw(self, shape):
        logs = np.where(self.random.random(shape) < self.zeros, -np.inf, self.random.normal(0, self.scale, shape))
        return logs if np.isfinite(logs).any() else self.draw(shape)

    def add(self, scope):
        shape, kind = self.counts[scope], self.random.random()
        if len(scope) == 2 and shape[0] == shape[1] and kind < 0.3:
            same, different = self.draw(2)
            self.graph.add_agreements([scope], same, different, log=True)
            logs = np.where(np.eye(shape[0]), same, different)
        elif len(scope) > 2 and (shape[:-1] == 2).all() and kind < 0.3:
            weights = self.draw((self.random.integers(2, len(scope) + 1), shape[-1]))
            self.graph.add_count_factor(scope[:-1], weights, result=scope[-1], log=True)
            logs = weights[np.minimum(np.indices(shape[:-1]).sum(axis=0), len(weights) - 1)]
        else:
            logs = self.draw(shape)
            self.graph.add_factor(scope, logs, log=True)
        self.logs = self.logs + self.spread(scope, logs)

    def spread(self, scope, logs):
        return logs[tuple(np.indices(self.counts)[scope])]

    def clamp(self, variable, state):
        return np.where(np.arange(self.counts[variable]) == state, 0, -np.inf)

    def joint(self, feedback=None):
        """Log-weights, with the feedback."""
        logs = self.logs
        for variable, factor in (feedback or {}).items():
            if factor is not None:
                with np.errstate(divide="ignore"):
                    own = self.clamp(variable, factor) if isinstance(factor, int) else np.log(factor)
                logs = logs + self.spread([variable], own)
        return logs

    def marginals(self, feedback=None):
        """One flat array, or None if nothing is possible."""
        logs = self.joint(feedback)
        if logs.max() == -np.inf:
            return None
        joint = np.exp(logs - logs.max())
        sums = [np.moveaxis(joint, axis, 0).reshape(count, -1).sum(axis=1) for axis, count in enumerate(self.counts)]
        return np.concatenate(sums) / joint.sum()

    def feedback(self):
        """Clamps, soft factors and retractions on a few variables."""
        batch = {}
        for variable in self.random.permutation(len(self.counts))[: self.random.integers(1, 4)].tolist():
            count = self.counts[variable]
            logs = self.draw(count) / self.scale
            batch[variable] = [int(self.random.integers(count)), np.exp(logs), None][self.random.integers(3)]
        return batch


@pytest.fixture
def small():
    return Small


@pytest.fixture
def grid():
    def build(side, strength=0.5, seed=0, new=FactorGraph):
        random, graph = np.random.default_rng(seed), new()
        ids = graph.add_variables(side * side).reshape(side, side)
        pairs = np.concatenate([np.c_[a[:-1].ravel(), a[1:].ravel()] for a in (ids.T, ids)])
        spin = np.array([-1.0, 1.0])
        graph.add_factors(ids.reshape(-1, 1), random.uniform(-0.5, 0.5, (ids.size, 1)) * spin, log=True)
        graph.add_factors(
            pairs, random.uniform(-strength, strength, (len(pairs), 1, 1)) * np.outer(spin, spin), log=True
        )
        return graph

    return build


@pytest.fixture
def magnet():
    """Every variable pulls every other its way. Belief propagation settles in one of the two modes."""

    def build(size):
        graph = FactorGraph()
        ids = graph.add_variables(size)
        graph.add_agreements(list(itertools.combinations(ids, 2)), 3.0)
        graph.add_factor([0], [1, 2])
        return graph

    return build
