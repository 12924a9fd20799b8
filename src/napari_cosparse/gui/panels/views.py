"""One-click choices of what the canvas shows, and from which side."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_cosparse.gui.layers.outputs import bring_forward
from napari_cosparse.gui.widgets.controls import button, row
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.gui.widgets.sides import directions_of
from napari_cosparse.images.upright import DIRECTIONS, VIEWS


class ViewBar(QWidget):
    """A row of buttons that each bring one layer forward, and a row for the standard views."""

    def __init__(self, dock: Dock, layers: Mapping[str, Callable[[], Any]]) -> None:
        super().__init__()
        self._viewer, self._layers = dock.viewer, layers
        self.buttons = {
            name: button(name, f"Show the {name.lower()} layer.", partial(self._show_layer, name))
            for name in layers
        }
        for view in VIEWS:
            tip = f"Show {view} slices. This needs a volume whose file gives its orientation."
            self.buttons[view] = button(view.capitalize(), tip, partial(self._show_view, view))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for names in layers, VIEWS:
            layout.addLayout(row(self.buttons[name] for name in names))
        for event in dock.viewer.layers.events.inserted, dock.viewer.layers.events.removed:
            dock.subscribe(event, self.refresh)

    def refresh(self) -> None:
        """Enable the buttons that have something to show."""
        for name, find in self._layers.items():
            self.buttons[name].enabled = find() is not None
        for view in VIEWS:
            self.buttons[view].enabled = set(DIRECTIONS) <= set(directions_of(self._viewer))

    def showEvent(self, event: QShowEvent) -> None:  # noqa: N802
        """Catch up with what changed while the dock was hidden."""
        self.refresh()

    def _show_layer(self, name: str) -> None:
        if (layer := self._layers[name]()) is None:
            return
        bring_forward(self._viewer, layer)
        self._viewer.layers.selection.active = layer  # a mask's brush comes with that
        if name == "Error":  # only now: its text takes a second to first draw
            layer.colorbar.visible = True

    def _show_view(self, view: str) -> None:
        directions = directions_of(self._viewer)
        self._viewer.dims.ndisplay = 2
        show_plane(self._viewer, [directions.index(d) for d in DIRECTIONS if d != VIEWS[view]])


def show_plane(viewer: Any, axes: list[int]) -> None:
    """Show two of the viewer's axes as rows and columns."""
    order = (*(axis for axis in range(viewer.dims.ndim) if axis not in axes), *axes)
    if order != viewer.dims.order:
        viewer.dims.order = order
        viewer.reset_view()
