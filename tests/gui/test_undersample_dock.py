import numpy as np
import pytest

import napari_cosparse as cs
from napari_cosparse.gui.layers.contents import volume_layer
from napari_cosparse.gui.layers.origin import origin_of
from napari_cosparse.gui.widgets.dock import open_dock


@pytest.fixture
def settle(undersample, until):
    return lambda: until(
        lambda: not (undersample.task.is_running or undersample.preview.task.is_running)
    )


def test_layers_follow_the_controls(viewer, undersample, settle, slab):
    for spokes in 5, 50, 17:
        undersample.controls.spokes.value = spokes
    settle()
    expected = cs.simulate(slab, spokes=17)
    _, kspace, mask, zero_filled = viewer.layers
    np.testing.assert_array_equal(origin_of(zero_filled).scan.data, expected.data)
    np.testing.assert_array_equal(zero_filled.data[::-1, ::-1, ::-1], expected.zero_filled())
    assert mask.data.sum() == expected.mask.sum()
    assert np.unravel_index(kspace.data[0].argmax(), (96, 84)) == (48, 42)
    assert undersample.status.text() == expected.summary

    undersample.controls.pattern.value = "poisson"
    undersample.controls.real.value = False
    undersample.controls.encoded.value = "zx"
    settle()
    expected = cs.simulate(slab, pattern="poisson", real=False, encoded="zx")
    np.testing.assert_array_equal(undersample.scan.data, expected.data)
    assert "real" not in undersample.status.text()
    assert viewer.dims.displayed == (0, 2)


def test_any_labels_layer_is_a_mask_that_can_be_saved_and_loaded(
    viewer, undersample, settle, tmp_path
):
    labels = viewer.add_labels(np.zeros((5, 96, 84), int))
    undersample.painted.value = labels
    settle()
    assert "mask is empty" in undersample.status.text()
    labels.data_setitem((np.arange(5), np.full(5, 48), np.full(5, 42)), 3)
    labels.data_setitem(tuple(np.array([[0], [50], [45]])), 1)
    settle()
    painted = undersample.scan.mask
    assert painted[:, 48, 42].all()  # the centre stays the centre on a flipped grid
    assert painted[4, 46, 39]
    assert painted.sum() == 6

    undersample.save_mask(tmp_path / "mask.npy")
    undersample.load_mask(tmp_path / "mask.npy")
    settle()
    np.testing.assert_array_equal(undersample.painted.value.data, labels.data > 0)
    np.testing.assert_array_equal(undersample.scan.mask, painted)


def test_strokes_on_the_generated_mask_are_kept(viewer, undersample, settle):
    mask = undersample.outputs.get("mask")
    mask.visible = True
    mask.paint((2, 10, 30), 1)
    painted = mask.data.copy()
    undersample.controls.noise.value = 0.01
    settle()
    assert undersample.painted.value is mask
    assert undersample.scan.mask.sum() == painted.sum()
    undersample.painted.value = False
    settle()
    np.testing.assert_array_equal(viewer.layers["painted mask"].data, painted)


def test_the_preview_lies_on_the_slices_in_view_and_follows_the_mask(
    viewer, undersample, settle, slab
):
    viewer.dims.set_current_step(0, 4)
    undersample.preview.switch.value = True
    scores = []
    for spokes in 12, 48:
        undersample.controls.spokes.value = spokes
        settle()
        preview = viewer.layers["quick preview"]
        assert preview.translate[0] == pytest.approx(2 * 3)
        scores.append(cs.quality(preview.data, viewer.layers["head"].data[2:]).psnr)
    assert scores[1] > max(30, scores[0] + 5)
    undersample.preview.switch.value = False
    settle()
    assert "quick preview" not in viewer.layers


def test_bad_images_and_deleted_layers_give_a_sentence(viewer, undersample, settle):
    undersample.controls.spokes.value = 9
    viewer.layers.clear()
    settle()
    assert "Choose an image" in undersample.status.text()
    viewer.add_image(np.where(np.eye(8), np.nan, 1))
    settle()
    assert "NaN" in undersample.status.text()


def test_a_plain_layers_placement_reaches_the_result(viewer, undersample, settle, until, slab):
    undersample.source.value = viewer.add_image(
        slab.data, scale=(3, 1, 2), translate=(1, 2, 3), units=3 * ["mm"]
    )
    settle()
    undersample.source.value.scale = (4, 1, 2)
    settle()
    undersample.actions_row[-1].native.click()
    dock = open_dock(viewer, "Reconstruct")
    dock.run.native.click()
    result = dock.monitor.job.wait()
    layer = dock.monitor.job.outputs.get("image")
    assert (tuple(layer.scale), tuple(layer.translate)) == ((4, 1, 2), (1, 2, 3))
    assert result.geometry.spacing("zyx") == (4, 1, 2)
    np.testing.assert_array_equal(layer.data, result.image)


def test_a_refused_image_leaves_no_scan_to_go_on_with(viewer, undersample, add, slab, until):
    undersample.source.value = add(volume_layer(cs.Volume(slab.data, "cyx"), "channels"))
    until(lambda: not undersample.task.is_running)
    assert "several channels" in undersample.status.text()
    with pytest.raises(cs.InputError, match="no scan"):
        undersample.call()
