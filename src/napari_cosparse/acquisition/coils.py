"""Mixing coils into fewer, whose noise is white."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError

COIL_COUNTS = 8, 16  # compression keeps at least and at most this many
KEPT_ENERGY = 0.995
MOST_SAMPLES = 100_000


class Mixing(NamedTuple):
    """A matrix to virtual coils, strongest first, and one back to the real coils."""

    forward: Array
    back: Array


def coil_mixing(samples: Array, noise: Array | None) -> Mixing:
    """Whiten by a noise scan, then keep the principal components of (coils, count) samples."""
    whitening = np.eye(len(samples))
    if noise is not None and noise.any():
        if noise.shape[1] < 2 * len(noise):
            raise InputError(f"A noise scan of {noise.shape[1]} samples is too short to use.")
        powers, axes = np.linalg.eigh(_covariance(noise))
        is_live = powers > 1e-6 * powers[-1]  # a dead channel must not be amplified
        whitening = (axes[:, is_live] * np.sqrt(powers.mean() / powers[is_live])).conj().T
    covariance = _covariance(samples[:, :: samples.shape[1] // MOST_SAMPLES + 1])
    energies, components = np.linalg.eigh(whitening @ covariance @ whitening.conj().T)
    shares = np.cumsum(energies[::-1]) / energies.sum()
    count = np.clip(np.searchsorted(shares, KEPT_ENERGY) + 1, *COIL_COUNTS)
    leading = components[:, ::-1][:, :count]
    # An eigenvector's phase is arbitrary; fix it, since the first one sets the image's.
    leading = leading * np.exp(
        -1j * np.angle(leading[np.abs(leading).argmax(0), range(leading.shape[1])])
    )
    forward, back = leading.conj().T @ whitening, np.linalg.pinv(whitening) @ leading
    return Mixing(forward.astype(np.complex64), back.astype(np.complex64))


def _covariance(samples: Array) -> Array:
    wide = samples.astype(np.complex128)
    return wide @ wide.conj().T / wide.shape[1]
