import shlex

import dask.array
import numpy as np
import oracles
import pytest
from qtpy.QtWidgets import QApplication, QFileDialog

import napari_cosparse as cs
from napari_cosparse.cli.entry import main
from napari_cosparse.gui.layers.contents import scan_layers, volume_layer
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock

UPRIGHT = np.s_[::-1, ::-1, ::-1]


@pytest.fixture
def noisy(slab):
    return cs.Volume(slab.data + 0.1 * oracles.noise(slab.shape), "zyx", slab.geometry)


@pytest.fixture
def restore(viewer, add, noisy):
    add(volume_layer(noisy, "noisy"))
    return open_dock(viewer, "Restore")


def finished(dock, button=None):
    (button or dock.run).native.click()
    return dock.monitor.job.wait()


def test_restore_gives_pythons_result_and_what_was_removed(viewer, restore, noisy):
    before = viewer.layers[0].data.copy()
    finished(restore)
    expected = cs.denoise(noisy).image
    np.testing.assert_array_equal(viewer.layers[-1].data[UPRIGHT], expected)
    np.testing.assert_array_equal(viewer.layers[0].data, before)
    assert "Noise deviation 0.1" in restore.monitor.status.text()
    restore.removed.native.click()
    np.testing.assert_array_equal(viewer.layers[-1].data[UPRIGHT], noisy.data - expected)


@pytest.mark.parametrize("world", [[0, 1, 2], [2, 0, 1]])
def test_a_trial_covers_just_the_view(viewer, add, noisy, qtbot, world):
    geometry = cs.Geometry(np.eye(4)[[*world, 3]], space=1)
    add(volume_layer(cs.Volume(noisy.data, "zyx", geometry), "noisy"))
    restore = open_dock(viewer, "Restore")
    viewer.scene.camera.zoom *= 4
    qtbot.wait(100)
    viewer.screenshot(flash=False)
    finished(restore, restore.trial)
    source, trial = viewer.layers
    assert trial.data.size < source.data.size / 3
    corner = np.rint(source.world_to_data(trial.translate)).astype(int)
    under = source.data[tuple(map(slice, corner, corner + trial.data.shape))]
    assert np.std(under - trial.data) < 0.12


