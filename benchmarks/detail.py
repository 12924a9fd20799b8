"""Whether small lesions survive, beside tuned BART; and whether the uncertainty tells the error."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import ndimage, stats

import napari_cosparse as cs
from benchmarks.bart import Bart
from benchmarks.common import cases, heading, row

CONTRAST, SITES, SPACING = 0.2, 12, 12


def main(files: list[str]) -> None:
    """Contrast is what planting a lesion adds to the image, as a share of what was planted."""
    scans = dict(cases(files))
    heading("Case", "Lesion", "Kept", "BART keeps", "Leaked", "BART leaks")
    for name, scan in scans.items():
        if scan.simulated and scan.reference.ndim == 3:
            lesions(name, scan)
    print()
    heading("Case", "Rank correlation", "Inside the object", "RMS over the true RMS error")
    for name, scan in scans.items():
        spread, image = cs.uncertainty(scan).image, cs.reconstruct(scan).image
        truth = np.abs(scan.reference)
        error = np.abs(np.abs(image) - truth)
        inside = truth > 0.1 * truth.max()
        ranks = (stats.spearmanr(spread[at], error[at], axis=None)[0] for at in (..., inside))
        row(name, *map(float, ranks), float(np.linalg.norm(spread) / np.linalg.norm(error)))


def lesions(name: str, scan: cs.Scan) -> None:
    """Rows for cubes of 3 voxels a side, and for squares in one slice or frame."""
    truth, middle = scan.reference, len(scan.reference) // 2
    solid = ndimage.minimum_filter(np.abs(truth[middle]), 5) > 0.15 * np.abs(truth).max()
    places = np.argwhere(solid[::SPACING, ::SPACING]) * SPACING
    sites = np.zeros(solid.shape, bool)
    sites[tuple(np.random.default_rng(0).permutation(places)[:SITES].T)] = True
    sites = ndimage.maximum_filter(sites, 3)

    def images(scan: cs.Scan) -> np.ndarray:
        with TemporaryDirectory() as folder:
            return np.abs([cs.reconstruct(scan).image, Bart(scan, Path(folder)).image(*setting)])

    with TemporaryDirectory() as folder:
        setting = Bart(scan, Path(folder)).tuned()
    healthy = images(scan)
    for depth in 3, 1:
        first, last = middle - depth // 2, middle + depth // 2
        planted = truth.copy()
        planted[first : last + 1, sites] *= 1 + CONTRAST
        added = images(cs.simulate(planted, scan.mask, axes=scan.axes)) - healthy
        profiles = added[..., sites].mean(-1)
        profiles /= CONTRAST * np.abs(truth[first : last + 1, sites]).mean()
        kept, leaked = profiles[:, first : last + 1], profiles[:, [first - 1, last + 1]]
        row(name, f"{depth} x 3 x 3", *map("{:.0%}".format, [*kept.mean(1), *leaked.mean(1)]))
