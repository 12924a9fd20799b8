"""The spaces that filters and images move in (thesis section 2.2)."""

from typing import Protocol

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.factors import great_circles, tangent
from napari_cosparse.model.penalties import plain


class Manifold(Protocol):
    """What geometric conjugate gradients need of a space."""

    def project(self, point: Array, vector: Array) -> Array:
        """The part of ``vector`` that is tangent at ``point``."""

    def geodesic(self, point: Array, direction: Array, step: float) -> Array:
        """Where a straight walk with velocity ``direction`` is at time ``step``."""

    def transport(self, vector: Array, point: Array, direction: Array, step: float) -> Array:
        """Carry a tangent vector along that walk without turning it."""


class Oblique:
    """Matrices whose rows have unit length: one sphere for each filter."""

    def project(self, point: Array, vector: Array) -> Array:
        """Equation (2.8), for every row."""
        return tangent(plain(point), plain(vector))

    def geodesic(self, point: Array, direction: Array, step: float) -> Array:
        """Great circles, equation (2.10)."""
        return great_circles(plain(point), plain(direction), float(step))

    def transport(self, vector: Array, point: Array, direction: Array, step: float) -> Array:
        """Equation (2.12), dividing by the direction's squared norm where it prints the norm."""
        speed = np.sqrt(_row_products(direction, direction))
        heading, angle = direction / np.maximum(speed, 1e-300), step * speed
        turn = point * np.sin(angle) + heading * (1 - np.cos(angle))
        return vector - _row_products(vector, heading) * turn


class Euclidean:
    """Arrays with no constraint."""

    def project(self, point: Array, vector: Array) -> Array:
        """Every vector is tangent."""
        return vector

    def geodesic(self, point: Array, direction: Array, step: float) -> Array:
        """A straight line."""
        return point + step * direction

    def transport(self, vector: Array, point: Array, direction: Array, step: float) -> Array:
        """Flat space turns nothing."""
        return vector


def _row_products(first: Array, second: Array) -> Array:
    return np.vecdot(first, second)[:, np.newaxis]
