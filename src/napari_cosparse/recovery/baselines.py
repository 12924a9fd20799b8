"""The classical reconstructions, on the same data terms as ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.model.operator import cosines
from napari_cosparse.recovery.data_term import Array, DataTerm
from napari_cosparse.recovery.prior import Exhibit
from napari_cosparse.recovery.steps import Solver, Step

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


@dataclass(frozen=True)
class TotalVariation:
    """Isotropic total variation over the image's last axes, rounded off below 1 / sqrt(slope)."""

    dimensions: int
    name = "total variation"
    weight, operator = 1.0, None

    def exhibit(self, place: Sequence[float]) -> Exhibit:
        """The difference along each axis."""
        kernels = np.zeros((1, self.dimensions, *[2] * self.dimensions))
        for axis, kernel in enumerate(kernels[0]):
            kernel.flat[[0, 2 ** (self.dimensions - 1 - axis)]] = 1, -1
        return Exhibit([cosines(2, 2)[1:]], kernels)

    def descend(self, image: Array, slope: float, step: float, into: Array) -> float:
        """The cost is ``sum(sqrt(1 + slope * |difference|**2) - 1)``, scaled."""
        axes = range(-self.dimensions, 0)
        differences = [np.diff(image, axis=a, append=image.take([-1], a)) for a in axes]
        lengths = np.sqrt(1 + slope * sum(np.abs(each) ** 2 for each in differences))
        weights = step / (4 * self.dimensions) / lengths
        for axis, difference in zip(axes, differences, strict=True):
            flow = difference * weights
            into += flow - np.roll(flow, 1, axis)
        return float(np.sum(lengths - 1)) / (2 * slope * self.dimensions)

    def adapted(self, image: Array, slope: float, generator: np.random.Generator) -> Self:
        """There is nothing to learn."""
        return self
