"""The automatic settings against the best of a sweep that sees the true image."""

from itertools import product

import numpy as np

import napari_cosparse as cs
from benchmarks.common import cases, heading, row

# Between them: accelerations from 2 to 12, three kinds of mask, and scans with and without noise.
SAMPLINGS = (
    {"pattern": "random", "acceleration": 2, "noise": 0.02},
    {"pattern": "lines", "acceleration": 4, "noise": 0.005},
    {"pattern": "radial", "acceleration": 6},
    {"pattern": "poisson", "acceleration": 12},
)
SLOPES = 3e3, 1e4, 3e4, 1e5, 3e5
NOISE_FACTORS = 0.7, 1, 1.4  # the data weight goes with the inverse square


def main(files: list[str]) -> None:
    """Each setting of the sweep takes as many steps as the automatic run took."""
    gaps: dict[str, list[float]] = {}
    for sampling in SAMPLINGS:
        for name, scan in cases(files, **sampling):
            automatic = cs.reconstruct(scan)
            noise, steps = automatic.settings["noise_level"], automatic.settings["iterations"]
            levels = (
                {noise * factor for factor in NOISE_FACTORS}
                if noise > 1e-5 * scan.data.std()
                else {0}
            )
            swept = (
                cs.reconstruct(scan, sparsity_slope=slope, noise_level=level, iterations=steps)
                for slope, level in product(SLOPES, levels)
            )
            own, *others = (cs.quality(r.image, scan.reference).psnr for r in (automatic, *swept))
            gaps.setdefault(name, []).append(max(own, *others) - own)
    heading("Case", *(f"{each['pattern']}, {each['acceleration']}" for each in SAMPLINGS))
    for name, values in gaps.items():
        row(name, *values)
    print(f"\nOn average {np.mean(list(gaps.values())):.2f} dB below the best.")
