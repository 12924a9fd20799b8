"""Spreading work over the processor's cores.

Kernels are serial and release the GIL; a thread pool runs them side by side. Numba's own
``parallel=True`` would abort the process under its ``workqueue`` layer whenever napari ran one
of its parallel kernels at the same time.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from napari_cosparse.machine.allowance import cores

Item = TypeVar("Item")
Output = TypeVar("Output")

MOST_THREADS = 256
USUAL_THREADS = cores()
_threads = ContextVar("threads", default=USUAL_THREADS)
_blas_limits: list[ExitStack] = []


def thread_count() -> int:
    """How many threads the calling job may use."""
    return _threads.get()


@contextmanager
def limited_to(threads: int | None) -> Iterator[None]:
    """Set that number for a while, for this thread's job only.

    While any job runs, BLAS gets one thread: its idle ones would spin against ours.
    """
    token = _threads.set(threads or thread_count())
    _blas_keeper().submit(_limit_blas).result()
    try:
        yield
    finally:
        _threads.reset(token)
        # Whichever job ends, the newest limit goes, so the original ones come last.
        _blas_keeper().submit(lambda: _blas_limits.pop().close()).result()


def _limit_blas() -> None:
    _blas_limits.append(ExitStack())
    _blas_limits[-1].enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Sought anew after any import, since SciPy brings a BLAS of its own."""
    return ThreadpoolController()


@cache
def _blas_keeper() -> ThreadPoolExecutor:
    """OpenBLAS's limit is the whole process's, and threadpoolctl lets only one thread set it."""
    return ThreadPoolExecutor(1, thread_name_prefix="cosparse-blas")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="cosparse")  # started as needed


if hasattr(os, "register_at_fork"):  # a forked child inherits the pools but not their threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_blas_keeper.cache_clear)


def in_parallel(work: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Apply ``work`` to every item, with the calling thread taking a share."""

    def run(share: slice) -> list[Output]:
        return [work(item) for item in items[share]]

    own, *others = split(len(items), thread_count())
    futures = [_pool().submit(run, share) for share in others]
    return run(own) + [output for future in futures for output in future.result()]


def in_turns(work: Callable[[Item], Output], bands: Sequence[Item]) -> list[Output]:
    """The same for bands that add to the rows they share, so that neighbours must take turns."""
    return in_parallel(work, bands[::2]) + in_parallel(work, bands[1::2])


def split(length: int, count: int) -> list[slice]:
    """Cut a range into at most ``count`` nearly equal pieces, and at least one."""
    count = max(min(count, length), 1)
    edges = [length * index // count for index in range(count + 1)]
    return [slice(start, stop) for start, stop in pairwise(edges)]
