"""Laying a mask over an image."""

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.volume import Image, Volume

METRES: dict[str | None, float] = {"m": 1, "mm": 1e-3, "um": 1e-6}
TOLERANCE = 0.1  # voxels


def laid_over(image: Volume, mask: Image, what: str) -> Volume:
    """The mask on the image's axes. Channels, frames and slices may share it."""
    given = mask if isinstance(mask, Volume) else Volume(mask)  # type: ignore[arg-type]
    if "variable" in given.guesses:
        raise InputError(
            f"{what}'s file holds several arrays; save the one that is meant on its own."
        )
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
    affine, units = mask.geometry.affine.copy(), (mask.geometry.unit, image.geometry.unit)
    if set(units) <= set(METRES):
        affine[:3] *= METRES[units[0]] / METRES[units[1]]
    to_image = np.linalg.solve(image.geometry.affine, affine)[:3]
    lasts = np.array([data.shape[axes.index(a)] - 1 if a in axes else 0 for a in "xyz"])
    steps = to_image[:, :3]
    turn = np.rint(steps / np.linalg.norm(steps, axis=0))  # a single slice may have any thickness
    drift = np.abs(steps - turn) @ lasts + np.abs(to_image[:, 3] - (turn < 0) @ lasts)
    if not np.array_equal(turn.T @ turn, np.eye(3)) or drift.max() > TOLERANCE:
        raise InputError(f"{what} lies on another grid than the image. Resample it to the image's.")
    flipped = [
        axes.index(a)
        for a, way in zip("xyz", turn.sum(axis=0), strict=True)
        if way < 0 and a in axes
    ]
    names = {a: "xyz"[to] for a, to in zip("xyz", np.abs(turn).argmax(axis=0), strict=True)}
    return np.flip(data, tuple(flipped)), "".join(names.get(a, a) for a in axes)
