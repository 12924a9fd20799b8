"""The statistics that the filters of stacks are learned from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.compiling import kernel


@kernel
def add_moments(
    image: Floats, corners: Indices, taps: Indices, sets: Indices, of_taps: bool, moments: Floats
) -> None:
    """Add ``X.T @ X``, or else ``X @ X.T``, of each stack ``X`` to the moments of its set."""
    size = moments.shape[1]
    vector = np.empty(size, np.float32)
    for stack in range(len(corners)):
        members, total = corners[stack], moments[sets[stack]]
        kept, summed = (taps, members) if of_taps else (members, taps)
        for offset in summed:
            for index in range(size):
                vector[index] = image[np.uintp(kept[index] + offset)]
            for row in range(size):
                value = vector[row]
                for column in range(size):
                    total[row, column] += value * vector[column]


@kernel
def edge_directions(
    image: Floats, corners: Indices, cells: Indices, pitch: int, directions: NDArray[np.complex64]
) -> None:
    """Give each stack its :func:`edge_direction`."""
    for stack in range(len(corners)):
        directions[stack] = edge_direction(image, corners[stack], cells, pitch)


@kernel
def edge_direction(image: Floats, corners: Indices, cells: Indices, pitch: int) -> Any:
    """Twice the angle of some patches' gradients, with a modulus of 1 if they all agree.

    ``cells`` are the first pixels of a patch's squares of four.
    """
    along_x = along_y = mixed = np.float32(0)
    for member in range(corners.shape[0]):
        for cell in range(cells.shape[0]):
            at = corners[member] + cells[cell]
            falling = image[np.uint64(at + pitch + 1)] - image[np.uint64(at)]
            rising = image[np.uint64(at + 1)] - image[np.uint64(at + pitch)]
            x, y = falling + rising, falling - rising
            along_x, along_y, mixed = along_x + x * x, along_y + y * y, mixed + x * y
    return complex(along_x - along_y, 2 * mixed) / (along_x + along_y + 1e-30)
