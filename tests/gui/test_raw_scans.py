import csv

import numpy as np
import pytest
import scipy.io
from napari._app_model import get_app_model

import napari_cosparse as cs
from napari_cosparse.gui.layers.contents import scan_layers
from napari_cosparse.gui.layers.origin import scan_of
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock
from napari_cosparse.scoring.comparison import Comparison


@pytest.fixture
def raw_file(tmp_path, slab):
    kspace = cs.simulate(slab.data[2], np.ones((96, 84)), coils=4).data
    scipy.io.savemat(tmp_path / "raw.mat", {"raw": np.moveaxis(kspace, 0, -1)})
    return tmp_path / "raw.mat"


def test_a_dropped_raw_file_shows_its_reading_and_runs(viewer, raw_file, until, tmp_path):
    viewer.open(raw_file, plugin=PLUGIN)
    dock = open_dock(viewer, "Reconstruct")
    assert dock.reading.section.text() == "Guessed: axes yxc"
    assert "4 coils" in dock.about.text()
    dock.run.native.click()
    result = dock.monitor.job.wait()
    np.testing.assert_array_equal(result.image, cs.reconstruct(cs.read(raw_file, axes="yxc")).image)

    layer = dock.monitor.job.outputs.get("image")
    layer.save(str(tmp_path / "image.npy"), plugin=PLUGIN)
    np.testing.assert_array_equal(np.load(tmp_path / "image.npy"), result.image)
    assert (tmp_path / "image.cosparse.json").exists()
    dock.more[0].native.click()
    np.testing.assert_array_equal(viewer.layers[-1].data, np.angle(result.image))
    dock.more[1].native.click()
    until(lambda: not dock.task.is_running)
    assert viewer.layers[-1].data.shape == (4, 96, 84)

    dock.reading.options.controls["axes"].value = "yxt"
    dock.reading.apply.native.click()
    until(lambda: not dock.reading.task.is_running)
    assert [scan_of(each).axes for each in viewer.layers if scan_of(each)] == ["yxt"]
    assert scan_of(dock.source.value).axes == "yxt"


def test_undersampling_a_raw_scan_and_simulating_coils(viewer, raw_file, until):
    viewer.open(raw_file, plugin=PLUGIN)
    dock = open_dock(viewer, "Undersample")
    until(lambda: not dock.task.is_running)
    expected = cs.simulate(cs.read(raw_file, axes="yxc"), spokes=32)
    np.testing.assert_array_equal(dock.scan.data, expected.data)

    dock.source.value = viewer.add_image(expected.reference)
    dock.controls.coils.value, dock.controls.true_radial.value = 3, True
    until(lambda: not dock.task.is_running)
    assert dock.scan.data.shape == (3, 32, 192)
    dock.shut_down()


