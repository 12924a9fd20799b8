"""Telling noise from fine detail in measured k-space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DETAIL_DECAY = 3  # the power of an image made of edges falls with the cube of frequency
LEAST_SAMPLES = 32


def noise_floor(energies: NDArray[Any], radii: NDArray[Any]) -> float:
    """The level at which samples' squared moduli flatten out, far from the centre of k-space.

    The outer half of the sampled radii is cut into two rings, and ``noise + detail / radius**3``
    is fitted through their powers. The outermost samples alone would count detail as noise.
    """
    far = radii > radii.max() / 2
    energies, radii = energies[far], radii[far]
    outer = radii > (np.median(radii) if radii.size else 0)
    if np.count_nonzero(outer) < LEAST_SAMPLES:
        return 0.0
    # Squared moduli are exponentially distributed, with a median of log(2) times their mean.
    near_power, far_power = (np.median(energies[ring]) / np.log(2) for ring in (~outer, outer))
    decay = (np.median(radii[~outer]) / np.median(radii[outer])) ** DETAIL_DECAY
    return float(np.clip((far_power - decay * near_power) / (1 - decay), 0, far_power))
