"""Kinds of noise, each with the change of scale that makes it Gaussian with a deviation of 1."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.restoration.levels import gaussian_level, variance_line

RESOLUTION = 1e-6  # of an image's range: single precision tells no fainter noise from none
UNDERSHOOT = 0.1  # of the peak
OFTEN_DARK = 0.05  # the share of pixels with no photon, from which the mean needs mending
SURROUNDINGS, MOST_PIXELS = 15, 2_000_000
MOST_LOST = 0.1  # photons a pixel
PHOTONS_A_LEVEL, MOST_LEVELS = 2000, 12


class Stabilised(NamedTuple):
    """One channel with unit noise, and the way from its mean back to the clean image."""

    image: Array
    restored: Callable[[Array], Array]
    level: float


def gaussian(image: Array, level: float | None) -> Stabilised:
    """The level is the deviation; of a complex image, that of both parts together."""
    parts = [image.real, image.imag] if np.iscomplexobj(image) else [image]
    if level is None:
        level = math.hypot(*map(gaussian_level, parts))
    mean = image.mean(dtype=np.result_type(image, float)).item()
    unit = max(level / math.sqrt(len(parts)), RESOLUTION * _range(image))
    return Stabilised(
        (image - mean) / unit, lambda clean: clean.astype(image.dtype) * unit + mean, level
    )


def speckle(image: Array, level: float | None) -> Stabilised:
    """Gamma noise that multiplies. The level is its deviation, one over the root of the looks."""
    _require_magnitudes(image, "Speckle")
    is_lit = image > 0
    logarithm = np.log(np.maximum(image, image.min(initial=_range(image), where=is_lit)))
    if level is None:
        # The variance of the logarithm is the trigamma function of the looks.
        variance = max(gaussian_level(logarithm), RESOLUTION) ** 2
        looks = scipy.optimize.brentq(
            lambda n: scipy.special.polygamma(1, n) - variance, 1e-3, 2 / RESOLUTION**2
        )
        level = looks**-0.5
    looks = max(level, RESOLUTION) ** -2
    inner = gaussian(logarithm, math.sqrt(scipy.special.polygamma(1, looks)))
    bias = float(scipy.special.digamma(looks)) - math.log(looks)
    is_black = _regions(~is_lit)
    return Stabilised(
        inner.image,
        lambda clean: np.where(is_black, 0, np.exp(inner.restored(clean) - bias)),
        level,
    )


def rician(image: Array, level: float | None) -> Stabilised:
    """The magnitude of complex Gaussian noise. The level is the deviation of each part."""
    _require_magnitudes(image, "Rician noise")
    if level is None:
        # It is Gaussian only where the image is bright; the rest counts if there is little else.
        local = scipy.ndimage.uniform_filter(image, 7, axes=(-2, -1))
        level = gaussian_level(image)
        for _ in range(2 if level else 0):
            is_bright = local > 3 * level
            even = np.sqrt(np.maximum((image / level) ** 2 - 0.5, 0))
            level *= gaussian_level(even, is_bright if is_bright.mean() > 0.05 else None) or 1
    unit = max(level, RESOLUTION * _range(image))
    means, signals = _rician_means()

    def restored(clean: Array) -> Array:
        return unit * np.where(clean < means[-1], np.interp(clean, means, signals), clean)

    return Stabilised(_debiased(image / unit), restored, level)


def poisson(image: Array, level: float | None) -> Stabilised:
    """Photon counts, with any offset and read noise. The level is the gain, in units a photon."""
    if np.iscomplexobj(image):
        raise InputError("Poisson noise needs a real image; this one is complex.")
    slope, intercept = variance_line(image)
    mean = float(image.mean(dtype=float))
    variance = max(slope * mean + intercept, (RESOLUTION * _range(image)) ** 2)
    gain = max(slope if level is None else level, 0.01 * variance / _range(image))
    # Offset and read noise pass for photons: this many at the mean brightness.
    photons = variance / gain**2
    above_floor = (mean - float(image.min())) / gain
    if abs(above_floor - photons) < 1 and np.mean(image == image.min()) > OFTEN_DARK:
        photons = above_floor  # the pixels that got no photon show the offset exactly
    counts = (image - np.float64(mean)) / gain + photons

    def restored(clean: Array) -> Array:
        """Mäkitalo and Foi's closed-form unbiased inverse of Anscombe's root."""
        root = np.maximum(clean + np.float64(middle), math.sqrt(1.5))
        small = math.sqrt(1.5) * (1 / (4 * root) + 5 / (8 * root**3)) - 11 / (8 * root**2)
        found = root**2 / 4 - 1 / 8 + small
        if is_dim:
            found = _with_all_photons(found, counts, ~is_padding)
        return np.where(is_padding, image, (found - photons) * gain + mean)

    is_padding = _regions(counts < -3 / 8)  # darker than no light at all
    is_dim = np.mean((counts < 0.5) & ~is_padding) > OFTEN_DARK
    middle = 2 * math.sqrt(photons)
    return Stabilised(2 * np.sqrt(np.maximum(counts + 3 / 8, 0)) - middle, restored, gain)


MODELS = {"gaussian": gaussian, "speckle": speckle, "rician": rician, "poisson": poisson}


def _with_all_photons(found: Array, counts: Array, wanted: Array) -> Array:
    """Scale places of like brightness to the photons that were counted there.

    Where most pixels get none, empty patches resemble each other best, and so outvote the others.
    """
    local = scipy.ndimage.uniform_filter(found, SURROUNDINGS, axes=(-2, -1))
    every = local.size // MOST_PIXELS | 1
    levels, own, counted = (each[wanted][::every] for each in (local, found, counts))
    parts = int(np.clip(counted.sum() // PHOTONS_A_LEVEL, 1, min(MOST_LEVELS, len(levels))))
    means = np.array([
        [each[alike].mean() for each in (levels, own, counted)]
        for alike in np.array_split(np.argsort(levels), parts)
    ])  # fmt: skip
    ratios = np.clip(means[:, 2] / np.maximum(means[:, 1], 1e-6), 1, 4)
    return np.minimum(found * np.interp(local, means[:, 0], ratios), found + MOST_LOST)


def _range(image: Array) -> float:
    return (
        float(np.ptp(image.real) + np.ptp(image.imag) * np.iscomplexobj(image))
        or float(abs(image.flat[0]))
        or 1.0
    )


def _regions(marked: Array) -> Array:
    """Less the single pixels and thin lines, which noise can make."""
    return scipy.ndimage.grey_opening(marked, (1, 1, 2, 2))


def _require_magnitudes(image: Array, name: str) -> None:
    """Interpolation leaves magnitudes a little below zero."""
    if np.iscomplexobj(image) or image.min() < -UNDERSHOOT * image.max():
        raise InputError(f"{name} needs magnitudes. For negative or complex values, use gaussian.")


def _debiased(ratios: Array) -> Array:
    """Magnitudes over their noise, with the mean and deviation that they have when bright."""
    return np.sqrt(np.maximum(ratios**2 - 1, 0))


@cache
def _rician_means() -> tuple[Array, Array]:
    """The mean of :func:`_debiased` for each signal, up to where the two agree."""
    signals, ratios = np.arange(0, 30, 0.05)[:, np.newaxis], np.arange(0.01, 38, 0.02)
    density = ratios * np.exp(-((ratios - signals) ** 2) / 2) * scipy.special.i0e(ratios * signals)
    return np.vecdot(density, _debiased(ratios)) / density.sum(axis=1), signals.ravel()
