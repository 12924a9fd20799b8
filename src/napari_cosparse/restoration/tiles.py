"""How much memory a restoration takes, and how it splits into tiles."""

import math

import numpy as np

from napari_cosparse.images.volume import Volume
from napari_cosparse.solvers.pieces import Demand, Piece, pieces_within

BYTES = {"denoise": 75, "inpaint": 90, "deblur": 150}  # for each real pixel, as measured
PLANE_MARGIN, DEPTH_MARGIN = 24, 6
SAMPLE_PLANES, SAMPLE_SIDE = 8, 1024


def tiles_within(
    limit: float, volume: Volume, job: str, *, keeps_output: bool, reach: int = 0
) -> list[Piece]:
    """Tiles with every channel. ``reach`` widens the margins, for a blur."""
    axes, kind = volume.image_axes, np.result_type(volume.data.dtype, np.float32)
    margins = dict.fromkeys("yx", PLANE_MARGIN + reach) | {"z": DEPTH_MARGIN + reach}
    margins["t"] = 0 if "z" in axes else DEPTH_MARGIN + reach
    per_pixel = BYTES[job] * (1 + (kind.kind == "c")) + 4 * (kind.itemsize - 4)
    demand = Demand(per_pixel, keeps_output * kind.itemsize * math.prod(volume.shape))
    return pieces_within(limit, volume.shape, list(map(margins.get, axes)), demand)


def sample_of(volume: Volume) -> Volume:
    """The middles of a few planes from all through the volume, to estimate its noise from."""
    region = []
    for axis, size in zip(volume.image_axes, volume.shape, strict=True):
        every, spare = math.ceil(size / SAMPLE_PLANES), max(size - SAMPLE_SIDE, 0) // 2
        by_axis = {
            "c": slice(None),
            "t": slice(every // 2, None, every),
            "z": slice(every // 2, None, every),
        }
        region.append(by_axis.get(axis, slice(spare, size - spare)))
    return volume.part(tuple(region))
