import json
import shutil
import subprocess

import h5py
import imageio.v3 as imageio
import nibabel
import numpy as np
import oracles
import pytest
import scipy.io
from raw_files import PATIENT, dicom_group, dicom_image, mrd_xml, readout, write_mrd

import napari_cosparse as cs
from napari_cosparse.cli.entry import main


@pytest.fixture(scope="module")
def coils(slab):
    """Four coils' whole k-space of five slices."""
    return cs.simulate(slab, np.ones(slab.shape), coils=4).data


def test_mrd_readouts_are_sorted_averaged_and_placed(tmp_path):
    truth = oracles.noise((2, 3, 2, 12, 16), is_complex=True)  # coil, time, z, y, x
    junk, rows = oracles.noise((2, 40), 1, is_complex=True), []
    for time, z, y in np.ndindex(3, 2, 9):  # partial Fourier lacks the first three lines
        line = np.hstack([junk[:, :2], truth[:, time, z, y + 3, 4:]])  # and a part of the echo
        place = {
            "centre": 6,
            "discard": 2,
            "y": y,
            "repetition": time,
            "slice": 1 - z,
            "height": 7.0 * z,
        }
        rows += [readout(line + 1, **place), readout((line - 1)[:, ::-1], 22, average=1, **place)]
    rows += [readout(junk, flag) for flag in (19, 23, 24, 27)]
    xml = mrd_xml((16, 12, 1), (8, 12, 1), (32, 36, 5), (16, 36, 5), (3, 0))
    scan = cs.read(write_mrd(tmp_path / "scan.h5", xml, rows))

    truth[..., :3, :], truth[..., :4] = 0, 0
    np.testing.assert_allclose(scan.data, truth, atol=1e-5)
    np.testing.assert_array_equal(scan.noise, junk)
    assert (scan.axes, scan.image_shape) == ("ctzyx", (3, 2, 12, 8))
    assert scan.geometry.spacing("zyx") == (7, 3, 2)
    np.testing.assert_allclose(scan.geometry.affine @ [4, 6, 0, 1], [-10, -20, 0, 1])
    assert nibabel.aff2axcodes(scan.geometry.affine) == ("L", "P", "S")


def test_an_accelerated_mrd_scan_goes_from_file_to_image(tmp_path, slab, monkeypatch):
    wide = np.pad(slab.data[2], ((0, 0), (42, 42)))  # the readout is oversampled
    kspace = cs.simulate(wide, np.ones(wide.shape), coils=6).data
    rows = [readout(kspace[:, y], *[21] * (36 <= y < 60), y=y) for y in range(0, 96, 2)]
    rows += [readout(kspace[:, y], 20, y=y) for y in range(37, 60, 2)]
    xml = mrd_xml((168, 96, 1), (84, 96, 1), (336, 192, 5), (168, 192, 5), (48, 0))
    monkeypatch.chdir(tmp_path)
    before = write_mrd(tmp_path / "scan.h5", xml, rows).read_bytes()
    assert cs.read("scan.h5").sampling.acceleration == 2
    assert main(["reconstruct", "scan.h5", "-o", "image.nii", "-q"]) == 0
    assert oracles.psnr(cs.read("image.nii").data, slab.data[2]) > 35
    assert (tmp_path / "scan.h5").read_bytes() == before
    for name in "image.nii", "image.cosparse.json":
        assert PATIENT[:7].encode() not in (tmp_path / name).read_bytes()


def test_a_3d_mrd_scan_with_a_finer_recon_grid_is_padded(tmp_path):
    truth = oracles.noise((1, 4, 20, 8), is_complex=True)
    rows = [readout(truth[:, z, y], y=y, z=z) for z, y in np.ndindex(4, 20)]
    xml = mrd_xml((8, 20, 4), (8, 40, 4), (8, 40, 4), (8, 40, 4), (10, 2))
    scan = cs.read(write_mrd(tmp_path / "scan.h5", xml, rows))
    np.testing.assert_array_equal(scan.data[:, 10:30], truth[0])
    assert (scan.encoded, scan.image_shape) == ("zyx", (4, 40, 8))
    assert "Zero padding along y" in scan.summary


