"""Whole volumes: time for each voxel, peak memory, threads, and what splitting costs."""

import math
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

import napari_cosparse as cs
from benchmarks.common import heading, row

# The whole shape, one of a tenth of its voxels, and a memory limit that splits the whole.
JOBS = {
    "simulation": ((256, 256, 256), (116, 120, 120), 0.5),
    "3D scan, 8 coils": ((128, 256, 256), (58, 120, 120), 1.9),
    "denoising": ((100, 512, 512), (46, 240, 240), 0.8),
}
STEPS = 40  # fixed, so that sizes compare


def prepared(job: str, shape: tuple[int, int, int]) -> tuple[np.ndarray, dict, np.ndarray]:
    """The input, its keywords, and the true image."""
    clean = cs.samples.head(shape).data
    if job == "denoising":
        return clean + 0.1 * np.random.default_rng(0).standard_normal(shape, np.float32), {}, clean
    kind = {"coils": 8, "encoded": "zyx", "pattern": "poisson"} if "coils" in job else {}
    scan = cs.simulate(clean, noise=0.02, **kind)
    return scan.data, {name: getattr(scan, name) for name in ("axes", "encoded", "real")}, clean


def measured(
    job: str, data: np.ndarray, described: dict, options: dict
) -> tuple[float, float, np.ndarray]:
    """Seconds, the process's peak gigabytes with the input, and the image."""
    source = data if job == "denoising" else cs.as_scan(data, **described)
    work = cs.denoise if job == "denoising" else cs.reconstruct
    options = options | ({} if job == "denoising" else {"iterations": STEPS, "sparsity_slope": 3e4})
    small, keywords, _ = prepared(job, (24, 32, 32))
    work(small, **keywords, **options | {"memory_limit": None})  # loads the kernels
    spare = data.nbytes * (source is not data)  # the scan has its own copy
    sizes, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(psutil.Process().memory_info().rss)

    threading.Thread(target=watch).start()
    started = time.perf_counter()
    image = work(source, **options).image
    took = time.perf_counter() - started
    done.set()
    return took, (max(sizes) - spare) / 1e9, np.abs(image)


def afresh(job: str, data: np.ndarray, described: dict, **options: object) -> tuple:
    """:func:`measured` in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, job, data, described, options).result()


def main(_: list[str]) -> None:
    """Each run has a process of its own."""
    heading(
        "Job",
        "Input (GB)",
        "Seconds",
        "Peak (GB)",
        "For a voxel, over a tenth's",
        "Two threads over one",
        "Split: seconds",
        "Peak",
        "dB",
    )
    for job, (whole, tenth, limit) in JOBS.items():
        small = prepared(job, tenth)[:2]
        two, one = (afresh(job, *small, threads=count)[0] for count in (2, 1))
        data, described, clean = prepared(job, whole)
        took, peak, image = afresh(job, data, described, threads=2)
        *split, pieced = afresh(job, data, described, threads=2, memory_limit=limit)
        loss = 10 * math.log10(np.mean((image - clean) ** 2) / np.mean((pieced - clean) ** 2))
        ratio = took / two * math.prod(tenth) / math.prod(whole)
        row(
            f"{job}, {' x '.join(map(str, whole))}",
            data.nbytes / 1e9,
            took,
            peak,
            ratio,
            one / two,
            *split,
            f"{loss:+.2f}",
        )
