"""Small matrix products whose left side is read in place, from anywhere in an array."""

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.kernels.blocks import LANES, add_scaled, filled, load, multiply_into, store
from napari_cosparse.kernels.runtime import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

ROWS = 8  # of a product, held in registers at once
ONE, ZERO = np.float32(1), np.float32(0)
ONE_ROW, TWO_ROWS, ALL_ROWS = (0,), (0, 0), (0,) * ROWS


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
    total = 0.0
    for lane in range(LANES):
        total += np.log(np.float64(product[0, lane])) + np.log(2) * product[1, lane]
    return total
