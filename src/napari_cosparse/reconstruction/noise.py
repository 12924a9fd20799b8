"""Telling noise from fine detail in measured k-space."""

import numpy as np

from napari_cosparse.arrays import Array

DETAIL_DECAY = 3  # the power of an image made of edges falls with the cube of frequency
FIT_STARTS = 0.5, 0.65  # as shares of the largest sampled radius
LEAST_SAMPLES = 32


def noise_floor(energies: Array, radii: Array) -> float:
    """The level at which samples' squared moduli flatten out, far from the centre of k-space.

    The outermost samples alone would count detail as noise. Detail that ends abruptly misleads a
    fit that starts too far in, so there are two fits, and the higher counts.
    """
    return max(_fitted_floor(energies, radii, start) for start in FIT_STARTS)


def _fitted_floor(energies: Array, radii: Array, start: float) -> float:
    """Fit ``noise + detail / radius**3`` through the powers of two rings beyond ``start``."""
    far = radii > start * radii.max()
    energies, radii = energies[far], radii[far]
    outer = radii > (np.median(radii) if radii.size else 0)
    if np.count_nonzero(outer) < LEAST_SAMPLES:
        return 0.0
    # Squared moduli are exponentially distributed, with a median of log(2) times their mean.
    near_power, far_power = (np.median(energies[ring]) / np.log(2) for ring in (~outer, outer))
    decay = (np.median(radii[~outer]) / np.median(radii[outer])) ** DETAIL_DECAY
    return float(np.clip((far_power - decay * near_power) / (1 - decay), 0, far_power))
