import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_cosparse as cs
from napari_cosparse.learning.patches import random_patches
from napari_cosparse.model import sparsity
from napari_cosparse.model.sparsity import image_sparsity, patch_sparsity

SLOPE = 50.0
OPERATORS = {
    "2D": ((5, 5), (5, 5), (19, 23)),
    "3D": ((3, 4, 4), (3, 4, 4), (4, 37, 18)),
    "overcomplete": ((5, 5, 5), (7, 7, 7), (3, 9, 11)),
    "3D and time": ((2, 3, 3, 3), (4, 3, 3, 3), (3, 4, 7, 9)),
    "uneven": ((1, 2, 6), (1, 3, 9), (2, 8, 5)),
}


def check_against_oracle(factors, image, slope=SLOPE):
    gradient = np.ones_like(image)
    value = image_sparsity(
        factors, image, slope, gradient=gradient, gradient_weight=image.size
    ).value
    expected = image.size * oracles.sparsity_gradient(factors, image, slope)
    assert value == pytest.approx(oracles.sparsity(factors, image, slope), rel=1e-5)
    np.testing.assert_allclose(gradient - 1, expected, atol=1e-3 * np.abs(expected).max() + 1e-6)


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("case", OPERATORS)
def test_value_and_gradients_match_the_dense_kronecker_product(case, is_complex):
    taps, filters, shape = OPERATORS[case]
    factors = cs.SeparableOperator.random(taps, filters).factors
    image = oracles.noise(shape, is_complex=is_complex)
    check_against_oracle(factors, image)

    found = image_sparsity(factors, image, SLOPE, gradient=np.zeros_like(image), for_factors=True)
    for axis, gradient in enumerate(found.factor_gradients):
        way = oracles.noise(gradient.shape, axis).astype(float)

        def moved(step, axis=axis, way=way):
            return oracles.sparsity(
                [f + step * way if i == axis else f for i, f in enumerate(factors)], image, SLOPE
            )

        assert np.vdot(gradient, way) == pytest.approx(oracles.derivative(moved), rel=2e-3)


def test_the_oracles_gradient_matches_finite_differences():
    factors = cs.SeparableOperator.random((3, 4)).factors
    image, way = (oracles.noise((6, 7), seed, is_complex=True).astype(complex) for seed in (0, 1))
    expected = oracles.derivative(lambda step: oracles.sparsity(factors, image + step * way, SLOPE))
    gradient = oracles.sparsity_gradient(factors, image, SLOPE)
    assert np.vdot(gradient, way).real == pytest.approx(expected, rel=1e-5)


@given(st.tuples(st.integers(1, 4), st.integers(1, 40), st.integers(1, 40)), st.booleans())
def test_any_shape_matches_the_oracle(shape, is_complex):
    factors = cs.SeparableOperator.random((3, 4, 4)).factors
    check_against_oracle(factors, oracles.noise(shape, is_complex=is_complex))


@pytest.mark.parametrize("bands", [1, 3, 16])
def test_any_number_of_bands_gives_the_same(monkeypatch, bands):
    monkeypatch.setattr(sparsity, "thread_count", lambda: bands)
    check_against_oracle(cs.SeparableOperator.random((5, 5)).factors, oracles.noise((150, 12)))


def test_the_steepest_slope_does_not_overflow():
    factors = cs.SeparableOperator.random((5, 5, 5), (7, 7, 7)).factors
    image = 3 * oracles.noise((3, 8, 8))
    value = image_sparsity(factors, image, 1e6, gradient=np.zeros_like(image)).value
    assert value == pytest.approx(oracles.sparsity(factors, image, 1e6), rel=1e-5)


@pytest.mark.parametrize("is_complex", [False, True])
def test_separate_patches_match_the_oracle(is_complex):
    factors = cs.SeparableOperator.random((3, 4, 4)).factors
    patches = oracles.noise((3, 4, 4, 21), is_complex=is_complex)
    rows, way = patches.reshape(48, 21).T, oracles.noise((4, 4)).astype(float)
    found = patch_sparsity(factors, patches, SLOPE)
    assert 21 * found.value == pytest.approx(oracles.measure(factors, rows, SLOPE), rel=1e-5)
    slope = oracles.derivative(
        lambda step: oracles.measure([*factors[:2], factors[2] + step * way], rows, SLOPE)
    )
    assert 21 * np.vdot(found.factor_gradients[2], way) == pytest.approx(slope, rel=1e-3)


def test_sampled_patches_lie_inside_the_image():
    image = np.arange(4 * 9 * 8).reshape(4, 9, 8)
    patches = random_patches(image, (3, 4, 2), 50, np.random.default_rng(0))
    for patch in np.moveaxis(patches, -1, 0):
        z, y, x = np.unravel_index(patch[0, 0, 0], image.shape)
        np.testing.assert_array_equal(patch, image[z : z + 3, y : y + 4, x : x + 2])
