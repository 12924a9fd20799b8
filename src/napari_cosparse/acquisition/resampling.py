"""Changing the size of centred arrays."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.arrays import Array


def resized(array: Array, sizes: Sequence[int], axes: Sequence[int]) -> Array:
    """Crop or zero-pad the given axes, keeping index ``N // 2`` in the centre."""
    region, margins = [slice(None)] * array.ndim, [(0, 0)] * array.ndim
    for axis, size in zip(axes, sizes, strict=True):
        start = array.shape[axis] // 2 - size // 2
        if size < array.shape[axis]:
            region[axis] = slice(start, start + size)
        else:
            margins[axis] = -start, size - array.shape[axis] + start
    cropped = array[tuple(region)]
    return np.pad(cropped, margins) if np.any(margins) else cropped


def band_limited(image: Array, sizes: Sequence[int], axes: Sequence[int]) -> Array:
    """The image on another grid, with the same samples in k-space and zeros beyond them."""
    if [image.shape[axis] for axis in axes] == list(sizes):
        return image
    moved = to_image(resized(to_kspace(image, axes), sizes, axes), axes)
    return moved if np.iscomplexobj(image) else moved.real


def interpolated(field: Array, sizes: Sequence[int], axes: Sequence[int]) -> Array:
    """A smooth, periodic field on another grid over the same field of view, linearly."""
    for axis, size in zip(axes[::-1], sizes[::-1], strict=True):  # whole rows copy fastest
        length = field.shape[axis]
        if size != length:
            lower, fraction = np.divmod(
                (np.arange(size) - size // 2) * length / size + length // 2, 1
            )
            below, above = (field.take(lower.astype(int) + n, axis, mode="wrap") for n in (0, 1))
            share = fraction.astype(np.float32).reshape(
                -1, *[1] * (field.ndim - 1 - axis % field.ndim)
            )
            above -= below
            above *= share
            field = np.add(below, above, out=above)
    return field
