"""Signals that follow an operator's model exactly, and how like real patches they are."""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.learning.training_set import as_rows
from napari_cosparse.model.operator import Operator

AT_ONCE = 256
DEPENDENT = 1e-8  # the squared length of what is new in a filter, below which it adds nothing


def cosparse_signals(operator: Operator, count: int, cosparsity: int, *, seed: int = 0) -> Array:
    """Random signals of unit length, each orthogonal to that many randomly chosen filters."""
    noise = np.random.default_rng(seed).normal(size=(count, *operator.taps))
    return projected(operator, noise, cosparsity, seed=seed + 1)


def projected(
    operator: Operator, patches: ArrayLike, cosparsity: int, *, greedy: bool = False, seed: int = 0
) -> Array:
    """Make each patch orthogonal to ``cosparsity`` filters, and scale it to unit length.

    The filters are drawn at random. With ``greedy``, each is the one that responds least among
    those that the earlier ones do not span: the backward greedy pursuit of thesis section 5.3.3.
    """
    matrix, signals = operator.matrix, as_rows(patches, operator.taps).astype(float)
    if not 0 <= cosparsity < min(matrix.shape[1], len(matrix) + 1):
        raise InputError(f"{operator} leaves no signal with {cosparsity} responses of zero.")
    generator = np.random.default_rng(seed)
    for some in np.array_split(signals, math.ceil(len(signals) / AT_ONCE)):
        order = np.argsort(generator.random((len(some), len(matrix))))
        basis = np.zeros((len(some), cosparsity, matrix.shape[1]))
        novelty = np.ones(order.shape)
        for step in range(cosparsity):
            choice = order[:, step]
            if greedy:
                choice = np.where(novelty > DEPENDENT, np.abs(some @ matrix.T), np.inf).argmin(1)
            new = matrix[choice]
            new -= np.vecmat(np.matvec(basis[:, :step], new), basis[:, :step])
            energy = np.vecdot(new, new)[:, np.newaxis]
            basis[:, step] = new = new * (energy > DEPENDENT) / np.sqrt(energy + 1e-300)
            some -= new * np.vecdot(new, some)[:, np.newaxis]
            if greedy:
                novelty -= (new @ matrix.T) ** 2
    signals /= np.maximum(np.linalg.norm(signals, axis=1, keepdims=True), 1e-12)
    return signals.reshape(-1, *operator.taps)


def divergence(first: ArrayLike, second: ArrayLike) -> float:
    """The Kullback-Leibler divergence of two samples, estimated from nearest neighbours (5.7)."""
    own = np.unique(as_rows(first, np.shape(first)[1:]), axis=0)  # a twin is at no distance
    other = as_rows(second, np.shape(first)[1:])
    within = scipy.spatial.KDTree(own).query(own, [2], workers=-1)[0]
    between = scipy.spatial.KDTree(other).query(own, [1], workers=-1)[0]
    ratios = np.maximum(between, 1e-12) / within
    return float(own.shape[1] * np.log(ratios).mean() + np.log(len(other) / (len(own) - 1)))
