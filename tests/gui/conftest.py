import gc
import threading

import pytest

from napari_cosparse.gui.layers.contents import scan_layers, volume_layer
from napari_cosparse.gui.running import job
from napari_cosparse.gui.widgets.dock import open_dock


@pytest.fixture
def quick_collections():
    """napari searches all objects for cycles whenever a layer goes; leave the old ones out."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def viewer(quick_collections, make_napari_viewer, qtbot):
    yield make_napari_viewer(show=True)
    for unfinished in list(job._unfinished):
        unfinished.abandon()
    qtbot.waitUntil(lambda: not job._unfinished, timeout=60_000)
    qtbot.waitUntil(
        lambda: all(t.name != "cosparse-job" for t in threading.enumerate()), timeout=60_000
    )


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def add(viewer):
    return lambda layer: getattr(viewer, f"add_{layer.kind}")(layer.data, **layer.settings)


@pytest.fixture
def undersample(viewer, add, slab, until):
    add(volume_layer(slab, "head"))
    dock = open_dock(viewer, "Undersample")
    until(lambda: not dock.task.is_running)
    yield dock
    dock.shut_down()


@pytest.fixture
def reconstruct(viewer, add, scan):
    add(scan_layers(scan, "head")["zero-filled"])
    return open_dock(viewer, "Reconstruct")
