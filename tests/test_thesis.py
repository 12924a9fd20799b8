import numpy as np
import oracles
import pytest
from oracles import coherence_penalty, psnr, rank_penalty

import napari_cosparse as cs
from napari_cosparse.acquisition.encoding import GridEncoding
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.reconstruction.coil_term import CoilTerm
from napari_cosparse.reconstruction.real_term import RealTerm
from napari_cosparse.solvers.thesis import joint_problem


@pytest.mark.parametrize("real", [True, False])
def test_the_cost_and_its_gradient_are_those_of_equation_6_7(real):
    mask = oracles.noise((3, 7, 8), 1) > 0
    scan = cs.simulate(oracles.noise((3, 7, 8)), mask, real=real)
    operator = cs.SeparableOperator.random((5, 5, 5), (7, 7, 7))
    data = RealTerm(scan.data, mask, (1, 2))
    if not real:
        data = CoilTerm(
            GridEncoding(mask, (1, 2)),
            scan.coil_data.copy(),
            np.ones((1, 1, 1, 1, 1), "F"),
            real=False,
        )

    def expected(point):
        image, factors = point[0].reshape(mask.shape), point[1:]
        residual = oracles.centred_dft(2 * image, (1, 2)) * mask - scan.data / data.scale
        value = (
            oracles.sparsity(factors, 2 * image, 20) + 100 * np.sum(abs(residual) ** 2) / mask.sum()
        )
        return value + sum(35 * rank_penalty(f) + coherence_penalty(f) / 2 for f in factors)

    point = [oracles.noise(data.start.shape, 2, is_complex=not real) / 4, *operator.factors]
    problem = joint_problem(data, AnalysisTerm(operator, 35, 0.5), 20, 100, 2, adapt=True)
    value, gradient = problem.cost(point)
    assert value == pytest.approx(expected(point), rel=1e-5)
    ways = [
        oracles.noise(p.shape, 3, is_complex=np.iscomplexobj(p)).astype(np.result_type(p, float))
        for p in point
    ]
    slope = oracles.derivative(
        lambda step: expected([p + step * w for p, w in zip(point, ways, strict=True)])
    )
    assert sum(np.vdot(g, w).real for g, w in zip(gradient, ways, strict=True)) == pytest.approx(
        slope, rel=1e-3
    )


def test_it_learns_from_random_filters_and_never_raises_the_cost(scan):
    result = cs.reconstruct(scan, method="thesis", effort="fast")
    assert (result.operator.filters, result.operator.taps) == ((7, 7, 7), (5, 5, 5))
    assert result.settings["start"] == "random"
    assert np.all(np.diff([record.cost for record in result.history]) < 0)
    assert psnr(result.image, scan.reference) > psnr(scan.zero_filled(), scan.reference) + 4


def test_it_stops_when_the_images_gradient_vanishes(slab):
    scan = cs.simulate(slab.data[2], spokes=40)
    result = cs.reconstruct(
        scan, method="thesis", start="dct", adapt=False, effort="best", filters=5
    )
    assert "tolerance" in result.stop_reason
    assert psnr(result.image, scan.reference) > psnr(scan.zero_filled(), scan.reference) + 3
