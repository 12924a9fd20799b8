"""The same reconstruction through Python, the command line and the dock."""

import subprocess
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import napari
from qtpy.QtCore import QEventLoop, QTimer

import napari_cosparse as cs
from benchmarks.common import heading, row, seconds
from napari_cosparse.gui.dock import open_dock
from napari_cosparse.gui.layers import scan_layers
from napari_cosparse.gui.outputs import add_layer


def main(_: list[str]) -> None:
    """Kernels are cached. The command line's time is that of its whole process."""
    large = cs.samples.head((96, 256, 224))
    scans = {
        "5 x 128 x 128": cs.simulate(cs.samples.head((128, 128, 128)).data[60:65]),
        "8 coils x 256 x 224": cs.simulate(large.data[48], coils=8),
        "96 x 256 x 224": cs.simulate(large),
    }
    print(f"cosparse --help: {seconds(partial(command, '--help')):.2f} s\n")
    heading(
        "Scan", "Python (s)", "Command (s)", "Dock (s)", "First frame (s)", "Pauses over 100 ms"
    )
    for name, scan in scans.items():
        python = seconds(partial(cs.reconstruct, scan), 2)
        with TemporaryDirectory() as folder:
            cs.write(source := Path(folder, "scan.npz"), scan)
            words = "reconstruct", source, "-o", Path(folder, "image.nii"), "-q", "--overwrite"
            process = seconds(partial(command, *words), 2)
        row(name, python, process, *in_the_dock(scan))


def command(*words: object) -> None:
    """Run the command line."""
    subprocess.run(
        [sys.executable, "-m", "napari_cosparse", *words], check=True, capture_output=True
    )


def in_the_dock(scan: cs.Scan) -> tuple[float, float, str]:
    """Seconds from Run to the end and to the first image, and the window's long pauses."""
    viewer = napari.Viewer()
    add_layer(viewer, scan_layers(scan, "scan")["zero-filled"])
    dock = open_dock(viewer, "Reconstruct")
    settling = QEventLoop()
    QTimer.singleShot(2000, settling.quit)
    settling.exec()

    ticks, insertions, clock = [time.perf_counter()], [], QTimer()
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    viewer.layers.events.inserted.connect(lambda: insertions.append(len(ticks)))
    clock.start(2)
    dock.run.native.click()
    dock.monitor.job.wait()
    clock.stop()
    viewer.close()
    pauses = [round(1000 * (b - a)) for a, b in pairwise(ticks) if b - a > 0.1]
    first = ticks[insertions[0]] - ticks[0]  # the window's next turn, after drawing the layer
    return ticks[-1] - ticks[0], first, ", ".join(map(str, pauses)) or "none"
