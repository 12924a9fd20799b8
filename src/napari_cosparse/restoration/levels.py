"""Estimating an image's noise from the image alone. Arrays are (..., rows, columns)."""

import math

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.model.operator import cosines, kronecker

SIDE = 7
MOST_PATCHES = 30_000
PLATEAU = 0.005  # a value that this share of the pixels have is padding or clipping
ENOUGH, MOST_FILLS = 200, 2
BINS = 12


def gaussian_level(image: Array, wanted: Array | None = None) -> float:
    """The deviation of white noise on a real image, or on its patches centred where wanted.

    Of two estimates, sharp edges raise one and texture the other, so the lower counts.
    """
    patches = _patches(image, wanted)
    for value in (patches.min(), patches.max(), *_paddings(patches)) if patches.size else ():
        patches = _clear_of(value, patches)
    if len(patches) < 2 * patches.shape[1]:
        return 0.0
    variance = _weakest_energy(patches)
    if len(patches) >= 100 * BINS:
        variance = min(variance, float(np.median(_variances(patches, 0.25)[1])))
    return math.sqrt(max(variance, 0))


def variance_line(image: Array) -> tuple[float, float]:
    """The slope and intercept of the noise's variance over the brightness."""
    patches = _patches(image, None)
    for value in _paddings(patches):
        patches = _clear_of(value, patches)
    patches = patches[np.ptp(patches, axis=1) > 0]
    if len(patches) < 10 * BINS:
        return 0.0, 0.0
    means, variances = _variances(patches, 0.6)
    if not variances.max() or not np.ptp(means):
        return 0.0, float(variances.mean())
    weights = 1 / (variances + 0.2 * variances.mean())
    slope, intercept = np.polyfit(means - means.mean(), variances, 1, w=weights)
    return float(slope), float(intercept - slope * means.mean())


def _weakest_energy(patches: Array) -> float:
    """Noise adds the same energy along every principal axis, and detail only along some.

    The weakest axes whose energies lie evenly around their mean hold noise alone.
    """
    energies = np.linalg.eigvalsh(np.cov(patches, rowvar=False).reshape(patches.shape[1], -1))
    tails = (energies[:count] for count in range(len(energies), 0, -1))
    return float(next(tail.mean() for tail in tails if tail.mean() <= np.median(tail)))


def _variances(patches: Array, share: float) -> Array:
    """Brightness and variance, for patches of like brightness.

    The share of them with the least coarse detail give the variance by their finest.
    """
    side = math.isqrt(patches.shape[1])
    energies = (patches @ kronecker([cosines(side, side)] * 2).T) ** 2
    frequency = np.add.outer(np.arange(side), np.arange(side)).ravel()
    is_fine = frequency >= min(side + 1, frequency.max())
    coarse, fine = energies @ (~is_fine & (frequency > 0)), energies @ is_fine / is_fine.sum()
    brightness, points = patches.mean(axis=1), []
    for alike in np.array_split(np.argsort(brightness), BINS):
        plain = alike[np.argsort(coarse[alike])[: math.ceil(share * len(alike))]]
        points.append((brightness[plain].mean(), fine[plain].mean()))
    return np.transpose(points)


def _patches(image: Array, wanted: Array | None) -> Array:
    """Square patches as rows; smaller ones from a small image."""
    side = min(SIDE, *image.shape[-2:], max(round(image.size**0.25 / 1.5), 2))
    windows = np.lib.stride_tricks.sliding_window_view(image, (side, side), (-2, -1))
    places = math.prod(windows.shape[:-2])
    chosen = np.random.default_rng(0).choice(places, min(places, MOST_PATCHES), replace=False)
    at = np.unravel_index(np.sort(chosen), windows.shape[:-2])
    patches = windows[at].reshape(len(chosen), -1).astype(np.float64)
    return patches if wanted is None else patches[wanted[..., side // 2 :, side // 2 :][at]]


def _paddings(patches: Array) -> list[float]:
    """The commonest values of patches that are wholly flat, unless noise leaves them so."""
    values, counts = np.unique(patches[np.ptp(patches, axis=1) == 0, 0], return_counts=True)
    return [v for v in values[np.argsort(-counts)[:MOST_FILLS]] if not _is_speckled(v, patches)]


def _is_speckled(value: float, patches: Array) -> bool:
    """Whether this value surrounds single others, as with few photons or coarse rounding."""
    side = math.isqrt(patches.shape[1])
    same = (patches == value).reshape(-1, side, side)
    around = same[:, :-2, 1:-1] & same[:, 2:, 1:-1] & same[:, 1:-1, :-2] & same[:, 1:-1, 2:]
    mixed = same.any(axis=(1, 2)) & ~same.all(axis=(1, 2))
    return bool(np.count_nonzero(around & ~same[:, 1:-1, 1:-1]) > 0.05 * mixed.sum())


def _clear_of(value: float, patches: Array) -> Array:
    """Padded and clipped regions show no noise. They are left out, unless that leaves nothing."""
    counts = np.count_nonzero(patches == value, axis=1)
    is_clear = counts <= math.sqrt(patches.shape[1]) / 2
    is_plateau = counts.mean() > PLATEAU * patches.shape[1]
    return (
        patches[is_clear]
        if is_plateau and is_clear.sum() > min(ENOUGH, len(patches) / 20)
        else patches
    )
