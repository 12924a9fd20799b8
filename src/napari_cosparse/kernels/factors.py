"""The small-matrix steps of learning, compiled so that whole learners can be."""

import numpy as np

from napari_cosparse.arrays import Matrix
from napari_cosparse.kernels.compiling import kernel

SMALL_PRODUCT = 7**3  # multiplications


@kernel
def add_penalties(
    factor: Matrix, rank_weight: float, coherence_weight: float, gradient: Matrix, wanted: bool
) -> float:
    """The penalties, weighted by kappa and gamma of (4.11). If wanted, add their gradient."""
    total = 0.0
    if rank_weight:
        total += _rank_penalty(factor, rank_weight, gradient, wanted)
    if coherence_weight and factor.shape[1] > 1:
        total += _coherence_penalty(factor, coherence_weight, gradient, wanted)
    return total


@kernel
def _rank_penalty(factor: Matrix, weight: float, gradient: Matrix, wanted: bool) -> float:
    """``-log det(factor.T @ factor / filters) / (taps * log(taps))``, thesis (4.3).

    It is least, 1, for a tight frame. With fewer filters than taps the transpose is measured,
    and with one tap or one filter there is nothing to keep apart.
    """
    is_wide = factor.shape[0] < factor.shape[1]
    columns = factor.T.copy()
    rows = factor if is_wide else columns
    inverse = _products(rows, rows)
    size, value = len(inverse), 0.0
    if size == 1:
        return weight
    # Gauss-Jordan in place. The pivots multiply to the determinant, which needs only the triangle.
    for pivot in range(size):
        energy, first = inverse[pivot, pivot], 0 if wanted else pivot + 1
        if energy <= 1e-12:
            return np.inf
        value += np.log(energy / max(factor.shape))
        inverse[pivot, pivot], reciprocal = 1, 1 / energy
        for column in range(np.uintp(first), np.uintp(size)):
            inverse[pivot, column] *= reciprocal
        for row in range(first, size):
            if row != pivot:
                share, inverse[row, pivot] = inverse[row, pivot], 0
                for column in range(np.uintp(first), np.uintp(size)):
                    inverse[row, column] -= share * inverse[pivot, column]
    scale = -weight / (size * np.log(size))
    if wanted:
        add_to(
            gradient,
            2 * scale,
            _products(inverse, columns) if is_wide else _products(factor, inverse),
        )
    return scale * value


@kernel
def _coherence_penalty(factor: Matrix, weight: float, gradient: Matrix, wanted: bool) -> float:
    """``-sum(log(1 - cosine**2))`` over all pairs of filters, thesis (4.7)."""
    slopes, value, product = _products(factor, factor), 0.0, 1.0
    for row in range(len(factor)):
        slopes[row, row] = 0
        for column in range(row):
            squared_sine = 1 - slopes[row, column] ** 2
            if squared_sine <= 0:
                return np.inf
            if wanted:
                slopes[row, column] = slopes[column, row] = slopes[row, column] / squared_sine
            product *= squared_sine
            if product < 1e-200:
                value, product = value - np.log(product), 1.0
    if wanted:
        add_to(gradient, 2 * weight, _products(slopes, factor.T.copy()))
    return weight * (value - np.log(product))


@kernel
def _products(first: Matrix, second: Matrix) -> Matrix:
    """``first @ second.T``. A separable factor is not worth loading SciPy's BLAS for."""
    if first.size * len(second) > SMALL_PRODUCT:
        return first @ second.T
    result = np.empty((len(first), len(second)))
    for row in range(len(first)):
        for column in range(len(second)):
            total = 0.0
            for index in range(first.shape[1]):
                total += first[row, index] * second[column, index]
            result[row, column] = total
    return result


@kernel
def add_to(total: Matrix, weight: float, part: Matrix) -> None:
    """Add a weighted matrix, in place."""
    for row in range(len(total)):
        for column in range(total.shape[1]):
            total[row, column] += weight * part[row, column]


@kernel
def tangent(point: Matrix, vector: Matrix) -> Matrix:
    """Each row less its part along the same row of ``point``, thesis (2.8)."""
    result = np.empty_like(point)
    for row in range(len(point)):
        along = 0.0
        for column in range(point.shape[1]):
            along += point[row, column] * vector[row, column]
        for column in range(point.shape[1]):
            result[row, column] = vector[row, column] - along * point[row, column]
    return result


@kernel
def great_circles(point: Matrix, direction: Matrix, step: float) -> Matrix:
    """Walk each unit row along its tangent for the time ``step``, thesis (2.10)."""
    result = np.empty_like(point)
    for row in range(len(point)):
        squared_speed, squared_length = 1e-300, 0.0
        for column in range(point.shape[1]):
            squared_speed += direction[row, column] ** 2
            squared_length += point[row, column] ** 2
        speed = np.sqrt(squared_speed)
        own = np.cos(step * speed) / np.sqrt(squared_length)  # rounding must not pile up
        other = np.sin(step * speed) / speed
        for column in range(point.shape[1]):
            result[row, column] = own * point[row, column] + other * direction[row, column]
    return result


@kernel
def kronecker_pair(first: Matrix, second: Matrix) -> Matrix:
    """The Kronecker product of two matrices."""
    rows, columns = second.shape
    result = np.empty((len(first) * rows, first.shape[1] * columns))
    for row in range(len(result)):
        outer, inner = first[row // rows], second[row % rows]
        for left in range(len(outer)):
            for right in range(columns):
                result[row, np.uintp(left * columns + right)] = outer[left] * inner[right]
    return result


@kernel
def pair_gradients(first: Matrix, second: Matrix, gradient: Matrix) -> tuple[Matrix, Matrix]:
    """Turn the gradient for a Kronecker product into one for each of the two matrices."""
    rows, columns = second.shape
    for_first, for_second = np.zeros_like(first), np.zeros_like(second)
    for row in range(len(gradient)):
        outer, inner = row // rows, row % rows
        for left in range(first.shape[1]):
            total, weight = 0.0, first[outer, left]
            for right in range(columns):
                slope = gradient[row, np.uintp(left * columns + right)]
                total += slope * second[inner, right]
                for_second[inner, right] += slope * weight
            for_first[outer, left] += total
    return for_first, for_second
