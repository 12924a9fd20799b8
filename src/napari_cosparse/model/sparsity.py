"""The log sparsity measure of an operator's responses, over a whole image or sampled patches.

With the slope nu, thesis equation (4.2) is ``sum(log(1 + nu * |a|**2)) / log(1 + nu)`` over all
responses ``a``. Here it is averaged over patches, as in (4.11) and (6.7).
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array, Indices
from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.factors import pair_gradients
from napari_cosparse.kernels.log_sparsity import Layout, Sums, Unrolled, measure_band
from napari_cosparse.machine.devices import contiguous, version_for
from napari_cosparse.machine.threads import in_turns, split, thread_count
from napari_cosparse.model.operator import kronecker
from napari_cosparse.model.penalties import plain

MAX_BAND_ROWS = 64  # keeps the kernel's columns in the first-level cache


class Sparsity(NamedTuple):
    """The measure's value and, where asked for, its Euclidean gradient for each factor."""

    value: float
    factor_gradients: list[Array]


def image_sparsity(
    factors: Sequence[Array],
    image: Array,
    slope: float,
    *,
    gradient: Array,
    gradient_weight: float = 1.0,
    for_factors: bool = False,
    by_parts: bool = False,
) -> Sparsity:
    """Measure one patch around every pixel of a float32 or complex64 image, borders mirrored.

    ``gradient_weight`` times the gradient for the image is added to the contiguous ``gradient``.
    Leading axes without a factor are not filtered. With ``by_parts``, real and imaginary parts are
    measured apart instead of by their modulus.
    """
    taps = tuple(factor.shape[1] for factor in factors)
    layout = _mirrored_layout(
        image.shape, (1,) * (image.ndim - len(taps)) + taps, image.itemsize // 4
    )
    layout = layout._replace(is_paired=np.iscomplexobj(image) and not by_parts)
    shape = (-1, *image.shape[-2:])
    return _measure(
        factors,
        image.reshape(shape),
        layout,
        slope,
        image.size,
        gradient.reshape(shape),
        gradient_weight,
        for_factors,
    )


def patch_sparsity(
    factors: Sequence[Array], patches: Array, slope: float, *, by_parts: bool = False
) -> Sparsity:
    """Measure separate patches, given as one array of shape (*taps, count)."""
    *_, rows, columns, count = patches.shape
    side_by_side = patches.reshape(-1, rows, columns * count)
    stride = count * patches.itemsize // 4
    layout = Layout(
        planes=np.arange(len(side_by_side))[np.newaxis],
        rows=np.arange(rows),
        columns=np.arange(columns * stride),
        lead=0,
        tap_stride=stride,
        is_paired=np.iscomplexobj(patches) and not by_parts,
    )
    unused = np.zeros_like(side_by_side)
    return _measure(factors, side_by_side, layout, slope, count, unused, 0.0, True)


def mirrored_indices(size: int, taps: int) -> Indices:
    """The source of each sample of a mirrored axis, such that none lies in over ``taps`` patches.

    An odd number of taps gives a patch on every pixel, an even number one between every two.
    """
    margin = (taps - 1) // 2
    return np.pad(np.arange(size), (margin, max(margin, taps - size - margin)), mode="symmetric")


@lru_cache(maxsize=8)
def _mirrored_layout(shape: tuple[int, ...], taps: tuple[int, ...], parts: int) -> Layout:
    *leading, rows, columns = map(mirrored_indices, shape, taps)
    planes = np.zeros((1, 1), np.intp)
    for indices, size, length in zip(leading, shape, taps, strict=False):
        windows = np.lib.stride_tricks.sliding_window_view(indices, length)
        planes = planes[:, None, :, None] * size + windows[None, :, None, :]
        planes = planes.reshape(len(planes) * len(windows), -1)
    floats = (columns[:, None] * parts + np.arange(parts)).ravel()
    return Layout(planes, rows, floats, (taps[-1] - 1) // 2 * parts, parts, False)


def _measure(
    factors: Sequence[Array],
    planes: Array,
    layout: Layout,
    slope: float,
    patch_count: int,
    gradient: Array,
    gradient_weight: float,
    for_factors: bool,
) -> Sparsity:
    *leading, y, x = factors
    # The kernel's slope is 1; ours goes into the filters that it applies first.
    across = np.ascontiguousarray(kronecker(leading) * math.sqrt(slope), np.float32)
    matrices = [_unrolled(matrix) for matrix in (y, y.T, x, x.T)]
    floats = contiguous(planes).view(np.float32)
    scale = 1 / (patch_count * math.log1p(slope))
    into = gradient.view(np.float32), np.float32(2 * scale * gradient_weight)

    def run(band: slice) -> tuple[float, Sums]:
        shapes = across.shape, (*y.shape, LANES), (*x.shape, LANES)
        sums = Sums(*(np.zeros(shape, np.float32) for shape in shapes))
        rows = band.start, band.stop
        return version_for(floats, measure_band)(
            floats, layout, *rows, across, *matrices, *into, sums, for_factors
        ), sums

    bands = _bands(len(layout.rows) - y.shape[1] + 1, y.shape[1])
    values, sums = zip(*in_turns(run, bands), strict=True)
    if not for_factors:
        return Sparsity(scale * sum(values), [])
    for_across, for_y, for_x = (
        2 * scale * np.stack(parts).sum(0, np.float64) for parts in zip(*sums, strict=True)
    )
    for_leading = kronecker_gradients(leading, for_across * math.sqrt(slope))
    return Sparsity(scale * sum(values), [*for_leading, for_y.sum(-1), for_x.sum(-1)])


def _bands(rows: int, taps: int) -> list[slice]:
    """Two bands a thread, or a multiple; each is high enough to part its two neighbours."""
    rounds = math.ceil(rows / (2 * thread_count() * MAX_BAND_ROWS))
    return split(rows, min(2 * thread_count() * rounds, rows // taps))


def _unrolled(matrix: Array) -> Unrolled:
    return tuple(map(tuple, matrix.astype(np.float32)))


def kronecker_gradients(factors: Sequence[Array], gradient: Array) -> list[Array]:
    """Turn the gradient for a Kronecker product into one for each of its factors."""
    if len(factors) < 2:
        return [gradient] * len(factors)
    for_first, for_rest = pair_gradients(
        *map(plain, (factors[0], kronecker(factors[1:]), gradient))
    )
    return [for_first, *kronecker_gradients(factors[1:], for_rest)]
