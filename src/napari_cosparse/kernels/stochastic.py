"""Geometric stochastic gradient descent, thesis Algorithms 4.1 and 4.2.

There are always three factors, so that one compiled version serves all; the first ``in_use`` of
them are in use.
"""

from typing import NamedTuple

import numpy as np

from napari_cosparse.kernels.dense import Measure, measure_patches, padded
from napari_cosparse.kernels.factors import (
    Matrix,
    add_penalties,
    great_circles,
    kronecker_pair,
    pair_gradients,
    tangent,
)
from napari_cosparse.kernels.products import ROWS, Floats, Indices
from napari_cosparse.kernels.runtime import kernel

Three = tuple[Matrix, Matrix, Matrix]

SUFFICIENT_DECREASE, BACKTRACKING, MAX_TRIALS = 1e-3, 0.9, 20  # thesis section 4.4.1
WINDOW = 25


class Objective(NamedTuple):
    """The cost (4.11), or with ``on_product`` (4.12)."""

    in_use: int
    measure: Measure
    rank_weight: float
    coherence_weight: float
    on_product: bool


@kernel
def descend(
    factors: Three,
    patches: Floats,
    batch: int,
    objective: Objective,
    step: float,
    first_step: float,
    recent: Matrix,
    done: int,
) -> tuple[Three, float]:
    """Take a step for each whole batch of ``patches``; give the factors and the next step size.

    ``recent`` holds the last costs of the ``done`` steps so far. If it is empty, steps are fixed.
    """
    taps = np.arange(patches.shape[1])
    for index in range(len(patches) // batch):
        corners = np.arange(index * batch, (index + 1) * batch) * len(taps)
        cost, slopes = _cost(factors, patches.ravel(), corners, taps, objective, True)
        ways = (
            tangent(factors[0], slopes[0]),
            tangent(factors[1], slopes[1]),
            tangent(factors[2], slopes[2]),
        )
        if not len(recent):
            factors = _walked(factors, ways, step)
            continue

        known = min(done + index, len(recent))
        average = recent[:known].sum() / known if known else cost
        steepness = 0.0
        for way in ways:
            steepness += np.dot(way.ravel(), way.ravel())
        for trial in range(1, MAX_TRIALS + 1):
            moved = _walked(factors, ways, step)
            cost = _cost(moved, patches.ravel(), corners, taps, objective, False)[0]
            if cost <= average - SUFFICIENT_DECREASE * step * steepness or trial == MAX_TRIALS:
                break
            step *= BACKTRACKING
        step = first_step if trial == MAX_TRIALS else step / BACKTRACKING**2
        if np.isfinite(cost):
            factors, recent[(done + index) % len(recent)] = moved, cost
    return factors, step


@kernel
def _walked(factors: Three, ways: Three, step: float) -> Three:
    return (
        great_circles(factors[0], ways[0], -step),
        great_circles(factors[1], ways[1], -step),
        great_circles(factors[2], ways[2], -step),
    )


@kernel
def _cost(
    factors: Three,
    values: Floats,
    corners: Indices,
    taps: Indices,
    objective: Objective,
    wants_gradients: bool,
) -> tuple[float, Three]:
    count, measure, rank_weight, coherence_weight, on_product = objective
    first, second, third = factors
    pair = kronecker_pair(first, second) if count > 1 else first
    matrix = kronecker_pair(pair, third) if count > 2 else pair
    forward, nothing = padded(matrix.T, ROWS), np.zeros((0, 0), np.float32)
    sums = np.zeros_like(forward) if wants_gradients else nothing
    total = measure_patches(
        values, corners, taps, 0, forward, nothing, measure, nothing.ravel(), sums
    )
    scale = 1 / len(corners) / (1 if measure.is_l1 else np.log1p(measure.slope))
    cost, scale = scale * total, scale * (1 if measure.is_l1 else 2 * measure.slope)

    gradient = np.empty_like(matrix)
    if wants_gradients:
        for row in range(len(matrix)):
            for tap in range(len(taps)):
                gradient[row, tap] = scale * sums[tap, row]
    if on_product:
        cost += add_penalties(matrix, rank_weight, coherence_weight, gradient)
    for_first, for_second, for_third = gradient, np.zeros_like(second), np.zeros_like(third)
    if wants_gradients and count > 2:
        for_first, for_third = pair_gradients(pair, third, for_first)
    if wants_gradients and count > 1:
        for_first, for_second = pair_gradients(first, second, for_first)
    gradients = for_first, for_second, for_third
    for index in range(0 if on_product else count):
        cost += add_penalties(factors[index], rank_weight, coherence_weight, gradients[index])
    return cost, gradients
