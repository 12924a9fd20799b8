import numpy as np
import oracles
import pytest

import napari_cosparse as cs
from napari_cosparse import judging

OPERATOR = cs.FullOperator(oracles.noise((24, 4, 4), 9))


def zeros_of(signals):
    return np.sum(np.abs(signals.reshape(len(signals), -1) @ OPERATOR.matrix.T) < 1e-9, axis=1)


def test_figures_have_their_known_values():
    operator = cs.SeparableOperator([[[1, 0], [0.6, 0.8]], np.eye(2)])
    patch = np.array([[[1.0, 0], [0, 0]]])
    found = judging.figures(operator, patch, sparsity_slope=100)
    assert found.coherence == pytest.approx(0.6)
    assert found.condition_number == pytest.approx(2)
    assert found.sparsity == pytest.approx((1 + np.log(37) / np.log(101)) / 4)


def test_recovery_ignores_order_and_sign_but_not_repeats():
    kernels = OPERATOR.kernels()
    assert judging.recovery_error(cs.FullOperator(-kernels[::-1]), OPERATOR) == pytest.approx(
        0, abs=1e-9
    )
    twins = cs.FullOperator(np.eye(2)[[0, 0]])
    assert judging.recovery_error(twins, cs.FullOperator(np.eye(2))) == pytest.approx(1)


def test_signals_have_their_cosparsity_and_greedy_ones_stay_closer():
    assert (zeros_of(judging.cosparse_signals(OPERATOR, 300, 10)) == 10).all()
    patches = oracles.noise((100, 4, 4))
    random, greedy = (judging.projected(OPERATOR, patches, 8, greedy=g) for g in (False, True))
    assert (zeros_of(greedy) == 8).all()
    assert np.sum(greedy * patches) > 1.2 * np.sum(random * patches)


def test_the_divergence_of_two_gaussians():
    first, second = oracles.noise((4000, 2), 1), oracles.noise((4000, 2), 2)
    assert judging.divergence(first, second) == pytest.approx(0, abs=0.06)
    assert judging.divergence(first, second + np.array([1, 0])) == pytest.approx(0.5, abs=0.1)


def test_pursuit_recovers_from_few_measurements_and_removes_noise():
    signals, system = judging.cosparse_signals(OPERATOR, 10, 14), oracles.noise((14, 16), 4)
    errors = [
        np.abs(judging.greedy_pursuit(OPERATOR, system @ s.ravel(), system) - s).max()
        for s in signals
    ]
    assert np.median(errors) < 1e-4
    noise = 0.01 * oracles.noise(signals.shape, 2)
    cleaned = [judging.greedy_pursuit(OPERATOR, noisy, tolerance=0.04) for noisy in signals + noise]
    assert np.linalg.norm(cleaned - signals) < 0.9 * np.linalg.norm(noise)


def test_the_bound_is_5_3():
    separable = cs.SeparableOperator.dct((7, 7), (9, 9))
    full = cs.FullOperator(separable.matrix.reshape(81, 7, 7))
    bounds = [judging.generalisation_bound(each, 10_000) for each in (full, separable)]
    lipschitz = 9 * np.sqrt(1000) / np.log(1001)
    assert bounds[0] - bounds[1] == pytest.approx(
        np.sqrt(2 * np.pi) * lipschitz * (567 - 18 * 7**0.5) / 100
    )


@pytest.mark.parametrize("taps", [(8, 8), (5, 7), (2, 3, 4)])
def test_the_classical_transforms(taps):
    named, size = judging.transforms(taps), np.prod(taps)
    for name in "DCT", "Haar", "undecimated Haar":
        gram = named[name].matrix.T @ named[name].matrix
        np.testing.assert_allclose(gram, gram[0, 0] * np.eye(size), atol=1e-9)
    assert np.linalg.matrix_rank(named["finite differences"].matrix) == size - 1
