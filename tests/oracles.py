"""Plain, slow NumPy statements of the mathematics, to test the fast code against."""

from functools import reduce

import numpy as np


def all_patches(image, taps):
    """Every patch of the mirrored image, as rows."""
    margins = [
        ((n - 1) // 2, max((n - 1) // 2, n - size - (n - 1) // 2))
        for n, size in zip(taps, image.shape, strict=True)
    ]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, margins, "symmetric"), taps)
    return windows.reshape(-1, np.prod(taps))


def measure(factors, patches, slope):
    responses = patches @ reduce(np.kron, factors).T
    return np.log1p(slope * np.abs(responses) ** 2).sum() / np.log1p(slope)


def sparsity(factors, image, slope):
    patches = all_patches(image.astype(complex), [factor.shape[1] for factor in factors])
    return measure(factors, patches, slope) / image.size


def sparsity_gradient(factors, image, slope):
    matrix = reduce(np.kron, factors)
    taps = [factor.shape[1] for factor in factors]
    sources = all_patches(np.arange(image.size).reshape(image.shape), taps)
    responses = image.ravel()[sources].astype(complex) @ matrix.T
    slopes = 2 * slope * responses / (1 + slope * np.abs(responses) ** 2)
    gradient = np.zeros(image.size, complex)
    np.add.at(gradient, sources, slopes @ matrix)
    return gradient.reshape(image.shape) / (image.size * np.log1p(slope))


def derivative(function, step=1e-6):
    """The slope of a function of one number at zero, by central differences."""
    return (function(step) - function(-step)) / (2 * step)


def centred_dft(array, axes):
    for axis in axes:
        size = array.shape[axis]
        offsets = np.arange(size) - size // 2
        matrix = np.exp(-2j * np.pi * np.outer(offsets, offsets) / size) / np.sqrt(size)
        array = np.moveaxis(np.tensordot(matrix, array, (1, axis)), 0, axis)
    return array


def psnr(image, reference):
    return 20 * np.log10(np.abs(reference).max() / np.sqrt(np.mean(np.abs(image - reference) ** 2)))


def noise(shape, seed=0, *, is_complex=False):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=shape)
    if is_complex:
        return (values + 1j * generator.normal(size=shape)).astype(np.complex64)
    return values.astype(np.float32)


def rank_penalty(factor):
    values = np.linalg.svd(factor, compute_uv=False)
    size = len(values)
    return -np.log(values**2 / max(factor.shape)).sum() / (size * np.log(size)) if size > 1 else 1


def coherence_penalty(factor):
    cosines = (factor @ factor.T)[np.triu_indices(len(factor), 1)]
    return -np.log(1 - cosines**2).sum() if factor.shape[1] > 1 else 0
