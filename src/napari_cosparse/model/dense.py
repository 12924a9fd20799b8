"""The sparsity of filters that the separable kernel cannot take: any form, centred, or under l1."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from napari_cosparse.arrays import Array, Floats, Indices
from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.dense import Measure, measure_patches
from napari_cosparse.kernels.products import ROWS, padded
from napari_cosparse.machine.threads import in_parallel, split, thread_count
from napari_cosparse.model.operator import kronecker
from napari_cosparse.model.sparsity import Sparsity, kronecker_gradients, mirrored_indices
from napari_cosparse.model.stacks import as_parts

LEAST_SHARE = 2000  # patches that are worth waking a thread for
_NOTHING = np.zeros(0, np.float32)


def sparsity_of_patches(
    factors: Sequence[Array], patches: Floats, measure: Measure, *, for_factors: bool = True
) -> Sparsity:
    """The mean measure of the rows of a contiguous (count, taps) array."""
    count, size = patches.shape
    pieces = split(count, min(thread_count(), count // LEAST_SHARE))
    corners = [size * np.arange(piece.start, piece.stop) for piece in pieces]
    matrix, scales = kronecker(factors), _scales(measure, count)
    total, slopes = _measure(
        matrix, patches.ravel(), [corners], np.arange(size), 0, measure, _NOTHING, for_factors
    )
    gradients = kronecker_gradients(factors, scales[1] * slopes) if for_factors else []
    return Sparsity(scales[0] * total, gradients)


def centred_sparsity(
    factors: Sequence[Array],
    taps: Sequence[int],
    image: Array,
    measure: Measure,
    *,
    gradient: Array,
    gradient_weight: float = 1.0,
    for_factors: bool = False,
    by_parts: bool = False,
) -> Sparsity:
    """As :func:`image_sparsity`, but of each patch less its mean. Under l1, parts are apart."""
    box = (1,) * (image.ndim - len(taps)) + tuple(taps)
    sources = list(map(mirrored_indices, image.shape, box))
    shape = tuple(map(len, sources))
    parts = as_parts(image[np.ix_(*sources)], shape)
    is_paired = len(parts) == 2 and not (by_parts or measure.is_l1)
    places = np.arange(parts.size).reshape(parts.shape)
    corners = places[(slice(2 - is_paired), *map(slice, np.subtract(shape, box) + 1))]
    # Neighbouring bands add to the same rows, so they take turns.
    rows = corners.shape[-2]
    bands = [
        corners[..., band, :].ravel()
        for band in split(rows, min(2 * thread_count(), rows // box[-2]))
    ]
    offsets = places[0][tuple(map(slice, box))].ravel()

    matrix, sums = kronecker(factors), np.zeros_like(parts)
    total, slopes = _measure(
        matrix - matrix.mean(axis=1, keepdims=True),
        parts.ravel(),
        [bands[::2], bands[1::2]],
        offsets,
        is_paired * parts[0].size,
        measure,
        sums.ravel(),
        for_factors,
    )
    for axis, (indices, size) in enumerate(zip(sources, image.shape, strict=True), 1):
        sums = _folded(sums, axis, indices, size, (box[axis - 1] - 1) // 2)
    for_value, for_slopes = _scales(measure, image.size)
    gradient += (
        for_slopes * gradient_weight * (sums[0] + 1j * sums[1] if len(sums) > 1 else sums[0])
    )
    slopes = for_slopes * (slopes - slopes.mean(axis=1, keepdims=True))
    return Sparsity(for_value * total, kronecker_gradients(factors, slopes) if for_factors else [])


def centred_gain(kernels: Array) -> float:
    """The most that the energy of the responses to centred patches can exceed the image's."""
    axes = tuple(range(1, kernels.ndim))
    sizes = [min(4 * size - 3, 32) if size < 32 else size for size in kernels.shape[1:]]
    centred = kernels - kernels.mean(axes, keepdims=True)
    energy: Any = sum(np.abs(np.fft.rfftn(each, sizes, range(each.ndim))) ** 2 for each in centred)
    return float(energy.max())


def _scales(measure: Measure, count: int) -> tuple[float, float]:
    """From the kernel's sum and gradients to those of thesis (4.2), as a mean over patches."""
    if measure.is_l1:
        return 1 / count, 1 / count
    scale = 1 / (count * math.log1p(measure.slope))
    return scale, 2 * measure.slope * scale


def _measure(
    matrix: Array,
    values: Floats,
    turns: Sequence[Sequence[Indices]],
    taps: Indices,
    partner: int,
    measure: Measure,
    for_values: Floats,
    for_matrix: bool,
) -> tuple[float, Array]:
    forward, back = padded(matrix.T, ROWS, LANES), padded(matrix, 1, LANES)
    measure = Measure(float(measure.slope), measure.is_l1)

    def run(corners: Indices) -> tuple[float, Floats]:
        sums = np.zeros(forward.shape if for_matrix else (0, 0), np.float32)
        return measure_patches(
            values, corners, taps, partner, forward, back, measure, for_values, sums
        ), sums

    totals, sums = zip(*(each for turn in turns for each in in_parallel(run, turn)), strict=True)
    if not for_matrix:
        return sum(totals), np.zeros((1, 1))
    return sum(totals), np.stack(sums).sum(0, np.float64).T[: len(matrix), : len(taps)]


def _folded(array: Array, axis: int, sources: Indices, size: int, lead: int) -> Array:
    """The adjoint of mirroring one axis."""
    moved = np.moveaxis(array, axis, 0)
    for margin in (*range(lead), *range(lead + size, len(sources))):
        moved[lead + sources[margin]] += moved[margin]
    return np.moveaxis(moved[lead : lead + size], 0, axis)
