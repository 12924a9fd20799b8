"""Telling k-space from an image by where its energy lies."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.acquisition.resampling import resized
from napari_cosparse.arrays import Array

ECHO_HEIGHT = 6
SHORTEST_AXIS = 8
PEAKED, SPREAD = 0.6, 0.45  # central shares above and below which an axis is clearly one or other


def central_shares(data: Array, *, at_corners: bool = False) -> list[float]:
    """For each axis, the share of the energy in its middle eighth; 0 for a short axis.

    A Fourier-encoded axis has most of it there, an image's axis about a fifth.
    """
    magnitude = np.nan_to_num(np.abs(data), posinf=0)
    energy = np.square(magnitude / (magnitude.max() or 1))
    shares = []
    for axis, size in enumerate(data.shape):
        profile = energy.sum(axis=tuple(other for other in range(data.ndim) if other != axis))
        profile = np.fft.fftshift(profile) if at_corners else profile
        reach = max(size // 16, 1)
        middle = profile[max(size // 2 - reach, 0) : size // 2 + reach + 1].sum()
        shares.append(float(middle / (profile.sum() or 1)) if size >= SHORTEST_AXIS else 0.0)
    return shares


def is_uncentred(data: Array) -> bool:
    """Whether this looks like k-space with its zero frequency at index 0."""
    return sorted(central_shares(data, at_corners=True))[-2] > 0.8


def has_echo(data: Array, axes: Sequence[int]) -> bool:
    """Whether the middle has a sharp peak, as k-space does and a small, centred object does not."""
    sizes = [max(data.shape[axis] // 8, min(data.shape[axis], 8)) for axis in axes]
    middle = np.abs(resized(data, sizes, axes))
    return bool(middle.any() and middle.max() > ECHO_HEIGHT * np.median(middle[middle > 0]))
