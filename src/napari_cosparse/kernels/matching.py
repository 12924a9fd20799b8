"""Finding the patches nearby that resemble a given one most."""

import numpy as np

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.blocks import LANES, filled, load, store
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.kernels.products import ALL_ROWS, ROWS, ZERO


@kernel
def match(
    image: Floats,
    taps: Indices,
    references: Indices,
    origins: Indices,
    window: Indices,
    pitch: int,
    corners: Indices,
) -> None:
    """Fill each row of ``corners`` with a reference and the patches closest to it, in order.

    All places are flat indices. A reference's candidates lie at ``origin + window``, in whole
    blocks of ``ROWS`` rows, ``pitch`` apart, by ``LANES`` columns.
    """
    distances = np.empty(window.size, np.float32)
    keys = distances.view(np.uint32)
    index_mask = np.uint32(2 ** int(np.ceil(np.log2(window.size))) - 1)
    places = window.ravel()
    for group in range(len(references)):
        reference, origin = references[group], origins[group]
        for plane in range(window.shape[0]):
            for top in range(0, window.shape[1], ROWS):
                for left in range(0, window.shape[2], LANES):
                    first = origin + window[plane, top, left]
                    total = filled(ZERO, ALL_ROWS)
                    for tap in taps:
                        gaps = load(image, first + tap, pitch, ALL_ROWS) - image[reference + tap]
                        total = gaps * gaps + total
                    at = (plane * window.shape[1] + top) * window.shape[2] + left
                    store(distances, at, window.shape[2], total)

        # Positive floats sort as their bits do. With its index in the lowest bits each key is
        # unique, and the next smallest is a minimum, which vectorises where sorting would not.
        for index in range(len(keys)):
            key = (keys[index] & ~index_mask) + index_mask + np.uint32(1)
            is_own = origin + places[index] == reference
            keys[index] = np.uint32(0 if is_own else key) | np.uint32(index)
        floor = np.uint32(0)
        for member in range(corners.shape[1]):
            least = np.uint32(2**32 - 1)
            for index in range(len(keys)):
                least = min(least, np.uint32(keys[index] - floor))
            floor = np.uint32(floor + least + np.uint32(1))
            corners[group, member] = origin + places[(floor - np.uint32(1)) & index_mask]