@pytest.mark.parametrize("unit", [1, 84, 2 * np.pi])
def test_a_radial_mrd_scan_in_any_units(tmp_path, slab, unit):
    image = slab.data[2, 6:90]
    radial = cs.simulate(image, spokes=48, true_radial=True, real=False)
    rows = [
        readout(radial.data[None, n], trajectory=unit * radial.trajectory[n, :, ::-1], y=n)
        for n in range(48)
    ]
    xml = mrd_xml((84, 48, 1), (84, 84, 1), (168, 168, 5), (168, 168, 5), (0, 0), "radial")
    scan = cs.read(write_mrd(tmp_path / "scan.h5", xml, rows))
    assert oracles.psnr(cs.reconstruct(scan).image, image) > 30


def test_an_mrd_stack_of_stars(tmp_path, slab):
    volume = slab.data[:4, 6:90:2, ::2]
    star = cs.simulate(volume[0], spokes=30, true_radial=True, real=False).trajectory
    planes = np.stack([cs.simulate(each, spokes=30, true_radial=True).data for each in volume])
    spectra = np.fft.fftshift(np.fft.fft(np.fft.ifftshift(planes, 0), axis=0, norm="ortho"), 0)
    rows = [
        readout(spectra[z, None, n], trajectory=star[n, :, ::-1], y=n, z=z)
        for z, n in np.ndindex(4, 30)
    ]
    xml = mrd_xml((42, 30, 4), (42, 42, 4), (168, 168, 20), (168, 168, 20), (0, 2), "radial")
    scan = cs.read(write_mrd(tmp_path / "scan.h5", xml, rows))
    assert scan.geometry.spacing("zyx") == (5, 4, 4)
    assert oracles.psnr(cs.reconstruct(scan).image, volume) > 25


def test_fastmri(tmp_path, coils):
    kspace, mask = coils.swapaxes(0, 1).copy(), np.arange(84) % 2 == 0
    kspace[..., :10], kspace[..., 75:], kspace[..., ~mask] = 0, 0, 0
    with h5py.File(tmp_path / "file.h5", "w") as file:
        file["kspace"], file["mask"] = kspace, mask.astype(np.float32)
        file["ismrmrd_header"] = mrd_xml(
            (96, 84, 1), (48, 60, 1), (48, 84, 3), (24, 60, 3), (42, 0)
        )
    scan = cs.read(tmp_path / "file.h5")
    assert (scan.axes, scan.zero_filled().shape) == ("zcyx", (5, 48, 60))
    assert scan.geometry.spacing("zyx") == (3, 0.5, 1)
    np.testing.assert_array_equal(scan.mask, kspace.any(axis=1))
    assert "Zero padding along x" in scan.summary


def write_v73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            file[name] = np.rec.fromarrays([value.T.real, value.T.imag], names="real,imag")


@pytest.mark.parametrize("save", [lambda path, **arrays: scipy.io.savemat(path, arrays), write_v73])
def test_matlab_asks_only_what_the_file_leaves_open(tmp_path, coils, save):
    kspace = np.moveaxis(coils[:, 2], 0, -1)[:, :, None]
    path = tmp_path / "a.mat"
    save(path, raw=kspace, other=oracles.noise((9, 9), is_complex=True), mask=np.ones((9, 9)))
    guessed = cs.read(path)
    assert guessed.guesses == {"variable": "raw", "axes": "yxc"}
    with pytest.raises(cs.InputError, match="--variable raw --axes yxc"):
        cs.reconstruct(guessed)
    scan = cs.read(path, **guessed.guesses)
    assert not scan.guesses
    np.testing.assert_array_equal(scan.coil_data, coils[:, 2])
    assert isinstance(cs.read(path, variable="other"), cs.Volume)
    with pytest.raises(cs.InputError, match="no variable 'k', only"):
        cs.read(path, variable="k")


def test_matlab_radial_samples_find_their_trajectory(tmp_path, slab):
    radial = cs.simulate(slab.data[2, 6:90], spokes=9, true_radial=True, coils=3)
    k = radial.trajectory[..., 1] + 1j * radial.trajectory[..., 0]
    scipy.io.savemat(tmp_path / "a.mat", {"rawdata": radial.data.T, "k": k.T})
    scan = cs.read(tmp_path / "a.mat", shape=(84, 84))
    np.testing.assert_allclose(scan.zero_filled(), radial.zero_filled(), atol=1e-5)


