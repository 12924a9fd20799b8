"""BART's pair of files: sizes in NAME.hdr, and column-major complex64 values in NAME.cfl.

An axis's place is its meaning. A 2D scan may use any two of the first three.
"""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions

COIL, MAP_SET, ECHO, TIME, SLICE, DIMENSIONS = 3, 4, 5, 10, 13, 16
GRID = "# Trajectory grid"  # a section of our own; 0 says that there is no trajectory
MEANINGS = {COIL: "c", MAP_SET: "t", ECHO: "t", TIME: "t", SLICE: "z"}


def read(path: Path, options: ReadOptions) -> Volume:
    """The array with its axes reversed, less those of length 1."""
    values = _load(path)
    if values.shape[0] == 3 and not values.imag.any() and path.stem.lower().endswith("traj"):
        raise InputError("It is a trajectory. Open its samples, and give this as their trajectory.")
    spatial = [axis for axis in range(COIL) if values.shape[axis] > 1]
    spatial = spatial if len(spatial) > 1 else [0, 1 + (values.shape[2] > 1)]
    names = dict(zip(spatial, "xyz", strict=False))
    names |= {a: MEANINGS.get(a, "?") for a in range(COIL, values.ndim) if values.shape[a] > 1}
    data = values.reshape([values.shape[axis] for axis in names], order="F").T
    axes = "".join(names.values())[::-1]
    if options.axes is None and ("?" in axes or len(set(axes)) < len(axes)):
        raise InputError(f"Its dimensions {values.shape} have no single meaning; name its axes.")
    return Volume(data, options.axes or axes)


def completed(path: Path, options: ReadOptions) -> ReadOptions:
    """What the format says beyond the array: NAME_traj beside it, its units, a 3D encoding."""
    beside = path.with_name(f"{path.stem}_traj.cfl")
    grid = _section(path, GRID)
    if options.trajectory is None and beside.exists() and grid != [0]:
        options = replace(options, trajectory=beside, shape=options.shape or grid)
    if options.trajectory is None and options.encoded is None:
        options = replace(options, encoded="zyx" if min(_sizes(path)[:COIL]) > 1 else "yx")
    return options


def canonical(path: Path) -> Path:
    """The one name of a file that may be either half of a pair."""
    return path.with_suffix(".cfl") if path.suffix == ".hdr" else path


def read_trajectory(path: Path) -> Array:
    """Points in cycles per field of view, as (..., spokes, samples, dimensions)."""
    points = _load(path).real.T.squeeze()
    if points.shape[-1] != 3:
        raise InputError(f"{path} is no BART trajectory: its first dimension is not 3.")
    return points[..., ::-1] if points[..., 2].any() else points[..., 1::-1]


def write(path: Path, thing: Scan | Volume) -> None:
    """An image, or a scan's k-space with zeros where it was not sampled, and its trajectory."""
    if isinstance(thing, Volume):
        _save(path, thing.data, thing.image_axes, {"z": 2})
    elif thing.encoded in ("zx", "zy"):
        raise InputError("BART's files cannot say that slices lie along y or x; use .npz.")
    elif thing.trajectory is None:
        _save(
            path,
            thing.data,
            thing.axes,
            {a: "xyz".index(a) if a in thing.encoded else SLICE for a in "zyx"},
        )
    else:
        frames = thing.image_axes[: -len(thing.encoded)]
        shape = (*thing.mask.shape[: len(frames)], -1, thing.mask.shape[-1])
        places = {"z": SLICE, "y": 2, "x": 1, "k": 0}
        _save(
            path,
            thing.coil_data.reshape(len(thing.coil_data), *shape),
            f"c{frames}yx",
            places,
            thing.grid,
        )
        points = (thing.trajectory * np.array(thing.grid))[..., ::-1].reshape(
            *shape, len(thing.encoded)
        )
        points = np.concatenate([points, 0 * points], axis=-1)[..., :3]
        _save(path.with_name(f"{path.stem}_traj.cfl"), points, f"{frames}yxk", places)


def _section(path: Path, heading: str) -> list[int] | None:
    """The numbers under one of a header's headings, if it has that."""
    lines = [line.strip() for line in path.with_suffix(".hdr").read_text("utf-8-sig").splitlines()]
    if heading not in lines:
        return None
    after = (line for line in lines[lines.index(heading) + 1 :] if line)
    return [int(word) for word in next(after, "0").split()]


def _sizes(path: Path) -> list[int]:
    if (sizes := _section(path, "# Dimensions")) is None:
        raise InputError("Its .hdr file has no line '# Dimensions'.")
    check_size(sizes, "The header's array")
    return sizes + [1] * (COIL - len(sizes))


def _load(path: Path) -> Array:
    sizes, values = _sizes(path), path.with_suffix(".cfl")
    if (wanted := 8 * math.prod(sizes)) != (held := values.stat().st_size):
        raise InputError(f"Its header calls for {wanted:,} bytes, but it holds {held:,}.")
    return np.fromfile(values, "<c8").reshape(sizes, order="F")


def _save(
    path: Path, array: Array, axes: str, places: dict[str, int], grid: tuple[int, ...] | None = None
) -> None:
    places = {"x": 0, "y": 1, "c": COIL, "t": TIME} | places
    sizes = [1] * DIMENSIONS
    for axis, size in zip(axes, array.shape, strict=True):
        sizes[places[axis]] = size
    slowest_first = "".join(sorted(axes, key=places.__getitem__, reverse=True))
    rearrange(array, axes, slowest_first).astype("<c8").tofile(path.with_suffix(".cfl"))
    sections = {"# Dimensions": sizes, GRID: grid or [0]}
    lines = (f"{heading}\n{' '.join(map(str, numbers))}\n" for heading, numbers in sections.items())
    path.with_suffix(".hdr").write_text("".join(lines))
