"""The mask and k-space of the slice in view, drawn in a dock while the canvas shows anatomy."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QWidget

from napari_cosparse.arrays import Array
from napari_cosparse.gui.widgets.picture import Picture

BLACK_TO_GOLD = ((0, 0, 0), (255, 215, 0))
BLACK_TO_CREAM = ((0, 0, 4), (114, 31, 129), (241, 96, 93), (252, 253, 191))


class Thumbnails(QWidget):
    """Two captioned pictures side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.mask_picture = Picture("The mask of the slice in view.", 150, BLACK_TO_GOLD)
        self.kspace_picture = Picture("Its k-space, on a log scale.", 150, BLACK_TO_CREAM)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        captions = {"Mask: gold is measured": self.mask_picture, "K-space": self.kspace_picture}
        for column, (caption, picture) in enumerate(captions.items()):
            layout.addWidget(picture, 0, column)
            layout.addWidget(QLabel(caption), 1, column, Qt.AlignmentFlag.AlignHCenter)
            layout.setColumnStretch(column, 1)

    def show_plane(self, mask: Array, log_spectrum: Array) -> None:
        """Draw one plane of each."""
        self.mask_picture.show_levels(mask.astype(float))
        self.kspace_picture.show_levels(log_spectrum)