def test_kspace_is_told_from_a_complex_image(tmp_path, slab, coils):
    for name, array in (
        ("image", slab.data[2] * 1j),
        ("k", coils[0, 2]),
        ("corner", np.fft.fft2(slab.data[2])),
    ):
        np.save(tmp_path / name, array)
    assert isinstance(cs.read(tmp_path / "k.npy"), cs.Scan)
    assert isinstance(cs.read(tmp_path / "k.npy", holds="image"), cs.Volume)
    with pytest.raises(cs.InputError, match="--holds kspace"):
        cs.reconstruct(cs.read(tmp_path / "image.npy"))
    with pytest.raises(cs.InputError, match="fftshift"):
        cs.read(tmp_path / "corner.npy")


@pytest.mark.parametrize(
    "text", ["# Dimensions\n1 5 3\n# Command\nx\n", "\ufeff# Dimensions \r\n\r\n5  3 1 1\r\n"]
)
def test_cfl_is_column_major(tmp_path, text):
    (tmp_path / "a.hdr").write_bytes(text.encode())
    np.arange(15, dtype="<c8").tofile(tmp_path / "a.cfl")
    np.testing.assert_array_equal(cs.read(tmp_path / "a.cfl").data, np.arange(15).reshape(3, 5))


@pytest.mark.parametrize(
    ("sizes", "cause"), [("5 4", "calls for 160 bytes"), ("99999 99999", "over the limit")]
)
def test_a_cfl_header_that_claims_too_much(tmp_path, sizes, cause):
    (tmp_path / "a.hdr").write_text(f"# Dimensions\n{sizes}\n")
    (tmp_path / "a.cfl").write_bytes(bytes(16))
    with pytest.raises(cs.InputError, match=cause):
        cs.read(tmp_path / "a.cfl")


