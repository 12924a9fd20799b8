"""Moving and reversing the axes of arrays."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.arrays import Array


def rearrange(array: Array, axes: str, order: str) -> Array:
    """A view with the named axes in a new order, adding axes of length 1 for new letters."""
    complete = axes + "".join(axis for axis in order if axis not in axes)
    padded = array.reshape(array.shape + (1,) * (len(complete) - len(axes)))
    return padded.transpose([complete.index(axis) for axis in order])


def mirrored(kspace: Array, axes: Sequence[int]) -> Array:
    """Exchange each frequency with its negative, along the given axes."""
    shifts = [1 - kspace.shape[axis] % 2 for axis in axes]
    return np.roll(np.flip(kspace, tuple(axes)), shifts, axes) if axes else kspace
