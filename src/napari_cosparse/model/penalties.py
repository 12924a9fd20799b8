"""Barriers that keep a factor's filters spread out. Each gives its value and gradient."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def rank_penalty(factor: Matrix) -> tuple[float, Matrix]:
    """``-log det(factor.T @ factor / filters) / (taps * log(taps))``, thesis (4.3).

    It is least, 1, for a tight frame. With fewer filters than taps the transpose is measured,
    and with one tap or one filter there is nothing to keep apart.
    """
    filters, taps = factor.shape
    if filters < taps:
        value, gradient = rank_penalty(factor.T)
        return value, gradient.T
    if taps == 1:
        return 1.0, np.zeros_like(factor)
    energies, axes = np.linalg.eigh(factor.T @ factor)
    if energies[0] <= 1e-12:
        return math.inf, np.zeros_like(factor)
    scale = -1 / (taps * math.log(taps))
    inverse = (axes / energies) @ axes.T
    return scale * float(np.log(energies / filters).sum()), 2 * scale * factor @ inverse


def coherence_penalty(factor: Matrix) -> tuple[float, Matrix]:
    """``-sum(log(1 - cosine**2))`` over all pairs of filters, thesis (4.7)."""
    if factor.shape[1] == 1:
        return 0.0, np.zeros_like(factor)
    cosines = factor @ factor.T
    np.fill_diagonal(cosines, 0)
    squared_sines = 1 - cosines**2
    if squared_sines.min() <= 0:
        return math.inf, np.zeros_like(factor)
    return -float(np.log(squared_sines).sum()) / 2, 2 * (cosines / squared_sines) @ factor


def add_penalties(
    value: float,
    gradients: Sequence[Matrix],
    factors: Sequence[Matrix],
    rank_weight: float,
    coherence_weight: float,
) -> tuple[float, list[Matrix]]:
    """Add every factor's penalties, weighted by kappa and gamma of (4.11), to a cost."""
    totals = []
    for factor, gradient in zip(factors, gradients, strict=True):
        for weight, penalty in (rank_weight, rank_penalty), (coherence_weight, coherence_penalty):
            if weight:
                amount, slope = penalty(factor)
                value, gradient = value + weight * amount, gradient + weight * slope
        totals.append(gradient)
    return value, totals
