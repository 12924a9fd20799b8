"""Slices side by side, zoomed as one, with a box and a line to drag on the first."""

import html
import math
from typing import Any

import numpy as np
from qtpy.QtCore import Signal
from qtpy.QtGui import QColor
from scipy.ndimage import map_coordinates

from napari_cosparse.arrays import Array
from napari_cosparse.gui.widgets.plots import Plots, pyqtgraph
from napari_cosparse.scoring.metrics import ERROR_RANGE

GOLDEN_TURN = 0.382  # hues this far apart never come round to each other
LONGEST_NAME, MOST_COLUMNS = 18, 5
LABEL_WIDTH, LABEL_HEIGHT = 104, 22


def colour(index: int) -> str:
    """The colour of an image's name and profile."""
    hue = (0.08 + GOLDEN_TURN * (index - 1)) % 1
    return QColor.fromHsvF(hue, 0.65, 0.85).name() if index else "#999999"


class Tiles(Plots):
    """The reference, then each image or its difference from the reference."""

    moved = Signal()

    def __init__(self, viewer: Any) -> None:
        tip = "Drag the box and the line on the reference. Scroll to zoom all tiles."
        super().__init__(viewer, tip, 240)
        self.ci.setSpacing(2)
        self.box = pyqtgraph.RectROI((0, 0), (1, 1), pen="#ffd700", rotatable=False)
        self.line = pyqtgraph.LineSegmentROI([(0, 0), (1, 1)], pen="#00e5ff")
        self.pictures: list[Any] = []
        self._tiles: list[tuple[Any, Any]] = []
        self._arranged = 0, 0
        self._shape: tuple[int, ...] = ()
        for shape in self.box, self.line:
            shape.setZValue(1)
            shape.sigRegionChanged.connect(lambda: self.moved.emit())

    def show_planes(
        self,
        planes: list[tuple[str, Array]],
        aspect: float,
        limits: tuple[float, float],
        *,
        differences: bool,
    ) -> None:
        """Draw named 2D arrays; the first is the reference."""
        while len(self._tiles) < len(planes):
            self._add_tile()
        if planes:
            rows, columns = planes[0][1].shape
            self._arrange(len(planes), aspect * rows / columns)
        for index, (label, view) in enumerate(self._tiles):
            view.setVisible(index < len(planes))
            name = planes[index][0] if index < len(planes) else ""
            name = name if len(name) <= LONGEST_NAME else "…" + name[-LONGEST_NAME:]
            label.setText(html.escape(name), color=colour(index), size="8pt")
        for index, (_, plane) in enumerate(planes):
            is_difference = differences and index > 0
            self.pictures[index].setImage(
                np.abs(plane - planes[0][1]) if is_difference else plane,
                levels=(0, ERROR_RANGE * limits[1]) if is_difference else limits,
                lut=pyqtgraph.colormap.get("inferno").getLookupTable() if is_difference else None,
            )
            self._tiles[index][1].setAspectLocked(ratio=1 / aspect)
        if planes and planes[0][1].shape != self._shape:
            self._shape = rows, columns = planes[0][1].shape
            self.blockSignals(True)
            self.box.setPos(3 * columns // 8, 3 * rows // 8)
            self.box.setSize((max(columns // 4, 1), max(rows // 4, 1)))
            self.line.setPos(0, 0)
            for handle, x in zip(self.line.endpoints, (0.1, 0.9), strict=True):
                self.line.movePoint(handle, (x * columns, 0.3 * rows), coords="parent")
            self.blockSignals(False)
            for _, view in self._tiles:
                view.setRange(xRange=(0, columns), yRange=(0, rows), padding=0)

    def region(self) -> tuple[slice, ...]:
        """The box's rows and columns; at least one pixel inside the image."""
        corner, size = np.array(self.box.pos())[::-1], np.array(self.box.size())[::-1]
        starts = np.rint(corner).clip(0, np.subtract(self._shape, 1)).astype(int)
        stops = np.maximum(np.rint(corner + size).astype(int), starts + 1)
        return tuple(map(slice, starts.tolist(), stops.tolist()))

    def profile(self, plane: Array) -> Array:
        """A plane's values along the line, a pixel apart."""
        ends = [self.line.mapToParent(point) for point in self.line.listPoints()]
        start, end = (np.array([point.y(), point.x()]) - 0.5 for point in ends)
        places = np.linspace(start, end, int(np.hypot(*(end - start))) + 2)
        return map_coordinates(plane, places.T, order=1)

    def _arrange(self, count: int, tallness: float) -> None:
        """In as many columns as make the tiles largest."""

        def width(columns: int) -> float:
            height = self.height() / math.ceil(count / columns) - LABEL_HEIGHT
            return min(self.width() / columns, height / tallness)

        columns = max(range(1, min(count, MOST_COLUMNS) + 1), key=width)
        if (count, columns) == self._arranged:
            return
        self._arranged = count, columns
        self.clear()
        for column in range(MOST_COLUMNS):  # equal, whatever the names
            self.ci.layout.setColumnPreferredWidth(column, 1000 * (column < columns))
            self.ci.layout.setColumnMinimumWidth(column, LABEL_WIDTH * (column < columns))
        for index, (label, view) in enumerate(self._tiles[:count]):
            row, column = divmod(index, columns)
            self.addItem(label, row=2 * row, col=column)
            self.addItem(view, row=2 * row + 1, col=column)

    def _add_tile(self) -> None:
        label, view = pyqtgraph.LabelItem(), pyqtgraph.ViewBox(invertY=True, enableMenu=False)
        self.pictures.append(pyqtgraph.ImageItem(axisOrder="row-major"))
        view.addItem(self.pictures[-1])
        view.disableAutoRange()
        view.sigRangeChangedManually.connect(lambda: self._zoom_like(view))
        if self._tiles:
            view.setRange(self._tiles[0][1].targetRect(), padding=0)
        else:
            view.addItem(self.box)
            view.addItem(self.line)
        self._tiles.append((label, view))

    def _zoom_like(self, leader: Any) -> None:
        for _, view in self._tiles:
            if view is not leader:
                view.setRange(leader.viewRect(), padding=0)
