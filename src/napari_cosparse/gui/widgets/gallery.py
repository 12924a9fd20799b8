"""Pictures of a prior's terms: their factors, and the kernels that those form."""

from collections.abc import Sequence

import numpy as np
from qtpy.QtWidgets import QComboBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from napari_cosparse.arrays import Array
from napari_cosparse.gui.widgets.picture import Picture
from napari_cosparse.model.operator import mosaic
from napari_cosparse.priors.term import PriorTerm

SPECTRUM_SIZE = 12
BLUE_GREY_RED = ((33, 102, 172), (205, 205, 205), (178, 24, 43))
LEGEND = "Red is positive, blue negative."


class Gallery(QWidget):
    """One term's current filters, or how far they have moved since the start."""

    def __init__(self) -> None:
        super().__init__()
        self._terms: Sequence[PriorTerm] = ()
        self._first: Sequence[PriorTerm] = ()
        self._place: Sequence[float] = ()
        self._is_local = False
        self.term = QComboBox()
        self.term.setPlaceholderText("Filters appear here during a run.")
        self.term.setToolTip(
            "The terms of the prior. Filters that differ from place to place follow the cursor."
        )
        self.term.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.term.currentIndexChanged.connect(self._draw)
        self.view = QComboBox()
        self.view.addItems(["Filters", "Spectra", "Change"])
        self.view.setToolTip(
            "Show the filters, their frequency responses with zero in the middle, "
            "or how the image-wide ones differ from those they started as."
        )
        self.view.currentIndexChanged.connect(self._draw)
        self.factors = Picture(
            f"The factors, one above the other; each row is a filter. {LEGEND}", 48, BLUE_GREY_RED
        )
        self.kernels = Picture(
            "Each tile is a filter; in 3D, its planes are stacked. Over time, each row is a "
            f"filter, with any imaginary part on the right. {LEGEND}",
            96,
            BLUE_GREY_RED,
        )
        heading = QHBoxLayout()
        heading.addWidget(self.term, 1)
        heading.addWidget(self.view)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(heading)
        pictures = QHBoxLayout()
        pictures.addWidget(self.factors, 1)
        pictures.addWidget(self.kernels, 6)
        layout.addLayout(pictures, 1)
        self._legend = QLabel(f"Factors, and their filters. {LEGEND}", visible=False)
        self._legend.setWordWrap(True)
        layout.addWidget(self._legend)

    def show_prior(
        self, terms: Sequence[PriorTerm], first: Sequence[PriorTerm], dimensions: int
    ) -> None:
        """Offer these terms, which began as ``first``, of an image with that many axes."""
        if terms == self._terms:
            return
        self._terms, self._first = terms, first
        if len(self._place) != dimensions:
            self._place = [0.5] * dimensions
        names = [term.name[0].upper() + term.name[1:] for term in terms]
        if names != [self.term.itemText(index) for index in range(self.term.count())]:
            chosen = self.term.currentText()
            self.term.blockSignals(True)
            self.term.clear()
            self.term.addItems(names)
            self.term.setCurrentIndex(max(self.term.findText(chosen), 0))
            self.term.blockSignals(False)
        self._draw()

    def point_at(self, place: Sequence[float]) -> None:
        """Show the filters at a place, given as a share of each axis."""
        self._place = place
        if self._is_local:
            self._draw()

    def _draw(self) -> None:
        index = self.term.currentIndex()
        self._legend.setVisible(bool(self._terms))
        if not 0 <= index < len(self._terms):
            self._is_local = False
            for picture in self.factors, self.kernels:
                picture.show_levels(np.full((1, 1), np.nan))
            return
        factors, kernels, self._is_local = self._terms[index].exhibit(self._place)
        if self.view.currentText() == "Spectra":
            kernels = _spectra(kernels)
        elif self.view.currentText() == "Change" and not self._is_local:
            first = self._first[index].exhibit(self._place)
            factors = [now - then for now, then in zip(factors, first.factors, strict=True)]
            kernels = kernels - first.kernels
        self.factors.show_levels(_levels(_stacked(factors)))
        self.kernels.show_levels(_levels(mosaic(kernels)))


def _levels(values: Array) -> Array:
    return 0.5 + values / (2 * np.nanmax(np.abs(values)) or 1)


def _stacked(factors: Sequence[Array]) -> Array:
    width = max(factor.shape[1] for factor in factors)
    padded = [np.pad(f, ((0, 1), (0, width - f.shape[1])), constant_values=np.nan) for f in factors]
    return np.vstack(padded)[:-1]


def _spectra(tiles: Array) -> Array:
    """Each filter's gain over the frequencies of its last two axes."""
    planes = tiles.reshape(*tiles.shape[:2], -1, *tiles.shape[-2:])
    sizes = np.maximum(tiles.shape[-2:], SPECTRUM_SIZE).tolist()
    gains = np.linalg.norm(np.fft.fft2(planes, sizes, axes=(-2, -1)), axis=2)
    return np.fft.fftshift(gains, (-2, -1))
