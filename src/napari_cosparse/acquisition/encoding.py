"""Fourier transforms from one coil's images to its samples, on the grid or off it."""

import math
import threading
from functools import cached_property, reduce
from typing import Protocol

import numpy as np

from napari_cosparse.acquisition.fourier import to_image
from napari_cosparse.arrays import Array
from napari_cosparse.machine.fft import transformed

TOLERANCE = 2e-4  # of the non-uniform transform: far below any scan's noise
POWER_ITERATIONS = 8


class Encoding(Protocol):
    """A unitary-scaled transform and its adjoint. Several threads may call them at once."""

    shape: tuple[int, ...]
    """The image's."""

    @property
    def sampled(self) -> Array:
        """Which samples were measured."""

    @property
    def density(self) -> Array | float:
        """Samples per grid cell, such that weighting by its inverse leaves a norm of 1."""

    def arranged(self, kspace: Array) -> Array:
        """A coil's centred k-space, as :meth:`forward` would give it."""

    def forward(self, image: Array) -> Array:
        """The samples of a complex64 image, which may be overwritten."""

    def adjoint(self, samples: Array) -> Array:
        """The adjoint of :meth:`forward`; the samples may be overwritten."""

    def radii(self) -> Array:
        """Each sample's distance from the centre of k-space, in cycles per pixel."""


class GridEncoding:
    """The FFT. Samples stay uncentred, so that no iteration shifts anything."""

    density = 1.0

    def __init__(self, mask: Array, axes: tuple[int, ...], workers: int = 1) -> None:
        self.sampled = np.fft.ifftshift(mask, axes)
        self._axes, self.shape, self._workers = axes, mask.shape, workers

    def arranged(self, kspace: Array) -> Array:
        """The plain spectrum of the zero-filled image."""
        return self.forward(to_image(kspace, self._axes))

    def forward(self, image: Array) -> Array:
        """Every frequency, measured or not."""
        return transformed("fftn", image, self._workers, self._axes, in_place=True)

    def adjoint(self, samples: Array) -> Array:
        """The inverse FFT."""
        return transformed("ifftn", samples, self._workers, self._axes, in_place=True)

    def radii(self) -> Array:
        """Each sample's distance from the centre of k-space."""
        return grid_radii(self.sampled.shape, self._axes)


class TrajectoryEncoding:
    """FINUFFT's transform, for each slice or frame along its own trajectory.

    ``trajectory`` is (*frames, *samples, dimensions), and ``shape`` is (*frames, *grid).
    """

    def __init__(self, trajectory: Array, sampled: Array, shape: tuple[int, ...]) -> None:
        dimensions = trajectory.shape[-1]
        self.sampled = sampled
        self._trajectory, self.shape, self._grid = trajectory, shape, shape[-dimensions:]
        frames = math.prod(shape[:-dimensions])
        radians = 2 * np.pi * trajectory.reshape(frames, -1, dimensions).swapaxes(1, 2)
        self._points = np.ascontiguousarray(radians, np.float32)
        self._scale = np.float32(math.prod(self._grid) ** -0.5)
        self._plans = threading.local()  # a plan serves one thread

    @cached_property
    def density(self) -> Array:
        """Each sample's neighbours, counted under a kernel about one grid cell wide."""
        taper = reduce(
            np.multiply.outer, (1 - np.abs(np.arange(n) - n // 2) * 2 / (n + 1) for n in self._grid)
        )
        spread = self.adjoint(self.sampled.astype(np.complex64)) * taper.astype(np.float32)
        density = np.maximum(np.abs(self.forward(spread)), 1)
        image = np.random.default_rng(0).standard_normal(self.shape).astype(np.complex64)
        for _ in range(POWER_ITERATIONS):
            image /= np.linalg.norm(image)
            image = self.adjoint(self.forward(image) * (self.sampled / density))
        return density * np.linalg.norm(image)

    def arranged(self, kspace: Array) -> Array:
        """Samples keep their order."""
        return kspace

    def forward(self, image: Array) -> Array:
        """The type 2 transform."""
        return self._apply("execute", image.reshape(-1, *self._grid)).reshape(self.sampled.shape)

    def adjoint(self, samples: Array) -> Array:
        """The type 1 transform."""
        return self._apply("execute_adjoint", samples.reshape(len(self._points), -1)).reshape(
            self.shape
        )

    def radii(self) -> Array:
        """Each sample's distance from the centre of k-space."""
        return np.linalg.norm(self._trajectory, axis=-1)

    def _apply(self, method: str, frames: Array) -> Array:
        import finufft

        local = self._plans
        if not hasattr(local, "plan"):
            settings = {"eps": TOLERANCE, "dtype": "complex64", "nthreads": 1, "upsampfac": 1.25}
            local.plan, local.frame = finufft.Plan(2, self._grid, **settings), None
        outputs = []
        for index, frame in enumerate(np.ascontiguousarray(frames, np.complex64)):
            if local.frame != index:
                local.plan.setpts(*self._points[index])
                local.frame = index
            outputs.append(getattr(local.plan, method)(frame))
        return np.stack(outputs) * self._scale


def grid_radii(shape: tuple[int, ...], axes: tuple[int, ...]) -> Array:
    """The distance from zero of each frequency of an uncentred spectrum."""
    along = (
        np.fft.fftfreq(n).astype("f") if a in axes else np.zeros(1, "f")
        for a, n in enumerate(shape)
    )
    return np.broadcast_to(np.sqrt(sum(f**2 for f in np.ix_(*along))), shape)
