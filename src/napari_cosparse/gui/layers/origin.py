"""Where a layer came from.

Layers hold upright magnitudes. What it takes to get back to the file's own grid and complex
values travels in their metadata, so a job in a dock sees exactly what a script would.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from napari.layers import Image

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.images.upright import Upright
from napari_cosparse.jobs.calls import File
from napari_cosparse.model.operator import Operator
from napari_cosparse.solvers.result import Result

KEY = "cosparse"
PROBES = 16  # along each axis


class Reconstruction(NamedTuple):
    """A scan, the name of its subject, and a method to recover its image with."""

    scan: Scan
    subject: str
    method: str

    @property
    def name(self) -> str:
        """The name of its layer."""
        return f"{self.subject} {self.method} {self.scan.sampling.acceleration:.1f}x"


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a layer of ours came from."""

    upright: Upright
    frequencies: str = ""  # the axes that are in k-space
    scan: Scan | None = None  # the scan whose zero-filled image this is
    values: Array | None = None  # complex voxels, on the file's grid
    is_derived: bool = False  # only there to be looked at
    is_made: bool = False  # by a dock, from other layers
    result: Result | None = None
    reconstruction: Reconstruction | None = None  # what this is the image of
    file: File | None = None
    operator: Operator | None = None  # the filters that this is a picture of


def origin_of(layer: Any) -> Origin | None:
    """A layer's origin, if it is one of ours. A part that napari split off has only a copy."""
    origin = None if layer is None else layer.metadata.get(KEY)
    if not isinstance(origin, Origin):
        return None
    return origin if len(origin.upright.axes) == layer.ndim + getattr(layer, "rgb", 0) else None


def operator_of(layer: Any) -> Operator | None:
    """The filters that a layer is a picture of."""
    origin = origin_of(layer)
    return origin.operator if origin else None


def is_picture(layer: Any) -> bool:
    """Whether a layer is an image in its own right, not an error map or the like."""
    origin = origin_of(layer)
    return isinstance(layer, Image) and not (origin and origin.is_derived and not origin.scan)


def scan_of(layer: Any) -> Scan | None:
    """The scan that a zero-filled layer carries."""
    origin = origin_of(layer)
    return origin.scan if origin else None


def newest_scan_layer(viewer: Any) -> Any:
    """The last layer that carries a scan, or None."""
    return next(filter(scan_of, reversed(viewer.layers)), None)


def subject_of(layer: Any) -> str:
    """The name that a scan's layers were named after."""
    return layer.name.rpartition(" zero-filled")[0] or layer.name


def reference_layer(scan: Scan | None, layers: Iterable[Any]) -> Any:
    """The layer that shows a scan's true image, going by a sample of its voxels; or None."""
    if scan is None or scan.reference is None:
        return None
    shown = Upright(scan.image_axes, scan.geometry).show(scan.reference)
    some = tuple(slice(size // 4, None, size // PROBES + 1) for size in shown.shape)
    alike = (
        each
        for each in layers
        if is_picture(each) and not each.multiscale and each.data.shape == shown.shape
    )
    return next(
        (
            each
            for each in alike
            if not (scan_of(each) or reconstruction_of(each))
            and np.allclose(np.abs(each.data[some]), np.abs(shown[some]), atol=0)
        ),
        None,
    )


def reconstruction_of(layer: Any) -> Reconstruction | None:
    """The scan and method that a layer is the image of."""
    origin = origin_of(layer)
    return origin.reconstruction if origin else None


def is_original(layer: Any) -> bool:
    """Whether the user opened this layer, or made it without us."""
    origin = origin_of(layer)
    return origin is None or origin.file is not None or not (origin.is_made or origin.is_derived)


def is_result(layer: Any) -> bool:
    """Whether a job made this layer."""
    origin = origin_of(layer)
    return origin is not None and origin.is_made
