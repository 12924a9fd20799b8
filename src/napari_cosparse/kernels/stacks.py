"""The log sparsity of stacks of patches, filtered within each patch and from patch to patch.

A stack is a small matrix with one patch a row, so both steps are matrix products. The first reads
its patches straight from the image. Complex images come as a real and an imaginary plane, whose
patches follow each other in the stack.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.kernels.blocks import (
    LANES,
    add_run,
    add_scaled,
    filled,
    load,
    multiply_into,
    store,
)
from napari_cosparse.kernels.runtime import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

ROWS = 8  # of a product, held in registers at once
ONE, ZERO = np.float32(1), np.float32(0)
ONE_ROW, TWO_ROWS, ALL_ROWS = (0,), (0, 0), (0,) * ROWS


class Filters(NamedTuple):
    """Sets of orthonormal filters, padded with zeros to whole registers."""

    within: Floats  # (sets, taps, filters)
    within_back: Floats  # (sets, filters, taps)
    across: Floats  # (sets, filters, members), once for each part unless it spans both


class Stacks(NamedTuple):
    """Where the patches lie in a flat image, and which filters each stack takes."""

    corners: Indices  # (stacks, members)
    taps: Indices  # from a patch's corner
    within_set: Indices
    across_set: Indices


@kernel
def measure_stacks(
    image: Floats,
    stacks: Stacks,
    filters: Filters,
    run: tuple[int, ...],
    slope: np.float32,
    is_paired: bool,
    removed: Floats,
) -> float:
    """Sum ``log(1 + slope * |response|**2)``, and add each patch's gradient to ``removed``.

    ``image`` is (parts, pixels). The gradient lacks the factor ``2 * slope``. ``run`` is as long
    as a patch is wide.
    """
    corners, taps, within_set, across_set = stacks
    within, within_back, across = filters
    parts, members = len(image), corners.shape[1]
    padded = -(-members // ROWS) * ROWS
    height, width, span = parts * padded, within.shape[2], across.shape[1]
    first, second = np.empty((2, height * width), np.float32)
    starts, counting = np.zeros(height, np.intp), np.arange(max(width, height))
    patch_rows, factor_rows = counting[:height] * width, counting[:span] * span
    columns, factor_columns = counting[: len(taps)], counting[:span]
    half = padded * width if is_paired else 0
    products = np.zeros((2, LANES), np.float32)
    products[0] = 1
    product = load(products, 0, LANES, TWO_ROWS)

    for stack in range(len(corners)):
        for part in range(parts):
            for member in range(padded):  # the padding repeats a patch, whose filters are zero
                corner = corners[stack, min(member, members - 1)]
                starts[part * padded + member] = part * image.shape[1] + corner
        patch_at = within_set[stack] * len(taps) * width
        factor_at = across_set[stack] * span * span

        _multiply(image, 0, starts, taps, within, patch_at, first, 0, width)
        for at in range(0, height * width, span * width):
            _multiply(across, factor_at, factor_rows, factor_columns, first, at, second, at, width)

        for at in range(0, height * width - half, ROWS * LANES):
            responses = load(second, at, LANES, ALL_ROWS)
            energies = responses * responses * slope + ONE
            if is_paired:
                partners = load(second, at + half, LANES, ALL_ROWS)
                energies = partners * partners * slope + energies
                store(second, at + half, LANES, partners / energies)
            store(second, at, LANES, responses / energies)
            product = multiply_into(product, energies)

        for at in range(0, height * width, span * width):
            _multiply(across, factor_at, factor_columns, factor_rows, second, at, first, at, width)
        _multiply(first, 0, patch_rows, columns, within_back, patch_at, second, 0, width)
        for tap in range(0, len(taps), len(run)):
            offset = taps[tap]
            for top in range(0, height, ROWS):
                for row, start in enumerate(_eight(starts, top)):
                    add_run(removed, start + offset, second, (top + row) * width + tap, run)

    store(products, 0, LANES, product)
    return float(np.log(products[0]).sum() + np.log(2) * products[1].sum())


@kernel
def _multiply(
    left: Floats,
    left_at: int,
    rows: Indices,
    columns: Indices,
    right: Floats,
    right_at: int,
    result: Floats,
    result_at: int,
    width: int,
) -> None:
    """The product of the matrix ``left[rows[:, None] + columns]`` and one of the given width."""
    for top in range(0, len(rows), ROWS):
        starts = _eight(rows, top)
        for lane in range(0, width, LANES):
            total = filled(ZERO, ALL_ROWS)
            for index in range(len(columns)):
                row = load(right, right_at + index * width + lane, 0, ONE_ROW)
                total = add_scaled(total, left, starts, left_at + columns[index], row)
            store(result, result_at + top * width + lane, width, total)


@kernel
def _eight(array: Indices, at: int) -> tuple[int, ...]:
    return (
        array[at], array[at + 1], array[at + 2], array[at + 3],
        array[at + 4], array[at + 5], array[at + 6], array[at + 7],
    )  # fmt: skip


@kernel
def spread(corners: Indices, taps: Indices, coverage: Floats) -> None:
    """Count the patches that hold each pixel."""
    for corner in corners.ravel():
        for tap in taps:
            coverage[np.uintp(corner + tap)] += ONE
