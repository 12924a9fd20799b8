"""Filters on stacks of patches: separable between one mode within a patch and one across them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.runtime import in_parallel
from napari_cosparse.kernels.stacks import ROWS, Filters, Stacks, measure_stacks, spread
from napari_cosparse.model.operator import cosines, kronecker
from napari_cosparse.model.placement import Floats, Indices, Placement

Array = NDArray[Any]


class Factors(NamedTuple):
    """Orthonormal (filters x taps) matrices, and which of them each stack takes."""

    matrices: Array
    choice: Indices

    @classmethod
    def cosines(cls, taps: tuple[int, ...], placement: Placement) -> "Factors":
        """The DCT for every stack."""
        matrix = kronecker([cosines(length, length) for length in taps])
        return cls(matrix[np.newaxis], np.zeros(len(placement.corners), np.intp))

    def of(self, stack: int) -> Array:
        """One stack's matrix."""
        return self.matrices[self.choice[stack]]


@dataclass(frozen=True, eq=False)
class StackOperator:
    """Stacks with their two factors. The one across patches may be complex."""

    placement: Placement
    within: Factors
    across: Factors

    def shrinkage(self, parts: Floats, slope: float, *, by_parts: bool) -> tuple[float, Floats]:
        """What dividing each response by ``1 + slope * |response|**2`` leaves of the image.

        That is half the gradient of ``sum(log(1 + slope * |response|**2)) / slope``, with each
        pixel taking the mean over its patches. The sum comes first, for one patch on every pixel.
        """
        placement, removed = self.placement, np.zeros_like(parts)
        taps, run = placement.offsets(placement.patch), (0,) * placement.patch[-1]
        image, is_paired = parts.reshape(len(parts), -1), len(parts) == 2 and not by_parts
        filters = self._filters

        def measure(band: slice) -> float:
            choices = self.within.choice[band], self.across.choice[band]
            stacks = Stacks(placement.corners[band], taps, *choices)
            return measure_stacks(
                image, stacks, filters, run, np.float32(slope), is_paired, removed.ravel()
            )

        # Neighbouring bands add to the same rows, so they take turns.
        total = sum(sum(in_parallel(measure, placement.bands[turn::2])) for turn in (0, 1))
        removed *= self._shares
        return total / slope * parts[0].size / (placement.corners.size * len(taps)), removed

    @cached_property
    def _filters(self) -> Filters:
        within, across = self.within.matrices, self.across.matrices
        real = _padded(across.real, ROWS, ROWS)
        if np.iscomplexobj(across):
            imaginary = _padded(across.imag, ROWS, ROWS)
            real = np.ascontiguousarray(np.block([[real, -imaginary], [imaginary, real]]))
        return Filters(_padded(within.mT, 1, LANES), _padded(within, 1, LANES), real)

    @cached_property
    def _shares(self) -> Floats:
        placement = self.placement
        coverage = np.zeros(placement.shape, np.float32)
        taps = placement.offsets(placement.patch)
        for turn in 0, 1:
            in_parallel(
                lambda band: spread(placement.corners[band], taps, coverage.ravel()),
                placement.bands[turn::2],
            )
        return np.reciprocal(coverage, out=coverage)


def as_parts(image: Array, shape: tuple[int, ...]) -> Floats:
    """The real and any imaginary part along a leading axis, each in the given shape."""
    parts = np.array([image.real, image.imag]) if np.iscomplexobj(image) else image
    return np.ascontiguousarray(parts).reshape(-1, *shape)


def _padded(matrices: Array, rows: int, columns: int) -> Floats:
    count, height, width = matrices.shape
    padded = np.zeros((count, height + -height % rows, width + -width % columns), np.float32)
    padded[:, :height, :width] = matrices
    return padded
