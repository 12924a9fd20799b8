"""Coil sensitivities by ESPIRiT (Uecker et al., Magn Reson Med 71:990, 2014).

Windows of fully sampled k-space span a small subspace. Projecting onto it is, in image space, a
coils x coils matrix at each pixel, whose eigenvectors of eigenvalue 1 are the sensitivities.
They are smooth, so they are found on a coarse grid and interpolated.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.vectors import eigen_decompositions

WINDOW = {2: 6, 3: 4}  # by the number of encoded axes
COARSE_GRID = {2: 48, 3: 24}
LEAST_ENERGY = 4e-4  # of the strongest window pattern's, to count as signal


def espirit(blocks: Array) -> tuple[Array, Array]:
    """The two leading eigenvalues (2, *coarse) and eigenvectors (2, coils, *coarse).

    ``blocks`` is (frames, coils, *block): fully sampled centres of k-space that share their coils.
    """
    coils, *block = blocks.shape[1:]
    window = [min(WINDOW[len(block)], max(size // 3, 1)) for size in block]
    axes = tuple(range(2, blocks.ndim))
    windows = np.moveaxis(sliding_window_view(blocks, window, axes), 1, len(block) + 1)
    rows = windows.reshape(-1, coils * math.prod(window))
    energies, patterns = np.linalg.eigh(rows.T @ rows.conj())
    signal = patterns[
        :, energies > max(LEAST_ENERGY * energies[-1], _noise_edge(energies, len(rows)))
    ]
    projection = (signal @ signal.conj().T).reshape(coils, *window, coils, *window)

    # Sum the projection over pairs of window positions, each with the phase ramp of its offset.
    for done, size in enumerate(window):
        coarse = min(COARSE_GRID[len(block)], 2 * block[done])
        places = (np.arange(coarse) - coarse // 2) / coarse
        offsets = np.subtract.outer(np.arange(size), np.arange(size))
        ramps = np.exp(2j * np.pi * offsets[..., np.newaxis] * places).astype(np.complex64) / size
        projection = np.tensordot(projection, ramps, ((1, len(block) - done + 2), (0, 1)))
    values, vectors = eigen_decompositions(np.moveaxis(projection, (0, 1), (-2, -1)))
    leading = np.s_[..., :-3:-1]
    return np.moveaxis(values[leading], -1, 0), np.moveaxis(vectors[leading], (-1, -2), (0, 1))


def _noise_edge(energies: Array, rows: int) -> float:
    """About the largest energy that noise alone would give, if most patterns are noise."""
    nonzero = energies[-min(rows, len(energies)) :]
    return float(min(6 * np.quantile(nonzero, 0.3), 0.01 * energies[-1]))
