"""Turning volumes and scans into napari layers, and layers back into volumes.

Layers hold upright magnitudes. What it takes to get back to the file's own grid and complex
values travels in their metadata, so a job in a dock sees exactly what a script would.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from napari.utils.colormaps import CyclicLabelColormap
from numpy.typing import NDArray

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.acquisition.volume import Geometry, Volume
from napari_cosparse.errors import InputError

Array = NDArray[Any]
KEY = "cosparse"
PLACEMENT = ("scale", "translate", "rotate", "shear", "units", "axis_labels")
UNITS = {"millimeter": "mm", "micrometer": "um", "meter": "m"}
CONTRAST_SAMPLES = 50_000
MASK_COLOURS = CyclicLabelColormap(colors=["transparent", "gold"])


class LayerData(NamedTuple):
    """napari's description of a layer to add."""

    data: Array
    settings: dict[str, Any]
    kind: str


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a layer of ours came from."""

    upright: Upright
    frequencies: str = ""  # the axes that are in k-space
    scan: Scan | None = None  # the scan whose zero-filled image this is
    values: Array | None = None  # complex voxels, on the file's grid
    is_derived: bool = False  # only there to be looked at


def origin_of(layer: Any) -> Origin | None:
    """A layer's origin, if it is one of ours."""
    origin = layer.metadata.get(KEY)
    return origin if isinstance(origin, Origin) else None


def placement_of(layer: Any) -> dict[str, Any]:
    """The settings that put another layer exactly on this one."""
    return {name: getattr(layer, name) for name in PLACEMENT}


def image_layer(array: Array, origin: Origin, name: str, **settings: Any) -> LayerData:
    """An image layer; of the magnitude, if the array is complex."""
    if np.iscomplexobj(array):
        origin, array = replace(origin, values=array), np.abs(array)
    look = {"rgb": False, "contrast_limits": contrast_limits(array)}
    return _layer(array, origin, "image", name=name, **(look | settings))


def mask_layer(mask: Array, origin: Origin, name: str) -> LayerData:
    """A Labels layer that can be painted on."""
    return _layer(
        mask.astype(np.uint8), origin, "labels", name=name, colormap=MASK_COLOURS, opacity=1
    )


def volume_layer(volume: Volume, name: str) -> LayerData:
    """The layer for a file's contents: Labels for a mask, else an image."""
    origin, data = Origin(Upright(volume.image_axes, volume.geometry)), volume.data
    if data.dtype == bool or (data.dtype == np.uint8 and data.max() == 1):
        return mask_layer(data, origin, name)
    return image_layer(data, origin, name)


def scan_layers(scan: Scan, name: str) -> dict[str, LayerData]:
    """A scan's log k-space, mask and zero-filled image. The last carries the scan."""
    in_image = Origin(Upright(scan.axes, scan.geometry), is_derived=True)
    in_kspace = replace(in_image, frequencies=scan.encoded)
    spectrum = log_spectrum(scan.data)
    kind = "simulated" if scan.simulated else "measured"
    return {
        "k-space": image_layer(
            spectrum, in_kspace, f"{name} log k-space", colormap="magma", contrast_limits=(0, 1)
        ),
        "mask": mask_layer(scan.mask, in_kspace, f"{name} mask"),
        "zero-filled": image_layer(
            scan.zero_filled(), replace(in_image, scan=scan), f"{name} zero-filled ({kind})"
        ),
    }


def log_spectrum(kspace: Array) -> Array:
    """Magnitudes on a log scale, from 0 for none to a little over 1 for the largest."""
    magnitude = np.abs(kspace)
    return np.log(magnitude * (1e4 / (float(magnitude.max()) or 1)) + 1) / 7


def index_in_view(viewer: Any, layer: Any, upright: Upright) -> list[int]:
    """The voxel of a layer that the viewer's sliders point at, on its file's grid."""
    last = np.subtract(layer.data.shape, 1)
    return upright.file_index(
        np.rint(layer.world_to_data(viewer.dims.point)).clip(0, last), last + 1
    )


def contrast_limits(array: Array) -> tuple[float, float]:
    """From black to nearly the brightest voxel; never an empty range."""
    sample = array.flat[:: array.size // CONTRAST_SAMPLES | 1].astype(float)
    sample = np.append(sample[np.isfinite(sample)], 0)
    low, high = np.percentile(sample, [0.1, 99.9])
    low = low if low < -0.5 * high else 0  # ringing dips below zero; signed data go far below
    return float(low), float(high if high > low else max(sample.max(), low + 1))


def to_volume(data: Any, settings: Mapping[str, Any]) -> Volume:
    """A layer's voxels and geometry, on the grid of the file that it came from."""
    if settings.get("rgb") or settings.get("multiscale"):
        raise InputError(f"{settings['name']} is a colour or multiscale layer; use a plain one.")
    shown = Volume(data)
    origin = settings["metadata"].get(KEY)
    if not isinstance(origin, Origin) or len(origin.upright.axes) != shown.data.ndim:
        unit = UNITS.get(str(settings["units"][-1]))
        origin = Origin(Upright(shown.image_axes, Geometry(unit=unit)))
    upright = origin.upright
    voxels = upright.restore(shown.data, origin.frequencies)
    if origin.values is not None and np.array_equal(np.abs(origin.values), voxels):
        voxels = origin.values
    # The user may have corrected the layer's scale.
    stretch = np.divide(settings["scale"], upright.spacing)
    by_axis = dict(zip(upright.shown_axes, stretch, strict=True))
    affine = upright.geometry.affine * [*(by_axis.get(axis, 1) for axis in "xyz"), 1]
    return Volume(voxels, upright.axes, replace(upright.geometry, affine=affine))


def _layer(array: Array, origin: Origin, kind: str, **settings: Any) -> LayerData:
    upright = origin.upright
    length = upright.geometry.unit or "pixel"
    placement = {
        "scale": upright.spacing,
        "axis_labels": upright.labels,
        "units": tuple(length if axis in "zyx" else "pixel" for axis in upright.shown_axes),
        "metadata": {KEY: origin},
    }
    return LayerData(upright.show(array, origin.frequencies), placement | settings, kind)
