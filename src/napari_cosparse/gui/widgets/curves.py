"""Live curves of a job's figures."""

import math
from collections.abc import Mapping
from typing import Any

from napari_cosparse.gui.widgets.plots import Plots, pyqtgraph

TIP = (
    "The solver's cost as a share of the first. Then the PSNR where there is a reference; "
    "else the error on samples that the solver has not seen, as a share of their size."
)


class Curves(Plots):
    """Two plots over the steps."""

    def __init__(self, viewer: Any) -> None:
        super().__init__(viewer, TIP, 110)
        self._plots = self.add_plot("Cost"), self.add_plot("Error")
        self.lines = [
            plot.plot(pen=pyqtgraph.mkPen(colour, width=2))
            for plot, colour in zip(self._plots, ("#e08214", "#2c9fd9"), strict=True)
        ]

    def show_history(self, curves: Mapping[str, Mapping[int, float]]) -> None:
        """Draw the first two curves, which give values by step."""
        named = [*curves.items(), ("", {}), ("", {})]
        for plot, line, (title, values) in zip(self._plots, self.lines, named, strict=False):
            finite = {step: value for step, value in values.items() if math.isfinite(value)}
            line.setData(list(finite), list(finite.values()))
            plot.setVisible(bool(title))
            self.retitle(plot, title)
