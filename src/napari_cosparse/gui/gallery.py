"""Pictures of an operator: its factors, and the kernels that they form."""

import math
from collections.abc import Sequence

import numpy as np
from qtpy.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from napari_cosparse.gui.layers import Array
from napari_cosparse.gui.picture import Picture
from napari_cosparse.model.operator import SeparableOperator

BLUE_GREY_RED = ((33, 102, 172), (205, 205, 205), (178, 24, 43))
LEGEND = "Red is positive, blue negative."


class Gallery(QWidget):
    """The current filters, or how far they have moved since the start."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[SeparableOperator, SeparableOperator, Sequence[str]] | None = None
        self.caption = QLabel("Filters appear here during a run.")
        self.change = QCheckBox("Change since start")
        self.change.setToolTip("Show how each filter differs from the one it started as.")
        self.change.toggled.connect(self._draw)
        self.factors = Picture(
            f"The factors, axis by axis; each row is a filter. {LEGEND}", 48, BLUE_GREY_RED
        )
        self.kernels = Picture(
            f"Each tile is a filter; in 3D, its planes are stacked. {LEGEND}", 110, BLUE_GREY_RED
        )
        heading = QHBoxLayout()
        heading.addWidget(self.caption, 1)
        heading.addWidget(self.change)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(heading)
        pictures = QHBoxLayout()
        pictures.addWidget(self.factors, 1)
        pictures.addWidget(self.kernels, 6)
        layout.addLayout(pictures)

    def show_operator(
        self, operator: SeparableOperator, first: SeparableOperator, labels: Sequence[str]
    ) -> None:
        """Draw an operator, whose axes have the given names."""
        if self._shown is None or self._shown[0] is not operator:
            self._shown = operator, first, labels
            self._draw()

    def _draw(self) -> None:
        if self._shown is None:
            return
        operator, first, labels = self._shown
        factors, kernels = operator.factors, operator.kernels()
        caption = f"{math.prod(operator.filters)} filters"
        if self.change.isChecked():
            factors = tuple(now - then for now, then in zip(factors, first.factors, strict=True))
            kernels = kernels - first.kernels()
            caption = f"Largest change {np.abs(kernels).max():.3f}"
        self.caption.setText(f"{caption}; axes {', '.join(labels)}")
        self.factors.show_levels(_levels(_stacked(factors)))
        self.kernels.show_levels(_levels(_mosaic(kernels)))


def _levels(values: Array) -> Array:
    return 0.5 + values / (2 * np.nanmax(np.abs(values)) or 1)


def _stacked(factors: Sequence[Array]) -> Array:
    width = max(factor.shape[1] for factor in factors)
    padded = [np.pad(f, ((0, 1), (0, width - f.shape[1])), constant_values=np.nan) for f in factors]
    return np.vstack(padded)[:-1]


def _mosaic(kernels: Array) -> Array:
    """A row of tiles for each filter along the first axis."""
    columns = math.prod(kernels.shape[1 : kernels.ndim // 2])
    tiles = kernels.reshape(len(kernels), columns, -1, kernels.shape[-1])
    tiles = np.pad(tiles, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    return tiles.swapaxes(1, 2).reshape(len(tiles) * tiles.shape[2], -1)[:-1, :-1]
