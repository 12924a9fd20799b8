"""Unitary FFTs, by whichever library suits the array."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.machine.devices import is_on_gpu

LEAST_FOR_THREADS = 2**18  # values; a smaller transform ends before more threads have woken


def transformed(
    name: str,
    array: Array,
    workers: int,
    axes: Sequence[int],
    *,
    sizes: Sequence[int] | None = None,
    in_place: bool = False,
) -> Array:
    """Apply fftn, ifftn, rfftn or irfftn. With ``in_place``, the array may be overwritten.

    Only SciPy has threads. On one, NumPy is as fast, and saves a tenth of a second of importing.
    """
    common = {"s": sizes, "axes": tuple(axes), "norm": "ortho"}
    if is_on_gpu(array):
        return getattr(import_module("cupyx.scipy.fft"), name)(
            array, overwrite_x=in_place, **common
        )
    if workers > 1 and array.size > LEAST_FOR_THREADS:
        threaded = getattr(import_module("scipy.fft"), name)
        return threaded(array, overwrite_x=in_place, workers=workers, **common)
    fits = in_place and name in ("fftn", "ifftn") and np.iscomplexobj(array)
    return getattr(np.fft, name)(array, out=array if fits else None, **common)
