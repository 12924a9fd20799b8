"""The data term of any number of coils, on or off the grid."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from napari_cosparse.acquisition.encoding import Encoding, GridEncoding
from napari_cosparse.acquisition.fourier import bell
from napari_cosparse.arrays import Array
from napari_cosparse.kernels.vectors import add_conjugate_product, weigh_residual
from napari_cosparse.machine.devices import beside, contiguous, on_host
from napari_cosparse.machine.fft import transformed
from napari_cosparse.machine.threads import in_parallel, split, thread_count
from napari_cosparse.reconstruction.held_out import NOTHING, HeldOut, drawn
from napari_cosparse.reconstruction.noise import noise_floor
from napari_cosparse.solvers.data_term import DataTerm, Pull, nonzero_peak

HELD_OUT_RUN = 8  # along a trajectory, a single sample's neighbours would give it away
REFINING_INTERVAL = 3
REFINING_WIDTH = 4  # in samples of k-space: maps change only smoothly
REFINING_GAIN = 2  # the image takes up about half of what wrong maps leave
FAINT = 1e-3  # the energy below which a place says little about the maps


class _Residual(NamedTuple):
    energy: float  # weighted
    correction: Array  # the weighted residual, taken back to the image
    held_out_error: float | None


class CoilTerm(DataTerm):
    """Sensitivity maps followed by a Fourier encoding.

    ``maps`` is (sets, coils, *image), with sets that are orthonormal or zero at each pixel.
    The image has a leading axis of sets. Where samples crowd, their misfit is weighed down by
    their density. The term takes over the memory of ``kspace``, and changes it.
    """

    _held_out = NOTHING
    refined_axes: tuple[int, ...] = ()
    """The encoded axes, if the maps should be refined with the image, in place."""

    def __init__(self, encoding: Encoding, kspace: Array, maps: Array, *, real: bool) -> None:
        self._sampled = encoding.sampled
        self._encoding, self._real = encoding, real
        self._maps = np.ascontiguousarray(maps, np.complex64)
        self._measured = np.ascontiguousarray(kspace, np.complex64)

        def arrange(coil: Array) -> None:
            coil[...] = encoding.arranged(coil)

        in_parallel(arrange, list(self._measured))
        self._phase: Array | None = None
        self._weights, self.scale = (
            self._gains(0),
            nonzero_peak([np.abs(coil).max() for coil in self._measured]),
        )
        self._measured /= self.scale  # squares of tiny or huge units would not fit single precision
        start = self._correction(None, self._weights).correction
        peak = nonzero_peak(start)
        self.start, self.scale = start / peak, self.scale * peak
        self._measured /= peak
        self.is_exact = len(kspace) == 1 and isinstance(encoding, GridEncoding)
        self.sample_count = len(kspace) * int(np.count_nonzero(encoding.sampled))
        self.known_share = min(float(self._weights.sum()) / self.start[0].size, 1)

    @property
    def suits_gpu(self) -> bool:
        """Only on the grid, and with maps that stay as they are."""
        return isinstance(self._encoding, GridEncoding) and not self.refined_axes

    def take_out(self, phase: Array) -> None:
        """From now on, work on the image divided by this phase."""
        self._phase = phase
        self.start = self.start * phase.conj()

    def noise_energy(self) -> float:
        """The middle one of the coils' estimates."""
        sampled = self._sampled
        radii = self._encoding.radii()[sampled]
        floors = [noise_floor(np.abs(coil[sampled]) ** 2, radii) for coil in self._measured]
        return float(np.median(floors)) / (1 + self._real)

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit and its gradient."""
        value, correction, _ = self._correction(image, self._weights)
        return value, -2 * correction

    def pull(self, image: Array, slack: float) -> Pull:
        """One step, which is exact for a single coil on the grid."""
        value, correction, error = self._correction(image, self._gains(slack))
        correction += image
        return Pull(value * slack / (1 + slack), correction, error)

    def holding_out(self, share: float, generator: np.random.Generator) -> Self:
        """The same places in every coil."""
        run = 1 if isinstance(self._encoding, GridEncoding) else HELD_OUT_RUN
        places = drawn(on_host(self._sampled), self._encoding.radii(), share, generator, run)
        indices = beside(self.start, places)
        term = copy(self)
        term._held_out = HeldOut(indices, np.stack([coil.take(indices) for coil in self._measured]))
        term._sampled = self._sampled.copy()
        term._sampled.put(indices, False)
        term._weights = term._gains(0)
        term.start = term._correction(None, term._weights).correction
        return term

    def refine(self, image: Array, step: int) -> None:
        """Fit a smooth change of the first set of maps to each coil's residual."""
        if not self.refined_axes or step % REFINING_INTERVAL:
            return
        axes, maps, image = self.refined_axes, self._maps, self._with_phase(image)
        window = np.fft.ifftshift(bell(maps.shape[2:], axes, REFINING_WIDTH), axes)
        frames = tuple(axis for axis, size in enumerate(maps.shape[2:]) if size == 1)

        def smoothed(values: Array) -> Array:
            spectrum = transformed("fftn", values.sum(frames, keepdims=True), 1, axes)
            return transformed("ifftn", spectrum * window, 1, axes, in_place=True)

        length = np.linalg.norm(maps[0], axis=0)
        gain = REFINING_GAIN * length / (smoothed(np.abs(image[0]) ** 2).real + FAINT)

        def move(coil: int) -> None:
            residual = (self._measured[coil] - self._predicted(image, coil)) * self._weights
            maps[0, coil] += gain * smoothed(self._encoding.adjoint(residual) * image[0].conj())

        in_parallel(move, range(len(self._measured)))
        unit = maps[0] / np.maximum(np.linalg.norm(maps[0], axis=0), 1e-12)
        maps[0] = unit * length
        maps[1:] -= unit * np.sum(unit.conj() * maps[1:], axis=1, keepdims=True)

    def _gains(self, slack: float) -> Array:
        return np.divide(self._sampled, self._encoding.density + slack, dtype=np.float32)

    def _with_phase(self, image: Array) -> Array:
        return image if self._phase is None else image * self._phase

    def _predicted(self, image: Array, coil: int) -> Array:
        seen = self._maps[0, coil] * image[0]
        for more in range(1, len(image)):
            seen += self._maps[more, coil] * image[more]
        return self._encoding.forward(seen)

    def _correction(self, image: Array | None, gains: Array) -> _Residual:
        """Of an image, or else of the samples themselves."""
        image, held_out = None if image is None else self._with_phase(image), self._held_out
        shape = len(self._measured), len(held_out.indices)
        predicted = np.empty_like(self._measured, shape=shape)

        def for_coils(coils: slice) -> tuple[float, Array]:
            value, total = (
                0.0,
                np.zeros_like(predicted, shape=(len(self._maps), *self._encoding.shape)),
            )
            for coil in range(coils.start, coils.stop):
                samples = (
                    np.zeros_like(self._measured[coil])
                    if image is None
                    else self._predicted(image, coil)
                )
                predicted[coil] = held_out.taken_from(samples)
                value += weigh_residual(samples, self._measured[coil], gains)
                back = self._encoding.adjoint(samples)
                for part, maps in zip(total, self._maps, strict=True):
                    add_conjugate_product(part, maps[coil], back)
            return value, total

        values, totals = zip(
            *in_parallel(for_coils, split(len(self._measured), thread_count())), strict=True
        )
        total = totals[0]
        for other in totals[1:]:
            total += other
        if self._phase is not None:
            total *= self._phase.conj()
        return _Residual(sum(values), self._admissible(total), held_out.error(predicted))

    def _admissible(self, image: Array) -> Array:
        return contiguous(image.real if self._real else image)
