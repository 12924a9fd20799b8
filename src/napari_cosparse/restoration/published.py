"""Blind restoration with the objective and settings of thesis section 6.3.2."""

import math
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.model.operator import Operator, SeparableOperator
from napari_cosparse.options.restoration import RestoreOptions
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.priors.defaults import coherence_for
from napari_cosparse.restoration.linear_term import Loss
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.steps import Solver
from napari_cosparse.solvers.thesis import joint_descent

NOISE = 20 / 255  # the deviation that the Gaussian settings are for
ITERATIONS = {"fast": 100, "normal": 400, "best": 2000}


class Published(NamedTuple):
    """One experiment's weights."""

    data_weight: float
    slope: float = 2000
    rank_weight: float = 35
    coherence_weight: float = 0.5


SETTINGS = {
    "gaussian": Published(1800),
    "impulsive": Published(80),
    "speckle": Published(260, 100, 10, 0.1),  # the data weight is ours, for 10 looks
    "inpaint": Published(2e4),
}


class PixelLoss(DataTerm):
    """A loss on each pixel, from a random first image as in the thesis."""

    def __init__(self, loss: Loss, measured: Array, seed: int, low: float, high: float) -> None:
        self._loss, self._measured, self.sample_count = loss, measured, measured.size
        self.start = (
            np.random.default_rng(seed).uniform(low, high, measured.shape).astype(measured.dtype)
        )

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The loss and its gradient."""
        return self._loss(image, self._measured)


def blind_descent(
    data: DataTerm, published: Published, options: RestoreOptions, operator: Operator | None
) -> Solver:
    """Algorithm 6.1 on centred patches, from random 10 x 7 factors; in a volume, 7 x 5."""
    shape = ((5,) * 3, (7,) * 3) if data.start.shape[1] >= 5 else ((7, 7), (10, 10))
    operator = operator or SeparableOperator.random(*shape, seed=options.seed)
    coherence = coherence_for(operator, published.coherence_weight)
    size = math.prod(operator.filters) / 100  # the weights are for that many filters
    return joint_descent(
        data,
        AnalysisTerm(operator, published.rank_weight * size, coherence, centres=True),
        slope=options.sparsity_slope or published.slope,
        data_weight=options.data_weight or published.data_weight * size,
        iterations=options.iterations or ITERATIONS[options.effort],
        adapt=options.adapt,
    )
