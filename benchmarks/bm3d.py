"""Blind denoising beside BM3D, which is told the noise level."""

from functools import partial
from pathlib import Path

import bm3d
import numpy as np

import napari_cosparse as cs
from benchmarks.common import heading, row, seconds

EFFORTS = "fast", "normal", "best"


def main(files: list[str]) -> None:
    """Means over the images, which run from 0 to 255."""
    images = [cs.read(Path(file)).data.astype(np.float32) for file in files]
    heading("Noise", "Estimated", "BM3D (dB)", *(f"`{effort}`" for effort in EFFORTS))
    for level in 5, 10, 20, 35, 50:
        found = []
        for clean in images:
            noisy = np.random.default_rng(0).normal(clean, level).astype(np.float32)
            results = [cs.denoise(noisy, effort=effort) for effort in EFFORTS]
            images_found = 255 * bm3d.bm3d(noisy / 255, level / 255), *(r.image for r in results)
            theirs, *ours = (cs.quality(image, clean).psnr for image in images_found)
            found.append([results[1].settings["noise_level"], theirs, *np.subtract(ours, theirs)])
        estimated, theirs, *gains = np.mean(found, axis=0).tolist()
        row(level, estimated, theirs, *map("{:+.2f}".format, gains))
    theirs = seconds(partial(bm3d.bm3d, noisy / 255, level / 255))
    ours = (seconds(partial(cs.denoise, noisy, effort=effort)) for effort in EFFORTS)
    row(f"Seconds for {noisy.shape[0]} x {noisy.shape[1]}", "", theirs, *ours)
