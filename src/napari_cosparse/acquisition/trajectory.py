"""Checking a trajectory and bringing it to cycles per pixel."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.radial import GOLDEN
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import single_precision

OVERSHOOT = 1.02  # gradient delays push a few samples this far past the grid's edge
EDGE = 0.5 + 1e-6


class Trajectory(NamedTuple):
    """Points in cycles per pixel, the image grid, and what had to be inferred."""

    points: Array
    grid: tuple[int, ...]
    notes: tuple[str, ...]


def normalised(points: ArrayLike, grid: Sequence[int] | None, units: str | None) -> Trajectory:
    """Convert from stated units, or from the only ones in which the points just fill the grid."""
    given = single_precision(points, "The trajectory")
    if np.iscomplexobj(given) or given.ndim < 2 or given.shape[-1] not in (2, 3):
        raise InputError(
            f"A trajectory is real and (..., samples, 2 or 3), not {given.dtype} {given.shape}."
        )
    reach = np.abs(given).reshape(-1, given.shape[-1]).max(axis=0)
    if grid is not None and len(grid) != len(reach):
        raise InputError(f"The trajectory has {len(reach)} dimensions, but the shape is {grid}.")
    notes = []
    if units is None:
        units = _recognised_units(reach, grid)
        if units != "cycles-per-pixel":
            notes.append(f"The trajectory's extent shows it to be in {units}.")
    if units == "radians":
        given = given / (2 * np.pi)
    if grid is None:
        grid = _implied_grid(given, reach, in_cycles_per_view=units == "cycles-per-fov")
        notes.append(f"The image grid {' x '.join(map(str, grid))} follows from the trajectory.")
    if units == "cycles-per-fov":
        given = given / np.array(grid, np.float32)
    if (extent := np.abs(given).max()) > 0.5 * OVERSHOOT:
        raise InputError(
            f"Read as {units}, the trajectory reaches {extent:.3g} cycles per pixel, but the grid "
            "ends at 0.5. Check its units and the image's shape."
        )
    return Trajectory(given, tuple(grid), tuple(notes))


def golden_spokes(frames: tuple[int, ...], spokes: int, grid: tuple[int, ...]) -> Array:
    """Twice-oversampled spokes that carry on by the golden angle from frame to frame."""
    angles = np.pi * GOLDEN * np.arange(np.prod(frames, dtype=int) * spokes)
    directions = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(*frames, spokes, 1, 2)
    return directions * (np.arange(2 * max(grid)) / (2 * max(grid)) - 0.5)[:, np.newaxis]


def _recognised_units(reach: Array, grid: Sequence[int] | None) -> str:
    extent = reach.max()
    if extent <= 0.5 * OVERSHOOT:
        return "cycles-per-pixel"
    fits = {
        "radians": 1 / OVERSHOOT < extent / np.pi < OVERSHOOT,
        "cycles-per-fov": grid is not None and 0.9 < np.max(2 * reach / grid) < OVERSHOOT,
    }
    if sum(fits.values()) != 1:
        raise InputError(
            f"The trajectory reaches {extent:.4g}, so it is not in cycles per pixel (up to 0.5). "
            "State its trajectory_units, and the image's shape."
        )
    return max(fits, key=fits.__getitem__)


def _implied_grid(points: Array, reach: Array, *, in_cycles_per_view: bool) -> tuple[int, ...]:
    """The grid that the points just fill, or whose field of view their spacing supports."""
    if in_cycles_per_view:
        return tuple(max(2 * math.ceil(extent - 0.25), 1) for extent in reach)
    steps = np.linalg.norm(np.diff(points, axis=-2), axis=-1)
    if not steps.size or np.std(steps) > 0.05 * np.mean(steps) or not steps.any():
        raise InputError("This trajectory does not imply an image size; give the image's shape.")
    return (2 * round(0.5 / float(np.median(steps)) + 0.1),) * len(reach)  # up to an even size
