"""Compiling a dock's kernels, or loading them from disk, before Run is pressed."""

from concurrent.futures import Future
from functools import cache

import numpy as np

import napari_cosparse as cs
from napari_cosparse.gui.running.tasks import Turns, in_thread
from napari_cosparse.gui.widgets.controls import StatusLine

NOTICE = "Compiling for this machine, which happens only once. You can press Run meanwhile."
PATIENCE = 1500  # milliseconds; loading from disk takes less


def warm_up(kind: str, status: StatusLine) -> Turns[None]:
    """Say so if it takes long, unless the status line has something else to say."""
    work = _started(kind)
    yield PATIENCE
    if not work.done() and not status.text():
        status.setText(NOTICE)
    while not work.done():
        yield 100
    if status.text() == NOTICE:
        status.clear()


@cache
def _started(kind: str) -> Future[None]:
    def work() -> None:
        image = np.random.default_rng(0).random((4, 24, 24))
        if kind == "reconstruct":
            cs.reconstruct(cs.simulate(image), taps=(3, 4, 4), iterations=4)
        elif kind == "denoise":
            cs.denoise(image[0])
            cs.denoise(image[0] + 0.1 * image)
        else:
            cs.learn([image], iterations=1)

    return in_thread(work)
