"""A comparison on screen: tiles, a line profile and a table, at the viewer's slice."""

from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from napari_cosparse.errors import InputError
from napari_cosparse.gui.layers.places import index_in_view
from napari_cosparse.gui.widgets.plots import Plots, pyqtgraph
from napari_cosparse.gui.widgets.tiles import Tiles, colour
from napari_cosparse.io.atomic import staged
from napari_cosparse.scoring.comparison import CONVENTIONS, Comparison
from napari_cosparse.scoring.figure import Plane, comparison_figure

HEADINGS = ("PSNR", "SSIM", "NRMSE", "Box\nPSNR", "Box\nSSIM", "Box\nNRMSE", "Scale")
MOST_ROWS, ROW_HEIGHT = 12, 18
FORMATS = (".2f", ".3f", ".4f", ".2f", ".3f", ".4f", ".3g")


class CompareView(QWidget):
    """Follows the viewer's sliders and the reference layer's contrast."""

    def __init__(self, viewer: Any) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._viewer = viewer
        self._layer: Any = None
        self._differences = False
        self.tiles = Tiles(viewer)
        self.tiles.moved.connect(self._measure)
        profiles = Plots(viewer, "Values along the line, in the colours of the names.", 70)
        self.profiles = profiles.add_plot("")
        self.table = QTableWidget(0, len(HEADINGS))
        self.table.setToolTip(f"Overall, and in the box on the slice in view. {CONVENTIONS}")
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.table.verticalHeader().setMaximumWidth(130)
        self.table.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.tiles, 5)
        layout.addWidget(profiles, 1)
        layout.addWidget(self.table)

    def show_comparison(self, comparison: Comparison | None, layer: Any) -> None:
        """Show a comparison whose reference is ``layer``, or nothing."""
        self.comparison, self._layer = comparison, layer
        self.redraw()

    def show_differences(self, differences: bool) -> None:
        """Switch the tiles between images and their differences from the reference."""
        self._differences = differences
        self.redraw()

    def redraw(self) -> None:
        """Draw the slice in view."""
        if self.comparison is None or self._layer not in self._viewer.layers:
            self.comparison = None
            self.tiles.show_planes([], 1, (0, 1), differences=False)
        else:
            limits, aspect = self._layer.contrast_limits, self._plane().aspect
            self.tiles.show_planes(self._slices(), aspect, limits, differences=self._differences)
        self._measure()

    def export_table(self, path: Path) -> None:
        """Write the table as CSV."""
        with staged(path, overwrite=True) as scratch:  # the dialog has asked
            self._current().write_table(scratch, self._region())

    def export_figure(self, path: Path) -> None:
        """Draw the slice in view with its difference maps, as PNG, PDF or SVG."""
        comparison = self._current()
        images = {
            f"{self._short(name)}\n{e.overall}": e.image for name, e in comparison.entries.items()
        }
        limits = self._layer.contrast_limits
        figure = comparison_figure(images, comparison.reference, self._plane(), CONVENTIONS, limits)
        with staged(path, overwrite=True) as scratch:
            figure.savefig(scratch, format=path.suffix[1:] or "png")

    def _current(self) -> Comparison:
        if self.comparison is None:
            raise InputError("There is nothing to export yet: choose layers to compare.")
        return self.comparison

    def _short(self, name: str) -> str:
        return name.removeprefix(f"{self._layer.name.removesuffix(' reference')} ")

    def _plane(self) -> Plane:
        layer, dims = self._layer, self._viewer.dims
        own_order = [axis - dims.ndim + layer.ndim for axis in dims.order]
        rows, columns = sorted([axis for axis in own_order if axis >= 0][-2:])
        point = index_in_view(self._viewer, layer)
        index = [slice(None) if a in (rows, columns) else at for a, at in enumerate(point)]
        aspect = abs(layer.scale[rows] / layer.scale[columns])
        return Plane(tuple(index), aspect, layer.axis_labels[columns])

    def _slices(self) -> list[tuple[str, Any]]:
        comparison, index = self._current(), self._plane().index_
        images = [
            (self._short(name), each.image[index]) for name, each in comparison.entries.items()
        ]
        return [("Reference", comparison.reference[index]), *images]

    def _region(self) -> tuple[int | slice, ...]:
        box = iter(self.tiles.region())
        return tuple(next(box) if isinstance(at, slice) else at for at in self._plane().index_)

    def _measure(self) -> None:
        self.profiles.clear()
        rows = self.comparison.rows(self._region()) if self.comparison else {}
        self.table.setRowCount(len(rows))
        shown = min(max(len(rows), 1), MOST_ROWS) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(self.table.horizontalHeader().sizeHint().height() + shown + 4)
        self.table.setVerticalHeaderLabels(list(map(self._short, rows)))
        for row, values in enumerate(rows.values()):
            for column, (value, style) in enumerate(zip(values, FORMATS, strict=True)):
                self.table.setItem(row, column, QTableWidgetItem(format(value, style)))
        for index, (_, plane) in enumerate(self._slices() if self.comparison else []):
            self.profiles.plot(self.tiles.profile(plane), pen=pyqtgraph.mkPen(colour(index)))