def test_compare_scores_baselines_and_a_bart_file(viewer, undersample, slab, until, tmp_path):
    cs.write(tmp_path / "=bart.cfl", slab.data * 250j)
    viewer.open(tmp_path / "=bart.cfl", plugin=PLUGIN)
    dock = open_dock(viewer, "Compare")
    dock.baselines.native.click()
    until(lambda: not (dock.baseline_task.is_running or dock.task.is_running))
    dock.view.tiles.box.setPos(20, 30)
    dock.view.export_table(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        bart, zero_filled, _, tv = csv.DictReader(file)
    assert bart["Image"] == "'=bart"
    assert float(bart["Scale"]) == pytest.approx(1 / 250)
    assert float(bart["NRMSE"]) < 1e-6  # though the reference is shown flipped and it is not
    assert float(tv["PSNR (dB)"]) > float(zero_filled["PSNR (dB)"]) + 3

    z = round(viewer.dims.point[0] / 3)
    truth, shown = viewer.layers["head"].data, viewer.layers[-1].data
    box = z, slice(30, 54), slice(20, 41)
    errors = float(tv["Scale"]) * abs(shown[box]) - truth[box]
    assert float(tv["Region NRMSE"]) == pytest.approx(
        np.linalg.norm(errors) / np.linalg.norm(truth[box]), rel=1e-3
    )
    assert len(dock.view.profiles.listDataItems()) == 5

    viewer.dims.set_current_step(0, 0)
    viewer.layers["head"].contrast_limits = (0.1, 0.5)
    picture = dock.view.tiles.pictures[1]
    np.testing.assert_allclose(picture.image, truth[0], atol=1e-5)
    assert tuple(picture.levels) == (0.1, 0.5)
    dock.differences.value = True
    assert picture.image.max() < 1e-5
    dock.view.export_figure(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")

    viewer.layers.clear()
    until(lambda: not dock.task.is_running)
    assert dock.view.table.rowCount() == 0


def test_comparing_unlike_shapes_names_them():
    with pytest.raises(cs.InputError, match=r"b has shape \(3, 3\)"):
        Comparison(np.ones((2, 2)), {"b": np.ones((3, 3))})


def test_a_dock_behind_another_undersamples_nothing(viewer, scan, qtbot, tmp_path):
    undersample, dock = open_dock(viewer, "Undersample"), open_dock(viewer, "Reconstruct")
    qtbot.wait(50)
    cs.write(tmp_path / "scan.npz", scan)
    viewer.open(tmp_path / "scan.npz", plugin=PLUGIN)
    dock.run.native.click()
    dock.monitor.job.wait()
    assert undersample.scan is None
    np.testing.assert_array_equal(scan_of(dock.source.value).data, scan.data)

    open_dock(viewer, "Undersample")
    qtbot.waitUntil(lambda: undersample.scan is not None)
    assert undersample.source.value.name == "scan"  # the reference, not the newer result
    undersample.shut_down()


def test_reading_a_file_again_undersamples_that_again(viewer, raw_file, until):
    viewer.open(raw_file, plugin=PLUGIN)
    undersample = open_dock(viewer, "Undersample")
    until(lambda: not undersample.task.is_running)
    reading = open_dock(viewer, "Reconstruct").reading
    reading.options.controls["axes"].value = "xyc"
    reading.apply.native.click()
    until(lambda: not (reading.task.is_running or undersample.task.is_running))
    assert (undersample.scan.axes, undersample.scan.simulated) == ("xyc", False)
    undersample.shut_down()


def test_each_acceleration_gets_its_baselines_once(viewer, undersample, until):
    dock = open_dock(viewer, "Reconstruct")
    for spokes in 12, 40:
        undersample.controls.spokes.value = spokes
        until(lambda: not undersample.task.is_running)
        dock.run.native.click()
        dock.monitor.job.wait()
    compare = open_dock(viewer, "Compare")
    for _ in range(2):
        compare.baselines.native.click()
        until(lambda: not (compare.baseline_task.is_running or compare.task.is_running))
    entries = compare.view.comparison.entries
    assert [name.split()[1] for name in entries] == ["cosparse", "zero-filled", "sense", "tv"] * 2
    scores = np.reshape([entry.overall.psnr for entry in entries.values()], (2, 4))
    assert (scores[0] > scores[1] + 2).all()


def test_the_menu_and_the_buttons_share_tabbed_docks(viewer, qtbot):
    first = open_dock(viewer, "Reconstruct")
    get_app_model().commands.execute_command(f"{PLUGIN}.undersample").result()
    qtbot.waitUntil(lambda: not first.is_in_front)
    first.more[-1].native.click()
    assert len(viewer.window.dock_widgets) == 2


def test_compare_follows_each_result_to_its_own_reference(viewer, add, slab, until):
    compare, dock = open_dock(viewer, "Compare"), open_dock(viewer, "Reconstruct")
    for plane in slab.data[0], slab.data[4]:
        truth = viewer.add_image(plane)
        add(scan_layers(cs.simulate(plane), "no name in common")["zero-filled"])
        dock.run.native.click()
        dock.monitor.job.wait()
        assert compare.reference.value is truth
        assert compare.chosen == [dock.monitor.job.outputs.get("image")]


def test_a_guess_stays_on_show_with_its_scan(viewer, raw_file, scan, tmp_path):
    dock = open_dock(viewer, "Reconstruct")
    first = viewer.open(raw_file, plugin=PLUGIN)[-1]
    cs.write(tmp_path / "scan.npz", scan)
    viewer.open(tmp_path / "scan.npz", plugin=PLUGIN)
    assert "Guessed" not in dock.about.text()
    dock.source.value = first
    assert "Guessed: axes yxc" in dock.about.text()
    assert dock.reading.file.value == raw_file
