"""Taking an image's smooth phase out, so that slices resemble each other and are nearly real."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.acquisition.fourier import bell, to_image, to_kspace
from napari_cosparse.arrays import Array

COARSE, FINE = 3, 6  # widths of the low-pass filter, in samples of k-space
NEARLY_REAL = 0.25  # the imaginary share of the edges' energy; rough phase gives one half


class Phase(NamedTuple):
    """Unit complex numbers, and whether dividing by them leaves a nearly real image."""

    factor: Array
    leaves_real: bool


def smooth_phase(
    image: Array, axes: tuple[int, ...], paired: Array | None, frames: tuple[int, ...]
) -> Phase:
    """Estimate each slice's phase from its zero-filled image.

    ``paired`` marks the samples whose mirror image was measured too. The others would make even
    a real image look complex. The axes in ``frames`` share one phase, unless each frame's own
    leaves it real: the errors of their estimates would pass for change over time.
    """
    spectrum = to_kspace(image, axes)
    if paired is not None:
        spectrum *= paired
        image = to_image(spectrum, axes)

    def low_pass_phase(width: float, over: tuple[int, ...] = ()) -> Array:
        window = bell(image.shape, axes, width)
        low = to_image(spectrum.sum(over, keepdims=True) * window, axes) + np.float32(1e-12)
        return low / np.abs(low)

    coarse = low_pass_phase(COARSE)
    edges = np.diff(image * coarse.conj(), axis=axes[-1])
    if np.sum(edges.imag**2) < NEARLY_REAL * np.sum(np.abs(edges) ** 2):
        return Phase(low_pass_phase(FINE), leaves_real=True)
    return Phase(low_pass_phase(COARSE, frames) if frames else coarse, leaves_real=False)
