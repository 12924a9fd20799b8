"""Image quality. The peak is the reference's largest magnitude.

Errors are complex where both images are, and between magnitudes where only one is.
"""

import math
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.machine.threads import in_parallel

SSIM_WINDOW = 7
ERROR_RANGE = 0.2  # the share of an image's white at which its error map saturates


class Quality(NamedTuple):
    """PSNR in decibels, mean structural similarity, and the error's norm over the reference's."""

    psnr: float
    ssim: float
    nrmse: float

    def __str__(self) -> str:
        return f"PSNR {self.psnr:.2f} dB, SSIM {self.ssim:.3f}"


def quality(image: Array, reference: Array, peak: float | None = None) -> Quality:
    """Score an image against the true one; for a part of one, give the whole one's peak."""
    errors, peak = error_map(image, reference), peak or peak_of(reference)
    energy = _mean_square(np.abs(reference), peak)
    nrmse = math.sqrt(_mean_square(errors, peak) / energy) if energy else math.nan
    return Quality(psnr(errors, peak), _ssim(image, reference, peak), nrmse)


def error_map(image: Array, reference: Array) -> Array:
    """The size of each pixel's error."""
    if image.shape != reference.shape:
        raise InputError(f"The image has shape {image.shape}, the reference {reference.shape}.")
    if np.iscomplexobj(image) != np.iscomplexobj(reference):
        image, reference = np.abs(image), np.abs(reference)
    return np.abs(np.subtract(image, reference, dtype=np.result_type(image, reference, "f")))


def psnr(errors: Array, peak: float) -> float:
    """The peak over the root mean square of an error map, in decibels."""
    mean_square = _mean_square(errors, peak)
    return -10 * math.log10(mean_square) if mean_square else math.inf


def peak_of(reference: Array) -> float:
    """The largest magnitude, or 1 for a black image."""
    return float(np.abs(reference).max()) or 1.0


def _mean_square(values: Array, peak: float) -> float:
    return float(np.mean(np.square(values / peak)))


def _ssim(image: Array, reference: Array, peak: float) -> float:
    """The structural similarity of magnitudes, in 7 x 7 windows within each plane."""
    from skimage.metrics import structural_similarity

    plane = reference.shape[-2:]
    if min(plane) < SSIM_WINDOW:
        return math.nan

    def compare(pair: tuple[Array, Array]) -> float:
        first, second = (np.abs(one / peak).astype(np.float32) for one in pair)
        return float(structural_similarity(first, second, win_size=SSIM_WINDOW, data_range=1))

    pairs = zip(image.reshape(-1, *plane), reference.reshape(-1, *plane), strict=True)
    return float(np.mean(in_parallel(compare, list(pairs))))
