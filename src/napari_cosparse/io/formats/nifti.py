"""NIfTI-1 and NIfTI-2. Their axes (x, y, z, t, c) are ours in reverse."""

from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions

FILE_AXES = "xyztc"
UNITS = {"meter": "m", "mm": "mm", "micron": "um"}
SECONDS = {"sec": 1, "msec": 1e-3, "usec": 1e-6}


def read(path: Path, options: ReadOptions) -> Volume:
    """Values come scaled, and complex where the file's are."""
    image: Any = nibabel.load(path, mmap=False)
    check_size(image.shape, "The image")
    if not 2 <= image.ndim <= len(FILE_AXES):
        raise InputError(f"It has {image.ndim} dimensions, not 2 to {len(FILE_AXES)}.")
    header = image.header
    sizes = dict(zip(FILE_AXES, image.shape, strict=False))
    # An axis of length 1 before a longer one only holds that one's place.
    axes = "".join(a for a in sizes if a in "xy" or sizes[a] > 1 or (a == "z" and image.ndim == 3))
    data = np.asarray(image.dataobj).reshape([sizes[axis] for axis in axes], order="F").T

    space = int(header["sform_code"] or header["qform_code"])
    steps = np.abs(np.nan_to_num(header["pixdim"][1:5]))
    affine = image.affine if space else np.diag([*np.where(steps[:3], steps[:3], 1), 1])
    length, time = header.get_xyzt_units()
    time_step = float(steps[3] * SECONDS[time]) if "t" in axes and time in SECONDS else None
    return Volume(data, axes[::-1], Geometry(affine, space, UNITS.get(length), time_step))


def write(path: Path, volume: Volume) -> None:
    """Values keep their type; a mask becomes bytes."""
    axes, geometry = volume.image_axes, volume.geometry
    order = FILE_AXES[: 1 + max(map(FILE_AXES.index, axes))]
    data = volume.arranged(order)
    data = data.astype({"bool": "u1", "float16": "f4"}.get(data.dtype.name, data.dtype), copy=False)
    image: Any = nibabel.Nifti1Image(data, None, dtype=data.dtype)
    image.set_qform(geometry.affine, geometry.space)
    image.set_sform(geometry.affine, geometry.space)
    image.header["pixdim"][4] = geometry.time_step or 1
    length = next((name for name, unit in UNITS.items() if unit == geometry.unit), None)
    image.header.set_xyzt_units(length, "sec" if geometry.time_step else None)
    image.to_filename(path)
