"""Zarr arrays, and the finest level of OME-Zarr images. They are read only where needed."""

from pathlib import Path
from typing import Any

import dask.array
import numpy as np
import zarr

from napari_cosparse.errors import InputError
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import header
from napari_cosparse.options.reading import ReadOptions

UNITS = {"micrometer": "um", "millimeter": "mm"}
CHUNKS = {"c": 1, "t": 1, "z": 16, "y": 256, "x": 256}


def read(path: Path, options: ReadOptions) -> Volume:
    """A lazy volume."""
    node: Any = zarr.open(path, mode="r")
    notes = dict(node.attrs)
    if isinstance(node, zarr.Array):
        return Volume(dask.array.from_zarr(node), **header.decode(str(notes.get("cosparse", ""))))
    if not (images := notes.get("ome", notes).get("multiscales")):
        raise InputError("It is a group but no OME-Zarr image; name one of the arrays in it.")
    finest, axes = images[0]["datasets"][0], images[0]["axes"]
    letters = "".join(axis["name"].lower() for axis in axes)
    affine = np.eye(4)
    steps = [
        step for of in (finest, images[0]) for step in of.get("coordinateTransformations") or []
    ]
    for step in (each for each in steps if each["type"] != "identity"):
        is_scale = step["type"] == "scale"
        by_axis = dict(zip(letters, step[step["type"]], strict=True))
        values = np.array([by_axis.get(axis, is_scale) for axis in "xyz"], float)
        if is_scale:
            affine[:3] *= values[:, np.newaxis]
        else:
            affine[:3, 3] += values
    geometry = Geometry(affine, unit=UNITS.get(axes[-1].get("unit")))
    return Volume(dask.array.from_zarr(node[finest["path"]]), letters, geometry)


def create(path: Path, like: Volume, dtype: Any) -> Any:
    """An empty array with a volume's shape, axes and geometry."""
    axes = like.image_axes
    return zarr.create_array(
        path,
        shape=like.shape,
        dtype=dtype,
        chunks=tuple(min(CHUNKS[axis], size) for axis, size in zip(axes, like.shape, strict=True)),
        dimension_names=list(axes),
        attributes={"cosparse": header.encode(axes, like.geometry)},
    )


def write(path: Path, volume: Volume) -> None:
    """Chunk by chunk."""
    dask.array.store(dask.array.asarray(volume.data), create(path, volume, volume.data.dtype))
