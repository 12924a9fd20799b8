"""HDF5 files: ISMRMRD and fastMRI are told apart by their keys, and anything else is arrays."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import fastmri, mrd
from napari_cosparse.io.formats.variables import choose
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Scan | Volume:
    """The file's scan, or with ``variable`` one of its other arrays."""
    with h5py.File(path, "r") as file:
        if options.variable is None:
            if "kspace" in file and "ismrmrd_header" in file:
                mask = load(file["mask"]) if "mask" in file else None
                return fastmri.assemble(load(file["kspace"]), mask, file["ismrmrd_header"][()])
            for group in file.values():
                if isinstance(group, h5py.Group) and "xml" in group and "data" in group:
                    return mrd.assemble(load(group["data"]), group["xml"][0], options)
        return choose(arrays_in(file), options)


def arrays_in(file: Any) -> dict[str, Array]:
    """Every numeric array, by its path."""
    datasets: dict[str, Any] = {}
    file.visititems(lambda name, item: datasets.update({name: item}))
    return {
        name: load(item)
        for name, item in datasets.items()
        if isinstance(item, h5py.Dataset)
        and item.size
        and not item.dtype.hasobject
        and name[0] != "#"
    }


def load(dataset: Any) -> Array:
    """A dataset's values, with pairs of real and imaginary parts as complex numbers."""
    check_size(dataset.shape, f"The dataset {dataset.name}")
    if dataset.external or dataset.is_virtual or not dataset.id.get_storage_size():
        raise InputError(f"The dataset {dataset.name} claims data that the file does not hold.")
    values = np.asarray(dataset[()])
    if values.dtype.names == ("real", "imag"):
        return values["real"] + np.complex64(1j) * values["imag"]
    return values
