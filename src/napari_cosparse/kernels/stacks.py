"""Filtering stacks of patches, within each patch and from patch to patch.

A stack is a small matrix with one patch a row, so both steps are matrix products. The first reads
its patches straight from the image. Complex images come as a real and an imaginary plane, whose
patches follow each other in the stack.
"""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.blocks import add_run
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.kernels.products import (
    ONE,
    ROWS,
    eight,
    logarithm,
    multiply,
    shrink,
    unit_product,
)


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
def shrink_stacks(
    image: Floats,
    guide: Floats,
    stacks: Stacks,
    filters: Filters,
    run: tuple[int, ...],
    slope: np.float32,
    is_paired: bool,
    is_hard: bool,
    removed: Floats,
    weights: Floats,
) -> float:
    """Add to ``removed`` the patches whose responses are those of ``image`` over an energy.

    Images are (parts, pixels), and ``run`` is as long as a patch is wide. With an empty guide,
    the energy is ``1 + slope * |response|**2`` and the sum of its logarithms is returned. Else it
    comes from the guide's responses, as in a Wiener filter, and ``is_hard`` makes it a threshold;
    each stack then counts in inverse proportion to the noise that it keeps, as ``weights`` says.
    """
    corners, taps, within_set, across_set = stacks
    within, within_back, across = filters
    parts, members = len(image), corners.shape[1]
    padded = members + -members % ROWS
    height, width, span = parts * padded, within.shape[2], across.shape[1]
    first, second, third = np.empty((3, height * width), np.float32)
    starts, counting = np.zeros(height, np.intp), np.arange(max(width, height))
    patch_rows, factor_rows = counting[:height] * width, counting[:span] * span
    columns, factor_columns = counting[: len(taps)], counting[:span]
    half, products = padded * width if is_paired else 0, unit_product()

    for stack in range(len(corners)):
        for part in range(parts):
            for member in range(padded):  # the padding repeats a patch, whose filters are zero
                corner = corners[stack, min(member, members - 1)]
                starts[part * padded + member] = part * image.shape[1] + corner
        patch_at = within_set[stack] * len(taps) * width
        factor_at = across_set[stack] * span * span

        multiply(image, 0, starts, taps, within, patch_at, first, 0, width)
        for at in range(0, height * width, span * width):
            multiply(across, factor_at, factor_rows, factor_columns, first, at, second, at, width)
        if not guide.size:
            shrink(second, half, slope, products)
        elif is_hard:
            weights[stack] = _follow(second, second, slope, True)
        else:
            multiply(guide, 0, starts, taps, within, patch_at, first, 0, width)
            for at in range(0, height * width, span * width):
                multiply(
                    across, factor_at, factor_rows, factor_columns, first, at, third, at, width
                )
            weights[stack] = _follow(second, third, slope, False)

        for at in range(0, height * width, span * width):
            multiply(across, factor_at, factor_columns, factor_rows, second, at, first, at, width)
        multiply(first, 0, patch_rows, columns, within_back, patch_at, second, 0, width)
        for tap in range(0, len(taps), len(run)):
            offset = taps[tap]
            for top in range(0, height, ROWS):
                for row, start in enumerate(eight(starts, top)):
                    add_run(removed, start + offset, second, (top + row) * width + tap, run)
    return logarithm(products)


@kernel
def _follow(responses: Floats, guides: Floats, slope: np.float32, is_hard: bool) -> np.float32:
    """Leave the weighted share of each response that is noise, and give the weight."""
    shares = np.empty_like(responses)
    kept = ONE
    for index in range(len(responses)):
        energy = slope * guides[index] * guides[index]
        share = np.float32(energy < ONE) if is_hard else ONE / (ONE + energy)
        shares[index] = share
        kept += (ONE - share) * (ONE - share)
    weight = ONE / kept
    shares[0] = 0  # the stack's brightness is no noise, however near zero it is
    for index in range(len(responses)):
        responses[index] *= shares[index] * weight
    return weight


@kernel
def spread(corners: Indices, weights: Floats, taps: Indices, window: Floats, total: Floats) -> None:
    """Add up, for each pixel, the weights of the patches that hold it."""
    for stack in range(len(corners)):
        for corner in corners[stack]:
            for tap in range(len(taps)):
                total[np.uintp(corner + taps[tap])] += weights[stack] * window[tap]
