"""The classical reconstructions, on the same data terms as ours."""

import numpy as np

from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.steps import Solver, Step

SENSE_TOLERANCE = 1e-4


def zero_filling(data: DataTerm) -> Solver:
    """The adjoint, compensated for the samples' density."""
    yield Step(1, 1, 0.0, (), data.start)
    return "zero-filling takes one step"


def conjugate_gradient_sense(data: DataTerm, damping: float, iterations: int) -> Solver:
    """Minimise ``misfit + damping * |image|**2`` (Pruessmann et al., Magn Reson Med 46:638)."""
    image = np.zeros_like(data.start)
    cost, at_zero = data.misfit(image)
    direction = residual = -at_zero / 2
    energy = first_energy = inner_product(residual, residual)
    for index in range(iterations):
        curved = (data.misfit(direction)[1] - at_zero) / 2 + damping * direction
        step = energy / inner_product(direction, curved)
        image, residual, cost = (
            image + step * direction,
            residual - step * curved,
            cost - step * energy,
        )
        yield Step(index + 1, iterations, cost / image.size, (), image)
        energy, before = inner_product(residual, residual), energy
        if energy < SENSE_TOLERANCE**2 * first_energy:
            return "the residual fell below the tolerance"
        direction = residual + energy / before * direction
    return "reached the iteration limit"
