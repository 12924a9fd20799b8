"""The mask and k-space of the slice in view, drawn in a dock while the canvas shows anatomy."""

from qtpy.QtWidgets import QHBoxLayout, QWidget

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.gui.layers import Array, log_spectrum
from napari_cosparse.gui.picture import Picture

BLACK_TO_GOLD = ((0, 0, 0), (255, 215, 0))
BLACK_TO_CREAM = ((0, 0, 4), (114, 31, 129), (241, 96, 93), (252, 253, 191))


class Thumbnails(QWidget):
    """Two pictures side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.mask_picture = Picture("The mask of the slice in view.", 160, BLACK_TO_GOLD)
        self.kspace_picture = Picture("Its k-space, on a log scale.", 160, BLACK_TO_CREAM)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.mask_picture)
        layout.addWidget(self.kspace_picture)

    def show_slice(self, scan: Scan, index: list[int]) -> None:
        """Draw the plane through a voxel; in a 3D scan, through the centre of k-space."""
        plane = scan.encoded[-2:]
        region = tuple(
            slice(None) if axis in plane else size // 2 if axis in scan.encoded else at
            for axis, at, size in zip(scan.axes, index, scan.data.shape, strict=True)
        )
        upright = Upright("".join(axis for axis in scan.axes if axis in plane), scan.geometry)

        def shown(array: Array) -> Array:
            return upright.show(array[region], plane)

        self.mask_picture.show_levels(shown(scan.mask).astype(float))
        self.kspace_picture.show_levels(log_spectrum(shown(scan.data)))
