"""Choosing the default prior's patches from the scan."""

import numpy as np
from scipy import fft

from napari_cosparse.acquisition.encoding import grid_radii
from napari_cosparse.recovery.preparation import Prepared

ALIKE, UNRELATED = 0.85, 0.5  # correlations between neighbouring slices
DETAIL_BAND = 0.06, 0.2  # cycles per pixel
LEAST_SHARED_SAMPLES = 30


def patch_shapes(prepared: Prepared) -> list[list[int]]:
    """The taps of each term, the main one first."""
    scan = prepared.scan
    sizes = dict(zip(scan.image_axes, scan.grid_shape, strict=True))
    axes = [axis for axis, size in sizes.items() if size > 1]

    def shapes(axes: list[str], *, two_sizes: bool) -> list[dict[str, int]]:
        if len(axes) <= 2:
            return [dict.fromkeys(axes, taps) for taps in ((7, 3) if two_sizes else (5,))]
        # Longest where neighbours tell most: along time, else within the slice.
        if "t" in axes:
            return [dict.fromkeys(axes, 3) | {"t": 5 if len(axes) == 3 else 3}]
        return [dict.fromkeys(axes, 3) | dict.fromkeys(scan.encoded[-2:], 4)]

    # Where transforms take most of the time, a large and a small patch cost little more than one.
    chosen = shapes(axes, two_sizes=not prepared.data.is_exact)
    for across in set(axes) - set(scan.encoded + "t"):
        # Terms within the slice outvote the coupling where it misleads.
        likeness = slice_correlation(prepared, scan.image_axes.index(across))
        if likeness < UNRELATED:
            chosen = [taps | {across: 2} for taps in chosen]
        if likeness < ALIKE:
            chosen += shapes(
                [axis for axis in axes if axis != across], two_sizes=likeness < UNRELATED
            )
    return [[min(taps.get(axis, 1), size) for axis, size in sizes.items()] for taps in chosen]


def slice_correlation(prepared: Prepared, axis: int) -> float:
    """How alike neighbouring slices' details are, at frequencies that both of them measured."""
    scan, encoded = prepared.scan, prepared.scan.encoded_positions
    image = prepared.data.start.reshape(-1, *scan.grid_shape)[0]
    radii = grid_radii(image.shape, encoded)
    measured = fft.ifftshift(scan.on_grid(scan.mask), encoded)
    # Low frequencies say little, as slices of any one body share their outline.
    for low, high in DETAIL_BAND, (0, 1):
        sampled = np.moveaxis(measured & (radii > low) & (radii < high), axis, 0)
        shared = sampled[1:] & sampled[:-1]
        if np.count_nonzero(shared) >= LEAST_SHARED_SAMPLES:
            break
    edges = np.moveaxis(fft.fftn(image, axes=encoded) * radii, axis, 0)
    first, second = edges[1:][shared], edges[:-1][shared]
    energy = np.sum(np.abs(first) ** 2 + np.abs(second) ** 2)
    return float(2 * np.sum((first * second.conj()).real) / energy) if energy else 1.0
