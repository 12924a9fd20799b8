"""The windows that the command line opens."""

import gc
from pathlib import Path
from typing import Any

import napari
from qtpy.QtCore import QSize, QTimer
from qtpy.QtWidgets import QApplication

from napari_cosparse.gui.hooks import read_layers
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock

PICTURES = (".tif", ".tiff", ".png", ".zarr")  # a microscope's or a camera's, with no k-space
LEAST_SIZE = QSize(1400, 920)


def view(files: list[Path]) -> None:
    """Show files, with the dock that they call for in front."""
    layers = [layer for file in files for layer in read_layers(str(file))]  # fail before opening
    viewer = _roomy_viewer()
    for layer in layers:
        add_layer(viewer, layer)
    if files and all(file.suffix.lower() in PICTURES for file in files):
        open_dock(viewer, "Restore")
    elif open_dock(viewer, "Reconstruct").source.value is None:
        open_dock(viewer, "Undersample")
    _run(viewer)


def demo() -> None:
    """Undersample the head phantom and reconstruct it, as a user would."""
    viewer = _roomy_viewer()
    start_demo(viewer)
    _run(viewer)


def start_demo(viewer: Any) -> Any:
    """Set the demo going in a viewer, and give its Reconstruct dock."""
    viewer.open_sample(PLUGIN, "head")
    open_dock(viewer, "Undersample")
    dock = open_dock(viewer, "Reconstruct")
    timer = QTimer(dock)

    def run_when_ready() -> None:
        if dock.source.value is not None:
            timer.stop()
            dock.run.native.click()

    timer.timeout.connect(run_when_ready)
    timer.start(1000)
    return dock


def _roomy_viewer() -> Any:
    """A window in which a whole dock fits, if the screen has room."""
    viewer = napari.Viewer(title=PLUGIN)
    screen = QApplication.primaryScreen().availableSize()
    _, _, width, height = viewer.window.geometry()
    wanted = QSize(width, height).expandedTo(LEAST_SIZE).boundedTo(screen)
    viewer.window.resize(wanted.width(), wanted.height())
    return viewer


def _run(viewer: Any) -> None:
    QTimer.singleShot(200, viewer.reset_view)  # once the docks have taken their room
    gc.freeze()  # or each search of napari's own objects for cycles would stall the window
    napari.run()
