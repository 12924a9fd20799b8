"""TIFF, with ImageJ's or OME's calibration. Ours also carry the affine in ImageJ's Info field."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import header
from napari_cosparse.options.reading import ReadOptions

AXES = {"X": "x", "Y": "y", "Z": "z", "T": "t", "C": "c", "S": "c"}
MICROMETRES = {"nm": 1e-3, "um": 1, "mm": 1e3, "cm": 1e4, "inch": 25400, "m": 1e6}
SPELLINGS = dict.fromkeys(["micron", "microns", "µm", "μm", r"\u00B5m"], "um") | {"meter": "m"}
SECONDS = {"ms": 1e-3, "msec": 1e-3, "min": 60, "h": 3600}
OME_STAND_INS = {"float16": "f4", "int64": "f8", "uint64": "f8"}
IMAGEJ_TYPES = ("uint8", "uint16", "float32")


def read(path: Path, options: ReadOptions) -> Volume:
    """One image series, or like ones stacked. Pages with no stated meaning have unnamed axes."""
    with tifffile.TiffFile(path) as file:
        chosen, guesses = _chosen_series(file, options.variable)
        series = chosen[0]
        check_size((len(chosen), *series.shape), "The image")
        notes = file.imagej_metadata or (file.shaped_metadata or [{}])[0]
        if notes.get("images", 0) > series.size // series.keyframe.size:
            raise InputError("It holds fewer images than it says, so it is cut short.")
        data = np.stack([each.asarray() for each in chosen]) if chosen[1:] else series.asarray()
        if file.is_ome:
            images = tifffile.xml2dict(file.ome_metadata or "")["OME"]["Image"]
            image = images[file.series.index(series)] if isinstance(images, list) else images
            geometry, note = _ome_geometry(image["Pixels"]), image.get("Description", "")
        else:
            geometry, note = _tagged_geometry(series.keyframe, notes), notes.get("Info", "")
    stated = "Q" * (len(chosen) > 1) + series.axes
    letters = "".join(
        AXES.get(axis, "z" if "c" in map(AXES.get, stated) else "") for axis in stated
    )
    volume = Volume(data, letters if len(set(letters)) == data.ndim else None, geometry, guesses)

    # An editor may have kept our note while it resized or recalibrated the image.
    ours = header.decode(str(note))
    same_voxels = ours and np.allclose(ours["geometry"].spacing("zyx"), geometry.spacing("zyx"))
    if same_voxels and _sizes(ours["axes"], ours["shape"]) == _sizes(volume.image_axes, data.shape):
        longest = "".join(dict.fromkeys(ours["axes"] + volume.image_axes))
        return Volume(
            volume.arranged(longest).reshape(ours["shape"]), ours["axes"], ours["geometry"], guesses
        )
    return volume


def write(path: Path, volume: Volume) -> None:
    """OME-TIFF if the name says so; else an ImageJ hyperstack, where ImageJ has the data's type."""
    axes, geometry = volume.image_axes, volume.geometry
    order = "".join(axis for axis in "tzcyx" if axis in axes)
    data = volume.arranged(order)
    data = data.astype(np.uint8) if data.dtype == bool else data
    z, y, x = geometry.spacing("zyx")
    is_ome = path.stem.lower().endswith(".ome")
    ours = header.encode(axes, geometry, shape=volume.shape)
    notes: dict[str, Any] = {"axes": order.upper()}
    if is_ome:
        data = data.astype(OME_STAND_INS.get(data.dtype.name, data.dtype), copy=False)
        unit = "µm" if geometry.unit == "um" else geometry.unit or "pixel"
        for axis, size in zip("ZYX", (z, y, x), strict=True):
            notes |= {f"PhysicalSize{axis}": size, f"PhysicalSize{axis}Unit": unit}
        notes |= {"TimeIncrement": geometry.time_step, "Description": ours}
    else:
        notes |= {"spacing": z, "unit": geometry.unit, "finterval": geometry.time_step}
        notes |= {"mode": "composite" if "c" in axes else None, "Info": ours}
    tifffile.imwrite(
        path,
        data,
        ome=is_ome,
        imagej=not is_ome and data.dtype.name in IMAGEJ_TYPES,
        photometric="minisblack",
        resolution=(1 / x, 1 / y),
        resolutionunit="NONE",
        metadata={key: value for key, value in notes.items() if value is not None},
    )


def _chosen_series(file: Any, variable: str | None) -> tuple[list[Any], dict[str, str]]:
    """Planes that were appended one by one belong together. Of other series, one is read."""
    numbered = {
        str(at): each
        for at, each in enumerate(file.series)
        if not each.keyframe.is_reduced or not at
    }
    if variable is not None:
        if variable not in numbered:
            raise InputError(f"It has no series {variable!r}, only {', '.join(numbered)}.")
        return [numbered[variable]], {}
    whole = list(numbered.values())
    is_alike = len({(each.shape, each.dtype) for each in whole}) == 1
    if not whole[1:] or (
        is_alike and not file.is_ome and whole[0].shape == whole[0].keyframe.shape
    ):
        return whole, {}
    return whole[:1], {"variable": "0"}


def _sizes(axes: str, shape: tuple[int, ...]) -> dict[str, int]:
    return {axis: size for axis, size in zip(axes, shape, strict=True) if size > 1}


def _tagged_geometry(page: Any, notes: dict[str, Any]) -> Geometry:
    unit = notes.get("unit", "cm" if page.resolutionunit == tifffile.RESUNIT.CENTIMETER else None)
    # Without a unit or our note, a resolution is only a printer's 72 dots an inch.
    calibrated = unit or "spacing" in notes
    sizes = [1 / (count or 1) if calibrated else 1 for count in page.resolution]
    units = [unit, notes.get("yunit", unit), notes.get("zunit", unit)]
    sizes.append(notes.get("spacing", 1 if "ImageJ" in notes else sizes[0]))
    return _geometry(sizes, units, notes.get("finterval"), notes.get("tunit"))


def _ome_geometry(pixels: dict[str, Any]) -> Geometry:
    unit = "um" if "PhysicalSizeX" in pixels else None
    sizes = [pixels.get(f"PhysicalSize{axis}", 1) for axis in "XYZ"]
    units = [pixels.get(f"PhysicalSize{axis}Unit", unit) for axis in "XYZ"]
    return _geometry(sizes, units, pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit"))


def _geometry(sizes: list[float], units: list[Any], interval: Any, time_unit: Any) -> Geometry:
    lengths = np.array([MICROMETRES.get(SPELLINGS.get(unit, unit), np.nan) for unit in units])
    spacing, unit = np.array([abs(size) or 1.0 for size in sizes]), None
    if np.isfinite(lengths).all():
        unit = "um" if lengths[0] < MICROMETRES["mm"] else "mm"
        spacing = spacing * lengths / MICROMETRES[unit]
    time_step = float(interval) * SECONDS.get(time_unit, 1) if interval else None
    return Geometry(np.diag([*spacing, 1]), unit=unit, time_step=time_step)
