"""Checks on arrays that come from users."""

import math
from collections.abc import Sequence

import numpy as np
import psutil
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError

MAX_VALUES = min(2**30, psutil.virtual_memory().total // 16)  # or what fits in memory twice
AXIS_LETTERS = "ctzyx"


def check_size(shape: Sequence[int], what: str) -> None:
    """Refuse an empty or absurdly large array, before any memory is spent on it."""
    shape = tuple(map(int, shape))
    if min(shape, default=1) < 1:
        raise InputError(f"{what} is empty: its shape is {shape}.")
    if math.prod(shape) > MAX_VALUES:
        raise InputError(f"{what} has shape {shape}, over the limit of {MAX_VALUES:,} values.")


def numbers(values: ArrayLike, what: str) -> Array:
    """A numeric array of a workable size."""
    check_size(np.shape(values), what)
    array = np.asarray(values)
    if array.dtype.kind not in "biufc":
        found = array.dtype if array.ndim else f"a {type(values).__name__}"
        raise InputError(f"{what} must hold numbers, not {found}.")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def single_precision(values: ArrayLike, what: str) -> Array:
    """A contiguous, finite float32 or complex64 array."""
    array = numbers(values, what)
    with np.errstate(over="ignore"):
        single = np.ascontiguousarray(
            array, np.complex64 if array.dtype.kind == "c" else np.float32
        )
    finite = np.isfinite(single)
    if not finite.all():
        first = tuple(map(int, np.unravel_index(finite.argmin(), finite.shape)))
        raise InputError(
            f"{what} holds NaN or infinite values, or ones too large for float32: "
            f"{finite.size - finite.sum()} of them, the first at index {first}."
        )
    return single


def check_axes(axes: str, shape: Sequence[int]) -> None:
    """Axis names are distinct known letters, one for each axis, with y and x among them."""
    if len(set(axes)) != len(axes) or not {"y", "x"} <= set(axes) <= set(AXIS_LETTERS):
        raise InputError(
            f"The axes {axes!r} must be distinct letters out of {AXIS_LETTERS!r}, "
            "with y and x among them."
        )
    if len(axes) != len(shape):
        raise InputError(f"The axes {axes!r} do not match the data's shape {tuple(shape)}.")
