"""The data term of any linear measurement, under any of the thesis's noise models."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.machine.fft import transformed
from napari_cosparse.machine.threads import thread_count
from napari_cosparse.solvers.data_term import DataTerm, Pull, nonzero_peak

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

# From predicted and measured values, the summed loss and its derivatives.
Loss = Callable[[Array, Array], tuple[float, Array]]

IMPULSE_SLOPE = 500  # c of thesis (6.3)
POWER_ITERATIONS, PULL_STEPS = 12, 4
FIRST_SLACK = 0.03


def squares(predicted: Array, measured: Array) -> tuple[float, Array]:
    """Gaussian noise, thesis (6.2)."""
    gaps = predicted - measured
    return inner_product(gaps, gaps), 2 * gaps


def outliers(predicted: Array, measured: Array) -> tuple[float, Array]:
    """Impulsive noise, thesis (6.3)."""
    gaps, scale = predicted - measured, 1 / math.log1p(IMPULSE_SLOPE)
    energies = 1 + IMPULSE_SLOPE * np.abs(gaps) ** 2
    return scale * float(
        np.log(energies).sum(dtype=float)
    ), 2 * scale * IMPULSE_SLOPE * gaps / energies


def gamma(predicted: Array, measured: Array) -> tuple[float, Array]:
    """Multiplicative noise, thesis (6.5). It is infinite unless all predictions are positive."""
    if predicted.min() <= 0:
        return math.inf, np.zeros_like(predicted)
    ratios = measured / predicted
    return float((np.log(predicted) + ratios).sum(dtype=float)), (1 - ratios) / predicted


def gamma_of_logarithm(predicted: Array, measured: Array) -> tuple[float, Array]:
    """Multiplicative noise on the logarithm of the image, thesis (6.6)."""
    ratios = measured * np.exp(-np.maximum(predicted, -50))
    return float((predicted + ratios).sum(dtype=float)), 1 - ratios


class LinearTerm(DataTerm):
    """A SciPy operator on the flattened image, scaled to a norm of 1."""

    is_exact = True  # nearly

    def __init__(self, system: LinearOperator, measured: Array, guess: Array) -> None:
        self._system, self._shape, self._type, self._norm = system, guess.shape, guess.dtype, 1.0
        probe = np.random.default_rng(0).random(guess.shape).astype(guess.dtype)
        for _ in range(POWER_ITERATIONS):
            probe = self._forward(probe)
            probe = self._adjoint(probe / nonzero_peak(probe))
            probe /= nonzero_peak(probe)
        self._norm = float(
            np.linalg.norm(self._forward(probe).astype(complex)) / np.linalg.norm(probe)
        )

        size = nonzero_peak(measured)
        self._measured = (measured.ravel() / size).astype(guess.dtype)
        start = self.pull(guess * (self._norm / size), FIRST_SLACK).image
        peak = nonzero_peak(start)
        self.start, self._measured = start / peak, self._measured / peak
        self.measured_scale = size * peak
        self.scale = self.measured_scale / self._norm
        self.sample_count = measured.size
        self.known_share = min(measured.size / start.size, 1)
        self.loss: Loss = squares

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The loss and its gradient."""
        value, slopes = self.loss(self._forward(image), self._measured)
        return value, self._adjoint(slopes)

    def pull(self, image: Array, slack: float) -> Pull:
        """A few steps of damped conjugate-gradient least squares, for Gaussian noise."""
        gaps, move = self._measured - self._forward(image), np.zeros_like(image)
        direction, before = move, math.inf
        for _ in range(PULL_STEPS):
            downhill = self._adjoint(gaps) - slack * move
            if (energy := inner_product(downhill, downhill)) < 1e-20:
                break
            direction, before = downhill + energy / before * direction, energy
            seen = self._forward(direction)
            step = energy / (
                inner_product(seen, seen) + slack * inner_product(direction, direction)
            )
            move, gaps = move + step * direction, gaps - step * seen
        return Pull(slack and inner_product(gaps, gaps) / slack, image + move)

    def _forward(self, image: Array) -> Array:
        return np.asarray(self._system.matvec(image.ravel()) / self._norm, self._type)

    def _adjoint(self, values: Array) -> Array:
        return np.asarray(self._system.rmatvec(values) / self._norm, self._type).reshape(
            self._shape
        )


def blurring(kernel: Array, shape: tuple[int, ...]) -> LinearOperator:
    """Convolution of an image of that shape, wherever the kernel lies wholly within it."""
    from scipy.sparse.linalg import LinearOperator

    axes = [axis for axis, size in enumerate(kernel.shape) if size > 1] or [0]
    sizes = [scipy.fft.next_fast_len(shape[axis], real=True) for axis in axes]
    spectrum = scipy.fft.rfftn(kernel, sizes, axes)
    seen = tuple(slice(size - 1, whole) for size, whole in zip(kernel.shape, shape, strict=True))
    seen_shape = np.subtract(shape, kernel.shape) + 1

    def filtered(image: Array, response: Array) -> Array:
        if np.iscomplexobj(image):
            return filtered(image.real, response) + 1j * filtered(image.imag, response)
        product = transformed("rfftn", image, thread_count(), axes, sizes=sizes) * response
        return transformed("irfftn", product, thread_count(), axes, sizes=sizes)[
            tuple(map(slice, shape))
        ]

    def adjoint(flat: Any) -> Array:
        image = np.zeros(shape, flat.dtype)
        image[seen] = flat.reshape(seen_shape)
        return filtered(image, spectrum.conj()).ravel()

    return LinearOperator(
        (math.prod(seen_shape), math.prod(shape)),
        lambda flat: filtered(flat.reshape(shape), spectrum)[seen].ravel(),
        adjoint,
        dtype=np.float32,
    )
