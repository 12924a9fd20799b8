"""How kernels are compiled and spread over the processor's cores.

Kernels are serial and release the GIL; a thread pool runs them side by side. Numba's own
``parallel=True`` would abort the process under its ``workqueue`` layer whenever napari ran one
of its parallel kernels at the same time.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Output = TypeVar("Output")

THREADS: int = numba.config.NUMBA_NUM_THREADS


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, and keep the machine code on disk."""
    flags = {"contract", "reassoc", "nsz"}
    return numba.njit(nogil=True, cache=True, fastmath=flags, error_model="numpy")(function)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="cosparse")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(work: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Apply ``work`` to every item, with the calling thread taking a share."""

    def run(share: slice) -> list[Output]:
        return [work(item) for item in items[share]]

    own, *others = split(len(items), THREADS)
    futures = [_pool().submit(run, share) for share in others]
    return run(own) + [output for future in futures for output in future.result()]


def split(length: int, count: int) -> list[slice]:
    """Cut a range into at most ``count`` nearly equal pieces, and at least one."""
    count = max(min(count, length), 1)
    edges = [length * index // count for index in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]
