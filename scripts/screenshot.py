"""Draw docs/demo.png, the README's picture, by running the demo. It needs a display."""

from pathlib import Path

import napari
from qtpy.QtWidgets import QApplication

from napari_cosparse.gui.window import start_demo

viewer = napari.Viewer()
viewer.window.resize(1400, 900)
dock = start_demo(viewer)
while dock.monitor.job is None:
    QApplication.processEvents()
dock.monitor.job.wait()
dock.monitor.gallery.term.setCurrentIndex(dock.monitor.gallery.term.count() - 1)
viewer.reset_view()
QApplication.processEvents()
viewer.window.screenshot(str(Path(__file__).parents[1] / "docs/demo.png"), flash=False)
viewer.close()
