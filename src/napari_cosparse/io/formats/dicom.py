"""DICOM: one file, enhanced multi-frame included, or a folder with one series.

Only pixels and geometry are read, so no patient detail can reach an output.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.geometry import Geometry, patient_geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions


class Frame(NamedTuple):
    """One plane of pixels and its place; a missing position or orientation is None."""

    pixels: Array
    position: Array | None
    orientation: Array | None
    spacing: tuple[float, float, float]  # along x, y and z


def read(path: Path, options: ReadOptions) -> Volume:
    """Planes sorted in space; several at each place become frames in time."""
    files = [file for file in sorted(path.iterdir()) if is_dicom(file)] if path.is_dir() else [path]
    datasets = [each for each in map(pydicom.dcmread, files) if "PixelData" in each]
    if not datasets:
        raise InputError("It holds no DICOM image.")
    if (count := len({each.get("SeriesInstanceUID") for each in datasets})) > 1:
        raise InputError(f"It holds {count} series; put the one that you want in its own folder.")
    datasets.sort(key=lambda each: int(each.get("InstanceNumber") or 0))
    frames = [frame for dataset in datasets for frame in _frames(dataset)]
    if len({frame.pixels.shape for frame in frames}) > 1:
        raise InputError("Its images differ in size, so they are not a volume.")
    data, first = np.stack([frame.pixels for frame in frames]), frames[0]
    geometry = Geometry(np.diag([*first.spacing, 1]), unit="mm")
    if first.orientation is not None and all(frame.position is not None for frame in frames):
        data, geometry = _arranged(data, frames, first.orientation)
    axes = "tzyx"[-data.ndim :]
    unit = tuple(axis for axis, size in enumerate(data.shape[:-2]) if size == 1)
    return Volume(
        data.squeeze(unit), "".join(a for i, a in enumerate(axes) if i not in unit), geometry
    )


def is_dicom(path: Path) -> bool:
    """Whether a file has DICOM's mark, whatever its name."""
    return path.is_file() and pydicom.misc.is_dicom(path)


def _frames(dataset: Any) -> list[Frame]:
    count = int(dataset.get("NumberOfFrames") or 1)
    check_size((count, dataset.Rows, dataset.Columns), "The image")
    if dataset.get("SamplesPerPixel", 1) != 1:
        raise InputError("It holds colour images.")
    planes = dataset.pixel_array.reshape(count, dataset.Rows, dataset.Columns)
    own_groups = dataset.get("PerFrameFunctionalGroupsSequence") or []
    shared_groups = list(dataset.get("SharedFunctionalGroupsSequence") or [])

    def frame(index: int) -> Frame:
        def find(sequence: str, name: str) -> Any:
            groups = [*own_groups[index : index + 1], *shared_groups]
            holders = [item for group in groups for item in group.get(sequence) or []] + [dataset]
            found = next((h.get(name) for h in holders if h.get(name) not in (None, "")), None)
            return None if found is None else np.array(found, float)

        scaling = [
            find("PixelValueTransformationSequence", f"Rescale{n}") for n in ("Slope", "Intercept")
        ]
        slope, intercept = float(scaling[0] or 1), float(scaling[1] or 0)
        pixels = planes[index]
        if (slope, intercept) != (1, 0):
            pixels = pixels.astype(np.float32) * slope + intercept
        in_plane = find("PixelMeasuresSequence", "PixelSpacing")
        y, x = (1, 1) if in_plane is None else in_plane
        gaps = [
            find("PixelMeasuresSequence", n) for n in ("SpacingBetweenSlices", "SliceThickness")
        ]
        return Frame(
            pixels,
            find("PlanePositionSequence", "ImagePositionPatient"),
            find("PlaneOrientationSequence", "ImageOrientationPatient"),
            (x, y, abs(float(gaps[0] or gaps[1] or 1))),
        )

    return [frame(index) for index in range(count)]


def _arranged(data: Array, frames: list[Frame], orientation: Array) -> tuple[Array, Geometry]:
    """The planes as (time, z, y, x), if they form an evenly spaced stack."""
    if not all(
        f.orientation is not None and np.allclose(f.orientation, orientation, atol=1e-3)
        for f in frames
    ):
        raise InputError("Its images lie at different orientations, so they are not a volume.")
    across, down = orientation.reshape(2, 3)
    steps = np.column_stack([across, down, np.cross(across, down)])
    positions = np.array([frame.position for frame in frames])
    _, first, places, repeats = np.unique(
        (positions @ steps[:, 2]).round(2),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    steps *= frames[0].spacing
    if len(first) > 1:
        gaps = np.diff(positions[first], axis=0)
        steps[:, 2] = gaps.mean(axis=0)
        if np.ptp(repeats) or not np.allclose(
            gaps, steps[:, 2], atol=0.05 * np.linalg.norm(steps[:, 2])
        ):
            raise InputError("Its slices are not evenly spaced; one may be missing.")
    order = np.argsort(places, kind="stable").reshape(len(first), -1).T
    return data[order], patient_geometry(steps, positions[first[0]])
