"""Image quality. The peak is the reference's largest magnitude.

Errors are complex where both images are, and between magnitudes where only one is.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.errors import InputError
from napari_cosparse.kernels.runtime import in_parallel

Array = NDArray[Any]
SSIM_WINDOW = 7


class Quality(NamedTuple):
    """Peak signal-to-noise ratio in decibels, and mean structural similarity."""

    psnr: float
    ssim: float

    def __str__(self) -> str:
        return f"PSNR {self.psnr:.2f} dB, SSIM {self.ssim:.3f}"


def quality(image: Array, reference: Array) -> Quality:
    """Score an image against the true one."""
    return Quality(psnr(error_map(image, reference), reference), ssim(image, reference))


def error_map(image: Array, reference: Array) -> Array:
    """The size of each pixel's error."""
    if image.shape != reference.shape:
        raise InputError(f"The image has shape {image.shape}, the reference {reference.shape}.")
    if np.iscomplexobj(image) != np.iscomplexobj(reference):
        image, reference = np.abs(image), np.abs(reference)
    return np.abs(np.subtract(image, reference, dtype=np.result_type(image, 1.0, "f")))


def psnr(errors: Array, reference: Array) -> float:
    """The peak over the root mean square of an error map, in decibels."""
    mean_square = float(np.mean(np.square(errors / _peak(reference))))
    return -10 * math.log10(mean_square) if mean_square else math.inf


def ssim(image: Array, reference: Array) -> float:
    """The structural similarity of magnitudes, in 7 x 7 windows within each plane."""
    from skimage.metrics import structural_similarity

    plane, peak = reference.shape[-2:], _peak(reference)
    if min(plane) < SSIM_WINDOW:
        return math.nan

    def compare(pair: tuple[Array, Array]) -> float:
        first, second = (np.abs(one / peak).astype(np.float32) for one in pair)
        return float(structural_similarity(first, second, win_size=SSIM_WINDOW, data_range=1))

    pairs = zip(image.reshape(-1, *plane), reference.reshape(-1, *plane), strict=True)
    return float(np.mean(in_parallel(compare, list(pairs))))


def _peak(reference: Array) -> float:
    return float(np.abs(reference).max()) or 1.0
