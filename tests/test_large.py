"""Jobs that do not fit in memory, threads, and interruptions."""

import signal
import subprocess
import sys
import threading
import tracemalloc

import dask.array
import numpy as np
import oracles
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from oracles import psnr
from threadpoolctl import threadpool_info

import napari_cosparse as cs
from napari_cosparse.cli.entry import main
from napari_cosparse.machine import allowance
from napari_cosparse.machine.threads import thread_count
from napari_cosparse.solvers.pieces import Demand, pieces_within


@pytest.fixture(scope="module")
def head():
    return cs.samples.head((40, 72, 64)).data


@given(st.lists(st.integers(1, 60), min_size=3, max_size=3), st.integers(3000, 200_000))
def test_pieces_fit_and_keep_each_pixel_once(shape, pixels):
    kept = np.zeros(shape, int)
    for piece in pieces_within(pixels / 1e9, shape, [None, 0, 3], Demand(1, 0)):
        kept[piece.kept] += 1
        assert kept[piece.solved].size <= pixels
    assert (kept == 1).all()


@pytest.mark.parametrize(
    ("kind", "limit"),
    [
        ({}, 0.007),
        ({"coils": 4, "phase": True}, 0.028),
        ({"encoded": "zyx", "pattern": "poisson", "real": False}, 0.025),
        ({"encoded": "zyx", "pattern": "poisson", "coils": 4}, 0.042),
    ],
)
def test_slabs_leave_no_seam(head, kind, limit):
    scan = cs.simulate(head, acceleration=4, noise=0.02, **kind)
    whole, split = cs.reconstruct(scan), cs.reconstruct(scan, memory_limit=limit)
    assert "pieces" in split.stop_reason
    errors = [(np.abs(each.image) - head) ** 2 for each in (whole, split)]
    assert 10 * np.log10(errors[1].mean() / errors[0].mean()) < 0.15
    profiles = [each.mean(axis=(0, 1) if "encoded" in kind else (1, 2)) for each in errors]
    assert (profiles[1] - profiles[0]).max() < 0.3 * errors[0].mean()
    assert psnr(split.image, whole.image) > 36  # the phase too


@pytest.mark.parametrize("job", ["reconstruct", "coils", "denoise", "inpaint"])
def test_the_memory_limit_holds(job):
    head = cs.samples.head((60, 128, 128)).data
    source = {
        "reconstruct": lambda: cs.simulate(head),
        "coils": lambda: cs.simulate(head, coils=4),
        "denoise": lambda: head + 0.1 * oracles.noise(head.shape),
        "inpaint": lambda: np.where(oracles.noise(head.shape) > 0, head, np.nan),
    }[job]()
    function, limit = getattr(cs, job, cs.reconstruct), 0.12 if job == "coils" else 0.045
    function(source, iterations=4, memory_limit=limit)  # compiling takes memory too
    tracemalloc.start()
    result = function(source, iterations=4, memory_limit=limit)
    peak = tracemalloc.get_traced_memory()[1] / 1e9
    tracemalloc.stop()
    assert "pieces" in result.stop_reason
    assert limit / 4 < peak < limit


def test_what_cannot_be_split_is_refused_with_its_figures(head):
    scan = cs.simulate(head, encoded="zyx", pattern="radial-3d")
    with pytest.raises(cs.InputError, match=r"0\.011 GB .* cannot be split, but may use 0\.005 GB"):
        cs.reconstruct(scan, memory_limit=0.005)