def test_a_trial_reads_only_a_little_of_a_huge_multiscale_layer(viewer, qtbot):
    finest = dask.array.random.default_rng(0).normal(size=(1, 2048, 2048), chunks=256)
    levels = [
        dask.array.broadcast_to(finest[:, ::n, ::n], (3000, 2048 // n, 2048 // n)) for n in (1, 8)
    ]
    viewer.add_image(levels, multiscale=True, contrast_limits=(-3, 3))
    dock = open_dock(viewer, "Restore")
    viewer.scene.camera.zoom = 8
    qtbot.wait(100)
    viewer.screenshot(flash=False)
    assert finished(dock, dock.trial).settings["noise_level"] == pytest.approx(1, rel=0.1)
    with pytest.raises(cs.InputError, match="GB"):
        finished(dock)


def test_painted_pixels_are_filled_and_colour_stays_colour(viewer, slab):
    colours = (255 * np.moveaxis(slab.data[:3], 0, -1) / slab.data.max()).astype(np.uint8)
    strokes = np.zeros(colours.shape[:2], np.uint8)
    strokes[40:43] = 1
    viewer.add_image(np.where(strokes[..., None], 255, colours).astype(np.uint8), rgb=True)
    dock = open_dock(viewer, "Restore")
    dock.function.value, dock.missing.value = "inpaint", viewer.add_labels(strokes)
    finished(dock)
    assert viewer.layers[-1].rgb
    assert oracles.psnr(viewer.layers[-1].data.astype(float), colours.astype(float)) > 35


def test_learned_filters_are_shown_saved_dropped_and_used(viewer, add, slab, tmp_path, until):
    add(volume_layer(slab, "head"))
    dock = open_dock(viewer, "Learn filters")
    dock.options.show({"patch": (4, 4), "iterations": 100})
    operator = finished(dock).operator
    np.testing.assert_array_equal(
        operator.matrix, cs.learn([slab], patch=4, iterations=100).operator.matrix
    )
    assert "DCT" in dock.monitor.status.text()

    dock.index.value = 5
    dock.response.native.click()
    until(lambda: len(viewer.layers) == 3)
    patch = slab.data[2, 38:42, 38:42].ravel()
    assert viewer.layers[-1].data[UPRIGHT][2, 40, 40] == pytest.approx(
        operator.matrix[5] @ patch, abs=1e-5
    )

    dock.uses[0].native.click()
    assert open_dock(viewer, "Reconstruct").filters.value is viewer.layers["filters"]
    dock.save_filters(tmp_path / "own.filters")
    restore = open_dock(viewer, "Restore")
    (restore.filters.value,) = viewer.open(tmp_path / "own.filters", plugin=PLUGIN)
    np.testing.assert_array_equal(
        finished(restore).image, cs.denoise(slab, operator=operator).image
    )


OUTPUTS = "d-simulate.npz", "reconstruct.nii.gz", "d-denoise.nii.gz", "learn.filters"


@pytest.mark.parametrize("name", ["Undersample", "Reconstruct", "Restore", "Learn filters"])
def test_copied_jobs_give_the_docks_result(viewer, noisy, tmp_path, monkeypatch, until, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    cs.write(source := tmp_path / "it's $a héad.nii.gz", noisy)
    viewer.open(source, plugin=PLUGIN)
    if name in ("Undersample", "Reconstruct"):
        dock = open_dock(viewer, "Undersample")
        until(lambda: not dock.task.is_running)
        expected = dock.scan.data
    if name != "Undersample":
        dock = open_dock(viewer, name)
        dock.options.show({"iterations": 30, "seed": 3, "adapt": False})
        result = finished(dock)
        expected = result.operator.matrix if name == "Learn filters" else result.image

    for form in 0, 1:
        dock.copy.copy(form)
        until(lambda: not dock.copy.task.is_running)
        text = QApplication.clipboard().text()
        assert main(shlex.split(text)[1:]) == 0 if form else exec(text) is None
        (output,) = (p for p in tmp_path.iterdir() if p.name.endswith(OUTPUTS))
        thing = cs.read(output)
        np.testing.assert_array_equal(
            thing.matrix if name == "Learn filters" else thing.data, expected
        )
        output.unlink()
    assert len(list(tmp_path.glob("source-*"))) == (name == "Reconstruct")


def test_restore_prefers_an_original_and_shows_each_channel(viewer, add, slab, scan):
    stack = cs.Volume(np.stack([slab.data, slab.data / 50]), "czyx", slab.geometry)
    layer = add(volume_layer(stack, "cells"))
    add(scan_layers(scan, "head")["zero-filled"])
    assert open_dock(viewer, "Restore").source.value is layer
    layer.contrast_limits = own = [0.1, 0.6]
    viewer.dims.set_current_step(0, 1)
    assert layer.contrast_limits[1] == pytest.approx(1 / 50, rel=0.2)
    viewer.dims.set_current_step(0, 0)
    assert layer.contrast_limits == own


def test_restore_turns_to_a_photograph_that_is_opened(viewer, add, slab, tmp_path):
    add(volume_layer(slab, "head"))
    dock = open_dock(viewer, "Restore")
    pixels = np.random.default_rng(0).integers(256, size=(40, 36, 3), dtype=np.uint8)
    cs.write(tmp_path / "a.png", cs.Volume(pixels, "yxc"))
    (layer,) = viewer.open(tmp_path / "a.png", plugin=PLUGIN)
    assert layer.rgb
    np.testing.assert_array_equal(finished(dock).image, cs.denoise(pixels, channel_axis=2).image)
    assert not dock.call().needs_folder()
