"""The distributions of some variables, in one flat array."""

from dataclasses import dataclass

import numpy as np

from corrigo.kernels import Array


@dataclass(frozen=True)
class Marginals:
    """Item i has the probabilities `values[start[i]:start[i + 1]]`."""

    start: Array
    values: Array

    def __len__(self) -> int:
        return len(self.start) - 1

    def __getitem__(self, item: int) -> Array:
        return self.values[self.start[item] : self.start[item + 1]]

    def table(self) -> Array:
        """A new array with a row for each item, padded with zeros to the most states."""
        counts = np.diff(self.start)
        widest = int(counts.max(initial=0))
        if widest * len(self) == len(self.values):
            return self.values.reshape(len(self), widest).copy()
        rows = np.zeros((len(self), widest))
        rows[np.arange(widest) < counts[:, None]] = self.values
        return rows

    def entropies(self) -> Array:
        """In bits."""
        terms = self.values * np.log2(np.where(self.values > 0, self.values, 1))
        return np.abs(np.add.reduceat(terms, self.start[:-1]))


@dataclass(frozen=True)
class Changes:
    """What feedback did or would do. Variables that are not listed keep their marginals."""

    variables: Array  # their numbers
    before: Marginals
    after: Marginals
    converged: bool

    @property
    def gain(self) -> float:
        """The entropy removed, in bits, summed over the variables. A surprise can make it negative."""
        return float(self.before.entropies().sum() - self.after.entropies().sum())
