"""Shrinking a scan's grid to what was really measured and is really wanted."""

from dataclasses import replace

import numpy as np

from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.acquisition.resampling import resized
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array


def without_oversampling(scan: Scan) -> Scan:
    """Crop the field of view now along fully sampled axes, which loses nothing."""
    for axis, size in zip(scan.encoded_positions, scan.crop or (), strict=False):
        is_whole = (
            scan.trajectory is None and (scan.mask == scan.mask.any(axis, keepdims=True)).all()
        )
        if is_whole and size < scan.mask.shape[axis]:
            at = [scan.axes.index(scan.image_axes[axis])]
            changes = {
                name: to_kspace(resized(to_image(kspace, at), [size], at), at)
                for name, kspace in _spectra(scan).items()
            }
            scan = replace(scan, mask=resized(scan.mask, [size], [axis]), **changes)  # type: ignore[arg-type]
    return scan


def without_padding(scan: Scan) -> Scan:
    """Cut zero padding off. Maps and reference, which belong to the finer grid, are dropped."""
    sizes = {axis: border.measured_size for axis, border in scan.borders.items()}
    changes = {"maps": None, "reference": None, "crop": None}
    if all(size == scan.mask.shape[axis] for axis, size in sizes.items()):
        return scan
    at = [scan.axes.index(scan.image_axes[axis]) for axis in sizes]
    spectra = {name: resized(k, list(sizes.values()), at) for name, k in _spectra(scan).items()}
    mask = resized(scan.mask, list(sizes.values()), list(sizes))
    return replace(scan, mask=mask, **spectra, **changes)  # type: ignore[arg-type]


def _spectra(scan: Scan) -> dict[str, Array]:
    both = {"data": scan.data, "calibration": scan.calibration}
    return {name: np.asarray(kspace) for name, kspace in both.items() if kspace is not None}
