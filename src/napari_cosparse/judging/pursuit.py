"""Noise-aware greedy analysis pursuit, thesis Algorithm 5.1."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array
from napari_cosparse.model.operator import Operator

WEIGHTS = -14.0, 14.0  # the logarithms between which the filters' weight is sought
VANISHED = 1e-4  # of the signal's length


def greedy_pursuit(
    operator: Operator,
    measurements: ArrayLike,
    system: ArrayLike | None = None,
    tolerance: float = 0,
) -> Array:
    """A co-sparse patch that ``system`` takes to within ``tolerance`` of the measurements.

    Without a system, the measurements are the noisy patch. The filter that responds most is let
    go, one at a time, until the others can all be zero.
    """
    active, measured = operator.matrix, np.ravel(measurements).astype(float)
    sensing = np.eye(active.shape[1]) if system is None else np.asarray(system, float)
    while True:
        signal = _least_responding(active, sensing, measured, tolerance)
        responses = np.abs(active @ signal)
        if len(active) == 1 or responses.max() <= VANISHED * np.linalg.norm(signal):
            return signal.reshape(operator.taps)
        active = np.delete(active, responses.argmax(), axis=0)


def _least_responding(filters: Array, system: Array, measured: Array, tolerance: float) -> Array:
    """Minimise ``|filters @ s|`` within the tolerance, in a basis that suits both matrices."""
    misfit, response = system.T @ system, filters.T @ filters
    shares, basis = scipy.linalg.eigh(response, misfit + response + 1e-13 * np.eye(len(misfit)))
    shares = np.where(shares < 1e-10, 0, np.minimum(shares, 1))
    seen = measured @ system @ basis

    def solution(log_weight: float) -> Array:
        return basis @ (seen / (1 - shares + np.exp(log_weight) * shares))

    def excess(log_weight: float) -> float:
        return float(np.linalg.norm(system @ solution(log_weight) - measured)) - tolerance

    least, most = WEIGHTS
    if excess(least) >= 0 or excess(most) <= 0:
        return solution(least if excess(least) >= 0 else most)
    return solution(scipy.optimize.brentq(excess, least, most, xtol=1e-3))
