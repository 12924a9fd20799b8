from importlib.resources import files
from pathlib import Path

import nibabel
import numpy as np
import pytest
from nibabel import orientations

import napari_cosparse as cs
from napari_cosparse.gui.widgets.dock import PLUGIN, open_dock
from napari_cosparse.gui.widgets.sides import SideMarks


def marked_head(path, codes):
    """A grey box with a bright corner at the subject's right, anterior and superior."""
    voxels = np.full((20, 30, 10), 40, np.int16)
    voxels[15:, 22:, 7:] = 255
    image = nibabel.Nifti1Image(voxels, np.diag([2, 1, 3, 1]))
    turn = orientations.ornt_transform(
        orientations.axcodes2ornt("RAS"), orientations.axcodes2ornt(codes)
    )
    image = image.as_reoriented(turn)
    image.to_filename(path)
    return image


@pytest.mark.parametrize("codes", ["LAS", "PIL", "RAS", "SRP"])
def test_nothing_is_mirrored_on_screen_or_when_saved(viewer, tmp_path, qtbot, codes):
    viewer.window.resize(1400, 900)
    source = marked_head(tmp_path / "head.nii.gz", codes)
    (layer,) = viewer.open(tmp_path / "head.nii.gz", plugin=PLUGIN)
    dock = open_dock(viewer, "Reconstruct")
    marks = dock.window().findChild(SideMarks).labels
    for view, letters, proportion in (
        ("axial", "APRL", 30 / 40),
        ("coronal", "SIRL", 30 / 40),
        ("sagittal", "SIAP", 1),
    ):
        dock.views.buttons[view].native.click()
        viewer.dims.point = (0, 0, 0)
        qtbot.wait(20)
        viewer.reset_view()
        assert "".join(label.text() for label in marks.values()) == letters
        screen = viewer.screenshot(flash=False)[..., 0]
        body, corner = np.argwhere(screen > 20), np.argwhere(screen > 200)
        assert (corner.mean(axis=0) < body.mean(axis=0)).all()  # up, and to the left
        height, width = np.ptp(body, axis=0)
        assert height / width == pytest.approx(proportion, rel=0.03)

    layer.save(str(tmp_path / "saved.nii.gz"), plugin=PLUGIN)
    saved = nibabel.load(tmp_path / "saved.nii.gz")
    np.testing.assert_array_equal(saved.dataobj, source.dataobj)
    np.testing.assert_allclose(saved.affine, source.affine)


def test_marks_follow_the_camera_and_vanish_without_orientation(viewer):
    viewer.open_sample(PLUGIN, "epi")
    marks = open_dock(viewer, "Reconstruct").window().findChild(SideMarks).labels
    viewer.scene.camera.orientation2d = ("down", "left")
    assert (marks["left"].text(), marks["right"].text()) == ("L", "R")
    viewer.add_image(np.ones((4, 4)))
    assert not any(label.text() for label in marks.values())


def test_a_scan_goes_through_napari_whole(viewer, tmp_path):
    *_, mask, zero_filled = viewer.open_sample(PLUGIN, "undersampled_head")
    zero_filled.save(str(tmp_path / "scan.npz"), plugin=PLUGIN)
    mask.save(str(tmp_path / "mask.npy"), plugin=PLUGIN)
    expected = cs.samples.undersampled_head()
    np.testing.assert_array_equal(cs.read(tmp_path / "scan.npz").data, expected.data)
    np.testing.assert_array_equal(np.load(tmp_path / "mask.npy"), expected.mask)


@pytest.mark.parametrize("value", [0, 1e-6, 1e6 + 1j])
def test_awkward_values_get_a_working_contrast_and_are_saved_whole(viewer, tmp_path, value):
    np.save(tmp_path / "a.npy", np.full((5, 4, 3), value))
    (layer,) = viewer.open(tmp_path / "a.npy", plugin=PLUGIN)
    assert not layer.rgb
    assert layer.contrast_limits == pytest.approx([0, abs(value) or 1])
    layer.save(str(tmp_path / "b.npy"), plugin=PLUGIN)
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), np.load(tmp_path / "a.npy"))


def test_the_installed_manifest_is_current():
    installed = files("napari_cosparse_manifest") / "napari.yaml"
    assert installed.read_text() == (Path(__file__).parents[2] / "napari.yaml").read_text()
