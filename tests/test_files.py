import nibabel
import numpy as np
import oracles
import pytest
import tifffile

import napari_cosparse as cs
from napari_cosparse.io.formats import npy

SUFFIXES = [".nii", ".nii.gz", ".tif", ".npy", ".npz", ".mat"]
OBLIQUE = nibabel.affines.from_matvec(
    nibabel.eulerangles.euler2mat(0.3, 1.4, 0.1) * [-0.5, 0.75, 3], [10, -20, 5]
)


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.float64, np.complex64])
@pytest.mark.parametrize(
    ("axes", "shape"),
    [
        ("yx", (5, 3)),
        ("zyx", (3, 5, 4)),
        ("zyx", (1, 5, 4)),
        ("tyx", (2, 5, 6)),
        ("tzyx", (2, 3, 5, 6)),
    ],
)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_volumes_come_back_whole(tmp_path, suffix, axes, shape, dtype):
    data = (100 * oracles.noise(shape, is_complex=dtype is np.complex64)).astype(dtype)
    geometry = cs.Geometry(OBLIQUE, 1, "mm", 0.25 if "t" in axes else None)
    cs.write(tmp_path / f"é a{suffix}", cs.Volume(data, axes, geometry))
    back = cs.read(tmp_path / f"é a{suffix}")
    np.testing.assert_array_equal(back.data, data, strict=True)
    np.testing.assert_allclose(back.geometry.affine, OBLIQUE, atol=1e-5)
    assert (back.axes, back.geometry.space, back.geometry.unit) == (axes, 1, "mm")
    assert back.geometry.time_step == geometry.time_step


def test_a_result_overlays_its_integer_source_and_is_float(tmp_path):
    voxels = (oracles.noise((12, 10, 3)) * 100).astype(">i2")
    source = nibabel.Nifti1Image(voxels, OBLIQUE)
    source.header.set_slope_inter(0.5, 3)
    source.to_filename(tmp_path / "in.nii")
    scan = cs.simulate(cs.read(tmp_path / "in.nii"), np.ones((10, 12)))
    cs.write(tmp_path / "out.nii.gz", cs.reconstruct(scan, method="zero-filled"))
    written = nibabel.load(tmp_path / "out.nii.gz")
    assert written.get_data_dtype() == np.float32
    np.testing.assert_allclose(written.affine, OBLIQUE, atol=1e-5)
    np.testing.assert_allclose(written.get_fdata(), voxels * 0.5 + 3, atol=1e-3)


def test_a_nifti_without_orientation_keeps_its_spacing_and_gains_no_orientation(tmp_path):
    cs.write(
        tmp_path / "a.nii", cs.Volume(np.ones((2, 3, 4)), "zyx", cs.Geometry(np.diag([1, 2, 3, 1])))
    )
    geometry = cs.read(tmp_path / "a.nii").geometry
    assert (geometry.space, geometry.spacing("zyx")) == (0, (3, 2, 1))


def test_other_programs_read_our_npy_and_tiff(tmp_path, slab):
    for name in "a.npy", "a.tif":
        cs.write(tmp_path / name, slab)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), slab.data)
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (3, "mm")
        np.testing.assert_array_equal(file.asarray(), slab.data)


@pytest.mark.parametrize(
    "saving",
    [
        {
            "imagej": True,
            "resolution": (4, 2),
            "metadata": {"axes": "ZYX", "spacing": 3, "unit": "micron"},
        },
        {
            "imagej": True,
            "resolution": (0.004, 0.002),
            "metadata": {"axes": "ZYX", "spacing": 3000, "unit": "nm"},
        },
        {
            "ome": True,
            "metadata": {
                "axes": "ZYX",
                "PhysicalSizeX": 0.25,
                "PhysicalSizeY": 0.5,
                "PhysicalSizeZ": 3,
            },
        },
    ],
)
def test_tiff_calibration_is_read(tmp_path, saving):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((5, 6, 7), np.uint16), **saving)
    volume = cs.read(tmp_path / "a.tif")
    assert (volume.axes, volume.geometry.unit) == ("zyx", "um")
    assert volume.geometry.spacing("zyx") == pytest.approx((3, 0.5, 0.25))


def test_a_scan_comes_back_whole(tmp_path, scan):
    cs.write(tmp_path / "scan.npz", scan)
    back = cs.read(tmp_path / "scan.npz")
    for name in "data", "mask", "reference", "axes", "encoded", "real", "simulated":
        np.testing.assert_array_equal(getattr(back, name), getattr(scan, name))
    np.testing.assert_array_equal(back.geometry.affine, scan.geometry.affine)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_masks_can_be_saved_and_used_again(tmp_path, slab, scan, suffix):
    cs.write(tmp_path / f"mask{suffix}", scan.mask)
    np.testing.assert_array_equal(
        cs.simulate(slab, cs.read(tmp_path / f"mask{suffix}")).data, scan.data
    )


@pytest.mark.parametrize("kept", [0, 0.02, 0.5])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_cut_short_is_named(tmp_path, slab, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    cs.write(path, slab)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(cs.InputError, match=f"cut{suffix} cannot be read"):
        cs.read(path)


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_nothing_is_unpickled(tmp_path, save):
    save(tmp_path / "a", np.array([[{}]], object))
    with pytest.raises(cs.InputError, match=r"[Oo]bject"):
        cs.read(next(tmp_path.iterdir()))


def test_an_absurd_size_is_refused_before_reading(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((30000, 30000, 30000))
    (tmp_path / "a.nii").write_bytes(header.binaryblock + bytes(100))
    with pytest.raises(cs.InputError, match="over the limit"):
        cs.read(tmp_path / "a.nii")


def test_a_file_survives_unasked_and_failed_writes(tmp_path, monkeypatch):
    path = tmp_path / "a.npy"
    cs.write(path, np.ones((2, 2)))
    with pytest.raises(FileExistsError, match="overwrite"):
        cs.write(path, np.zeros((2, 2)))

    def fill_the_disk(scratch, _):
        scratch.write_bytes(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(npy, "write", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        cs.write(path, np.zeros((2, 2)), overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    assert np.load(path).all()


def test_the_epi_sample_is_nibabels_oriented_scan():
    volume = cs.samples.epi()
    assert volume.shape == (24, 96, 128)
    assert nibabel.aff2axcodes(volume.geometry.affine) == ("L", "A", "S")


def test_a_scan_of_format_version_1_opens(tmp_path):
    header = (
        '{"cosparse_format": 1, "axes": "yx", "encoded": "yx", "real": true, "simulated": true, '
        '"notes": [], "guesses": {}, "reading": {}, "geometry": {"space": 1, "unit": "mm", '
        '"time_step": null, "affine": [[2, 0, 0, 0], [0, 3, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}}'
    )
    mask = np.eye(4, dtype=bool)
    np.savez(
        tmp_path / "a.npz", header=header, data=1j * mask, mask=mask, reference=np.ones((4, 4))
    )
    scan = cs.read(tmp_path / "a.npz")
    np.testing.assert_array_equal(scan.data, 1j * mask)
    assert (scan.real, scan.simulated, scan.geometry.spacing("yx")) == (True, True, (3, 2))
    np.savez(tmp_path / "b.npz", header=header.replace(": 1,", ": 2,", 1))
    with pytest.raises(cs.InputError, match="needs a newer"):
        cs.read(tmp_path / "b.npz")
