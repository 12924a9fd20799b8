"""Live curves of cost and PSNR."""

import math
from typing import Any

from qtpy.QtCore import Qt  # isort: skip  # pyqtgraph must find the binding that qtpy chose

import pyqtgraph
from napari.utils.theme import get_theme


class Curves(pyqtgraph.GraphicsLayoutWidget):
    """Two plots over the steps, in the viewer's colours."""

    def __init__(self, viewer: Any) -> None:
        super().__init__()
        self.setToolTip("The solver's cost at each step, and the PSNR where there is a reference.")
        self.setMinimumHeight(130)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackground(None)
        self.ci.setContentsMargins(0, 0, 4, 0)
        self._viewer = viewer
        self._plots = {title: self.addPlot(enableMenu=False) for title in ("Cost", "PSNR (dB)")}
        self.cost, self.psnr = (
            plot.plot(pen=pyqtgraph.mkPen(colour, width=2))
            for plot, colour in zip(self._plots.values(), ("#e08214", "#2c9fd9"), strict=True)
        )
        for plot in self._plots.values():
            plot.setMouseEnabled(x=False, y=False)
            plot.hideButtons()
        self._use_theme()
        viewer.events.theme.connect(self._use_theme)

    def show_history(self, costs: dict[int, float], psnrs: dict[int, float]) -> None:
        """Draw values by step; costs as a share of the first."""
        first = next(iter(costs.values()), 0) or 1
        self.cost.setData(list(costs), [cost / first for cost in costs.values()])
        finite = {step: psnr for step, psnr in psnrs.items() if math.isfinite(psnr)}
        self.psnr.setData(list(finite), list(finite.values()))

    def _use_theme(self) -> None:
        colour = get_theme(self._viewer.theme).text.as_hex()
        for title, plot in self._plots.items():
            plot.setTitle(title, color=colour, size="9pt")
            for side in "left", "bottom":
                plot.getAxis(side).setPen(colour)
                plot.getAxis(side).setTextPen(colour)
                plot.getAxis(side).enableAutoSIPrefix(False)
