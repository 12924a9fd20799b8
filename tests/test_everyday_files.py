"""Files as people really save them, where a careless reading gives a plausible wrong result."""

import nibabel
import numpy as np
import oracles
import pytest
import tifffile
import zarr

import napari_cosparse as cs
from napari_cosparse.cli.entry import main

TURNED = nibabel.affines.from_matvec([[0, -2, 0], [-1, 0, 0], [0, 0, 3]], [10, -20, 5])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return main(line.split())


def test_planes_appended_to_a_tiff_are_all_read():
    stack = oracles.noise((6, 9, 8))
    for plane in stack:
        tifffile.imwrite("a.tif", plane, append=True)
    np.testing.assert_array_equal(cs.read("a.tif").data, stack)


def test_one_of_several_stage_positions_must_be_chosen():
    stacks = oracles.noise((2, 5, 9, 8))
    with tifffile.TiffWriter("a.ome.tif") as file:
        for stack, size in zip(stacks, (0.2, 0.7), strict=True):
            file.write(stack, metadata={"axes": "ZYX", "PhysicalSizeX": size})
    with pytest.raises(cs.InputError, match="--variable 0"):
        cs.denoise(cs.read("a.ome.tif"))
    second = cs.read("a.ome.tif", variable="1")
    np.testing.assert_array_equal(second.data, stacks[1])
    assert second.geometry.spacing("x") == (0.7,)


def test_a_series_added_to_a_tiff_of_ours_is_not_overlooked():
    cs.write("a.tif", oracles.noise((5, 9, 8)).astype(float))
    tifffile.imwrite("a.tif", np.ones((6, 7, 7)), append=True)
    assert cs.read("a.tif").guesses == {"variable": "0"}


