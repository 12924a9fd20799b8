"""Line-search descent on a product of manifolds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.model.manifolds import Manifold

Parts = Sequence[Array]  # one array for each manifold of the product

SUFFICIENT_DECREASE = 1e-3  # c1 of Algorithm 6.1
BACKTRACKING = 0.7  # c2
MAX_BACKTRACKS = 200
COST_RESOLUTION = 1e-9  # float32 responses leave a cost no more exact than this share


class Iterate(NamedTuple):
    """A point with its cost and Riemannian gradient."""

    point: Parts
    cost: float
    gradient: Parts


@dataclass(frozen=True)
class Problem:
    """A cost, which gives its value and Euclidean gradient, and the space it lives on."""

    cost: Callable[[Parts], tuple[float, Parts]]
    manifolds: Sequence[Manifold]

    def evaluate(self, point: Parts) -> Iterate:
        """The cost and its gradient within the space, thesis (6.8)."""
        value, gradient = self.cost(point)
        return Iterate(point, value, self.project(point, gradient))

    def project(self, point: Parts, vector: Parts) -> Parts:
        """The part of ``vector`` that is tangent at ``point``."""
        parts = zip(self.manifolds, point, vector, strict=True)
        return [space.project(at, part) for space, at, part in parts]

    def transport(self, vector: Parts, point: Parts, direction: Parts, step: float) -> Parts:
        """Carry a tangent vector along a geodesic, thesis (6.10)."""
        parts = zip(self.manifolds, vector, point, direction, strict=True)
        return [space.transport(part, at, heading, step) for space, part, at, heading in parts]

    def search(
        self, origin: Iterate, direction: Parts, step: float, shrink: float
    ) -> tuple[Iterate, float] | None:
        """Shorten a step along a geodesic until the cost falls enough (Armijo's rule)."""
        slope = _inner(origin.gradient, direction)
        for _ in range(MAX_BACKTRACKS):
            if -step * slope <= COST_RESOLUTION * abs(origin.cost):
                break
            parts = zip(self.manifolds, origin.point, direction, strict=True)
            trial = self.evaluate([space.geodesic(at, way, step) for space, at, way in parts])
            if trial.cost <= origin.cost + SUFFICIENT_DECREASE * step * slope:
                return trial, step
            step *= shrink
        return None


def conjugate_gradients(problem: Problem, start: Parts, step: float) -> Iterator[Iterate]:
    """Thesis Algorithm 6.1: yield the start and ever cheaper points, while there are any."""
    current = problem.evaluate(start)
    yield current
    direction = _negated(current.gradient)
    while found := problem.search(current, direction, step, BACKTRACKING):
        following, step = found
        yield following
        old_direction = problem.transport(direction, current.point, direction, step)
        old_gradient = problem.transport(current.gradient, current.point, direction, step)
        direction = _hybrid_direction(following.gradient, old_gradient, old_direction)
        current, step = following, step / BACKTRACKING**2


def quasi_newton(
    problem: Problem, start: Parts, inverse_hessian: Array
) -> Iterator[tuple[Iterate, Array]]:
    """BFGS for a few dozen unknowns: yield each point and the curvature known by then.

    The barriers are far stiffer than the rotations between filters that learning is about.
    Conjugate gradients need several times the evaluations, and cannot carry what they found out
    over to the next batch of patches.
    """
    # Products go through vecdot, since @ would wake BLAS's threads to spin against ours.
    current = problem.evaluate(start)
    edges = np.cumsum([part.size for part in start])[:-1]
    while True:
        yield current, inverse_hessian
        gradient = _joined(current.gradient)
        pieces = zip(np.split(-np.vecdot(inverse_hessian, gradient), edges), start, strict=True)
        direction = [piece.reshape(part.shape) for piece, part in pieces]
        found = problem.search(current, problem.project(current.point, direction), 1.0, 0.3)
        if found is None:
            return
        move = _joined(found[0].point) - _joined(current.point)
        current = found[0]
        change = _joined(current.gradient) - gradient
        if (curvature := move @ change) > 0:
            response = np.vecdot(inverse_hessian, change) / curvature
            half = np.outer(move, move * (1 + change @ response) / (2 * curvature) - response)
            inverse_hessian = inverse_hessian + (half + half.T)


def _hybrid_direction(gradient: Parts, old_gradient: Parts, old_direction: Parts) -> Parts:
    """The hybrid of Hestenes-Stiefel and Dai-Yuan, (6.11) to (6.14), if it leads downhill."""
    change = [new - old for new, old in zip(gradient, old_gradient, strict=True)]
    curvature = _inner(old_direction, change)
    if curvature <= 0:
        return _negated(gradient)
    mix = max(0, min(_inner(gradient, gradient), _inner(gradient, change)) / curvature)
    direction = [mix * old - new for old, new in zip(old_direction, gradient, strict=True)]
    return direction if _inner(gradient, direction) < 0 else _negated(gradient)


def _negated(vector: Parts) -> Parts:
    return [-part for part in vector]


def _joined(vector: Parts) -> Array:
    return np.concatenate(vector, axis=None)


def _inner(first: Parts, second: Parts) -> float:
    return sum(map(inner_product, first, second))
