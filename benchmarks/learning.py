"""What learning from the scan is worth, in PSNR."""

import numpy as np

import napari_cosparse as cs
from benchmarks.common import cases, heading, row


def main(files: list[str]) -> None:
    """The default prior with its factors learned and frozen at the DCT, and without its stacks."""
    heading("Case", "Learned", "Frozen", "Gain", "Learned, no stacks")
    gains = []
    for name, scan in cases(files):
        results = (cs.reconstruct(scan, **off) for off in ({}, {"adapt": False}, {"stacks": False}))
        learned, frozen, plain = (cs.quality(each.image, scan.reference).psnr for each in results)
        gains.append(learned - frozen)
        row(name, learned, frozen, gains[-1], plain)
    print(f"\nOn average {np.mean(gains):.2f} dB.")
