"""Running independent tasks on a local cluster or on someone's scheduler."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from distributed import Client, KilledWorker, LocalCluster, as_completed
from tqdm import tqdm

from napari_cosparse.errors import InputError
from napari_cosparse.machine.threads import thread_count
from napari_cosparse.options.batch import ClusterOptions
from napari_cosparse.solvers.pieces import budget

Task = Callable[..., Any]  # it must pickle, and takes the keywords threads and memory_limit


class Outcome(NamedTuple):
    """What a task gave, or why it gave nothing."""

    value: Any
    seconds: float
    error: str = ""


def outcomes(
    tasks: Sequence[Task], options: ClusterOptions, *, quiet: bool
) -> Iterator[tuple[int, Outcome]]:
    """Each task's index and outcome, as they finish. Local workers share the cores and memory."""
    if not tasks:
        return
    with ExitStack() as stack:
        share: dict[str, Any] = {}
        where: Any = options.scheduler
        if where is None:
            workers = min(options.workers or thread_count(), len(tasks))
            share = {
                "threads": max(thread_count() // workers, 1),
                "memory_limit": budget(None) / workers,
            }
            where = stack.enter_context(_local_cluster(workers))
        client = stack.enter_context(Client(where, set_as_default=False))
        submit = partial(client.submit, _attempt, share=share, pure=False)
        futures = {submit(task): index for index, task in enumerate(tasks)}
        finished, suspects = as_completed(futures, loop=client.loop), []
        for future in tqdm(finished, total=len(tasks), unit="job", leave=False, disable=quiet):
            try:
                yield futures[future], future.result()
            except KilledWorker:
                suspects.append(futures[future])
        # Dask also blames the tasks that only waited on a worker when it died, so each goes alone.
        for index in suspects:
            try:
                yield index, submit(tasks[index]).result()
            except KilledWorker:
                yield index, Outcome(None, 0, "Its workers died, perhaps for lack of memory.")


def _local_cluster(workers: int) -> LocalCluster:
    """Processes that listen on the loopback address only, with no web pages."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _attempt(task: Task, share: dict[str, Any]) -> Outcome:
    started = time.perf_counter()
    try:
        value, message = task(**share), ""
    except Exception as error:
        is_plain = isinstance(error, InputError | OSError)
        value, message = None, str(error) if is_plain else f"{type(error).__name__}: {error}"
    return Outcome(value, time.perf_counter() - started, message)
