"""The statistics that the filters of stacks are learned from."""

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.kernels.runtime import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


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
    """Give each stack twice the angle of its gradients, with a modulus of 1 if they all agree.

    ``cells`` are the first pixels of a patch's squares of four.
    """
    for stack in range(len(corners)):
        along_x = along_y = mixed = np.float32(0)
        for corner in corners[stack]:
            for cell in cells:
                at = corner + cell
                falling = image[np.uintp(at + pitch + 1)] - image[np.uintp(at)]
                rising = image[np.uintp(at + 1)] - image[np.uintp(at + pitch)]
                x, y = falling + rising, falling - rising
                along_x, along_y, mixed = along_x + x * x, along_y + y * y, mixed + x * y
        directions[stack] = complex(along_x - along_y, 2 * mixed) / (along_x + along_y + 1e-30)
