"""Live curves of cost and PSNR."""

import math
from typing import Any

from napari_cosparse.gui.plots import Plots, pyqtgraph


class Curves(Plots):
    """Two plots over the steps."""

    def __init__(self, viewer: Any) -> None:
        tip = "The solver's cost as a share of the first, and the PSNR where there is a reference."
        super().__init__(viewer, tip, 120)
        self.cost = self.add_plot("Cost").plot(pen=pyqtgraph.mkPen("#e08214", width=2))
        self.psnr = self.add_plot("PSNR (dB)").plot(pen=pyqtgraph.mkPen("#2c9fd9", width=2))

    def show_history(self, costs: dict[int, float], psnrs: dict[int, float]) -> None:
        """Draw values by step."""
        first = next(iter(costs.values()), 0) or 1
        self.cost.setData(list(costs), [cost / first for cost in costs.values()])
        finite = {step: psnr for step, psnr in psnrs.items() if math.isfinite(psnr)}
        self.psnr.setData(list(finite), list(finite.values()))
