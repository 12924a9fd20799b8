"""Estimating coil maps from the centre of a scan's own k-space."""

from collections import deque
from typing import Any

import numpy as np

from napari_cosparse.acquisition.encoding import Encoding, GridEncoding, TrajectoryEncoding
from napari_cosparse.acquisition.espirit import espirit
from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.acquisition.resampling import interpolated, resized
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import SeparableOperator
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.reconstruction.coil_term import CoilTerm
from napari_cosparse.solvers.continuation import continuation
from napari_cosparse.solvers.schedule import Schedule

BLOCK_SIZES = 12, 24  # the least and the most that a calibration block measures along an axis
FILLED_GRID, FILLED_BLOCK = 32, 20  # a centre with gaps is completed on this grid, then cut down
CORE, CORE_SHARE = 5, 0.7  # that needs this much of the very centre
THIN_CENTRE = 0.75  # the measured share of that block
MOST_FRAMES = 8
SECOND_SET = 0.7, 0.9  # the second eigenvalue at which its map starts to count, and counts fully
FOLDED_SHARE = 0.04  # of the signal's energy, lying where the second set counts fully
FIRST_SET = 0.3, 0.6  # likewise for the first; below that there is no object


def estimate_maps(scan: Scan) -> Array:
    """Maps as (sets, coils, *image), with length 1 along time. Their phase is the image's own."""
    axes, encoded = scan.image_axes, scan.encoded_positions
    sizes = [scan.grid_shape[axis] for axis in encoded]
    slices = [index for index, axis in enumerate(axes) if axis not in scan.encoded + "t"]
    regions = [
        tuple(slice(at, at + 1) if axis in slices else slice(None) for axis in range(len(axes)))
        for at in range(scan.grid_shape[slices[0]] if slices else 1)
    ]
    regions = [region for region in regions if scan.has_samples_in(region)]
    found = [_coarse_maps(scan.part(region)) for region in regions]
    is_folded = any(share > FOLDED_SHARE for _, _, share in found)

    shape = [1 if axis == "t" else size for axis, size in zip(axes, scan.grid_shape, strict=True)]
    maps = np.zeros((1 + is_folded, len(scan.coil_data), *shape), np.complex64)
    spatial = range(-len(sizes), 0)
    unencoded = [index + 2 for index in range(len(axes)) if index not in encoded]
    for region, (values, vectors, _) in zip(regions, found, strict=True):
        fine = maps[(slice(None), slice(None), *region)].squeeze(tuple(unencoded))
        for index in np.ndindex(fine.shape[:2]):
            fine[index] = interpolated(vectors[index], sizes, spatial)
        _normalise(fine[0])
        if is_folded:
            fine[1] -= fine[0] * np.sum(fine[0].conj() * fine[1], 0)
            _normalise(fine[1])
        for one, value, ramp in zip(fine, values, (FIRST_SET, SECOND_SET), strict=False):
            one *= np.interp(interpolated(value, sizes, spatial), ramp, (0, 1)).astype(np.float32)
    return maps


def has_thin_centre(scan: Scan) -> bool:
    """Whether so much of the centre had to be filled in that the maps are worth refining."""
    if scan.trajectory is not None or scan.calibration is not None:
        return False
    mask: Any = (
        scan.mask.any(scan.image_axes.index("t"), keepdims=True) if "t" in scan.axes else scan.mask
    )
    sizes = [min(FILLED_BLOCK, mask.shape[axis]) for axis in scan.encoded_positions]
    return bool(resized(mask, sizes, scan.encoded_positions).mean() < THIN_CENTRE)


def _coarse_maps(scan: Scan) -> tuple[Array, Array, float]:
    """One slice's two eigenvalues, their vectors, and the share of the signal that is folded."""
    blocks = _grid_blocks(scan) if scan.trajectory is None else _trajectory_block(scan)
    blocks = blocks / (np.abs(blocks).max() or 1)
    values, vectors = espirit(blocks)
    spatial = tuple(range(1, blocks.ndim - 1))
    tapered = blocks[0]
    for axis in spatial:
        tapered = tapered * np.hanning(blocks.shape[axis + 1] + 2)[1:-1].reshape(
            -1, *[1] * (len(spatial) - axis)
        )
    low = to_image(resized(tapered, values.shape[1:], spatial), spatial)
    seen = np.sum(vectors.conj() * low, axis=1)
    energy = np.sum(np.abs(low) ** 2, axis=0)
    folded = energy[values[1] > SECOND_SET[1]].sum() / (energy.sum() or 1)
    phases = np.exp(1j * np.angle(seen[:, np.newaxis]))
    return values, (vectors * phases).astype(np.complex64), float(folded)


