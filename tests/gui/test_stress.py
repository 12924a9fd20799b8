"""Random use of the docks, and many runs in one viewer."""

import gc
import os
import random
import subprocess
import sys
import weakref

import pytest

from napari_cosparse.gui.layers.contents import scan_layers, volume_layer
from napari_cosparse.gui.widgets.dock import open_dock

NAMES = "Reconstruct", "Restore", "Learn filters"


@pytest.mark.parametrize("seed", [0, 1])
def test_random_actions_leave_no_error_or_stuck_button(
    viewer, add, slab, scan, qtbot, until, caplog, seed
):
    chance, docks, others = random.Random(seed), {}, []

    def dock():
        name = chance.choice(NAMES)
        if name not in docks:
            docks[name] = open_dock(viewer, name)
            docks[name].options.show({"iterations": chance.choice([5, 100_000])})
        return docks[name]

    def switch():
        if (source := getattr(dock(), "source", None)) is not None and source.choices:
            source.value = chance.choice(source.choices)

    def turn():
        viewer.dims.order = chance.sample(range(viewer.dims.ndim), viewer.dims.ndim)

    actions = [
        *[lambda: dock().run.native.click()] * 4,
        lambda: dock().monitor.pause.native.click(),
        lambda: dock().monitor.stop.native.click(),
        lambda: add(volume_layer(slab, "head")),
        lambda: add(scan_layers(scan, "head")["zero-filled"]),
        *[lambda: viewer.layers and viewer.layers.remove(chance.choice(viewer.layers))] * 2,
        lambda: viewer.dims.set_current_step(0, chance.randrange(5)),
        lambda: setattr(viewer.dims, "ndisplay", chance.choice([2, 2, 3])),
        lambda: docks and viewer.window.remove_dock_widget(docks.pop(chance.choice(list(docks)))),
        lambda: setattr(viewer.cursor, "position", [chance.uniform(-9, 99)] * viewer.dims.ndim),
        lambda: others.append(open_dock(viewer, chance.choice(["Undersample", "Compare"]))),
        switch,
        turn,
    ]
    for action in (*actions[6:8], *chance.choices(actions, k=60)):
        action()
        qtbot.wait(chance.choice([1, 10, 60]))
    for each in docks.values():
        each.monitor.stop.native.click()
    until(lambda: all(d.monitor.job is None or d.monitor.job.is_done for d in docks.values()))
    until(lambda: not any(each.task.is_running for each in others))
    assert all(each.run.enabled and not each.monitor.stop.enabled for each in docks.values())
    assert not [record.exc_text for record in caplog.records if record.name == "napari_cosparse"]


def test_so_do_they_under_numbas_workqueue():
    test = f"{__file__}::test_random_actions_leave_no_error_or_stuck_button[1]"
    settings = os.environ | {"NUMBA_THREADING_LAYER": "workqueue"}
    line = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    ended = subprocess.run(line, env=settings, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout[-2000:]


def test_fifty_runs_do_not_grow_memory(viewer, add, slab):
    add(volume_layer(slab, "head"))
    dock, images = open_dock(viewer, "Restore"), []
    dock.options.show({"effort": "fast"})
    for _ in range(50):
        dock.run.native.click()
        images.append(weakref.ref(dock.monitor.job.wait().image))
        viewer.layers.pop()
    gc.collect()
    assert sum(image() is not None for image in images) <= 2
