"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Numba's cache, less its import of all that a compiler needs: a tenth of a second."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # machine code needs only the allocator
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on first use, and keep the machine code on disk."""
    flags = {"contract", "reassoc", "nsz"}
    compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    with suppress(RuntimeError):  # where nothing is writable, each process compiles for itself
        compiled._cache = _QuickCache(function)
    return compiled
