import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import napari
import numpy as np
import pytest
from qtpy import QtWidgets

import napari_cosparse as cs
from napari_cosparse.gui.layers.contents import scan_layers
from napari_cosparse.gui.widgets.dock import open_dock
from napari_cosparse.gui.window import start_demo


@pytest.fixture
def long_job(reconstruct, until):
    reconstruct.options.controls["iterations"].value = "100000"
    reconstruct.run.native.click()
    until(lambda: reconstruct.monitor.bar.value() > 1)
    return reconstruct.monitor.job


def test_run_gives_pythons_result_in_a_new_layer_each_time(viewer, reconstruct, scan):
    expected = cs.reconstruct(scan).image
    for count in 3, 5:
        reconstruct.run.native.click()
        monitor = reconstruct.monitor
        np.testing.assert_array_equal(monitor.job.wait().image, expected)
        assert len(viewer.layers) == count
    image, error = monitor.job.outputs.get("image"), monitor.job.outputs.get("error")
    assert image.name.startswith("head cosparse")
    np.testing.assert_array_equal(image.data[::-1, ::-1, ::-1], expected)
    np.testing.assert_allclose(error.data[::-1, ::-1, ::-1], abs(expected - scan.reference))
    assert str(cs.quality(expected, scan.reference)) in monitor.status.text()
    assert str(cs.quality(scan.zero_filled(), scan.reference)) in monitor.status.text()
    cost, psnr = monitor.curves.lines
    assert monitor.bar.value() == monitor.bar.maximum() == len(cost.xData)
    assert psnr.yData[-1] > psnr.yData[0] + 3

    filters = monitor.gallery.kernels.image
    monitor.gallery.view.setCurrentText("Change")
    assert monitor.gallery.kernels.image != filters
    reconstruct.views.buttons["Error"].native.click()
    assert [layer for layer in viewer.layers if layer.visible] == [error]


def test_without_a_reference_it_shows_the_held_out_error_and_uncertainty(viewer, add, scan):
    add(scan_layers(replace(scan, reference=None), "head")["zero-filled"])
    dock = open_dock(viewer, "Reconstruct")
    dock.options.controls["effort"].value = "fast"
    dock.run.native.click()
    error = dock.monitor.job.wait().held_out_error
    assert dock.monitor.curves.lines[1].yData[-1] == pytest.approx(100 * error)
    assert f"Held-out error {100 * error:.1f} %" in dock.monitor.status.text()

    dock.more[2].native.click()
    dock.monitor.job.wait()
    expected = cs.uncertainty(scan, effort="fast").image
    np.testing.assert_array_equal(viewer.layers[-1].data[::-1, ::-1, ::-1], expected)


def test_the_gallery_shows_the_factor_of_the_region_at_the_cursor(viewer, add, slab):
    movie = np.repeat(slab.data[2:3], 6, axis=0)
    movie[3, :40] *= 2  # only the top flashes
    add(scan_layers(cs.simulate(movie, axes="tyx", spokes=40), "movie")["zero-filled"])
    monitor = (dock := open_dock(viewer, "Reconstruct")).monitor
    dock.run.native.click()
    monitor.job.wait()
    monitor.gallery.term.setCurrentIndex(1)
    assert "region" in monitor.gallery.term.currentText()
    for row, flashes in (20, True), (70, False):
        viewer.cursor.position = 0, row, 42
        first_filter = [monitor.gallery.kernels.image.pixelColor(x, 0).green() for x in range(6)]
        assert (first_filter[0] - first_filter[3] > 30) == flashes


def test_pause_resume_stop_and_run_again(viewer, reconstruct, long_job, until, qtbot):
    monitor = reconstruct.monitor
    assert not reconstruct.run.enabled
    monitor.pause.native.click()
    steps = long_job._recorder._costs
    held = len(steps) + 1
    qtbot.wait(300)
    assert len(steps) <= held
    assert monitor.pause.text == "Resume"
    monitor.pause.native.click()
    until(lambda: len(steps) > held)

    monitor.pause.native.click()
    monitor.stop.native.click()
    reconstruct.options.controls["iterations"].value = "3"
    reconstruct.run.native.click()
    stopped, second = long_job.wait(), monitor.job.wait()
    assert "stopped" in stopped.stop_reason
    np.testing.assert_array_equal(
        long_job.outputs.get("image").data[::-1, ::-1, ::-1], stopped.image
    )
    assert len(second.history) == 3
    assert reconstruct.run.enabled
    assert not monitor.stop.enabled


