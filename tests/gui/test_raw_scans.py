import csv

import numpy as np
import pytest
import scipy.io

import napari_cosparse as cs
from napari_cosparse.evaluation.comparison import Comparison
from napari_cosparse.gui.layers.origin import scan_of
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock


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
