"""Figures 6.8 and 6.9 of the thesis: five BrainWeb slices of 128 x 128, scored on the middle."""

import napari_cosparse as cs
from benchmarks.common import heading, row
from napari_cosparse.acquisition.resampling import resized

PUBLISHED = {"6.8": ([25, 19, 17, 23, 21], 28.86), "6.9": (21, 29.83)}


def main(files: list[str]) -> None:
    """The thesis does not say which slices it took; these are the volume's central ones."""
    (file,) = files
    slab = resized(cs.read(file).data, (5, 128, 128), range(3))
    heading("Figure", "Published (dB)", "thesis (dB)", "thesis (s)", "Default (dB)", "Default (s)")
    for figure, (spokes, published) in PUBLISHED.items():
        scan, cells = cs.simulate(slab, spokes=spokes), []
        for method in "thesis", "cosparse":
            cs.reconstruct(scan, method=method, iterations=2)  # loads the kernels
            result = cs.reconstruct(scan, method=method)
            cells += cs.quality(result.image[2], slab[2]).psnr, result.history[-1].seconds
        row(figure, published, *cells)
