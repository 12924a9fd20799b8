"""Straight spokes through the centre of a k-space grid."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Mask
from napari_cosparse.errors import InputError

GOLDEN = (np.sqrt(5) - 1) / 2
ROTATION_PERIOD = 5  # slices, as in thesis figure 6.9


def radial_planes(
    count: int, grid: tuple[int, ...], pattern: str, spokes: int | Sequence[int]
) -> Mask:
    """Masks for ``count`` slices or frames, each on the given 2D or 3D grid."""
    counts = np.atleast_1d(spokes)
    if not counts.size or count % counts.size:
        raise InputError(
            f"{counts.size} spoke counts do not fit {count} slices: "
            "give one for each slice, or a list that repeats evenly."
        )
    # Varying the count is the thesis's alternative to rotating (figure 6.8).
    rotates = pattern == "radial" and counts.size == 1
    masks = np.zeros((count, *grid), bool)
    earlier = 0
    for index, number in enumerate(np.resize(counts, count)):
        order = np.arange(number)
        if pattern == "radial-3d":  # a Fibonacci lattice on a hemisphere
            height, angles = (order + 0.5) / number, 2 * np.pi * GOLDEN * (earlier + order)
            directions = np.column_stack([height / np.sqrt(1 - height**2), _compass(angles)])
        elif pattern == "radial-golden":
            directions = _compass(np.pi * GOLDEN * (earlier + order))
        else:
            turn = rotates * (index % ROTATION_PERIOD) / ROTATION_PERIOD
            directions = _compass(np.pi * (order + turn) / number)
        _draw(masks[index], directions)
        earlier += number
    return masks


def spokes_for(acceleration: float, count: int, grid: tuple[int, ...], pattern: str) -> int:
    """The number of spokes that comes closest to an acceleration."""

    @cache
    def share(spokes: int) -> float:
        return float(radial_planes(min(count, ROTATION_PERIOD), grid, pattern, spokes).mean())

    enough, limit = 1, 16 * np.prod(grid) // min(grid)
    while share(enough) < 1 / acceleration and enough < limit:
        enough *= 2
    above = 1 + bisect_left(range(1, enough), 1 / acceleration, key=share)
    return min(max(above - 1, 1), above, key=lambda n: abs(1 / share(n) - acceleration))


def _compass(angles: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _draw(mask: Mask, directions: NDArray[np.float64]) -> None:
    """Mark lines from edge to edge, with one sample for each step along their steepest axis."""
    shape = np.array(mask.shape)
    steps = directions * shape
    steps /= np.abs(steps).max(axis=1, keepdims=True)
    reach = np.arange(-(shape.max() // 2), shape.max() // 2 + 1)
    inside, flat = np.True_, np.intp(0)
    for step, size in zip(steps.T, shape, strict=True):
        index = np.rint(np.outer(step, reach)).astype(np.intp) + size // 2
        inside, flat = inside & (index >= 0) & (index < size), flat * size + index
    mask.flat[np.extract(inside, flat)] = True
