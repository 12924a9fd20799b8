"""Single passes over whole images, in place of NumPy's temporaries. A GPU does not mind those."""

from collections.abc import Callable

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.compiling import kernel
from napari_cosparse.machine.devices import is_on_gpu
from napari_cosparse.machine.threads import in_parallel, split, thread_count

LEAST_PIECE = 2**17  # a shorter pass ends before a second thread has woken


def inner_product(first: Array, second: Array) -> float:
    """The real inner product. It avoids BLAS, whose idle threads would spin against ours."""
    if is_on_gpu(first):
        return float(np.vdot(first, second).real)
    return float(np.einsum("i,i->", _as_floats(first), _as_floats(second), dtype=np.float64))


def extrapolate(new: Array, old: Array, momentum: float, first: Array, second: Array) -> None:
    """Write ``new + momentum * (new - old)`` to both ``first`` and ``second``."""
    if is_on_gpu(new):
        first[...] = second[...] = new + momentum * (new - old)
    else:
        _in_pieces(_extrapolate, momentum, *map(_as_floats, (new, old, first, second)))


def blend(spectrum: Array, measured: Array, weights: Array, slack: float) -> float:
    """Move each sample by ``weight / (weight + slack)`` of its way to the measured one, in place.

    Returns the weighted squared distance that remains, over ``slack``.
    """
    if is_on_gpu(spectrum):
        reciprocals = 1 / np.maximum(weights + slack, 1e-12)
        moves = weights * reciprocals * (measured - spectrum)
        remainder = slack and slack * inner_product(moves * reciprocals, measured - spectrum)
        spectrum += moves
        return remainder
    return sum(_in_pieces(_blend, slack, spectrum.ravel(), measured.ravel(), weights.ravel()))


def weigh_residual(samples: Array, measured: Array, gains: Array) -> float:
    """Turn ``samples`` into ``gains * (measured - samples)``; give the weighted squared gap."""
    if is_on_gpu(samples):
        gaps = measured - samples
        samples[...] = gains * gaps
        return inner_product(samples, gaps)
    return _weigh_residual(samples.reshape(-1, copy=False), measured.ravel(), gains.ravel())


def add_conjugate_product(total: Array, first: Array, second: Array) -> None:
    """``total += first.conj() * second``, where ``first`` may broadcast."""
    if first.shape == total.shape and not is_on_gpu(total):
        _add_conjugate_product(total.reshape(-1, copy=False), first.ravel(), second.ravel())
    else:
        total += first.conj() * second


def eigen_decompositions(matrices: Array) -> tuple[Array, Array]:
    """``np.linalg.eigh`` of many small matrices, on all threads."""
    pieces = in_parallel(
        lambda some: np.linalg.eigh(matrices[some]), split(len(matrices), thread_count())
    )
    values, vectors = map(np.concatenate, zip(*pieces, strict=True))
    return values, vectors


def _as_floats(array: Array) -> Array:
    return array.ravel().view(array.real.dtype)


def _in_pieces(loop: Callable[..., float], number: float, *arrays: Array) -> list[float]:
    size = arrays[0].size
    return in_parallel(
        lambda piece: loop(np.float32(number), *(array[piece] for array in arrays)),
        split(size, min(thread_count(), size // LEAST_PIECE)),
    )


@kernel
def _extrapolate(momentum: np.float32, new: Array, old: Array, first: Array, second: Array) -> None:
    for index in range(len(new)):
        first[index] = second[index] = new[index] + momentum * (new[index] - old[index])


@kernel
def _add_conjugate_product(total: Array, first: Array, second: Array) -> None:
    for index in range(len(total)):
        total[index] += first[index].conjugate() * second[index]


@kernel
def _blend(slack: np.float32, spectrum: Array, measured: Array, weights: Array) -> float:
    total = np.float32(0)
    for index in range(len(spectrum)):
        weight = weights[index]
        reciprocal = np.float32(1) / max(weight + slack, np.float32(1e-12))
        share = weight * reciprocal
        gap = measured[index] - spectrum[index]
        spectrum[index] += np.complex64(complex(share * gap.real, share * gap.imag))
        total += share * reciprocal * (gap.real**2 + gap.imag**2)
    return float(slack * total)


@kernel
def _weigh_residual(samples: Array, measured: Array, gains: Array) -> float:
    total = np.float32(0)
    for index in range(len(samples)):
        gain, gap = gains[index], measured[index] - samples[index]
        samples[index] = np.complex64(complex(gain * gap.real, gain * gap.imag))
        total += gain * (gap.real**2 + gap.imag**2)
    return float(total)
