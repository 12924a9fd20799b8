"""A small picture inside a dock."""

import numpy as np
from qtpy.QtCore import QRectF, QSizeF, Qt
from qtpy.QtGui import QImage, QPainter, QPaintEvent
from qtpy.QtWidgets import QWidget

from napari_cosparse.arrays import Array

Colours = tuple[tuple[int, int, int], ...]


class Picture(QWidget):
    """Values from 0 to 1 on a colour ramp, with square pixels. NaN is see-through."""

    def __init__(self, tip: str, height: int, colours: Colours) -> None:
        super().__init__()
        self.image = QImage()
        self._colours = np.array(colours)
        self.setToolTip(tip)
        self.setMinimumHeight(height)

    def show_levels(self, levels: Array) -> None:
        """Draw a 2D array."""
        stops, known = np.linspace(0, 1, len(self._colours)), np.nan_to_num(levels)
        channels = [np.interp(known, stops, channel) for channel in self._colours.T]
        pixels = np.dstack([*channels, 255 * np.isfinite(levels)]).astype(np.uint8).tobytes()
        rows, columns = levels.shape
        self.image = QImage(
            pixels, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888
        ).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:  # noqa: N802
        """Fill the widget as far as the picture's proportions allow."""
        size = QSizeF(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target = QRectF((self.width() - size.width()) / 2, 0, size.width(), size.height())
        painter = QPainter(self)
        is_shrunk = size.width() < 2 * self.image.width()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_shrunk)
        painter.drawImage(target, self.image)
