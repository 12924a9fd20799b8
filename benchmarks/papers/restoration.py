"""Thesis tables 6.1 to 6.4 and section 6.3.1, on the middle 256 x 256 of each test image."""

from functools import partial

import numpy as np
from scipy import interpolate, ndimage

import napari_cosparse as cs
from benchmarks.common import heading, row
from benchmarks.papers.images import TESTS, Images
from napari_cosparse.acquisition.resampling import resized

SIGMA = 20 / 255
PUBLISHED = {
    "6.1 thesis, blind": (28.55, 29.58, 30.46),
    "6.1 thesis, fixed": (27.79, 29.28, 29.80),
    "6.2 thesis": (27.38, 28.48, 28.55),
    "6.2 median 3 x 3": (23.93, 26.22, 27.73),
    "6.2 median 5 x 5": (21.10, 25.05, 27.84),
    "6.2 median 7 x 7": (21.79, 23.41, 26.20),
    "6.3 thesis": (24.42, 25.32, 26.26),
    "6.4 thesis": (24.45, 27.26, 27.73),
    "6.4 nearest": (21.19, 23.02, 24.25),
    "6.4 cubic": (22.36, 25.24, 26.95),
}


def psnr(image: np.ndarray, clean: np.ndarray) -> float:
    """Without the three pixels at each border, as in the thesis."""
    return float(-10 * np.log10(np.mean((image - clean)[3:-3, 3:-3] ** 2)))


def interpolated(clean: np.ndarray, known: np.ndarray, method: str) -> np.ndarray:
    """Outside the known pixels' hull, the nearest of them."""
    fill = partial(
        interpolate.griddata, np.argwhere(known), clean[known], tuple(np.indices(clean.shape))
    )
    return np.where(np.isnan(inner := fill(method)), fill("nearest"), inner)


def experiments(clean: np.ndarray, fixed: cs.Operator) -> dict[str, np.ndarray]:
    """Every row's image."""
    random = np.random.default_rng(0)
    noisy, known = random.normal(clean, SIGMA), random.random(clean.shape) < 0.2
    hit = np.where(random.random(clean.shape) < 0.2, random.integers(0, 2, clean.shape), clean)
    speckled = np.maximum(clean, 1 / 255) * random.gamma(10, 0.1, clean.shape)
    thesis = partial(cs.denoise, method="thesis")
    return {
        "6.1 thesis, blind": thesis(noisy, noise_level=SIGMA).image,
        "6.1 thesis, fixed": thesis(noisy, noise_level=SIGMA, operator=fixed, adapt=False).image,
        "6.1 default": cs.denoise(noisy).image,
        "6.2 thesis": thesis(hit, noise="impulsive").image,
        **{f"6.2 median {n} x {n}": ndimage.median_filter(hit, n) for n in (3, 5, 7)},
        "6.2 default": cs.denoise(hit, noise="impulsive").image,
        "6.3 thesis": thesis(speckled, noise="speckle", noise_level=10**-0.5).image,
        "6.3 default": cs.denoise(speckled, noise="speckle").image,
        "6.4 thesis": cs.inpaint(clean, known, method="thesis").image,
        **{f"6.4 {method}": interpolated(clean, known, method) for method in ("nearest", "cubic")},
        "6.4 default": cs.inpaint(clean, known).image,
    }


def main(images: Images) -> None:
    """Published values are in brackets."""
    crops = [resized(image, (256, 256), (0, 1)) / 255 for image in images.tests]
    fixed = cs.learn(images.training).operator
    found = [{k: psnr(v, crop) for k, v in experiments(crop, fixed).items()} for crop in crops]
    heading("Table and method", *map(str.capitalize, TESTS))
    for name in found[0]:
        pairs = zip(found, PUBLISHED.get(name, [None] * 3), strict=True)
        row(
            name,
            *(f"{own[name]:.2f}" + (f" ({other:.2f})" if other else "") for own, other in pairs),
        )

    clean, runs = images["cameraman"] / 255, []
    for seed in range(20):
        noisy = np.random.default_rng(seed).normal(clean, SIGMA)
        result = cs.denoise(noisy, method="thesis", noise_level=SIGMA, seed=seed)
        runs.append((psnr(result.image, clean), result.history[-1].iteration))
    scores, steps = np.transpose(runs)
    print(
        f"\n20 starts: {scores.mean():.2f} dB, deviation {scores.std(ddof=1):.2f}; "
        f"{steps.min():.0f} to {steps.max():.0f} steps"
    )