def test_a_lazy_volume_goes_tile_by_tile_into_zarr(tmp_path):
    clean = cs.samples.head((40, 140, 120)).data
    noisy, blocks = clean + 0.1 * oracles.noise(clean.shape), []

    class Watched:
        shape, dtype, ndim = noisy.shape, noisy.dtype, 3

        def __getitem__(self, region):
            blocks.append(noisy[region].size)
            return noisy[region]

    lazy = cs.Volume(
        dask.array.from_array(Watched(), (4, 70, 60)), "zyx", cs.Geometry(np.diag([1, 1, 3, 1]))
    )
    assert sum(blocks) == 0
    result = cs.denoise(lazy, out=tmp_path / "a.zarr", memory_limit=0.02)
    assert "pieces" in result.stop_reason
    assert (
        psnr(zarr.open(tmp_path / "a.zarr")[:], clean) > psnr(cs.denoise(noisy).image, clean) - 0.1
    )
    again = cs.read(tmp_path / "a.zarr")
    assert again.geometry.spacing("zyx") == (3, 1, 1)
    with pytest.raises(FileExistsError):
        cs.denoise(lazy, out=tmp_path / "a.zarr")
    for _ in range(2):
        words = "denoise", tmp_path / "a.zarr", "-o", tmp_path / "b.zarr", "-q", "--overwrite"
        assert main(list(map(str, words))) == 0
    np.testing.assert_array_equal(zarr.open(tmp_path / "b.zarr")[:], cs.denoise(again).image)


def test_a_volume_far_larger_than_memory_is_refused_unread():
    with pytest.raises(cs.InputError, match="GB in the smallest pieces"):
        cs.denoise(dask.array.zeros((10_000, 10_000, 10_000), chunks=1000))


def test_ome_zarr_gives_its_finest_level_with_its_scale(tmp_path):
    group = zarr.open_group(tmp_path / "a.ome.zarr", mode="w")
    group.create_array("0", data=oracles.noise((2, 6, 8)))
    scale = [{"type": "scale", "scale": [1, 0.5, 0.25]}]
    axes = [{"name": "c"}, *({"name": name, "unit": "micrometer"} for name in "yx")]
    image = {"axes": axes, "datasets": [{"path": "0", "coordinateTransformations": scale}]}
    group.attrs["ome"] = {"version": "0.5", "multiscales": [image]}
    volume = cs.read(tmp_path / "a.ome.zarr")
    assert (volume.axes, volume.geometry.spacing("yx"), volume.geometry.unit) == (
        "cyx",
        (0.5, 0.25),
        "um",
    )


@pytest.mark.parametrize("threads", [1, 5])
def test_the_thread_count_is_each_jobs_own(scan, threads):
    before, seen = thread_count(), set()

    def look(_):
        seen.add(thread_count())
        other = threading.Thread(target=lambda: seen.add(thread_count()))
        other.start()
        other.join()

    image = cs.reconstruct(scan, threads=threads, progress=look).image
    assert seen == {threads, before}
    assert thread_count() == before
    assert psnr(image, cs.reconstruct(scan).image) > 42


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 8)])
def test_a_containers_allowance_counts(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(allowance, "GROUP", tmp_path)
    (tmp_path / "cpu.max").write_text(quota)
    (tmp_path / "memory.max").write_text("1000\n")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "8")
    assert allowance.cores() == cores
    assert allowance.free_memory() < 1000


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_is_marked_and_a_killed_one_leaves_nothing(tmp_path, scan, how):
    cs.write(tmp_path / "scan.npz", scan)
    words = "-m napari_cosparse reconstruct scan.npz -o a.nii.gz --iterations 1000000"
    with subprocess.Popen(
        [sys.executable, *words.split()], cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        printed = b""
        while b"/1000000" not in printed:
            printed += process.stderr.read1()
            assert process.poll() is None
        process.send_signal(how)
        process.communicate()
    left = {path.name for path in tmp_path.iterdir()} - {"scan.npz"}
    if how == signal.SIGKILL:
        assert not left
        return
    assert process.returncode == 130
    assert left == {"a.unfinished.nii.gz", "a.unfinished.cosparse.json"}
    assert psnr(cs.read(tmp_path / "a.unfinished.nii.gz").data, scan.reference) > 18


def test_a_job_holds_blas_to_one_thread_from_any_thread(scan):
    def counts():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def job():
        cs.reconstruct(scan, iterations=1, progress=lambda _: seen.append(counts()))

    job_thread, seen, before = threading.Thread(target=job), [], counts()
    job()
    job_thread.start()
    job_thread.join()
    assert seen == [{1}, {1}]
    assert counts() == before
