"""Geometric stochastic gradient descent, thesis Algorithms 4.1 and 4.2.

There are always three factors, so that one compiled version serves all; the first ``in_use`` of
them count. A batch lies as (*taps, patches), and the factors act on it one after the other.
"""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Floats, Matrix
from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.kernels.dense import Measure, rounded_l1
from napari_cosparse.kernels.factors import (
    add_penalties,
    add_to,
    great_circles,
    kronecker_pair,
    pair_gradients,
    tangent,
)
from napari_cosparse.kernels.products import (
    ROWS,
    add_row_products,
    combine_rows,
    logarithm,
    shrink,
    unit_product,
)

Three = tuple[Matrix, Matrix, Matrix]

SUFFICIENT_DECREASE, BACKTRACKING, MAX_TRIALS = 1e-3, 0.9, 20  # thesis section 4.4.1
WINDOW = 25
PIECE = 4 * LANES  # patches come in multiples of this, filled up with zeros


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
    stages = workspace(factors, batch)  # np.bool_ below: Numba would compile once for each literal
    for index in range(len(patches) // batch):
        lay_out(patches[index * batch : (index + 1) * batch], stages[0])
        cost, slopes = batch_cost(factors, stages, batch, objective, np.bool_(True))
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
            for value in way.ravel():
                steepness += value * value
        for trial in range(1, MAX_TRIALS + 1):
            moved = _walked(factors, ways, step)
            cost = batch_cost(moved, stages, batch, objective, np.bool_(False))[0]
            if cost <= average - SUFFICIENT_DECREASE * step * steepness or trial == MAX_TRIALS:
                break
            step *= BACKTRACKING
        step = first_step if trial == MAX_TRIALS else step / BACKTRACKING**2
        if np.isfinite(cost):
            factors, recent[(done + index) % len(recent)] = moved, cost
    return factors, step


@kernel
def workspace(factors: Three, batch: int) -> Floats:
    """Room for a batch before and after each factor, and for a gradient."""
    size = len(factors[0]) * len(factors[1]) * len(factors[2]) * (batch + -batch % PIECE)
    return np.zeros((5, size + -size % (ROWS * LANES)), np.float32)


@kernel
def lay_out(patches: Floats, values: Floats) -> None:
    """Put the patches side by side."""
    lanes = len(patches) + -len(patches) % PIECE
    for patch in range(len(patches)):
        for tap in range(patches.shape[1]):
            values[np.uintp(tap * lanes + patch)] = patches[patch, tap]


@kernel
def batch_cost(
    factors: Three, stages: Floats, batch: int, objective: Objective, wants_gradients: bool
) -> tuple[float, Three]:
    """The cost of the batch in the first stage, and if wanted its Euclidean gradients."""
    count, measure = objective.in_use, objective.measure
    blocks = 1  # how many filters the earlier factors have made
    length = (
        (batch + -batch % PIECE) * factors[0].shape[1] * factors[1].shape[1] * factors[2].shape[1]
    )
    for index in range(count):
        length //= factors[index].shape[1]
        combine_rows(factors[index], False, stages[index], stages[index + 1], blocks, length)
        blocks *= len(factors[index])

    slope, scale = np.float32(measure.slope), 1 / batch
    if measure.is_l1:
        cost = scale * rounded_l1(stages[count], slope)
    else:
        products, scale = unit_product(), scale / np.log1p(measure.slope)
        shrink(stages[count], 0, slope, products)
        cost, scale = scale * logarithm(products), 2 * measure.slope * scale

    gradients = factors
    if wants_gradients:
        gradients = np.zeros_like(factors[0]), np.zeros_like(factors[1]), np.zeros_like(factors[2])
        slopes = stages[count]
        for index in range(count - 1, -1, -1):
            blocks //= len(factors[index])
            add_row_products(slopes, stages[index], blocks, length, scale, gradients[index])
            if index:
                earlier = stages[4] if index == count - 1 else stages[count]
                combine_rows(factors[index], True, slopes, earlier, blocks, length)
                slopes, length = earlier, length * factors[index].shape[1]
    return cost + _penalties(factors, objective, gradients, wants_gradients), gradients


@kernel
def _penalties(
    factors: Three, objective: Objective, gradients: Three, wants_gradients: bool
) -> float:
    weights = objective.rank_weight, objective.coherence_weight
    if not objective.on_product or objective.in_use == 1:
        total = 0.0
        for index in range(objective.in_use):
            total += add_penalties(factors[index], *weights, gradients[index], wants_gradients)
        return total
    pair = kronecker_pair(factors[0], factors[1])
    matrix = kronecker_pair(pair, factors[2])
    slopes = np.zeros_like(matrix)
    total = add_penalties(matrix, *weights, slopes, wants_gradients)
    if wants_gradients:
        for_pair, for_third = pair_gradients(pair, factors[2], slopes)
        for index, part in enumerate(
            (*pair_gradients(factors[0], factors[1], for_pair), for_third)
        ):
            add_to(gradients[index], 1.0, part)
    return total


@kernel
def _walked(factors: Three, ways: Three, step: float) -> Three:
    return (
        great_circles(factors[0], ways[0], -step),
        great_circles(factors[1], ways[1], -step),
        great_circles(factors[2], ways[2], -step),
    )
