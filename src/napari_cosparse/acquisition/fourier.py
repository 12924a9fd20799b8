"""The unitary Fourier transform, with both image and k-space centred at ``N // 2``."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.arrays import Array, Floats
from napari_cosparse.machine.fft import transformed
from napari_cosparse.machine.threads import thread_count


def to_kspace(image: Array, axes: Sequence[int]) -> Array:
    """Transform the given axes of an image."""
    return _centred("fftn", image, axes)


def to_image(kspace: Array, axes: Sequence[int]) -> Array:
    """Undo :func:`to_kspace`."""
    return _centred("ifftn", kspace, axes)


def _centred(name: str, array: Array, axes: Sequence[int]) -> Array:
    shifted = np.fft.ifftshift(array, axes)
    return np.fft.fftshift(transformed(name, shifted, thread_count(), axes, in_place=True), axes)


def bell(shape: tuple[int, ...], axes: tuple[int, ...], width: float) -> Floats:
    """A Gaussian window on centred k-space, ``width`` samples in deviation, that broadcasts."""
    window = np.ones([1] * len(shape), np.float32)
    for axis in axes:
        offsets = np.arange(shape[axis], dtype=np.float32) - shape[axis] // 2
        profile = np.exp(-0.5 * np.minimum((offsets / width) ** 2, 50))
        window = window * profile.reshape(-1, *[1] * (len(shape) - 1 - axis))
    return window
