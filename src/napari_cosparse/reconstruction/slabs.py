"""How much memory a scan's reconstruction takes, and how it splits into slabs."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from napari_cosparse.acquisition.coils import COIL_COUNTS
from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.solvers.pieces import Demand, Piece, Region, pieces_within

# Bytes for each pixel, as measured.
REAL, COMPLEX, EACH_COIL = 60, 150, 24
SLICE_MARGIN, READOUT_MARGIN = 4, 8


def slabs_within(limit: float, scan: Scan) -> list[Piece]:
    """Slabs of slices or frames; for a 3D scan with whole readouts, along those."""
    coils = len(scan.coil_data)
    per_pixel: float = COMPLEX + EACH_COIL * min(coils, COIL_COUNTS[1]) + 8 * coils
    if scan.real and coils == 1 and scan.trajectory is None:
        per_pixel = REAL
    per_pixel *= max(scan.mask.size, math.prod(scan.grid_shape)) / math.prod(scan.image_shape)
    margins = [None if axis in scan.encoded else SLICE_MARGIN for axis in scan.image_axes]
    fixed = 8 * math.prod(scan.image_shape)
    if (readout := _readout(scan)) is not None:
        margins[readout] = READOUT_MARGIN
        fixed += scan.data.nbytes
    return pieces_within(limit, scan.image_shape, margins, Demand(per_pixel, fixed))


def slab_maker(scan: Scan) -> Callable[[Region], Scan]:
    """A function that gives the scan of a region of the image."""
    readout = _readout(scan)

    def whole_encoded(region: Region) -> Region:
        pairs = zip(scan.image_axes, region, strict=True)
        return tuple(slice(None) if axis in scan.encoded else part for axis, part in pairs)

    if readout is None:
        return lambda region: scan.part(whole_encoded(region))

    # Along a fully sampled axis, k-space turns into space and back at no loss.
    at = scan.axes.index(scan.image_axes[readout])
    spectra = {"data": scan.data, "calibration": scan.calibration}
    hybrid = {name: _in_space(k, at) for name, k in spectra.items() if k is not None}

    def slab(region: Region) -> Scan:
        cut = list(whole_encoded(region))
        cut[readout] = region[readout]
        with_coils = tuple(
            slice(None) if a == "c" else cut[scan.image_axes.index(a)] for a in scan.axes
        )
        fields: Any = {name: to_kspace(each[with_coils], [at]) for name, each in hybrid.items()}
        maps = None if scan.maps is None else scan.maps[(slice(None), *with_coils)]
        return replace(
            scan, mask=scan.mask[tuple(cut)], maps=maps, reference=None, crop=None, **fields
        )

    return slab


def _readout(scan: Scan) -> int | None:
    """A 3D scan's last axis along which every line is whole or missing."""
    if len(scan.encoded) < 3 or scan.trajectory is not None or scan.image_shape != scan.grid_shape:
        return None
    whole = (
        a
        for a in reversed(scan.encoded_positions)
        if np.array_equal(scan.mask.any(a), scan.mask.all(a))
    )
    return next(whole, None)


def _in_space(kspace: Array, axis: int) -> Array:
    """Plane by plane, as a whole transform takes several copies."""
    result, other = np.empty_like(kspace), 0 if axis else 1
    for target, source in zip(
        *(np.moveaxis(each, other, 0) for each in (result, kspace)), strict=True
    ):
        target[...] = to_image(source, [axis - (axis > other)])
    return result