def test_an_hdf5_dataset_that_was_never_written(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("raw", (500, 500, 500), "c8")
    with pytest.raises(cs.InputError, match="does not hold"):
        cs.read(tmp_path / "a.h5")


@pytest.mark.parametrize("options", [{}, {"encoded": "zyx"}, {"true_radial": True}])
@pytest.mark.parametrize("suffix", [".cfl", ".npz"])
def test_coil_scans_come_back(tmp_path, slab, suffix, options):
    scan = cs.simulate(slab.data[:, 6:90], coils=3, spokes=20, **options)
    cs.write(tmp_path / f"k{suffix}", scan)
    back = cs.read(tmp_path / f"k{suffix}")
    assert back.encoded == scan.encoded
    np.testing.assert_allclose(back.zero_filled(), scan.zero_filled(), atol=1e-3)


@pytest.mark.skipif(not shutil.which("bart"), reason="needs BART")
def test_bart_and_we_read_each_others_files(tmp_path):
    image = oracles.noise((3, 7, 5), is_complex=True)
    cs.write(tmp_path / "a.cfl", image)
    for command in "flip 2 a b", "slice 2 1 b c":
        subprocess.run(["bart", *command.split()], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(cs.read(tmp_path / "c.cfl", holds="image").data, image[1, ::-1])


SAGITTAL = {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}
RESCALE = {"RescaleSlope": 2, "RescaleIntercept": -1}


def write_series(folder, pixels, heights, **changes):
    for index, (plane, height) in enumerate(zip(pixels, heights, strict=True)):
        place = {"ImagePositionPatient": [-height, 5, 6], "PixelSpacing": [0.5, 0.25], **SAGITTAL}
        dataset = dicom_image(plane, **(place | RESCALE | (changes if index == 1 else {})))
        dataset.save_as(folder / f"IM{index}", enforce_file_format=True)
    (folder / "notes.txt").write_text("not DICOM")


@pytest.mark.parametrize("is_enhanced", [False, True])
def test_dicom_planes_are_sorted_scaled_and_placed(tmp_path, is_enhanced):
    pixels, heights = np.arange(3 * 4 * 5).reshape(3, 4, 5), [3, 0, 6]
    if is_enhanced:
        shared = dicom_group(
            PlaneOrientationSequence=SAGITTAL,
            PixelValueTransformationSequence=RESCALE,
            PixelMeasuresSequence={"PixelSpacing": [0.5, 0.25]},
        )
        frames = [
            dicom_group(PlanePositionSequence={"ImagePositionPatient": [-h, 5, 6]}) for h in heights
        ]
        dataset = dicom_image(
            pixels, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=frames
        )
        dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    else:
        write_series(tmp_path, pixels, heights)
    volume = cs.read(tmp_path)
    np.testing.assert_array_equal(volume.data, 2 * pixels[[1, 0, 2]] - 1)
    np.testing.assert_allclose(volume.geometry.affine @ [4, 2, 1, 1], [3, -6, 5, 1])


@pytest.mark.parametrize(
    ("heights", "changes", "cause"),
    [
        ([0, 3, 9], {}, "not evenly spaced"),
        ([0, 3, 6], {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}, "not a volume"),
        ([0, 3, 6], {"SeriesInstanceUID": "1.2.4"}, "2 series"),
    ],
)
def test_dicom_that_is_no_volume(tmp_path, heights, changes, cause):
    write_series(tmp_path, np.ones((3, 4, 5)), heights, **changes)
    with pytest.raises(cs.InputError, match=cause):
        cs.read(tmp_path)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_grey_png_is_grey_however_it_was_saved(tmp_path, channels):
    grey = np.arange(20, dtype=np.uint8).reshape(4, 5)
    imageio.imwrite(tmp_path / "a.png", np.dstack([grey] * channels).squeeze())
    np.testing.assert_array_equal(cs.read(tmp_path / "a.png").data, grey)


def test_the_record_repeats_a_run_from_the_command_line(tmp_path, coils, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("k.npy", coils[:, 2])
    cs.write("mask.npy", cs.radial_mask((96, 84), 40))
    assert main(["info", "k.npy"]) == 0
    assert "--axes cyx" in capsys.readouterr().out
    first = "reconstruct k.npy --axes cyx --mask mask.npy --effort fast --seed 3 -o a"
    for suffix in ".npy", ".nii":
        assert main((first + suffix).split()) == 0
    assert main(["reconstruct", "k.npy", "--like", "a.npy", "-o", "b.npy"]) == 0
    np.testing.assert_allclose(np.load("b.npy"), np.load("a.npy"), atol=1e-4)
    np.testing.assert_allclose(cs.read("a.nii").data, abs(np.load("a.npy")), atol=1e-6)
    assert list(json.loads((tmp_path / "a.cosparse.json").read_text())["results"]) == [
        "a.npy",
        "a.nii",
    ]


def test_someone_elses_json_is_not_replaced(tmp_path, scan):
    (tmp_path / "a.cosparse.json").write_text("mine")
    with pytest.raises(cs.InputError, match="in the way"):
        cs.write(tmp_path / "a.nii", cs.reconstruct(scan, method="zero-filled"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_like_takes_what_was_asked_for_and_not_what_suited_the_other_scan(
    tmp_path, slab, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    other = cs.simulate(slab.data[2], spokes=40, phase=True)
    cs.write("a.npz", cs.simulate(slab, spokes=24, noise=0.1))
    cs.write("b.npz", other)
    assert main(["reconstruct", "a.npz", "-o", "a.npy", "--seed", "3"]) == 0
    assert main(["reconstruct", "b.npz", "-o", "b.npy", "--like", "a.npy", "--effort", "fast"]) == 0
    np.testing.assert_array_equal(
        np.load("b.npy"), cs.reconstruct(other, seed=3, effort="fast").image
    )
    assert main(["reconstruct", "b.npz", "-o", "b.npz", "--overwrite"]) == 1
    assert isinstance(cs.read("b.npz"), cs.Scan)


def test_a_small_centred_object_is_not_taken_for_kspace(tmp_path, slab):
    np.save(tmp_path / "a.npy", np.pad(slab.data[2, ::2, ::2], 120) * 1j)
    volume = cs.read(tmp_path / "a.npy")
    assert isinstance(volume, cs.Volume)
    assert volume.guesses == {"holds": "image"}


def test_a_radial_cfl_keeps_an_odd_grid_and_leaves_no_trace(tmp_path, slab):
    image, path = slab.data[2, :91, :77], tmp_path / "k.cfl"
    cs.write(path, cs.simulate(image, spokes=20, true_radial=True))
    assert cs.read(path).grid == (91, 77)
    cs.write(path, image, overwrite=True)
    np.testing.assert_array_equal(cs.read(path).data, image)
