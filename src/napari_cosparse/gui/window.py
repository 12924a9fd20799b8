"""The windows that the command line opens."""

from pathlib import Path
from typing import Any

import napari
from qtpy.QtCore import QTimer

from napari_cosparse.gui.hooks import read_layers
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock


def view(files: list[Path]) -> None:
    """Show files, with the dock that they call for in front."""
    layers = [layer for file in files for layer in read_layers(str(file))]  # fail before opening
    viewer = napari.Viewer(title=PLUGIN)
    for layer in layers:
        add_layer(viewer, layer)
    if open_dock(viewer, "Reconstruct").source.value is None:
        open_dock(viewer, "Undersample")
    napari.run()


def demo() -> None:
    """Undersample the head phantom and reconstruct it, as a user would."""
    viewer = napari.Viewer(title=PLUGIN)
    start_demo(viewer)
    napari.run()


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
