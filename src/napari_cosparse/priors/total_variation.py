"""Total variation, the classical prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.model.operator import cosines
from napari_cosparse.priors.term import Exhibit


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
