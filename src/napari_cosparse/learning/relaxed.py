"""Relaxed analysis operator learning (Yaghoobi and Davies), which needs no projection."""

import math
from collections.abc import Iterator

import numpy as np

from napari_cosparse.arrays import Matrix
from napari_cosparse.errors import InputError
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.learning.descent import Parts, Problem
from napari_cosparse.learning.learner import Progression, intervals
from napari_cosparse.learning.training_set import Patches, TrainingSet
from napari_cosparse.model.dense import sparsity_of_patches
from napari_cosparse.model.manifolds import Euclidean
from napari_cosparse.model.operator import Operator
from napari_cosparse.options.learning import LearnOptions

SHRINK = 0.5  # the paper's 1 / mu
REGROWTH = 1.1
ROUNDED_L1 = Measure(1e3, is_l1=True)  # at an exact kink, no step need lower the cost


def relaxed_descent(
    start: Operator, training: TrainingSet, options: LearnOptions, _: np.random.Generator
) -> Progression:
    """Start from the given filters, at the length that a uniform tight frame's have."""
    if training.pool is None:
        raise InputError("The relaxed learner needs all of its patches at once, not a stream.")
    factors = [factor * math.sqrt(factor.shape[1] / len(factor)) for factor in start.factors]
    steps = subgradient_steps(
        factors,
        training.pool,
        options.tightness_weight or 0,
        options.length_weight,
        options.step or 0,
    )
    for interval in intervals(options.iterations):
        for done in interval:
            if (moved := next(steps, None)) is None:
                yield done, factors
                return "no step lowered the cost"
            factors = list(moved)
        yield interval.stop, factors
    return "reached the iteration limit"


def subgradient_steps(
    factors: Parts, patches: Patches, tightness_weight: float, length_weight: float, step: float
) -> Iterator[Parts]:
    """Ever cheaper factors under the paper's (3), divided by the number of patches.

    Separable factors each have their own two penalties.
    """

    def cost(factors: Parts) -> tuple[float, Parts]:
        value, gradients = sparsity_of_patches(factors, patches, ROUNDED_L1)
        for index, factor in enumerate(factors):
            penalty, slope = relaxed_penalties(factor, tightness_weight, length_weight)
            value, gradients[index] = value + penalty, gradients[index] + slope
        return value, gradients

    problem = Problem(cost, [Euclidean()] * len(factors))
    current = problem.evaluate(factors)
    while found := problem.search(current, [-part for part in current.gradient], step, SHRINK):
        current, step = found[0], found[1] * REGROWTH
        yield current.point


def relaxed_penalties(
    factor: Matrix, tightness_weight: float, length_weight: float
) -> tuple[float, Matrix]:
    """How far a factor is from a tight frame, and its rows from equal length; and the gradient."""
    filters, taps = factor.shape
    slack = factor.T @ factor - np.eye(taps)
    excess = np.vecdot(factor, factor)[:, np.newaxis] - taps / filters
    value = tightness_weight * np.sum(slack**2) + length_weight * np.sum(excess**2)
    return float(value) / 4, tightness_weight * factor @ slack + length_weight * excess * factor
