"""PNG pictures."""

from pathlib import Path
from typing import Any

import imageio.v3 as imageio
import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    """Grey values, also where they were saved as colour; else the three colour channels."""
    pixels = np.atleast_3d(imageio.imread(path, plugin="pillow", index=0))
    colours = pixels[..., : 3 if pixels.shape[-1] > 2 else 1]
    is_grey = (colours == colours[..., :1]).all()
    return Volume(colours[..., 0], "yx") if is_grey else Volume(colours, "yxc")


def write(path: Path, volume: Volume) -> None:
    """One grey or colour picture, of whole numbers."""
    pixels = volume.data.astype(np.uint8) if volume.data.dtype == bool else volume.data
    check_fit(volume.image_axes, pixels.shape, pixels.dtype)
    pixels = rearrange(pixels, volume.image_axes, "yxc"[: pixels.ndim])
    imageio.imwrite(path, pixels, plugin="pillow", extension=".png")


def check_fit(axes: str, shape: tuple[int, ...], dtype: Any) -> None:
    """Refuse what a PNG cannot hold."""
    is_grey = len(axes) == 2 and dtype in (np.uint8, np.uint16)
    is_colour = sorted(axes) == list("cxy") and shape[axes.index("c")] == 3 and dtype == np.uint8
    if not (is_grey or is_colour):
        raise InputError(
            "PNG holds one picture of 8 or 16 bits, or of three 8-bit colours, "
            f"but this is {dtype} with the axes {axes}. Use .tif."
        )
