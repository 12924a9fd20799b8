"""A list of layers to tick."""

from collections.abc import Callable, Iterable
from typing import Any

from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QListWidget, QListWidgetItem

ROWS, ROW_HEIGHT = 4, 18
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class TickList(QListWidget):
    """Layers keep their ticks while others come and go."""

    def __init__(self, tip: str) -> None:
        super().__init__()
        self._listed: list[Any] = []
        self.setToolTip(tip)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)  # names differ at their ends
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(ROWS * ROW_HEIGHT + 2 * self.frameWidth())

    @property
    def ticked(self) -> list[Any]:
        """The ticked layers."""
        return [
            each for at, each in enumerate(self._listed) if self.item(at).checkState() == CHECKED
        ]

    def tick(self, is_ticked: Callable[[Any], bool]) -> None:
        """Set every tick anew."""
        for at, layer in enumerate(self._listed):
            self.item(at).setCheckState(CHECKED if is_ticked(layer) else UNCHECKED)

    def offer(self, layers: Iterable[Any], starts_ticked: Callable[[Any], bool]) -> None:
        """List these layers."""
        known, ticked = self._listed, self.ticked
        self._listed = list(layers)
        self.clear()
        for layer in self._listed:
            item = QListWidgetItem(layer.name)
            item.setSizeHint(QSize(0, ROW_HEIGHT))
            is_ticked = layer in ticked if layer in known else starts_ticked(layer)
            item.setCheckState(CHECKED if is_ticked else UNCHECKED)
            self.addItem(item)
