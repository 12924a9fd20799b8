"""NumPy's .npy. Our header follows the array as a second one, which ``numpy.load`` ignores."""

from pathlib import Path

import numpy as np

from napari_cosparse.images.checks import check_size
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.formats import header
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    """The array, with its axes and geometry if we wrote it."""
    check_size(np.lib.format.open_memmap(path, mode="r").shape, "The array")
    with path.open("rb") as file:
        data = np.load(file, allow_pickle=False)
        note = str(np.load(file, allow_pickle=False)) if file.peek(1) else ""
    return Volume(data, **header.decode(note))


def write(path: Path, volume: Volume) -> None:
    """Values keep their type."""
    with path.open("wb") as file:
        np.save(file, volume.data)
        np.save(file, header.encode(volume.axes, volume.geometry))
