"""PNG pictures."""

from pathlib import Path

import imageio.v3 as imageio
import numpy as np

from napari_cosparse.images.volume import Volume
from napari_cosparse.options.reading import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    """Grey values, also where they were saved as colour; else the three colour channels."""
    pixels = np.atleast_3d(imageio.imread(path, plugin="pillow", index=0))
    colours = pixels[..., : 3 if pixels.shape[-1] > 2 else 1]
    is_grey = (colours == colours[..., :1]).all()
    return Volume(colours[..., 0], "yx") if is_grey else Volume(colours, "yxc")
