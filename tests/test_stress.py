"""Damaged files, full disks, awkward names and read-only installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_cosparse as cs
from napari_cosparse.cli.entry import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it sets limits on a process")

FUZZ = r"""
import random, re, resource, sys
from pathlib import Path
import napari_cosparse as cs
from napari_cosparse.io.record import read_settings

resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
random.seed(0)
ABSURD = [b"0", b"-1", b"99999999999", b"1e999", b"NaN", b"null", b'"x"', b"[]", b"{}", b""]
for file in map(Path, sys.argv[1:]):
    whole, read = file.read_bytes(), cs.read
    if file.suffix == ".json":
        read = lambda file: read_settings(file, file)
    numbers = list(re.finditer(rb"\d+(\.\d+)?|\"\w+\"", whole))
    for trial in range(90):
        at, number = random.randrange(len(whole)), random.choice(numbers)
        file.write_bytes([
            whole[:at],
            whole[:at] + random.randbytes(1) + whole[at + 1 :],
            whole[: number.start()] + random.choice(ABSURD) + whole[number.end() :],
        ][0 if file.suffix == ".h5" else trial % 3])
        try:
            read(file)
        except cs.InputError:
            pass
"""


def python(code, *arguments, **options):
    line = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120, **options)


@linux_only
def test_damaged_files_give_a_named_error_in_bounded_time_and_memory(tmp_path, raw_file):
    scan, operator = (
        cs.simulate(oracles.noise((2, 6, 5)), coils=2),
        cs.SeparableOperator.dct((2, 2)),
    )
    things = {"npz": scan, "cfl": scan, "filters": operator}
    things |= dict.fromkeys(["npy", "nii", "tif", "mat"], scan.reference)
    for suffix, thing in things.items():
        cs.write(tmp_path / f"a.{suffix}", thing)
    cs.write(tmp_path / "b.cfl", scan)
    result = cs.reconstruct(cs.simulate(scan.reference), operator=operator, iterations=1)
    cs.write(tmp_path / "c.npy", result)
    names = *(f"a.{suffix}" for suffix in things if suffix != "cfl"), "b.hdr", "c.cosparse.json"
    ended = python(FUZZ, *(tmp_path / name for name in names), shutil.copy(raw_file, tmp_path))
    assert ended.returncode == 0, ended.stderr[-2000:]


@linux_only
@pytest.mark.parametrize("suffix", [".nii.gz", ".tif", ".npy", ".cfl", ".zarr"])
def test_a_full_disk_leaves_the_old_file(tmp_path, suffix):
    cs.write(tmp_path / "in.npy", oracles.noise((80, 80)))
    cs.write(output := tmp_path / f"out{suffix}", np.ones((4, 4)))
    before = sorted(tmp_path.rglob("*"))
    code = (
        "import resource, sys; from napari_cosparse.cli.entry import main;"
        "import napari_cosparse as cs; cs.denoise(cs.read(sys.argv[2]));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); sys.exit(main(sys.argv[1:]))"
    )
    ended = python(code, "denoise", tmp_path / "in.npy", "-o", output, "--overwrite", "-q")
    assert (ended.returncode, ended.stderr[:9]) == (1, "cosparse:"), ended.stderr
    assert sorted(tmp_path.rglob("*")) == before
    assert np.asarray(cs.read(output, holds="image").data).sum() == 16


@pytest.mark.parametrize("suffix", [".nii.gz", ".tif", ".npz", ".mat", ".zarr"])
def test_names_with_spaces_and_accents(tmp_path, slab, suffix):
    (folder := tmp_path / "données du 3 août").mkdir()
    source, output = folder / f"tête [1]{suffix}", folder / f"头 100%{suffix}"
    cs.write(source, slab)
    assert main(["denoise", str(source), "-o", str(output), "-q"]) == 0
    np.testing.assert_array_equal(cs.read(output).data, cs.denoise(slab).image)


def test_it_runs_where_no_kernel_can_be_cached(tmp_path):
    package = shutil.copytree(
        Path(cs.__file__).parent, tmp_path / "napari_cosparse", ignore=lambda *_: ["__pycache__"]
    )
    blocked = package / "kernels/__pycache__"  # a file in a folder's place stops even root
    blocked.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = "import napari_cosparse as cs; print(cs.__file__, "
    code += "cs.make_mask((16, 16), pattern='poisson').any())"
    ended = python(code, cwd=tmp_path, env=os.environ | homes)
    assert ended.stdout.split() == [str(package / "__init__.py"), "True"], ended.stderr


@given(
    st.lists(st.integers(1, 24), min_size=2, max_size=3).map(tuple),
    st.sampled_from(["c8", "c16", ">c8"]),
    st.sampled_from([1e-12, 1, 1e12]),
    st.floats(0.1, 1),
)
def test_any_scan_keeps_its_samples(shape, dtype, scale, share):
    kspace = (scale * oracles.noise(shape[::-1], is_complex=True).T[::-1]).astype(dtype, order="K")
    mask = np.random.default_rng(0).random(shape) < share
    mask.flat[mask.size // 2] = True
    scan = cs.Scan(data=kspace, mask=mask, axes="tyx"[-len(shape) :])
    options = {"noise_level": 0, "iterations": 6, "taps": 2, "keep_padding": False}
    image = cs.reconstruct(scan, **options).image
    found = oracles.centred_dft(image, (-2, -1))
    np.testing.assert_allclose(found[mask] / scale, kspace[mask] / scale, atol=1e-3)
