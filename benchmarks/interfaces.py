"""The same jobs through Python, the command line and the dock."""

import gc
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import napari
import numpy as np
from qtpy.QtCore import QEventLoop, QTimer

import napari_cosparse as cs
from benchmarks.common import command, compile_package, heading, row, seconds
from napari_cosparse.gui.layers.contents import scan_layers, volume_layer
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.widgets.dock import open_dock

JOBS = {
    "reconstruct": "Reconstruct",
    "denoise": "Restore",
    "inpaint": "Restore",
    "learn": "Learn filters",
}


def main(_: list[str]) -> None:
    """The command's time is that of its whole process; cold, it has to compile its kernels."""
    large = cs.samples.head((96, 256, 224)).data
    noisy = large + np.random.default_rng(0).normal(0, 0.1, large.shape).astype(np.float32)
    holed = np.where(noisy > large, large, np.nan)
    inputs = [
        ("reconstruct", cs.simulate(cs.samples.head((128, 128, 128)).data[60:65])),
        ("reconstruct", cs.simulate(large[48], coils=8)),
        ("reconstruct", cs.simulate(large)),
        *(("denoise", cs.Volume(each)) for each in (noisy[48], noisy)),
        *(("inpaint", cs.Volume(each)) for each in (holed[48], holed[32:64])),
        *(("learn", cs.Volume(each)) for each in (large[48], large)),
    ]
    compile_package()
    print(f"cosparse --help: {seconds(partial(command, '--help')):.2f} s\n")
    heading(
        "Job",
        "Input",
        "Command",
        "Cold",
        "Python",
        "Dock",
        "Dock's cost",
        "First frame",
        "Longest pause",
    )
    for job, thing in inputs:
        with TemporaryDirectory() as folder:
            cs.write(source := Path(folder, "input.npz"), thing)
            output = Path(folder, "output.filters" if job == "learn" else "output.nii")
            words = job, source, "-o", output, "-q", "--overwrite"
            cached = seconds(partial(command, *words))
            cold = seconds(partial(command, *words, NUMBA_CACHE_DIR=folder), 1)
        shape = " x ".join(map(str, thing.data.shape))
        row(job, shape, cached, cold, *in_the_dock(job, thing))


def in_the_dock(job: str, thing: cs.Scan | cs.Volume) -> tuple[float, float, str, float, float]:
    """Python and the dock in turn, then the time to the first image and the longest pause."""
    viewer = napari.Viewer()
    is_scan = isinstance(thing, cs.Scan)
    add_layer(
        viewer,
        scan_layers(thing, "scan")["zero-filled"] if is_scan else volume_layer(thing, "image"),
    )
    dock = open_dock(viewer, JOBS[job])
    if JOBS[job] == "Restore":
        dock.function.value = job
    settling = QEventLoop()
    QTimer.singleShot(3000, settling.quit)
    settling.exec()
    gc.collect()  # or a collection of napari's objects, 0.2 s, falls into one row by chance
    before = list(viewer.layers)

    def run() -> None:
        dock.run.native.click()
        dock.monitor.job.wait()

    def timed_run() -> float:
        time_taken = seconds(run, 1)
        for layer in viewer.layers[len(before) :]:
            viewer.layers.remove(layer)
        before[0].visible = True
        return time_taken

    # The clock takes time from the job, so it has a run of its own: the first, as the slowest.
    ticks, insertions, clock = [time.perf_counter()], [], QTimer()
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    viewer.layers.events.inserted.connect(lambda: insertions.append(len(ticks)))
    viewer.layers.events.removing.connect(lambda: clock.stop())
    clock.start(2)
    timed_run()
    times = [(seconds(partial(getattr(cs, job), thing), 1), timed_run()) for _ in range(3)]
    viewer.close()
    python, docked = np.min(times, axis=0).tolist()
    first = ticks[insertions[0]] - ticks[0]  # the window's next turn, after drawing the layer
    return python, docked, f"{docked / python - 1:.0%}", first, float(np.diff(ticks).max())