@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("action", ["delete the layer", "close the dock", "destroy the dock"])
def test_a_job_ends_with_what_it_draws_in(viewer, reconstruct, long_job, action, is_paused):
    if is_paused:
        long_job.pause()
    if action == "delete the layer":
        viewer.layers.remove(long_job.outputs.get("image"))
    elif action == "close the dock":
        viewer.window.remove_dock_widget(reconstruct)
    else:
        reconstruct.parent().deleteLater()  # with no warning
    assert "stopped" in long_job.wait().stop_reason


@pytest.mark.parametrize("closing", ["viewer.close", "dock.window().close"])
def test_closing_the_viewer_mid_run_ends_the_job_cleanly(closing):
    script = f"""
import napari, napari_cosparse as cs
from qtpy.QtCore import QTimer
viewer = napari.Viewer()
scan = cs.simulate(cs.samples.head((8, 40, 36)))
job = cs.run_live(viewer, cs.reconstruct, scan, iterations=100_000)
(dock,) = viewer.window.dock_widgets.values()
job.frame_shown.connect(lambda frame: job.pause())
QTimer.singleShot(1500, {closing})
napari.run()
print(job.wait().stop_reason)
"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=90, check=True
    )
    assert "stopped" in ended.stdout
    assert "Traceback" not in ended.stderr


def test_deleting_the_other_layers_does_not_end_a_job(viewer, reconstruct, long_job, until):
    viewer.layers.remove(long_job.outputs.get("error"))
    viewer.layers.remove(reconstruct.source.value)
    shown = reconstruct.monitor.bar.value()
    until(lambda: reconstruct.monitor.bar.value() > shown)
    assert len(viewer.layers) == 1


def test_errors_are_plain_sentences(viewer, reconstruct, until):
    taps, status = reconstruct.options.controls["taps"], reconstruct.monitor.status
    taps.value = "three"
    reconstruct.run.native.click()
    assert status.text() == "Taps needs whole numbers, not 'three'."
    taps.value = "3, 3"
    reconstruct.run.native.click()
    until(lambda: reconstruct.monitor.job.is_done)
    assert status.text() == "The image has 3 axes, but taps is (3, 3)."
    viewer.layers.clear()
    reconstruct.run.native.click()
    assert status.text().startswith("There is no scan yet.")


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_docks_fit_and_explain_themselves(viewer, undersample, qtbot, theme):
    viewer.theme = theme
    viewer.window.resize(1400, 900)
    kinds = QtWidgets.QAbstractButton, QtWidgets.QComboBox, QtWidgets.QLineEdit, QtWidgets.QSlider
    for name in "Undersample", "Reconstruct", "Compare", "Restore", "Learn filters":
        dock = open_dock(viewer, name)
        qtbot.wait(50)
        assert dock.window().height() <= 900
        assert dock.verticalScrollBar().maximum() == dock.horizontalScrollBar().maximum() == 0
        for control in (each for kind in kinds for each in dock.findChildren(kind)):
            explained = control
            while explained is not dock and not explained.toolTip():  # Qt falls back on parents
                explained = explained.parent()
            assert explained is not dock, control


def test_run_live_raises_a_jobs_error(viewer):
    def broken(progress):
        raise RuntimeError("no luck")

    with pytest.raises(RuntimeError, match="no luck"):
        cs.run_live(viewer, broken).wait()


def test_the_example_script(viewer, monkeypatch):
    monkeypatch.setattr(napari, "Viewer", lambda: viewer)
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples/live_reconstruction.py"))
    assert cs.quality(names["result"].image, names["scan"].reference).psnr > 30
    assert viewer.layers[0].data.sum() == pytest.approx(names["result"].image.sum(), rel=1e-4)


def test_the_demo_runs_by_itself(viewer, until):
    dock = start_demo(viewer)
    until(lambda: dock.monitor.job)
    assert cs.quality(dock.monitor.job.wait().image, cs.samples.head().data).psnr > 30
