import subprocess
import sys

import numpy as np
import pytest

import napari_cosparse as cs
from napari_cosparse.cli.entry import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, slab):
    monkeypatch.chdir(tmp_path)
    cs.write("head.nii.gz", slab)
    return tmp_path


def run(line):
    return main(line.split())


def test_the_command_line_gives_pythons_result(scan, folder, capsys):
    assert run("simulate head.nii.gz -o scan.npz --spokes 24 --save-mask mask.npy") == 0
    assert run("reconstruct scan.npz -o out.nii.gz --picture out.png --effort fast") == 0
    np.testing.assert_array_equal(
        cs.read("out.nii.gz").data, cs.reconstruct(scan, effort="fast").image
    )
    np.testing.assert_array_equal(np.load("mask.npy"), scan.mask)
    assert (folder / "out.png").read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr()
    assert all(word in printed.out for word in ("Simulated", "acceleration", "Zero-filled", "SSIM"))
    assert "step" in printed.err


def test_the_uncertainty_is_written_on_request(scan):
    cs.write("scan.npz", scan)
    assert run("reconstruct scan.npz -o out.npy --uncertainty doubt.npy --iterations 6 -q") == 0
    np.testing.assert_array_equal(np.load("doubt.npy"), cs.uncertainty(scan, iterations=6).image)


def test_plain_kspace_needs_its_axes(scan, capsys):
    np.save("k.npy", scan.data)
    assert run("reconstruct k.npy -o out.npy") == 1
    assert "--axes" in capsys.readouterr().err
    assert run("reconstruct k.npy -o out.npy --axes zyx --real --method zero-filled -q") == 0
    np.testing.assert_allclose(np.load("out.npy"), scan.zero_filled(), atol=1e-6)


def test_nothing_is_replaced_without_overwrite(folder, capsys):
    (folder / "scan.npz").write_text("mine")
    assert run("simulate head.nii.gz -o scan.npz") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (folder / "scan.npz").read_text() == "mine"
    assert run("simulate head.nii.gz -o scan.npz --overwrite") == 0
    assert cs.read("scan.npz").simulated


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reconstruct missing.npz -o a.nii", "missing.npz does not exist"),
        ("reconstruct head.nii.gz -o a.nii", "simulate a scan from it first"),
        ("reconstruct head.nii.gz -o a.xyz", "cannot be saved as a.xyz"),
        ("reconstruct head.nii.gz -o nowhere/a.nii", "folder nowhere does not exist"),
        ("simulate head.nii.gz -o a.nii", "must end in .npz"),
        ("simulate head.nii.gz -o a.npz --spokes 0", "spokes must be"),
    ],
)
def test_errors_are_one_plain_line(line, cause, capsys, folder):
    assert run(line) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert [path.name for path in folder.iterdir()] == ["head.nii.gz"]


def test_a_small_reconstruction_loads_nothing_slow_that_it_can_do_without(slab):
    cs.write("scan.cfl", cs.simulate(slab.data[2], coils=4))
    code = (
        "import sys; from napari_cosparse.cli.entry import main;"
        "main('reconstruct scan.cfl -o image.cfl --overwrite'.split()); print(*sys.modules)"
    )
    for _ in range(2):  # the first may have to compile
        modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy.fft", "scipy.linalg", "scipy.special"} & set(modules)


def test_the_demo_writes_a_volume_and_a_picture(folder):
    assert run("demo -o demo") == 0
    assert cs.quality(cs.read("demo/head.nii.gz").data, cs.samples.head().data).psnr > 29
    assert (folder / "demo/comparison.png").stat().st_size > 10_000


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from napari_cosparse.cli.parser import build_parser;"
        "build_parser().format_help(); assert 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_learning_and_restoring_give_pythons_results(slab, capsys):
    assert run("learn head.nii.gz -o own.filters --patch 4 4 --iterations 50") == 0
    operator = cs.learn([slab], patch=4, iterations=50).operator
    np.testing.assert_array_equal(cs.read("own.filters").matrix, operator.matrix)
    assert run("info own.filters") == 0
    assert all(word in capsys.readouterr().out for word in ["coherence"])

    assert run("denoise head.nii.gz -o a.nii.gz --removed b.npy --operator own.filters -q") == 0
    expected = cs.denoise(slab, operator=operator).image
    np.testing.assert_array_equal(cs.read("a.nii.gz").data, expected)
    np.testing.assert_array_equal(np.load("b.npy"), slab.data - expected)

    np.save("holes.npy", holes := slab.data > 0.8)
    assert run("inpaint head.nii.gz -o c.npy --missing holes.npy --iterations 3 -q") == 0
    np.testing.assert_array_equal(np.load("c.npy"), cs.inpaint(slab, ~holes, iterations=3).image)
    assert run("inpaint head.nii.gz -o holes.npy --missing holes.npy --overwrite") == 1
