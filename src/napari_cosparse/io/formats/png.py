"""PNG pictures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import imageio.v3 as imageio
import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    """Grey values, also where they were saved as colour; else the three colour channels."""
    pixels = np.atleast_3d(imageio.imread(path, plugin="pillow", index=0))
    colours = pixels[..., : 3 if pixels.shape[-1] > 2 else 1]
    is_grey = (colours == colours[..., :1]).all()
    return Volume(colours[..., 0], "yx") if is_grey else Volume(colours, "yxc")


def write(path: Path, volume: Volume) -> None:
    """One grey or colour picture. A mask is white on black."""
    pixels = volume.data * np.uint8(255) if volume.data.dtype == bool else volume.data
    check_fit(replace(volume, data=pixels))
    if pixels.ndim == 3:
        pixels = np.moveaxis(pixels, volume.image_axes.find("c"), -1)
    imageio.imwrite(path, pixels, plugin="pillow", extension=".png")


def rounded(volume: Volume, like: Any) -> Volume:
    """A restored picture in the data type that it came in, if that is one of PNG's."""
    if like not in (np.uint8, np.uint16):
        return volume
    return replace(volume, data=np.rint(volume.data).clip(0, np.iinfo(like).max).astype(like))


def check_fit(volume: Volume) -> None:
    """Refuse what a PNG cannot hold. Colours that have no name lie last."""
    shape, dtype = volume.shape, volume.data.dtype
    is_grey = len(shape) == 2 and dtype in (np.uint8, np.uint16)
    is_colour = len(shape) == 3 and shape[volume.image_axes.find("c")] == 3 and dtype == np.uint8
    if not (is_grey or is_colour):
        raise InputError(
            "PNG holds one picture of 8 or 16 bits, or of three 8-bit colours, "
            f"but this is {dtype} of shape {shape}. Use .tif."
        )
