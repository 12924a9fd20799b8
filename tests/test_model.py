import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import coherence_penalty, rank_penalty
from scipy import fft

import napari_cosparse as cs
from napari_cosparse.learning.descent import Problem, conjugate_gradients, quasi_newton
from napari_cosparse.model.manifolds import Euclidean, Oblique
from napari_cosparse.model.penalties import add_penalties


def random_factor(filters, taps, seed=0):
    return cs.SeparableOperator.random([taps], [filters], seed=seed).factors[0]


def test_the_square_dct_is_scipys():
    expected = fft.dct(np.eye(5), norm="ortho", axis=0)
    np.testing.assert_allclose(cs.SeparableOperator.dct([5]).factors[0], expected, atol=1e-12)


def test_only_the_first_overcomplete_cosine_sees_brightness():
    sums = cs.SeparableOperator.dct([5], [7]).factors[0].sum(axis=1)
    np.testing.assert_allclose(sums, [5**0.5] + 6 * [0], atol=1e-12)


def test_kernels_are_outer_products():
    operator = cs.SeparableOperator.random((2, 3, 4), (3, 5, 4))
    np.testing.assert_allclose(operator.kernels(), np.einsum("az,by,cx->abczyx", *operator.factors))


@pytest.mark.parametrize(
    "factor", [np.zeros((2, 2)), np.ones(3), [[np.nan, 1]], np.eye(17), 1j * np.eye(2)]
)
def test_unusable_factors_are_refused(factor):
    with pytest.raises(cs.InputError):
        cs.SeparableOperator([factor])


@given(st.integers(0, 1000), st.floats(0, 5))
def test_geodesics_stay_on_the_manifold_and_transport_is_an_isometry(seed, step):
    space, point = Oblique(), random_factor(7, 5, seed)
    way, vector = (space.project(point, oracles.noise((7, 5), seed + n)) for n in (1, 2))
    way[0] = 0  # a filter that does not move
    end, carried = space.geodesic(point, way, step), space.transport(vector, point, way, step)
    np.testing.assert_allclose(np.linalg.norm(end, axis=1), 1)
    np.testing.assert_allclose(np.vecdot(carried, end), 0, atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(carried, axis=1), np.linalg.norm(vector, axis=1))
    velocity = oracles.derivative(lambda change: space.geodesic(point, way, step + change))
    np.testing.assert_allclose(space.transport(way, point, way, step), velocity, atol=1e-6)


@pytest.mark.parametrize("shape", [(7, 5), (4, 4), (3, 5), (1, 1), (2, 1), (1, 3)])
def test_penalties_and_their_gradients(shape):
    factor, way = random_factor(*shape), oracles.noise(shape, 1).astype(float)

    def expected(step):
        return 3 * rank_penalty(factor + step * way) + 2 * coherence_penalty(factor + step * way)

    value, (gradient,) = add_penalties(0, [0 * factor], [factor], 3, 2)
    assert value == pytest.approx(expected(0))
    assert np.vdot(gradient, way) == pytest.approx(oracles.derivative(expected), rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("weights", [(1, 0), (0, 1)])
def test_twin_filters_cost_infinitely_much(weights):
    twins = np.array([[1.0, 0], [1, 0]])
    assert add_penalties(0, [0 * twins], [twins], *weights)[0] == np.inf


@pytest.mark.parametrize("method", ["conjugate gradients", "quasi-Newton"])
def test_descent_finds_the_least_eigenvector_and_a_free_minimum(method):
    root = oracles.noise((5, 5)).astype(float)
    matrix, target = root @ root.T, np.array([1.0, -2])

    def cost(point):
        row, free = point
        return (row @ matrix @ row.T).item() + np.sum((free - target) ** 2), [
            2 * row @ matrix,
            2 * (free - target),
        ]

    problem, start = Problem(cost, [Oblique(), Euclidean()]), [random_factor(1, 5), np.zeros(2)]
    if method == "quasi-Newton":
        iterates = [iterate for iterate, _ in quasi_newton(problem, start, np.eye(7) / 10)]
    else:
        iterates = list(conjugate_gradients(problem, start, 1e-3))
    assert np.all(np.diff([iterate.cost for iterate in iterates]) < 0)
    assert iterates[-1].cost == pytest.approx(np.linalg.eigvalsh(matrix)[0], abs=1e-6)
    np.testing.assert_allclose(iterates[-1].point[1], target, atol=1e-3)
