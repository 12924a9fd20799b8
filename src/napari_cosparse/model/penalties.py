"""Barriers that keep a factor's filters spread out."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.arrays import Matrix
from napari_cosparse.kernels import factors as compiled


def add_penalties(
    value: float,
    gradients: Sequence[Matrix],
    factors: Sequence[Matrix],
    rank_weight: float,
    coherence_weight: float,
) -> tuple[float, list[Matrix]]:
    """Add every factor's penalties, weighted by kappa and gamma of (4.11), to a cost."""
    totals, weights = list(map(plain, gradients)), (float(rank_weight), float(coherence_weight))
    for factor, total in zip(factors, totals, strict=True):
        value += compiled.add_penalties(plain(factor), *weights, total, True)
    return value, totals


def plain(matrix: Matrix) -> Matrix:
    """A copy of the one type that kernels are compiled for."""
    return np.array(matrix, np.float64, order="C")
