"""What the docks' plots share."""

from typing import Any

from qtpy.QtCore import QSize, Qt  # isort: skip  # pyqtgraph must find the binding that qtpy chose

import pyqtgraph as pyqtgraph
from napari.utils.theme import get_theme


class Plots(pyqtgraph.GraphicsLayoutWidget):
    """A see-through sheet of plots in the viewer's colours."""

    def __init__(self, viewer: Any, tip: str, height: int) -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setMinimumHeight(height)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackground(None)
        self.ci.setContentsMargins(0, 0, 4, 0)
        self._viewer = viewer
        self._titles: dict[Any, str] = {}
        viewer.events.theme.connect(self.use_theme)

    def sizeHint(self) -> QSize:  # noqa: N802
        """Ask for no more than the least, or the dock would scroll."""
        return self.minimumSize()

    @property
    def text_colour(self) -> str:
        """The theme's colour for text."""
        return get_theme(self._viewer.theme).text.as_hex()

    def add_plot(self, title: str) -> Any:
        """A plot that follows its data and ignores the mouse."""
        plot = self.addPlot(enableMenu=False)
        plot.setMouseEnabled(x=False, y=False)
        plot.hideButtons()
        self.retitle(plot, title)
        return plot

    def retitle(self, plot: Any, title: str) -> None:
        """Give a plot a title."""
        if self._titles.get(plot) != title:
            self._titles[plot] = title
            self.use_theme()

    def use_theme(self) -> None:
        """Colour the titles and axes."""
        for plot, title in self._titles.items():
            plot.setTitle(title or None, color=self.text_colour, size="9pt")
            for axis in map(plot.getAxis, ("left", "bottom")):
                axis.setPen(self.text_colour)
                axis.setTextPen(self.text_colour)
                axis.enableAutoSIPrefix(False)
