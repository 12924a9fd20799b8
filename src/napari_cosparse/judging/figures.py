"""Single numbers that describe an operator."""

import math
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.learning.training_set import as_rows
from napari_cosparse.model.dense import sparsity_of_patches
from napari_cosparse.model.operator import Operator


class Figures(NamedTuple):
    """How well spread an operator's filters are, and how sparse they make some patches."""

    condition_number: float
    coherence: float  # the largest cosine between two filters, thesis (4.6)
    sparsity: float  # thesis (4.2) for each filter: 0 if none responds, and at most 1
    singular_values: Array


def figures(operator: Operator, patches: ArrayLike, sparsity_slope: float = 1000) -> Figures:
    """Judge an operator, on patches of unit length that it was not learned from."""
    matrix, rows = operator.matrix, as_rows(patches, operator.taps)
    values = np.linalg.svd(matrix, compute_uv=False)
    is_blind = len(values) < matrix.shape[1] or values[-1] < 1e-12
    cosines = np.abs(matrix @ matrix.T - np.eye(len(matrix)))
    sparsity = sparsity_of_patches([matrix], rows, Measure(sparsity_slope), for_factors=False)
    condition = math.inf if is_blind else float(values[0] / values[-1])
    return Figures(condition, float(cosines.max()), sparsity.value / len(matrix), values)


def recovery_error(learned: Operator, truth: Operator) -> float:
    """The sum of ``1 - |cosine|`` over the best one-to-one matching of filters (Hungarian)."""
    if learned.matrix.shape != truth.matrix.shape:
        raise InputError(f"{learned} and {truth} differ in size, so their filters do not pair up.")
    costs: Any = 1 - np.abs(learned.matrix @ truth.matrix.T)
    return float(costs[scipy.optimize.linear_sum_assignment(costs)].sum())


def generalisation_bound(
    operator: Operator, count: int, *, sparsity_slope: float = 1000, risk: float = 0.05
) -> float:
    """Thesis (5.3): how far the expected cost can exceed its mean over ``count`` patches.

    It holds for any operator of this form and size, except with the probability ``risk``.
    """
    filters = math.prod(operator.filters)
    # The measure's slope along one response peaks at 1 / sqrt(nu).
    lipschitz = math.sqrt(filters * sparsity_slope) / math.log1p(sparsity_slope)
    capacity = sum(len(factor) * math.sqrt(factor.shape[1]) for factor in operator.factors)
    spread = 3 * math.sqrt(2 * filters * math.log(2 / risk))
    return lipschitz * (math.sqrt(2 * math.pi) * capacity + spread) / math.sqrt(count)
