"""Turning volumes, scans and filters into napari layers."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from napari.utils.colormaps import CyclicLabelColormap

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.gui.layers.origin import (
    KEY,
    Origin,
)
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.upright import Upright
from napari_cosparse.images.volume import Volume, is_lazy
from napari_cosparse.model.operator import Operator, mosaic

CONTRAST_SAMPLES = 50_000
MASK_COLOURS = CyclicLabelColormap(colors=["transparent", "gold"])


class LayerData(NamedTuple):
    """napari's description of a layer to add."""

    data: Array
    settings: dict[str, Any]
    kind: str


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
    if data.dtype == bool or (data.dtype == np.uint8 and not is_lazy(data) and data.max() == 1):
        return mask_layer(data, origin, name)
    is_photograph = volume.axes == "yxc" and data.shape[-1] == 3 and data.dtype == np.uint8
    if is_photograph and not volume.geometry.is_stated:
        return colour_layer(data, origin, name)
    return image_layer(data, origin, name)


def colour_layer(pixels: Array, origin: Origin, name: str) -> LayerData:
    """A layer of red, green and blue, which lie along the last axis."""
    return LayerData(pixels, {"name": name, "rgb": True, "metadata": {KEY: origin}}, "image")


def filter_layer(operator: Operator, name: str, width: float = 0) -> LayerData:
    """A picture of filters that carries them, as wide in the world as asked."""
    picture = mosaic(operator.tiles()).astype(np.float32)
    origin = Origin(Upright("yx", Geometry()), is_derived=True, operator=operator)
    reach, size = float(np.nanpercentile(np.abs(picture), 99.5)), width / picture.shape[1] or 1
    return image_layer(picture, origin, name, contrast_limits=(-reach, reach), scale=(size, size))


def scan_layers(scan: Scan, name: str) -> dict[str, LayerData]:
    """A scan's log k-space, mask and zero-filled image. The last carries the scan."""
    in_image = Origin(Upright(scan.image_axes, scan.geometry), is_derived=True)
    in_kspace = replace(in_image, frequencies=scan.encoded)
    kind = " (simulated)" if scan.simulated else " (measured)" * (scan.reference is None)
    name_of_image = f"{name} zero-filled{kind}"
    zero_filled = image_layer(scan.zero_filled(), replace(in_image, scan=scan), name_of_image)
    spectrum = log_spectrum(scan.on_grid(np.abs(scan.coil_data).max(axis=0)))
    look = {"colormap": "magma", "contrast_limits": (0, 1)}
    layers = {
        "k-space": image_layer(spectrum, in_kspace, f"{name} log k-space", **look),
        "mask": mask_layer(scan.on_grid(scan.mask), in_kspace, f"{name} mask"),
    }
    for layer in layers.values():  # an oversampled grid covers the same area as the image
        layer.settings["scale"] *= np.divide(zero_filled.data.shape, layer.data.shape)
    return layers | {"zero-filled": zero_filled}


def log_spectrum(kspace: Array) -> Array:
    """Magnitudes on a log scale, from 0 for none to a little over 1 for the largest."""
    magnitude = np.abs(kspace)
    return np.log(magnitude * (1e4 / (float(magnitude.max()) or 1)) + 1) / 7


def contrast_limits(array: Array) -> tuple[float, float]:
    """From black to nearly the brightest voxel; never an empty range."""
    if is_lazy(array):  # the middle of its middle plane
        rows, columns = (
            slice(max(size // 2 - 256, 0), size // 2 + 256) for size in array.shape[-2:]
        )
        array = np.asarray(array[(*(size // 2 for size in array.shape[:-2]), rows, columns)])
    sample = array.flat[:: array.size // CONTRAST_SAMPLES | 1].astype(float)
    sample = np.append(sample[np.isfinite(sample)], 0)
    low, high = np.percentile(sample, [0.1, 99.9])
    low = low if low < -0.5 * high else 0  # ringing dips below zero; signed data go far below
    return float(low), float(high if high > low else max(sample.max(), low + 1))


def _layer(array: Array, origin: Origin, kind: str, **settings: Any) -> LayerData:
    upright = origin.upright
    length = upright.geometry.unit or "pixel"
    placement = {
        "scale": np.array(upright.spacing),
        "axis_labels": upright.labels,
        "units": tuple(length if axis in "zyx" else "pixel" for axis in upright.shown_axes),
        "metadata": {KEY: origin},
    }
    return LayerData(upright.show(array, origin.frequencies), placement | settings, kind)
