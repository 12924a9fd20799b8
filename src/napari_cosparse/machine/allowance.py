"""How many cores and how much memory this process may use. Containers allow less than they show."""

import math
import os
from pathlib import Path

import psutil

GROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    """The visible cores or NUMBA_NUM_THREADS, or fewer under a Linux control group's quota."""
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    visible = int(os.environ.get("NUMBA_NUM_THREADS") or own or 1)
    quota = _numbers("cpu.max") or _numbers("cpu/cpu.cfs_quota_us") + _numbers(
        "cpu/cpu.cfs_period_us"
    )
    return min(visible, math.ceil(quota[0] / quota[1])) if len(quota) == 2 else visible


def free_memory() -> int:
    """Bytes that can still be taken."""
    limits = _numbers("memory.max") + _numbers("memory/memory.limit_in_bytes")
    own = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(limit - own for limit in limits)])


def _numbers(name: str) -> list[int]:
    """A control file's numbers. Where there is no limit, it has "max" or -1 in their place."""
    file = GROUP / name
    return (
        [int(word) for word in file.read_text().split() if word.isdigit()] if file.exists() else []
    )
