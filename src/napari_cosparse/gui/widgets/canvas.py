"""What the docks add to a viewer's canvas."""

from typing import Any

from qtpy.QtCore import QObject
from qtpy.QtWidgets import QWidget

from napari_cosparse.gui.widgets.sides import SideMarks


def equip_canvas(viewer: Any, window: QWidget) -> None:
    """Give the canvas in a napari window its side marks and a guard, once."""
    canvas = next((w for w in window.findChildren(QWidget) if w.inherits("QOpenGLWidget")), None)
    if canvas is not None and canvas.findChild(SideMarks) is None:
        SideMarks(viewer, canvas)
        viewer.layers.events.removing.connect(_ContextGuard(canvas).make_current)


class _ContextGuard(QObject):
    """Prevents a crash when two layers are removed between one drawing and the next.

    napari frees a layer's buffers in whichever OpenGL context is current.
    """

    def make_current(self) -> None:
        self.parent().makeCurrent()
