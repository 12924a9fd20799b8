"""Small matrix products whose left side is read in place, from anywhere in an array."""

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Array, Floats, Indices
from napari_cosparse.kernels.blocks import LANES, add_scaled, filled, load, multiply_into, store
from napari_cosparse.kernels.compiling import kernel

ROWS = 8  # of a product, held in registers at once
ONE, ZERO = np.float32(1), np.float32(0)
ONE_ROW, TWO_ROWS, FOUR_ROWS, ALL_ROWS = ((0,) * count for count in (1, 2, 4, ROWS))


def padded(matrices: Array, rows: int, columns: int) -> Floats:
    """A float32 copy, with zeros that make its last two sizes multiples of these."""
    *leading, height, width = matrices.shape
    result = np.zeros((*leading, height + -height % rows, width + -width % columns), np.float32)
    result[..., :height, :width] = matrices
    return result


@kernel
def multiply(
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
    """The product of the matrix ``left[rows[:, None] + columns]`` and one of the given width.

    The rows come in multiples of ``ROWS``, and the width is a multiple of ``LANES``.
    """
    for top in range(0, len(rows), ROWS):
        starts = eight(rows, top)
        for lane in range(0, width, LANES):
            total = filled(ZERO, ALL_ROWS)
            for index in range(len(columns)):
                row = load(right, right_at + index * width + lane, 0, ONE_ROW)
                total = add_scaled(total, left, starts, left_at + columns[index], row)
            store(result, result_at + top * width + lane, width, total)


@kernel
def combine_rows(
    factor: NDArray[np.float64],
    transposed: bool,
    source: Floats,
    target: Floats,
    blocks: int,
    length: int,
) -> None:
    """Multiply a factor with each of several matrices, whose rows are whole sets of registers."""
    outputs, inputs = factor.shape[::-1] if transposed else factor.shape
    for block in range(blocks):
        for output in range(outputs):
            for at in range(0, length, len(FOUR_ROWS) * LANES):
                total = filled(ZERO, FOUR_ROWS)
                for row in range(inputs):
                    weight = factor[row, output] if transposed else factor[output, row]
                    values = load(source, (block * inputs + row) * length + at, LANES, FOUR_ROWS)
                    total = values * np.float32(weight) + total
                store(target, (block * outputs + output) * length + at, LANES, total)


@kernel
def add_row_products(
    first: Floats, second: Floats, blocks: int, length: int, scale: float, sums: NDArray[np.float64]
) -> None:
    """Add the products of each row of one with each of the other, over several such matrices."""
    rows, columns = sums.shape
    lanes = np.empty(len(FOUR_ROWS) * LANES, np.float32)
    for row in range(rows):
        for column in range(columns):
            total = filled(ZERO, FOUR_ROWS)
            for block in range(blocks):
                for at in range(0, length, len(lanes)):
                    left = load(first, (block * rows + row) * length + at, LANES, FOUR_ROWS)
                    right = load(second, (block * columns + column) * length + at, LANES, FOUR_ROWS)
                    total = left * right + total
            store(lanes, 0, LANES, total)
            product = ZERO
            for lane in range(len(FOUR_ROWS) * LANES):
                product += lanes[lane]
            sums[row, column] += scale * product


@kernel
def eight(array: Indices, at: int) -> tuple[int, ...]:
    """``ROWS`` indices as a tuple, which stays in registers."""
    return (
        array[at], array[at + 1], array[at + 2], array[at + 3],
        array[at + 4], array[at + 5], array[at + 6], array[at + 7],
    )  # fmt: skip


@kernel
def shrink(responses: Floats, half: int, slope: np.float32, products: Floats) -> None:
    """Divide each response by ``1 + slope * |response|**2``, and multiply ``products`` by that.

    If ``half`` is not zero, the responses from there on are the imaginary parts.
    """
    product = load(products, 0, LANES, TWO_ROWS)
    for at in range(0, len(responses) - half, ROWS * LANES):
        own = load(responses, at, LANES, ALL_ROWS)
        energies = own * own * slope + ONE
        if half:
            partners = load(responses, at + half, LANES, ALL_ROWS)
            energies = partners * partners * slope + energies
            store(responses, at + half, LANES, partners / energies)
        store(responses, at, LANES, own / energies)
        product = multiply_into(product, energies)
    store(products, 0, LANES, product)


@kernel
def unit_product() -> Floats:
    """The mantissas and exponents of an empty product, for ``multiply_into``."""
    product = np.zeros((2, LANES), np.float32)
    product[0] = 1
    return product


@kernel
def logarithm(product: Floats) -> float:
    """The sum of the logarithms of such a product's lanes."""
    mantissa, exponent = 1.0, 0.0
    for lane in range(LANES):
        mantissa, exponent = mantissa * product[0, lane], exponent + product[1, lane]
    return float(np.log(mantissa) + np.log(2) * exponent)
