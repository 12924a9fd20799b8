"""The grids in an ISMRMRD header. Nothing else, and so no patient detail, is read from it."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size

Triple = Array  # readout, phase, partition


class Spaces(NamedTuple):
    """The first encoding's matrices, fields of view in millimetres, and centre lines."""

    encoded: Triple
    encoded_view: Triple
    recon: Triple
    recon_view: Triple
    centres: tuple[int, int]
    trajectory: str


def parse_spaces(xml: bytes | str) -> Spaces:
    """Read the header's first encoding."""
    encoding = ElementTree.fromstring(xml).find("{*}encoding")
    if encoding is None:
        raise InputError("Its XML header describes no encoding.")

    def text(path: str, default: str | None = None) -> str:
        found = encoding.findtext("/".join("{*}" + step for step in path.split("/")), default)
        if found is None:
            raise InputError(f"Its XML header lacks {path}.")
        return found

    def triple(path: str, kind: type) -> Triple:
        values = np.array([kind(text(f"{path}/{axis}")) for axis in "xyz"])
        return np.where(values > 0, values, 1)

    encoded, recon = (triple(f"{space}Space/matrixSize", int) for space in ("encoded", "recon"))
    check_size(np.maximum(encoded, recon).tolist(), "The header's matrix")
    first, second = (
        int(text(f"encodingLimits/kspace_encoding_step_{step}/center", str(encoded[step] // 2)))
        for step in (1, 2)
    )
    views = [triple(f"{space}Space/fieldOfView_mm", float) for space in ("encoded", "recon")]
    return Spaces(
        encoded, views[0], recon, views[1], (first, second), text("trajectory", "cartesian")
    )
