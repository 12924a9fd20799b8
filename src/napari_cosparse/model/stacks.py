"""Filters on stacks of patches: separable between one mode within a patch and one across them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array, Floats, Indices
from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.products import ROWS, padded
from napari_cosparse.kernels.stacks import Filters, Stacks, shrink_stacks, spread
from napari_cosparse.machine.devices import beside, contiguous, version_for
from napari_cosparse.machine.threads import in_turns
from napari_cosparse.model.operator import cosines, kronecker
from napari_cosparse.model.placement import Placement

_NO_GUIDE = np.zeros((1, 0), np.float32)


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
    taper: float = 0  # Kaiser's beta: how much less a patch has to say at its rim

    def shrinkage(self, parts: Floats, slope: float, *, by_parts: bool) -> tuple[float, Floats]:
        """What dividing each response by ``1 + slope * |response|**2`` leaves of the image.

        That is half the gradient of ``sum(log(1 + slope * |response|**2)) / slope``, with each
        pixel taking the mean over its patches. The sum comes first, for one patch on every pixel.
        """
        is_paired = len(parts) == 2 and not by_parts
        total, removed, _ = self._removed(parts, _NO_GUIDE, slope, is_paired, False)
        removed *= self._shares
        pixels = self.placement.corners.size * math.prod(self.placement.patch)
        return total / slope * parts[0].size / pixels, removed

    def denoised(self, noisy: Floats, guide: Floats | None, noise: float) -> Floats:
        """Wiener-filter the responses by a guide's; without one, drop those below ``noise``."""
        is_hard = guide is None
        _, removed, weights = self._removed(
            noisy, noisy if guide is None else guide, noise**-2, False, is_hard
        )
        return noisy - removed / self._coverage(weights)

    def _removed(
        self, parts: Floats, guide: Floats, slope: float, is_paired: bool, is_hard: bool
    ) -> tuple[float, Floats, Floats]:
        placement, removed, filters = self.placement, np.zeros_like(parts), self._filters
        corners, taps, within_set, across_set = self._stacks
        images = [each.reshape(len(each), each[0].size) for each in (parts, guide)]
        weights, run = np.empty_like(parts, shape=(len(corners),)), (0,) * placement.patch[-1]
        kernel, rule = version_for(parts, shrink_stacks), (np.float32(slope), is_paired, is_hard)

        def work(band: slice) -> float:
            stacks = Stacks(corners[band], taps, within_set[band], across_set[band])
            return kernel(*images, stacks, filters, run, *rule, removed.ravel(), weights[band])

        return sum(in_turns(work, placement.bands)), removed, weights

    def _coverage(self, weights: Floats) -> Floats:
        total, kernel = (
            np.zeros_like(weights, shape=self.placement.shape),
            version_for(weights, spread),
        )
        (corners, taps, *_), window = self._stacks, self._window
        in_turns(
            lambda band: kernel(corners[band], weights[band], taps, window, total.ravel()),
            self.placement.bands,
        )
        return total

    @cached_property
    def _stacks(self) -> Stacks:
        placement = self.placement
        arrays = (
            placement.corners,
            placement.offsets(placement.patch),
            self.within.choice,
            self.across.choice,
        )
        return Stacks(*(beside(placement.home, each) for each in arrays))

    @cached_property
    def _window(self) -> Floats:
        profiles = [np.kaiser(size, self.taper)[np.newaxis] for size in self.placement.patch]
        return kronecker(profiles).ravel().astype(np.float32)

    @cached_property
    def _shares(self) -> Floats:
        return np.reciprocal(
            self._coverage(np.ones_like(self.placement.home, shape=(len(self.placement.corners),)))
        )

    @cached_property
    def _filters(self) -> Filters:
        within, across = self.within.matrices, self.across.matrices
        real = padded(across.real, ROWS, ROWS)
        if np.iscomplexobj(across):
            imaginary = padded(across.imag, ROWS, ROWS)
            real = np.ascontiguousarray(np.block([[real, -imaginary], [imaginary, real]]))
        back = padded(within * self._window, 1, LANES)
        arrays = padded(within.mT, 1, LANES), back, real
        return Filters(*(beside(self.placement.home, each) for each in arrays))


def as_parts(image: Array, shape: tuple[int, ...]) -> Floats:
    """The real and any imaginary part along a leading axis, each in the given shape."""
    parts = np.stack([image.real, image.imag]) if np.iscomplexobj(image) else image
    return contiguous(parts).reshape(-1, *shape)
