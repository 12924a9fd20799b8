"""The data term of any number of coils, on or off the grid."""

from typing import Any

import numpy as np

from napari_cosparse.acquisition.encoding import Encoding, GridEncoding
from napari_cosparse.kernels.runtime import THREADS, in_parallel, split
from napari_cosparse.kernels.vectors import weigh_residual
from napari_cosparse.recovery.data_term import Array, nonzero_peak
from napari_cosparse.recovery.noise import noise_floor


class CoilTerm:
    """Sensitivity maps followed by a Fourier encoding.

    ``maps`` is (sets, coils, *image), with sets that are orthonormal or zero at each pixel.
    The image has a leading axis of sets. Where samples crowd, their misfit is weighed down by
    their density.
    """

    def __init__(self, encoding: Encoding, kspace: Array, maps: Array, *, real: bool) -> None:
        self._encoding, self._maps, self._conjugates, self._real = encoding, maps, maps.conj(), real
        self._measured = np.stack([encoding.arranged(coil) for coil in kspace])
        self._weights = self._gains(0)
        pairs = zip(self._conjugates.swapaxes(0, 1), self._measured, strict=True)
        start: Any = sum(
            conjugate * encoding.adjoint(self._weights * coil) for conjugate, coil in pairs
        )
        self.scale = nonzero_peak(start)
        self.start = self._admissible(start / self.scale)
        self._measured /= self.scale
        self._phase: Array | None = None
        self.is_exact = len(kspace) == 1 and isinstance(encoding, GridEncoding)
        self.sample_count = len(kspace) * int(np.count_nonzero(encoding.sampled))
        self.known_share = min(float(self._weights.sum()) / self.start[0].size, 1)

    def take_out(self, phase: Array) -> None:
        """From now on, work on the image divided by this phase."""
        self._phase = phase
        self.start = self.start * phase.conj()

    def noise_energy(self) -> float:
        """The middle one of the coils' estimates."""
        sampled = self._encoding.sampled
        radii = self._encoding.radii()[sampled]
        floors = [noise_floor(np.abs(coil[sampled]) ** 2, radii) for coil in self._measured]
        return float(np.median(floors)) / (1 + self._real)

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit and its gradient."""
        value, correction = self._correction(image, self._weights)
        return value, -2 * correction

    def pull(self, image: Array, slack: float) -> tuple[float, Array]:
        """One step, which is exact for a single coil on the grid."""
        value, correction = self._correction(image, self._gains(slack))
        correction += image
        return value * slack / (1 + slack), correction

    def _gains(self, slack: float) -> Array:
        return np.divide(self._encoding.sampled, self._encoding.density + slack, dtype=np.float32)

    def _correction(self, image: Array, gains: Array) -> tuple[float, Array]:
        """The weighted squared residual, and the weighted residual taken back to the image."""
        if self._phase is not None:
            image = image * self._phase

        def for_coils(coils: slice) -> tuple[float, Array]:
            value, total = 0.0, np.zeros(image.shape, np.complex64)
            for coil in range(coils.start, coils.stop):
                seen = self._maps[0, coil] * image[0]
                for more in range(1, len(image)):
                    seen += self._maps[more, coil] * image[more]
                samples = self._encoding.forward(seen)
                value += weigh_residual(samples, self._measured[coil], gains)
                total += self._conjugates[:, coil] * self._encoding.adjoint(samples)
            return value, total

        values, totals = zip(
            *in_parallel(for_coils, split(len(self._measured), THREADS)), strict=True
        )
        total = sum(totals[1:], totals[0])
        if self._phase is not None:
            total *= self._phase.conj()
        return sum(values), self._admissible(total)

    def _admissible(self, image: Array) -> Array:
        return np.ascontiguousarray(image.real if self._real else image)
