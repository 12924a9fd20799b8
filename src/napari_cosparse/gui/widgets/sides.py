"""The letters at the canvas's edges that say which side of the subject is which."""

from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QGridLayout, QLabel, QWidget

from napari_cosparse.images.upright import DIRECTIONS

EDGES = {
    "top": Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter,
    "bottom": Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter,
    "left": Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    "right": Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
}


class SideMarks(QWidget):
    """A see-through sheet over the canvas. napari's text overlays take a second to first draw."""

    def __init__(self, viewer: Any, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._viewer = viewer
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet(
            "QWidget { background: transparent } "
            "QLabel { background: black; color: gold; font: bold 14px; padding: 2px 4px }"
        )
        self.labels = {edge: QLabel() for edge in EDGES}
        grid = QGridLayout(self)
        for edge, alignment in EDGES.items():
            grid.addWidget(self.labels[edge], 0, 0, alignment)
        cover = QGridLayout(canvas)
        cover.setContentsMargins(0, 0, 0, 0)
        cover.addWidget(self)

        dims, layers = viewer.dims.events, viewer.layers.events
        for event in dims.order, dims.ndisplay, layers.inserted, layers.removed:
            event.connect(self._refresh)
        viewer.scene.camera.events.orientation.connect(self._refresh)
        self._refresh()
        self.show()

    def _refresh(self) -> None:
        viewer = self._viewer
        letters: list[str] = []
        directions = directions_of(viewer)
        for axis, heading in zip(
            viewer.dims.displayed[-2:], viewer.scene.camera.orientation2d, strict=False
        ):
            is_known = viewer.dims.ndisplay == 2 and axis < len(directions) and directions[axis]
            ends = directions[axis].split("-") if is_known else ["", ""]
            letters += ends if str(heading) in ("down", "right") else ends[::-1]
        for label, letter in zip(self.labels.values(), letters, strict=False):
            label.setText(letter)
            label.setVisible(bool(letter))


def directions_of(viewer: Any) -> list[str]:
    """Each viewer axis's anatomical direction; empty unless every image layer agrees on it."""
    images = [layer for layer in viewer.layers if hasattr(layer, "contrast_limits")]
    directions = []
    for axis in range(-viewer.dims.ndim, 0):
        labels = {layer.axis_labels[axis] for layer in images if layer.ndim >= -axis}
        directions.append(labels.pop() if len(labels) == 1 and labels <= set(DIRECTIONS) else "")
    return directions
