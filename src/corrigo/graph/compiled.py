"""How the engine's kernels are split into steps and spread over cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from corrigo.kernels import Function

THREADS: int = numba.config.NUMBA_NUM_THREADS
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Within a kernel this turns a literal into a variable, so that the subroutine it is passed to compiles once.
flag = cast(Callable[[bool], bool], np.bool_)


def inlined(function: Function) -> Function:
    """A subroutine so short that a call would cost more than its work. Python may call it too."""
    return cast(Function, register_jitable(_nrt=False, error_model="numpy", forceinline=True)(function))


def view(function: Function) -> Function:
    """A subroutine that returns part of an array. Without reference counts Numba needs it pasted in."""
    return cast(Function, numba.njit(inline="always")(function))


def allocating(function: Function) -> Function:
    """A subroutine that may allocate. It compiles faster than a kernel, since Python cannot call it compiled."""
    return cast(Function, register_jitable(error_model="numpy")(function))


def in_parallel(work: Callable[[Task], Outcome], tasks: Sequence[Task]) -> list[Outcome]:
    threads = min(len(tasks), THREADS)
    if threads < 2:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
