"""The unitary Fourier transform, with both image and k-space centred at ``N // 2``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from napari_cosparse.kernels.runtime import THREADS

Array = NDArray[Any]
UNITARY: dict[str, Any] = {"norm": "ortho", "workers": THREADS}


def to_kspace(image: Array, axes: Sequence[int]) -> Array:
    """Transform the given axes of an image."""
    shifted = fft.ifftshift(image, axes)
    return fft.fftshift(fft.fftn(shifted, axes=axes, overwrite_x=True, **UNITARY), axes)


def to_image(kspace: Array, axes: Sequence[int]) -> Array:
    """Undo :func:`to_kspace`."""
    shifted = fft.ifftshift(kspace, axes)
    return np.asarray(
        fft.fftshift(fft.ifftn(shifted, axes=axes, overwrite_x=True, **UNITARY), axes)
    )


def mirrored(kspace: Array, axes: Sequence[int]) -> Array:
    """Exchange each frequency with its negative, along the given axes."""
    shifts = [1 - kspace.shape[axis] % 2 for axis in axes]
    return np.roll(np.flip(kspace, tuple(axes)), shifts, axes) if axes else kspace
