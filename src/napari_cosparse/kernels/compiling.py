"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on first use, and keep the machine code on disk."""
    flags = {"contract", "reassoc", "nsz"}
    compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    with suppress(RuntimeError):  # where nothing is writable, each process compiles for itself
        compiled.enable_caching()
    return compiled
