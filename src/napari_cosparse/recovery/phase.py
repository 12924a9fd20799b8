"""Taking an image's smooth phase out, so that slices resemble each other and are nearly real."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.recovery.data_term import Array

COARSE, FINE = 3, 6  # widths of the low-pass filter, in samples of k-space
NEARLY_REAL = 0.25  # the imaginary share of the edges' energy; rough phase gives one half


class Phase(NamedTuple):
    """Unit complex numbers, and whether dividing by them leaves a nearly real image."""

    factor: Array
    leaves_real: bool


def smooth_phase(image: Array, axes: tuple[int, ...], paired: Array | None) -> Phase:
    """Estimate each slice's phase from its zero-filled image.

    ``paired`` marks the samples whose mirror image was measured too. The others would make even
    a real image look complex.
    """
    spectrum = to_kspace(image, axes)
    if paired is not None:
        spectrum *= paired
        image = to_image(spectrum, axes)

    def low_pass_phase(width: float) -> Array:
        window: Array = np.ones(1, np.float32)
        for axis in axes:
            offsets = np.arange(image.shape[axis], dtype=np.float32) - image.shape[axis] // 2
            bell = np.exp(-0.5 * np.minimum((offsets / width) ** 2, 50))
            window = window * bell.reshape(-1, *[1] * (image.ndim - 1 - axis))
        low = to_image(spectrum * window, axes) + np.float32(1e-12)
        return low / np.abs(low)

    coarse = low_pass_phase(COARSE)
    edges = np.diff(image * coarse.conj(), axis=axes[-1])
    if np.sum(edges.imag**2) < NEARLY_REAL * np.sum(np.abs(edges) ** 2):
        return Phase(low_pass_phase(FINE), leaves_real=True)
    return Phase(coarse, leaves_real=False)
