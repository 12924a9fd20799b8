"""The sum of ``log(1 + |response|**2)`` over a separable filter bank, with its gradients.

One pass filters across planes into a strip of rows, along x into a few narrow columns, and along
y into registers; there it takes the measure's derivative and runs the three steps backwards.
The responses, 75 to 343 times the image, never reach memory.

Complex images come as interleaved floats: taps along x then lie two apart, and neighbouring lanes
may share one squared modulus.
"""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.blocks import (
    LANES,
    add_outer_product,
    load,
    multiply_into,
    store,
    swap_neighbours,
    transform,
)
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.kernels.products import ONE, ONE_ROW, TWO_ROWS, logarithm, unit_product

Unrolled = tuple[tuple[np.float32, ...], ...]  # a matrix whose shape is part of its type


class Layout(NamedTuple):
    """Where the taps of every patch lie in a (planes, rows, floats) array, borders included."""

    planes: Indices  # (positions, taps): the planes that each position combines
    rows: Indices  # the source of each padded row
    columns: Indices  # the source of each float in a padded row
    lead: int  # floats of padding before a row's own
    tap_stride: int  # floats between taps along x
    is_paired: bool  # neighbouring floats share one squared modulus


class Sums(NamedTuple):
    """The gradient for each factor; those for y and x still have a last axis of lanes."""

    planes: Floats
    y: Floats
    x: Floats


@kernel
def measure_band(
    image: Floats,
    layout: Layout,
    first_row: int,
    last_row: int,
    across: Floats,
    along_y: Unrolled,
    back_y: Unrolled,
    along_x: Unrolled,
    back_x: Unrolled,
    gradient: Floats,
    gradient_scale: np.float32,
    sums: Sums,
    wants_sums: bool,
) -> float:
    """Measure the patches that start in the given padded rows, in every plane.

    Adds ``gradient_scale`` times half the image gradient to ``gradient`` and, if wanted, half the
    factors' gradients to ``sums``. ``back_y`` and ``back_x`` are the transposed factors.
    """
    rows = layout.rows[first_row : last_row + len(back_y) - 1]
    width = len(layout.columns) - (len(back_x) - 1) * layout.tap_stride
    pitch = (len(layout.columns) // LANES + 2) * LANES  # room for the last block to overhang
    strip = np.zeros((len(rows), pitch), np.float32)
    strip_gradient = np.zeros_like(strip)
    inside = np.zeros(pitch, np.float32)
    inside[:width] = 1

    # The columns of one block: filter by filter along x, then row by row.
    column_size = len(rows) * LANES
    columns = np.empty(max(len(along_x), len(back_x)) * column_size, np.float32)
    column_gradients = np.zeros(len(along_x) * column_size, np.float32)
    total = 0.0

    for position in range(len(layout.planes)):
        planes = layout.planes[position]
        for index in range(len(across)):
            _fill_strip(strip, image, layout, planes, rows, across[index])
            products = unit_product()
            product = load(products, 0, LANES, TWO_ROWS)

            for left in range(0, width, LANES):
                keep = load(inside, left, 0, ONE_ROW)
                for row in range(len(rows)):
                    taps = load(strip, row * pitch + left, layout.tap_stride, back_x)
                    store(columns, row * LANES, column_size, transform(along_x, taps) * keep)

                for top in range(0, len(along_x) * column_size, column_size):
                    for at in range(top, top + (last_row - first_row) * LANES, LANES):
                        taps = load(columns, at, LANES, back_y)
                        responses = transform(along_y, taps)
                        if layout.is_paired:
                            squares = responses * responses
                            energies = squares + swap_neighbours(squares) + ONE
                        else:
                            energies = responses * responses + ONE
                        product = multiply_into(product, energies)
                        slopes = responses / energies
                        so_far = load(column_gradients, at, LANES, back_y)
                        store(column_gradients, at, LANES, transform(back_y, slopes) + so_far)
                        if wants_sums:
                            add_outer_product(sums.y, slopes, taps)

                for row in range(len(rows)):
                    slopes_x = load(column_gradients, row * LANES, column_size, along_x)
                    store(column_gradients, row * LANES, column_size, slopes_x * np.float32(0))
                    store(columns, row * LANES, column_size, transform(back_x, slopes_x))
                    if wants_sums:
                        taps_x = load(strip, row * pitch + left, layout.tap_stride, back_x)
                        add_outer_product(sums.x, slopes_x, taps_x)

                # Tap by tap: reading a row just after an overlapping write would stall.
                for tap in range(len(back_x)):
                    for row in range(len(rows)):
                        at = row * pitch + left + tap * layout.tap_stride
                        share = load(columns, tap * column_size + row * LANES, 0, ONE_ROW)
                        store(strip_gradient, at, 0, load(strip_gradient, at, 0, ONE_ROW) + share)

            store(products, 0, LANES, product)
            total += logarithm(products)

            _fold_margins(strip_gradient, layout, image.shape[2])
            for tap in range(len(planes)):
                weight = gradient_scale * across[index, tap]
                _add_strip(gradient[planes[tap]], rows, strip_gradient, layout.lead, weight)
                if wants_sums:
                    overlap = _correlate(image[planes[tap]], rows, strip_gradient, layout.lead)
                    sums.planes[index, tap] += overlap
            strip_gradient.ravel()[:] = 0

    return total / 2 if layout.is_paired else total


@kernel
def _fill_strip(
    strip: Floats, image: Floats, layout: Layout, planes: Indices, rows: Indices, weights: Floats
) -> None:
    """Combine the planes' rows with one filter, and mirror their ends."""
    length, lead = image.shape[2], layout.lead
    for row in range(len(rows)):
        padded = strip[row]
        own = padded[lead : lead + length]
        own[:] = 0
        for tap in range(len(planes)):
            source, weight = image[planes[tap], rows[row]], weights[tap]
            for column in range(length):
                own[column] += weight * source[column]
        for margin in range(len(layout.columns) - length):
            column = margin if margin < lead else margin + length
            padded[column] = own[layout.columns[column]]


@kernel
def _fold_margins(strip: Floats, layout: Layout, length: int) -> None:
    """The adjoint of mirroring each row's ends."""
    for row in range(len(strip)):
        for margin in range(len(layout.columns) - length):
            column = margin if margin < layout.lead else margin + length
            strip[row, layout.lead + layout.columns[column]] += strip[row, column]


@kernel
def _add_strip(plane: Floats, rows: Indices, strip: Floats, lead: int, weight: np.float32) -> None:
    for row in range(len(rows)):
        target, source = plane[rows[row]], strip[row, lead:]
        for column in range(len(target)):
            target[column] += weight * source[column]


@kernel
def _correlate(plane: Floats, rows: Indices, strip: Floats, lead: int) -> np.float32:
    total = np.float32(0)
    for row in range(len(rows)):
        first, second = plane[rows[row]], strip[row, lead:]
        for column in range(len(first)):
            total += first[column] * second[column]
    return total