def test_a_name_that_promises_ome_gets_it():
    geometry = cs.Geometry(np.diag([0.25, 0.5, 2, 1]), unit="um", time_step=3)
    volume = cs.Volume(oracles.noise((2, 3, 5, 9, 8)), "ctzyx", geometry)
    cs.write("a.ome.tif", volume)
    with tifffile.TiffFile("a.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[f"PhysicalSize{a}"] for a in ("X", "Y", "Z", "ZUnit")] == [0.25, 0.5, 2, "µm"]
    back = cs.read("a.ome.tif")
    assert (back.axes, back.geometry.time_step) == ("ctzyx", 3)
    np.testing.assert_array_equal(back.data, volume.data)


def test_an_ome_zarr_keeps_its_place():
    group = zarr.open_group("a.zarr", mode="w")
    group["0"] = np.ones((4, 5))
    steps = [{"type": "scale", "scale": [2, 3]}, {"type": "translation", "translation": [7, 9]}]
    levels = [{"path": "0", "coordinateTransformations": steps}]
    whole = {"datasets": levels, "coordinateTransformations": [{"type": "identity"}]}
    group.attrs["multiscales"] = [{"axes": [{"name": "y"}, {"name": "x"}], **whole}]
    assert (cs.read("a.zarr").geometry.affine @ [1, 1, 0, 1]).tolist() == [12, 9, 0, 1]


@pytest.mark.parametrize("source", ["g.zarr/raw", "other.npy"])
def test_a_group_of_arrays_is_never_replaced(source):
    group = zarr.open_group("g.zarr", mode="w")
    group["raw"] = image = oracles.noise((40, 40))
    np.save("other.npy", image)
    assert run(f"denoise {source} -o g.zarr --overwrite") == 1
    np.testing.assert_array_equal(zarr.open("g.zarr/raw", mode="r")[:], image)


@pytest.mark.parametrize(("dtype", "shape"), [("u1", (40, 36, 3)), ("u2", (40, 36))])
def test_a_restored_picture_is_written_as_it_came(dtype, shape):
    noisy = np.random.default_rng(0).normal(240, 20, shape).clip(0, np.iinfo(dtype).max)
    cs.write("in.png", cs.Volume(noisy.astype(dtype), "yxc"[: len(shape)]))
    assert run("denoise in.png -o out.png") == 0
    written, exact = cs.read("out.png").data, cs.denoise(cs.read("in.png")).image
    assert written.dtype == dtype
    np.testing.assert_allclose(written, exact.clip(0, np.iinfo(dtype).max), atol=0.5)
    with pytest.raises(cs.InputError, match="float32"):
        cs.write("fractions.png", exact)


def test_a_mask_is_laid_over_the_image_by_its_affine(capsys):
    image, hole = oracles.noise((20, 24, 6)), np.zeros((20, 24, 6), np.uint8)
    hole[2:5, 3:7, 1:3] = 1
    nibabel.save(nibabel.Nifti1Image(image, TURNED), "image.nii")
    nibabel.save(nibabel.as_closest_canonical(nibabel.Nifti1Image(hole, TURNED)), "turned.nii")
    nibabel.save(nibabel.Nifti1Image(hole, np.eye(4)), "careless.nii")
    for mask in "turned", "careless":
        assert run(f"inpaint image.nii --missing {mask}.nii -o out.nii --overwrite") == 0
        np.testing.assert_array_equal(nibabel.load("out.nii").get_fdata() != image, hole)

    shifted = TURNED + np.outer([4, 0, 0, 0], [0, 0, 0, 1])
    nibabel.save(nibabel.Nifti1Image(hole, shifted), "shifted.nii")
    assert run("inpaint image.nii --missing shifted.nii -o other.nii") == 1
    assert "another grid" in capsys.readouterr().err


@pytest.mark.parametrize("axes", ["xyz", "zxy"])
def test_renamed_axes_leave_each_voxel_in_its_place(axes):
    source = nibabel.Nifti1Image(oracles.noise((20, 24, 6)), TURNED)
    nibabel.save(source, "a.nii")
    cs.write("scan.npz", cs.simulate(cs.read("a.nii"), np.ones((24, 20))))
    scans = [
        cs.simulate(cs.read("a.nii"), acceleration=1, pattern="lines", axes=axes),
        cs.simulate(cs.read("a.nii", axes=axes), acceleration=1, pattern="lines"),
        cs.read("scan.npz", axes="zxy"),
    ]
    for scan in scans:
        cs.write("b.nii", cs.Volume(scan.zero_filled(), scan.axes, scan.geometry), overwrite=True)
        back, truth = map(nibabel.as_closest_canonical, (nibabel.load("b.nii"), source))
        np.testing.assert_allclose(back.affine, truth.affine)
        np.testing.assert_allclose(back.get_fdata(), truth.get_fdata(), atol=1e-5)


def test_time_cannot_be_renamed_to_space():
    nibabel.save(nibabel.Nifti1Image(oracles.noise((9, 8, 7, 6)), TURNED), "a.nii")
    with pytest.raises(cs.InputError, match="Python's order"):
        cs.read("a.nii", axes="xyzt")


def test_coil_maps_on_record_serve_only_their_own_scan(tmp_path, slab):
    for name, plane in ("first", 0), ("second", 4):
        (tmp_path / name).mkdir()
        cs.write(f"{name}/scan.npz", cs.simulate(slab.data[plane], coils=4))
    cs.write("maps.npy", cs.reconstruct(cs.read("first/scan.npz"), method="zero-filled").maps)
    assert run("reconstruct first/scan.npz --maps maps.npy --method sense -o a.npy") == 0
    assert run("reconstruct first/scan.npz --like a.npy -o again.npy") == 0
    assert run("reconstruct second/scan.npz --like a.npy -o b.npy") == 0
    np.testing.assert_array_equal(np.load("again.npy"), np.load("a.npy"))
    own = cs.reconstruct(cs.read("second/scan.npz"), method="sense")
    np.testing.assert_array_equal(np.load("b.npy"), own.image)
