"""Ragged rows in flat arrays: row `r` is `values[starts[r]:starts[r + 1]]`."""

import numpy as np

from corrigo.kernels import Array


def group(rows: Array, count: int) -> tuple[Array, Array]:
    """The starts of `count` rows, and the order that sorts values into them, given each value's row."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(rows, minlength=count), out=starts[1:])
    return starts, np.argsort(rows, kind="stable")


def starts_after_filter(starts: Array, kept: Array) -> Array:
    kept_before = np.zeros(len(kept) + 1, np.int64)
    np.cumsum(kept, out=kept_before[1:])
    filtered: Array = kept_before[starts]
    return filtered


def indices(values: Array, count: int, name: str) -> Array:
    """`values` in the one type that the kernels are compiled for. They check no bounds, so this does."""
    checked = np.array(values, np.int64)
    if len(checked) and not 0 <= checked.min() <= checked.max() < count:
        raise ValueError(f"{name} must lie in 0..{count - 1}, found {checked.min()}..{checked.max()}")
    return checked
