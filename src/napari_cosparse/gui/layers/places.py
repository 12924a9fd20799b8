"""Where layers lie in the viewer's world, and what of them is in view."""

from typing import Any

import numpy as np

PLACEMENT = ("scale", "translate", "rotate", "shear", "units", "axis_labels")


def placement_of(layer: Any, shape: tuple[int, ...] | None = None) -> dict[str, Any]:
    """The settings that put another layer, of the same or the given shape, over this one."""
    stretch = np.divide(layer.data.shape, shape) if shape else 1
    return {name: getattr(layer, name) for name in PLACEMENT} | {"scale": layer.scale * stretch}


def index_in_view(viewer: Any, layer: Any, position: Any = None) -> list[int]:
    """The voxel of a layer at a position in the world, or else where the sliders point."""
    nearest = np.rint(layer.world_to_data(position or viewer.dims.point)).astype(int)
    return nearest.clip(0, np.subtract(layer.data.shape[: layer.ndim], 1)).tolist()


TRIAL_REACH = 4  # slices on each side of the one in view


def region_in_view(viewer: Any, layer: Any) -> tuple[slice, ...]:
    """The part of a layer on the canvas, with a few slices on each side and every channel."""
    dims, camera = viewer.dims, viewer.scene.camera
    displayed = list(dims.displayed)
    reach = np.divide(viewer.canvas.size, 2 * camera.zoom) if dims.ndisplay == 2 else np.inf
    corners = np.array([dims.point, dims.point], float)
    corners[:, displayed] = camera.center[-len(displayed) :] + np.outer([-1, 1], reach).clip(
        -1e9, 1e9
    )
    firsts, lasts = np.sort([index_in_view(viewer, layer, tuple(each)) for each in corners], axis=0)
    parts = []
    for axis, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        more = 0 if axis + dims.ndim - layer.ndim in displayed else TRIAL_REACH
        is_channel = layer.axis_labels[axis] == "c"
        parts.append(slice(0, None) if is_channel else slice(max(first - more, 0), last + more + 1))
    return tuple(parts)
