"""NumPy's .npz: the one format that holds a whole scan."""

from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import MAX_VALUES
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import header
from napari_cosparse.io.formats.variables import choose
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Scan | Volume:
    """A scan or image of ours, or one of someone else's arrays."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if sum(entry.file_size for entry in ZipFile(file).infolist()) > 32 * MAX_VALUES:
            raise InputError(f"It unpacks to more than the limit of {MAX_VALUES:,} values.")
        arrays = dict(archive)
    if details := header.decode(str(arrays.get("header", ""))):
        del arrays["header"]
        kind: Any = Scan if "mask" in arrays else Volume
        return kind(**arrays, **details)
    return choose(arrays, options)


def write(path: Path, thing: Scan | Volume) -> None:
    """Each array under its attribute's name, and all else in the header."""
    values = {entry.name: getattr(thing, entry.name) for entry in fields(thing)}
    arrays: dict[str, Any] = {k: v for k, v in values.items() if isinstance(v, np.ndarray)}
    details = {name: value for name, value in values.items() if name not in arrays}
    with path.open("wb") as file:
        text = header.encode(**{k: v for k, v in details.items() if v is not None or k == "axes"})
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)
