"""Laying a mask over an image."""

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.volume import Image, Volume

TOLERANCE = 0.1  # voxels


def laid_over(image: Volume, mask: Image, what: str) -> Volume:
    """The mask on the image's axes. Channels, frames and slices may share it."""
    given = mask if isinstance(mask, Volume) else Volume(mask)  # type: ignore[arg-type]
    axes, data = image.image_axes, given.data != 0
    own = given.axes or axes
    for shared in "ctz":
        own = own.replace(shared, "") if len(own) > data.ndim else own
    if len(own) == data.ndim and all(
        g.space and g.is_stated for g in (image.geometry, given.geometry)
    ):
        data, own = _in_place(data, own, given, image, what)
    sizes = dict(zip(axes, image.shape, strict=True))
    if data.shape != tuple(map(sizes.get, own)):
        raise InputError(f"{what} has shape {given.shape}, but the image {image.shape}.")
    return Volume(np.broadcast_to(rearrange(data, own, axes), image.shape), axes, image.geometry)


def _in_place(data: Array, axes: str, mask: Volume, image: Volume, what: str) -> tuple[Array, str]:
    """Flip and rename the mask's axes to the image's, if both files have the same voxels."""
    to_image = np.linalg.solve(image.geometry.affine, mask.geometry.affine)[:3]
    lasts = np.array([data.shape[axes.index(a)] - 1 if a in axes else 0 for a in "xyz"])
    turn = np.rint(to_image[:, :3])
    drift = np.abs(to_image[:, :3] - turn) @ lasts + np.abs(to_image[:, 3] - (turn < 0) @ lasts)
    if not np.array_equal(turn.T @ turn, np.eye(3)) or drift.max() > TOLERANCE:
        raise InputError(f"{what} lies on another grid than the image. Resample it to the image's.")
    flipped = [
        axes.index(a)
        for a, way in zip("xyz", turn.sum(axis=0), strict=True)
        if way < 0 and a in axes
    ]
    names = {a: "xyz"[to] for a, to in zip("xyz", np.abs(turn).argmax(axis=0), strict=True)}
    return np.flip(data, tuple(flipped)), "".join(names.get(a, a) for a in axes)
