"""The sparsity of any filters' responses to patches, by plain matrix products."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.kernels.products import ONE, ROWS, logarithm, multiply, shrink, unit_product

CHUNK = 7 * ROWS  # patches at a time; the thesis's batch of 50 is one chunk


class Measure(NamedTuple):
    """``log(1 + slope * a**2)``; or ``|a|``, rounded off within ``1 / slope`` of zero."""

    slope: float
    is_l1: bool = False


@kernel
def measure_patches(
    values: Floats,
    corners: Indices,
    taps: Indices,
    partner: int,
    forward: Floats,
    back: Floats,
    measure: Measure,
    for_values: Floats,
    for_forward: Floats,
) -> float:
    """Sum the measure of ``values[corners[:, None] + taps] @ forward``.

    ``forward`` and its transpose ``back`` are padded. If ``partner`` is not zero, the patch that
    far on is the imaginary part. The gradients, over ``2 * slope`` for the logarithm, are added to
    those of the last two arrays that are not empty.
    """
    width, slope, parts = forward.shape[1], np.float32(measure.slope), 1 + (partner != 0)
    starts = np.zeros(parts * CHUNK, np.intp)
    responses = np.empty(len(starts) * width, np.float32)
    product = np.empty(max(len(starts) * back.shape[1], for_forward.size), np.float32)
    counting, rows = np.arange(len(back)), np.arange(len(starts)) * width
    tap_rows = np.zeros(len(for_forward), np.intp)
    for tap in range(min(len(taps), len(tap_rows))):
        tap_rows[tap] = taps[tap]
    products = unit_product()
    total, half = 0.0, CHUNK * width * (parts - 1)

    for first in range(0, len(corners), CHUNK):
        count = min(CHUNK, len(corners) - first)
        for row in range(len(starts)):
            starts[row] = corners[first + min(row % CHUNK, count - 1)] + row // CHUNK * partner
        multiply(values, 0, starts, taps, forward, 0, responses, 0, width)
        for part in range(parts):
            responses[(part * CHUNK + count) * width : (part + 1) * CHUNK * width] = 0
        if measure.is_l1:
            total += rounded_l1(responses, slope)
        else:
            shrink(responses, half, slope, products)

        if for_values.size:
            multiply(responses, 0, rows, counting, back, 0, product, 0, back.shape[1])
            for tap in range(len(taps)):
                for row in range(len(starts)):
                    at = np.uintp(starts[row] + taps[tap])
                    for_values[at] += product[np.uintp(row * back.shape[1] + tap)]
        if for_forward.size:
            multiply(values, 0, tap_rows, starts, responses, 0, product, 0, width)
            sums = for_forward.ravel()
            for index in range(len(sums)):
                sums[index] += product[index]
    return total + logarithm(products)


@kernel
def rounded_l1(responses: Floats, slope: np.float32) -> float:
    """Sum the measure, and leave its derivatives in the responses' place."""
    total, rounding = np.float32(0), np.float32(0.5) / slope
    for index in range(len(responses)):
        response = responses[index]
        sign = min(max(response * slope, -ONE), ONE)
        total += sign * (response - sign * rounding)
        responses[index] = sign
    return float(total)
