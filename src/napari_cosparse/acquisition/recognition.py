"""Telling k-space from an image by where its energy lies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SHORTEST_AXIS = 8
PEAKED, SPREAD = 0.6, 0.45  # central shares above and below which an axis is clearly one or other


def central_shares(data: NDArray[Any], *, at_corners: bool = False) -> list[float]:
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


def is_uncentred(data: NDArray[Any]) -> bool:
    """Whether this looks like k-space with its zero frequency at index 0."""
    return sorted(central_shares(data, at_corners=True))[-2] > 0.8
