"""The data term of a real image, from one coil's samples on the Cartesian grid."""

from copy import copy
from typing import Self

import numpy as np

from napari_cosparse.acquisition.encoding import grid_radii
from napari_cosparse.acquisition.fourier import to_image
from napari_cosparse.arrays import Array
from napari_cosparse.images.axes import mirrored
from napari_cosparse.kernels.vectors import blend, inner_product
from napari_cosparse.machine.devices import beside, contiguous, on_host
from napari_cosparse.machine.fft import transformed
from napari_cosparse.machine.threads import thread_count
from napari_cosparse.reconstruction.held_out import NOTHING, HeldOut, drawn
from napari_cosparse.reconstruction.noise import noise_floor
from napari_cosparse.solvers.data_term import DataTerm, Pull, nonzero_peak

LEAST_PAIRED_SAMPLES = 50


class RealTerm(DataTerm):
    """A masked Fourier transform, whose normal operator is a weight on each frequency.

    A real image needs only half of its spectrum, where a sample weighs 1 if its mirror image was
    measured too and 1/2 if not. That halves the work, and makes the mirror image known at once.
    """

    is_exact = True
    _held_out = NOTHING

    def __init__(self, kspace: Array, mask: Array, axes: tuple[int, ...]) -> None:
        self._axes, self._samples = axes, (kspace, mask)
        weights = np.add(mask, mirrored(mask, axes), dtype=np.float32) / 2
        zero_filled = to_image(kspace / np.maximum(weights, 0.5), axes).real
        self.scale = nonzero_peak(zero_filled)
        self.start = zero_filled / self.scale
        self.sample_count = int(np.count_nonzero(mask))
        self.known_share = float(np.count_nonzero(weights) / weights.size)
        self._measured = self._transform(self.start)
        self._half = tuple(map(slice, self._measured.shape))
        self._weights = np.ascontiguousarray(np.fft.ifftshift(weights, axes)[self._half])

    def noise_energy(self) -> float:
        """A sample and its mirror image differ only by noise; lacking pairs, use the spectrum."""
        kspace, mask = self._samples
        paired = mask & mirrored(mask, self._axes)
        if np.count_nonzero(paired) >= LEAST_PAIRED_SAMPLES:
            gaps = (kspace[paired] - mirrored(kspace, self._axes)[paired].conj()) / self.scale
            return float(np.mean(np.abs(gaps) ** 2)) / 4
        sampled = self._weights > 0
        radii = self._radii()[sampled]
        return noise_floor(np.abs(self._measured[sampled]) ** 2 * self._weights[sampled], radii)

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit, less the constant that no real image can explain, and its gradient."""
        half = self._restore((self._transform(image) - self._measured) * self._weights)
        return inner_product(half, image - self.start), 2 * half

    def pull(self, image: Array, slack: float) -> Pull:
        """Exact, in one transform each way."""
        spectrum = self._transform(image)
        error = self._held_out.error(self._held_out.taken_from(spectrum))
        remainder = blend(spectrum, self._measured, self._weights, slack)
        # Half a spectrum has about half the misfit.
        return Pull(2 * remainder, self._restore(spectrum), error)

    def holding_out(self, share: float, generator: np.random.Generator) -> Self:
        """A sample goes together with its mirror image, which would give it away."""
        alone = on_host(self._weights > 0)
        np.moveaxis(alone, self._axes[-1], 0)[[0, -1]] = False  # these hold their own mirror images
        indices = beside(self.start, drawn(alone, self._radii(), share, generator))
        term = copy(self)
        term._held_out = HeldOut(indices, self._measured.take(indices))
        term._weights = self._weights.copy()
        term._weights.put(indices, 0)
        term.start = self._restore(self._measured * (term._weights > 0))
        return term

    def _radii(self) -> Array:
        return grid_radii(self.start.shape, self._axes)[self._half]

    def _transform(self, image: Array) -> Array:
        return contiguous(transformed("rfftn", image, thread_count(), self._axes))

    def _restore(self, spectrum: Array) -> Array:
        sizes = [self.start.shape[axis] for axis in self._axes]
        return contiguous(
            transformed("irfftn", spectrum, thread_count(), self._axes, sizes=sizes, in_place=True)
        )