def _grid_blocks(scan: Scan) -> Array:
    """Fully sampled centres as (frames, coils, *block): measured, averaged, or completed."""
    data = scan.coil_data
    sampled: Any = scan.mask[np.newaxis]
    if scan.calibration is not None and scan.calibration.any():
        data = scan.coils_first(scan.calibration)
        sampled = data.any(axis=0, keepdims=True)
    count = len(scan.encoded)
    encoded = [axis + 1 for axis in scan.encoded_positions]
    sizes = [min(FILLED_GRID, data.shape[axis]) for axis in encoded]

    def centres(array: Array) -> Any:
        moved = np.moveaxis(resized(array, sizes, encoded), [0, *encoded], range(-count - 1, 0))
        return moved.reshape(-1, len(array), *sizes)

    frames, masks = centres(data), centres(sampled)[:, 0]
    spatial = range(-count, 0)
    if block := _full_block(masks.all(axis=0)):
        return resized(frames[:: len(frames) // MOST_FRAMES + 1], block, spatial)

    mask = masks.any(axis=0)
    average = frames.sum(axis=0) / np.maximum(masks.sum(axis=0), 1).astype(np.float32)
    if block := _full_block(mask):
        return resized(average, block, spatial)[np.newaxis]
    _require_core(mask)
    encoding = GridEncoding(np.broadcast_to(mask, average.shape), tuple(range(1, count + 1)))
    return _completed(encoding, average, average.shape)


def _trajectory_block(scan: Scan) -> Array:
    """The centre of all frames together, gridded."""
    assert scan.trajectory is not None
    assert scan.grid is not None
    grid = np.minimum(scan.grid, FILLED_GRID)
    points = scan.trajectory * (scan.grid / grid)
    near = scan.mask & (np.abs(points) < 0.5).all(axis=-1)
    cells = np.zeros(grid, bool)
    cells[tuple((np.rint(points[near] * grid).astype(int) + grid // 2).clip(0, grid - 1).T)] = True
    _require_core(cells)
    samples = scan.coil_data[:, near]
    shape = (len(samples), *map(int, grid))
    shared = np.broadcast_to(points[near], (*samples.shape, len(grid)))
    return _completed(
        TrajectoryEncoding(shared, np.ones(samples.shape, bool), shape), samples, shape
    )


def _completed(encoding: Encoding, samples: Array, shape: tuple[int, ...]) -> Array:
    """Fill a centre's gaps by reconstructing each coil's small image on its own."""
    spatial = tuple(range(1, len(shape)))
    if not samples.any():  # a slice outside the object
        return np.zeros((1, *shape), np.complex64)
    term = CoilTerm(
        encoding, samples[np.newaxis], np.ones((1, 1, *shape), np.complex64), real=False
    )
    prior = AnalysisTerm(SeparableOperator.dct([3] * len(spatial)), 0, 0)
    steps = continuation(term, [prior], Schedule(first=300, last=1e5, iterations=24))
    kspace = to_kspace(deque(steps, maxlen=1)[0].unit_image[0], spatial)
    return resized(kspace, np.minimum(shape[1:], FILLED_BLOCK).tolist(), spatial)[np.newaxis]


def _full_block(mask: Array) -> list[int] | None:
    """The sizes of a centred block with no gaps, grown evenly; None if it is too small to use."""
    axes, sizes = range(mask.ndim), [1] * mask.ndim
    for _ in range(BLOCK_SIZES[1] - 1):
        for axis in axes:
            grown = [size + (index == axis) for index, size in enumerate(sizes)]
            if resized(mask, grown, axes).all():
                sizes = grown
    return sizes if np.all(sizes >= np.minimum(mask.shape, BLOCK_SIZES[0])) else None


def _require_core(mask: Array) -> None:
    share = resized(mask, np.minimum(mask.shape, CORE).tolist(), range(mask.ndim)).mean()
    if share < CORE_SHARE:
        raise InputError(
            f"Coil maps cannot be estimated: only {share:.0%} of the very centre of k-space is "
            "sampled, so the scan has no calibration region. Give the coil maps."
        )


def _normalise(vectors: Array) -> None:
    vectors *= np.maximum(sum(np.abs(coil) ** 2 for coil in vectors), 1e-24) ** -0.5
