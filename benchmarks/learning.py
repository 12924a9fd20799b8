"""What learning the filters is worth, in PSNR."""

import napari_cosparse as cs
from benchmarks.common import cases, heading, row


def main(files: list[str]) -> None:
    """Start from cosines and from random filters, with and without learning."""
    heading("Case", "Cosines, learned", "Cosines, frozen", "Random, learned", "Random, frozen")
    for name, scan in cases(files):
        results = (
            cs.reconstruct(scan, start=s, adapt=a) for s in ("dct", "random") for a in (True, False)
        )
        row(name, *(cs.quality(result.image, scan.reference).psnr for result in results))
