"""MATLAB's .mat, version 5 to 7.3. Arrays keep the shape that they have in MATLAB."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import header
from napari_cosparse.io.formats.hdf5 import arrays_in
from napari_cosparse.io.formats.variables import choose
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Scan | Volume:
    """One variable; a struct's fields are named ``struct/field``."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            arrays = {name: array.T for name, array in arrays_in(file).items()}
    else:
        for name, shape, _ in scipy.io.whosmat(path):
            check_size([max(size, 1) for size in shape], f"The variable {name}")
        arrays = dict(_flattened(scipy.io.loadmat(path)))
    ours = header.decode("".join(map(str, arrays.pop("cosparse", np.array([])).flat)))
    thing = choose(arrays, options)
    if isinstance(thing, Scan):
        return thing
    if ours and len(ours["axes"] or "") == thing.data.ndim:
        return replace(thing, **ours)
    if ours or len(options.axes or "") == thing.data.ndim:
        return thing
    data = thing.data.squeeze()
    if data.ndim == 2:
        return replace(thing, data=data)
    axes = "yxztc"[: data.ndim]  # MATLAB puts the plane first
    return Volume(data, axes, guesses={**thing.guesses, "axes": axes})


def write(path: Path, volume: Volume) -> None:
    """Version 5: ``image``, indexed as in Python, and our header as the text ``cosparse``."""
    variables = {"image": volume.data, "cosparse": header.encode(volume.axes, volume.geometry)}
    scipy.io.savemat(path, variables, appendmat=False)


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in variables.items():
        if not isinstance(value, np.ndarray):
            continue
        if value.dtype.names and value.size == 1:
            fields = {field: value.flat[0][field] for field in value.dtype.names}
            yield from _flattened(fields, f"{prefix}{name}/")
        else:
            yield prefix + name, value
