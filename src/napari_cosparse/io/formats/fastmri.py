"""fastMRI: separate 2D scans as (slice, coil, readout, phase), or with no coil axis."""

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.io.formats.mrd_header import parse_spaces


def assemble(kspace: Array, mask: Array | None, xml: bytes) -> Scan:
    """A scan that is cropped to the header's recon space; the rows are the readout."""
    spaces = parse_spaces(xml)
    has_coils = kspace.ndim == 4
    # A test file's mask also marks some of the padding, which was never measured.
    columns = kspace.any(axis=tuple(range(kspace.ndim - 1)))
    rows = kspace.any(axis=(*range(kspace.ndim - 2), -1))
    y, x = spaces.encoded_view[:2] / kspace.shape[-2:]
    return Scan(
        data=kspace,
        mask=np.outer(rows, columns if mask is None else columns & (mask.ravel() != 0)),
        axes="zcyx" if has_coils else "zyx",
        crop=tuple(np.minimum(spaces.recon[:2], kspace.shape[-2:]).tolist()),
        geometry=Geometry(np.diag([x, y, spaces.recon_view[2], 1]), unit="mm"),
    )
