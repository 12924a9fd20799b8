"""Batches and studies, on real local clusters."""

import csv
import os
import signal
from pathlib import Path

import numpy as np
import oracles
import psutil
import pytest

import napari_cosparse as cs
from napari_cosparse.batch import cluster
from napari_cosparse.batch.files import run_batch
from napari_cosparse.batch.inputs import named_inputs
from napari_cosparse.cli.entry import main
from napari_cosparse.options.batch import ClusterOptions


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def address():
    with cluster._local_cluster(2) as local:
        yield local.scheduler_address


def table(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_a_batch_carries_on_skips_what_is_done_and_replaces_nothing(slab, address, capsys):
    noisy = slab.data + 0.1 * oracles.noise(slab.shape)
    for index, name in enumerate(["in/a/x.npy", "in/b/x.npy", "in/y.npy"]):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        np.save(name, noisy[index])
    Path("in/bad.npy").write_text("no array")

    def statuses(more=""):
        status = main(f"batch denoise in/**/*.npy -o out --suffix npy {more}".split())
        lines = {Path(line["output"]).stem: line["status"] for line in table("out/summary.csv")}
        assert status == ("failed" in lines.values())
        return lines

    assert statuses() == {"a_x": "done", "b_x": "done", "bad": "failed", "y": "done"}
    assert "bad.npy cannot be read" in capsys.readouterr().err
    np.testing.assert_allclose(np.load("out/b_x.npy"), cs.denoise(noisy[1]).image, atol=0.02)

    remote = f"--scheduler {address}"
    Path("in/bad.npy").unlink()
    assert set(statuses(remote).values()) == {"skipped"}
    np.save("in/y.npy", noisy[3])
    assert statuses(remote) == {"a_x": "skipped", "b_x": "skipped", "y": "failed"}
    assert statuses(f"{remote} --overwrite") == {"a_x": "skipped", "b_x": "skipped", "y": "done"}
    assert set(statuses(f"{remote} --overwrite --effort fast").values()) == {"done"}


def test_a_batch_survives_killed_workers():
    def job(source, output, overwrite, **_):
        first_time = not output.exists()
        assert first_time or overwrite
        output.write_text(str(os.getpid()))
        if source.stem == "always" or (source.stem == "once" and first_time):
            os.kill(os.getpid(), signal.SIGKILL)

    for name in "always", "never", "once":
        Path(f"{name}.txt").touch()
    options = ClusterOptions(workers=2)
    lines = run_batch(job, {}, ["*.txt"], Path("out"), ".txt", options, overwrite=False, quiet=True)
    assert [line.status == "failed" for line in lines] == [True, False, False]
    assert int(Path("out/once.txt").read_text()) != os.getpid()


def test_the_local_cluster_listens_on_loopback_only(address):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [
        c for p in processes for c in p.net_connections() if c.status == psutil.CONN_LISTEN
    ]
    assert len(listening) >= 3
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_no_two_inputs_share_a_name():
    for name in "a.npy", "A.tif", "b.cfl", "b.hdr", "c[1].npy":
        Path(name).touch()
    assert set(named_inputs(["?.*", "c[1].npy", "a.npy"])) == {"a_npy", "A_tif", "b", "c[1]"}
    with pytest.raises(cs.InputError, match="No file matches"):
        named_inputs(["*.h5"])
    assert main(["batch", "denoise", "a.npy", "-o", ".", "--suffix", ".npy", "--overwrite"]) == 1


def test_a_study_gives_pythons_scores(slab, address):
    np.save("=head.npy", slab.data[2])
    line = "study =head.npy -o study --accelerations 3 6 --methods cosparse zero-filled -q"
    assert main([*line.split(), "--scheduler", address]) == 0
    rows = table("study/study.csv")
    assert [row["input"] for row in rows] == ["'=head"] * 4
    scan = cs.simulate(slab.data[2], acceleration=6)
    expected = cs.quality(cs.reconstruct(scan).image, scan.reference).psnr
    assert float(rows[2]["psnr"]) == pytest.approx(expected, abs=0.01)
    assert Path("study/study.png").read_bytes().startswith(b"\x89PNG")
