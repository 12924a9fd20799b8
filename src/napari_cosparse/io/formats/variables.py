"""Choosing among the arrays of a file that holds several: MATLAB, HDF5 or someone else's .npz."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from napari_cosparse.acquisition.describing import as_scan
from napari_cosparse.acquisition.recognition import central_shares
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trajectory import OVERSHOOT
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions

TRAJECTORY_NAMES = ("k", "traj", "trajectory", "ktraj")


def choose(arrays: Mapping[str, Array], options: ReadOptions) -> Scan | Volume:
    """The named array, or the only one that could be meant, or else the likeliest as a guess."""
    if options.variable is not None and options.variable not in arrays:
        raise InputError(f"It has no variable {options.variable!r}, only {', '.join(arrays)}.")
    images = {n: a for n, a in arrays.items() if a.dtype.kind in "biufc" and a.squeeze().ndim > 1}
    paths = [name for name, array in images.items() if _is_trajectory(name, array, images)]
    names = [options.variable] if options.variable else [n for n in images if n not in paths]
    if len(names) > 1:  # masks are beside the point while there is anything else
        names = [name for name in names if not np.isin(images[name], (0, 1)).all()] or names
    if not names:
        raise InputError(
            f"It holds no image or k-space (variables: {', '.join(arrays) or 'none'})."
        )
    name = (
        max(
            names, key=lambda n: (np.iscomplexobj(images[n]), sorted(central_shares(images[n]))[-2])
        )
        if names[1:]
        else names[0]
    )
    guesses = {"variable": name} if len(names) > 1 else {}
    data = arrays[name]
    if paths and options.trajectory is None and data.shape[:2] == arrays[paths[0]].shape:
        if data.ndim > 3:
            raise InputError(f"{name} has more axes than sample, spoke and coil.")
        points = np.stack([arrays[paths[0]].T.imag, arrays[paths[0]].T.real], axis=-1)
        scan = as_scan(data.T, trajectory=points, axes="cyx"[-data.ndim :], shape=options.shape)
        note = f"{name} was read as (sample, spoke, coil), and {paths[0]} as its kx + i ky."
        return replace(scan, notes=(note, *scan.notes), guesses=guesses)
    return Volume(data, guesses=guesses)


def _is_trajectory(name: str, array: Array, arrays: Mapping[str, Array]) -> bool:
    """A customary name, kx + i ky in cycles per pixel, and another array with those samples."""
    return (
        name.lower() in TRAJECTORY_NAMES
        and np.iscomplexobj(array)
        and 0.4 < max(np.abs(array.real).max(), np.abs(array.imag).max()) <= 0.5 * OVERSHOOT
        and any(other is not array and other.shape[:2] == array.shape for other in arrays.values())
    )
