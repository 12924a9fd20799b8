"""Turning layers back into what jobs take, on the grid of the file that they came from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.gui.layers.origin import KEY, Origin, operator_of, origin_of
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.upright import Upright
from napari_cosparse.images.volume import Volume
from napari_cosparse.jobs.calls import Input

UNITS = {"millimeter": "mm", "micrometer": "um", "meter": "m"}


def to_volume(data: Any, settings: Mapping[str, Any]) -> Volume:
    """A layer's voxels and geometry, on the grid of the file that it came from."""
    shown = Volume(data[0] if settings.get("multiscale") else data)
    if settings.get("rgb"):
        return Volume(shown.data[..., :3], "tzyx"[1 - shown.data.ndim :] + "c")
    origin = settings["metadata"].get(KEY)
    if not isinstance(origin, Origin) or len(origin.upright.axes) != shown.data.ndim:
        # Splitting a stack keeps its scale and our metadata, but not its units.
        before = origin.upright.geometry.unit if isinstance(origin, Origin) else None
        unit = UNITS.get(str(settings["units"][-1]), before)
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


def volume_of(layer: Any, region: tuple[slice, ...] | None = None) -> Volume:
    """:func:`to_volume` for a layer or a region of it. A lazy layer stays unread."""
    data, settings, _ = layer.as_layer_data_tuple()
    if region is not None:
        data = Volume(data[0] if layer.multiscale else data).data[region]
        settings["multiscale"] = False
    return to_volume(data, settings)


def mask_over(image: Any, labels: Any, region: tuple[slice, ...] | None = None) -> Volume:
    """Where a Labels layer is painted, on the grid of :func:`volume_of` an image layer."""
    shape, origin = tuple(map(int, image.level_shapes[0][: image.ndim])), origin_of(image)
    if labels.data.shape != shape[-labels.ndim :]:
        raise InputError(f"{labels.name} has shape {labels.data.shape}, but {image.name} {shape}.")
    painted = np.broadcast_to(np.asarray(labels.data) != 0, shape)[region or ...]
    if origin is None or image.rgb:
        return Volume(painted, "tzyx"[-image.ndim :])
    return Volume(origin.upright.restore(painted), origin.upright.axes)


def input_of(layer: Any, thing: Any) -> Input:
    """What a layer holds, with the file that the layer came from."""
    origin = origin_of(layer)
    return Input(thing, origin.file if origin else None)


def chosen_filters(choice: Any) -> dict[str, Input]:
    """The ``operator`` input, if the list from :meth:`JobDock.filter_list` names one."""
    return {"operator": input_of(choice.value, operator_of(choice.value))} if choice.value else {}
