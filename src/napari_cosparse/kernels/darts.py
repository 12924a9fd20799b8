"""Dart throwing for Poisson-disc masks."""

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Indices, Mask
from napari_cosparse.kernels.compiling import kernel


@kernel
def throw_darts(order: Indices, radii: NDArray[np.float64]) -> Mask:
    """Visit a plane's points in order, and keep each that is outside all earlier ones' radii."""
    rows, columns = radii.shape
    kept = np.zeros((rows, columns), np.bool_)
    covered = np.zeros((rows, columns), np.bool_)
    for point in order:
        row, column = divmod(point, columns)
        if covered[row, column]:
            continue
        kept[row, column] = True
        radius = radii[row, column]
        reach = int(radius)
        for y in range(max(row - reach, 0), min(row + reach + 1, rows)):
            for x in range(max(column - reach, 0), min(column + reach + 1, columns)):
                covered[y, x] |= (y - row) ** 2 + (x - column) ** 2 < radius**2
    return kept
